"""The steps of making the models. `training/run` takes them all in order."""

import argparse
import math
from pathlib import Path

MODELS = ("finder", "recogniser", "classifier")


def main() -> None:
    parser = argparse.ArgumentParser("training", description=__doc__)
    parser.add_argument("work", type=Path, help="the folder for pages and checkpoints")
    steps = parser.add_subparsers(dest="step", required=True)
    render = steps.add_parser("render", help="render the pages that are missing")
    render.add_argument("--pages", type=int, required=True)
    render.add_argument("--first", type=int, default=0, help="leave the pages before this one")
    render.add_argument(
        "--held-out", action="store_true", help="with the fonts and libraries kept for testing"
    )
    train = steps.add_parser("train", help="train a model, or go on training it")
    train.add_argument("model", choices=MODELS)
    train.add_argument("--steps", type=int)
    train.add_argument("--seconds", type=float, default=math.inf, help="end by then")
    train.add_argument("--makers", type=int, default=0, help="processes that make samples")
    train.add_argument("--start", type=Path, help="a folder of exported models to start from")
    export = steps.add_parser("export", help="write the checkpoints as ONNX, in 8 bits")
    export.add_argument("folder", type=Path)
    average = steps.add_parser("average", help="export the mean of some exported models")
    average.add_argument("model", choices=MODELS)
    average.add_argument("folder", type=Path)
    average.add_argument("sources", type=Path, nargs="+", help="the folders that they are in")
    evaluate = steps.add_parser("evaluate", help="score exported models on the held-out pages")
    evaluate.add_argument("folder", type=Path)
    given = parser.parse_args()
    work = given.work.resolve()
    if given.step == "render":
        from .render import browser

        browser.render(work, given.pages, given.held_out, given.first)
        return
    if given.step == "evaluate":
        from .evaluation import evaluate as score

        score(given.folder, work / "held-out")
        return

    import torch

    from . import averaging, classifier, exporting, finder, recogniser, restoring, trainer

    tasks = dict(zip(MODELS, (finder.TASK, recogniser.TASK, classifier.TASK)))
    if given.step == "export":
        for name, task in tasks.items():
            if (checkpoint := work / f"{name}.pt").exists():
                network, inputs = task.network(), exporting.some_inputs(task, work)
                network.load_state_dict(torch.load(checkpoint, "cpu")["network"])
                exporting.export(name, task, network, inputs, given.folder)
        return
    torch.manual_seed(0)
    task = tasks[given.model]
    if given.step == "average":
        inputs = exporting.some_inputs(task, work)
        paths = [folder / f"{given.model}.onnx" for folder in given.sources]
        network = averaging.averaged(task, paths, inputs)
        exporting.export(given.model, task, network, inputs, given.folder)
        return
    network = task.network()
    if given.start:
        inputs = exporting.some_inputs(task, work)
        restoring.restore(network, given.start / f"{given.model}.onnx", inputs)
    peak = 0.5 if given.start else 1  # the full rate undoes more than a short run can mend
    run = trainer.Run(given.steps or task.steps, given.seconds, peak, given.makers)
    trainer.train(task, network, work / "pages", work / f"{given.model}.pt", run)


main()
