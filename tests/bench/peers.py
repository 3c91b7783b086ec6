"""The other engines, on two threads. As a script: read one image with plain RapidOCR."""

import sys


def rapidocr():
    from rapidocr import RapidOCR

    engine = RapidOCR(
        params={
            "Global.use_cls": False,
            "Global.max_side_len": 1600,
            "Global.log_level": "error",
            "EngineConfig.onnxruntime.intra_op_num_threads": 2,
            "EngineConfig.onnxruntime.inter_op_num_threads": 1,
        }
    )
    return lambda image: "\n".join(engine(image).txts or ())


def faster_paddle(size):
    from faster_paddle import OcrEngine

    engine = OcrEngine(model_size=size, threads=2)
    return lambda path: engine.ocr(path.read_bytes())["structured_text"]


if __name__ == "__main__":
    print(rapidocr()(sys.argv[1]))
