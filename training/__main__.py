"""The steps of making the models. `training/run` takes them all in order."""

from __future__ import annotations

import argparse
from importlib import import_module
from pathlib import Path

MODELS = ("finder", "recogniser", "classifier")


def main() -> None:
    parser = argparse.ArgumentParser("training", description=__doc__)
    parser.add_argument("work", type=Path, help="the folder for pages and checkpoints")
    steps = parser.add_subparsers(dest="step", required=True)
    render = steps.add_parser("render", help="render the pages that are missing")
    render.add_argument("--pages", type=int, required=True)
    render.add_argument(
        "--held-out", action="store_true", help="with the fonts and libraries kept for testing"
    )
    train = steps.add_parser("train", help="train a model, or go on training it")
    train.add_argument("model", choices=MODELS)
    train.add_argument("--steps", type=int)
    train.add_argument("--start", type=Path, help="a folder of whole weights to start from")
    export = steps.add_parser("export", help="write the checkpoints as ONNX, in 8 bits")
    export.add_argument("folder", type=Path)
    evaluate = steps.add_parser("evaluate", help="score exported models on the held-out pages")
    evaluate.add_argument("folder", type=Path)
    given = parser.parse_args()
    work = given.work.resolve()
    if given.step == "render":
        from .render import browser

        browser.render(work, given.pages, given.held_out)
        return
    if given.step == "evaluate":
        from .evaluation import evaluate as score

        score(given.folder, work / "held-out")
        return

    import torch

    from . import exporting, trainer

    tasks = {name: import_module(f"{__package__}.{name}").TASK for name in MODELS}
    if given.step == "export":
        given.folder.mkdir(parents=True, exist_ok=True)
        for name, task in tasks.items():
            if (work / f"{name}.pt").exists():
                exporting.export(name, task, work, given.folder)
        return
    torch.manual_seed(0)
    task = tasks[given.model]
    network = task.network()
    if given.start:
        exporting.restore(network, given.start / f"{given.model}.onnx")
    trainer.train(
        task, network, work / "pages", work / f"{given.model}.pt", given.steps or task.steps
    )


main()
