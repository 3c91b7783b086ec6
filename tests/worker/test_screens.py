"""The CPU backend's accuracy and layout, on the real models."""

import json
import subprocess
from pathlib import Path
from statistics import median

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from bench.scans import scanned_page
from rigs.drawing import picture
from rigs.product import DATA, cli
from rigs.score import missing_phrases, score, score_folder
from unlimited_ocr import markdown
from unlimited_ocr_worker.ocr.finder import Finder


def images(folder):
    return sorted(path for path in folder.iterdir() if path.suffix in (".png", ".jpg"))


def test_the_fixed_set_is_read_exactly_with_few_warnings(server):
    replies = {path.stem: server.ocr(path) for path in images(DATA / "screens")}
    scores = score_folder(DATA / "screens", {name: text for name, (_, text) in replies.items()})
    assert scores["cer"] < 0.006
    assert scores["words"] < 0.025
    assert scores["lines"] > 0.95
    assert scores["rows"] > 0.9
    exact = [
        header
        for name, (header, text) in replies.items()
        if not score(name, (DATA / f"screens/{name}.txt").read_text(), text)["words"]
    ]
    assert sum("Warning" in header for header in exact) <= 2
    assert replies["code-05-go"][1].startswith("```\n")
    assert "| --- |" in replies["table-04-zebra"][1]


def test_captures_of_real_programs(server):
    found = [
        missing_phrases(path.with_suffix(".phrases.txt"), server.ocr(path)[1])
        for path in images(DATA / "apps")
    ]
    assert sum(len(missing) for missing, _ in found) <= 0.08 * sum(count for _, count in found), (
        found
    )


@pytest.mark.parametrize("px", [16, 26, 48])
def test_short_lines_keep_their_repeats_and_misspellings(server, px):
    for text in (
        "Apples 111",
        "Total 1000.00",
        "Fill all fields",
        "recieve the adress",
        "they will go",
    ):
        picture(text, px=px).save("a.png")
        assert server.ocr("a.png")[1] == text


@pytest.mark.parametrize("width", [0, 2])
def test_a_drawn_table_keeps_its_columns_and_empty_cells(server, width):
    rows = [["Item", "Qty", "Price", "Status"], ["Green tea", "65", "461.64", "paid"]]
    rows += [["Bolt M8", "4", "54.67", ""], ["Apples", "111", "15.28", "open"]]
    image = Image.new("RGB", (640, 200), "white")
    pen = ImageDraw.Draw(image)
    for y, row in enumerate(rows):
        for x, cell in enumerate(row):
            corner = 20 + 150 * x, 20 + 40 * y
            pen.rectangle((*corner, corner[0] + 150, corner[1] + 40), None, "black", width)
            pen.text((corner[0] + 10, corner[1] + 8), cell, "black", font_size=20)
    image.save("a.png")
    assert server.ocr("a.png")[1] == markdown.table(rows)


@pytest.mark.parametrize(("face", "px"), [("DejaVuSansMono", 13), ("DejaVuSansMono-Bold", 16)])
def test_marks_in_small_code(server, need, face, px):
    listed = subprocess.check_output([need("fc-list"), "-f", "%{file}\n"], text=True).splitlines()
    font = next((path for path in listed if Path(path).stem == face), None) or need(face)
    code = (
        "# ====================\n# Total of the first field\nself.__total = items[0] + 8,572,489.25"
    )
    picture(code, font=font, px=px).save("a.png")
    assert server.ocr("a.png")[1] == markdown.fence(code)


def test_boxes_are_in_the_images_pixels_and_serve_as_regions(server):
    picture("First line\n\n\nSecond line", (900, 400)).save("a.png")
    page = json.loads(server.ocr("a.png", format="json")[1])
    assert (page["width"], page["height"]) == (900, 400)
    x, y, width, height = box = page["blocks"][1]["box"]
    region = [x - 8, y - 8, width + 16, height + 16]
    (inside,) = json.loads(server.ocr("a.png", format="json", region=region)[1])["blocks"]
    assert (inside["text"], inside["box"]) == ("Second line", pytest.approx(box, abs=2))
    assert inside["confidence"] > 0.9
    assert "900x400" in server.error("ocr_image", target="a.png", region=[1000, 0, 5, 5])


def test_a_giant_heading_beside_small_text(server):
    image = picture("\n\n\n\n\n\n\n\nThe small print is here", (900, 500), px=14)
    ImageDraw.Draw(image).text((30, 20), "Sale today", "black", font_size=150)
    image.save("a.png")
    assert server.ocr("a.png")[1].split() == [
        "Sale",
        "today",
        "The",
        "small",
        "print",
        "is",
        "here",
    ]


def test_tiny_text_is_found_at_its_true_size():
    large = picture("The number of open tickets is small\n" * 8, px=24).reduce(4)
    sizes = [place.size for place in Finder(1).find(np.asarray(large)).baselines]
    assert median(sizes) == pytest.approx(6, abs=0.7)


def test_debug_shows_each_stage_and_what_was_dropped(worker):
    picture("Total 118.00 is due").save("a.png")
    cli("a.png", "--debug", "stages")
    names = {path.name for path in Path("stages").iterdir()}
    assert {"1-band.png", "2-found.png", "3-crops.png", "4-lines.png"} <= names
    assert "'Total 118.00 is due'" in Path("stages/4-lines.txt").read_text()


def test_a_black_and_white_scan_with_broken_letters(server, need):
    need("fc-match")
    image, text = scanned_page(1)
    image.save("a.png")
    assert score("scan", text, server.ocr("a.png")[1])["words"] < 0.03


def test_a_page_20000_px_tall(server):
    lines = [f"Ticket {number * 37 + 1000} is open" for number in range(540)]
    picture("\n".join(lines), (1200, 20_000), px=22).save("a.png")
    assert server.ocr("a.png")[1].split() == " ".join(lines).split()


@pytest.fixture
def font(need):
    def find(language):
        pattern = f":lang={language}:weight=80:slant=0"
        listed = subprocess.check_output([need("fc-list"), "-f", "%{file}\n", pattern], text=True)
        known = [path for path in sorted(listed.splitlines()) if Path(path).stem.startswith(FONTS)]
        return known[0] if known else need(f"a font for {language}")

    return find


FONTS = ("DejaVuSans", "NotoSansCJK")
FOREIGN = {
    "ru": "Не удалось сохранить файл\nПроверьте подключение к сети",
    "el": "Το αρχείο δεν βρέθηκε",
    "ko": "파일을 저장할 수 없습니다\n네트워크 연결을 확인하세요",
    "he": "הספרייה פתוחה בכל בוקר",
    "ar": "تعذر حفظ الملف على القرص\nتحقق من اتصالك بالشبكة",
}


@pytest.mark.parametrize("language", ["ru", "el", "ko"])
def test_other_alphabets_are_read(server, font, language):
    picture(FOREIGN[language], font=font(language)).save("a.png")
    assert server.ocr("a.png")[1] == FOREIGN[language]


def test_vertical_writing_keeps_its_small_kana_and_stops(server, font):
    columns = [
        "ちょっと待ってから、切手を貼った。",
        "明日は学校へ行って本を返した。",
        "新しい鞄を買ってもらった。",
    ]
    image = Image.new("RGB", (220, 620), "white")
    face = ImageFont.truetype(font("ja"), 30)
    for x, column in zip((150, 100, 50), columns):
        for y, glyph in enumerate(column):
            # Vertical forms stand higher and further right than horizontal ones.
            shift = 17 if glyph in "、。" else 4 if glyph in "っょ" else 0
            ImageDraw.Draw(image).text((x + shift, 30 + 30 * y - shift), glyph, "black", face)
    image.save("a.png")
    assert server.ocr("a.png")[1].split() == columns


def test_a_page_of_ideographs_on_its_side_is_not_taken_for_vertical_writing(server, font):
    text = "无法保存文件请检查网络\n修改后需要重新启动容器"
    picture(text, font=font("zh-cn"), px=32).rotate(-90, expand=True).save("a.png")
    assert server.ocr("a.png")[1].split() == text.split()


@pytest.mark.parametrize(("language", "script"), [("ar", "Arabic"), ("he", "Hebrew")])
def test_a_script_that_cannot_be_read_is_named(server, font, language, script):
    picture(FOREIGN[language], font=font(language)).save("a.png")
    assert f"in {script} script" in server.ocr("a.png", backend="rapidocr")[0]


def test_auto_has_tesseract_read_such_lines(server, font, need):
    if "heb" not in subprocess.check_output([need("tesseract"), "--list-langs"], text=True).split():
        need("Tesseract's heb")
    picture(f"Order 4821 failed\n{FOREIGN['he']}", font=font("he"), px=32).save("a.png")
    header, text = server.ocr("a.png")
    assert "1 line(s) in Hebrew script were read by Tesseract" in header
    assert text.split() == f"Order 4821 failed {FOREIGN['he']}".split()


@pytest.mark.parametrize(("language", "text"), [("ru", FOREIGN["ru"]), ("zh-cn", "无法保存文件")])
def test_tesseract_picks_the_installed_languages(server, font, need, language, text):
    listed = subprocess.check_output([need("tesseract"), "--list-langs"], text=True)
    if not {"rus", "chi_sim"} <= set(listed.split()):
        need("Tesseract's rus and chi_sim")
    picture(text, font=font(language), px=32).save("a.png")
    assert server.ocr("a.png", backend="tesseract")[1].split() == text.split()


def test_tesseract_names_a_missing_language(server, need, home):
    need("tesseract")
    home.configure(backends={"tesseract": {"languages": "xyz"}})
    picture("Hello").save("a.png")
    assert "no data for xyz" in server.error("ocr_image", target="a.png", backend="tesseract")
