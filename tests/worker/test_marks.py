"""From the finder's maps to what was drawn and what is stressed."""

import cv2
import numpy as np
import pytest

from rigs.stages import blank_maps, line
from unlimited_ocr_worker.ocr.lines import usual_size
from unlimited_ocr_worker.sight.marks import drawn_shapes, find_marks
from unlimited_ocr_worker.sight.stress import find_stress

RED, BLACK, GREY, WHITE = (230, 20, 20), (0, 0, 0), (150, 150, 150), (255, 255, 255)
LINES = [
    line("Paid $84.50", 100, 100, colours=(BLACK, WHITE)),
    line("wrong!", 400, 250, colours=(RED, WHITE)),
]


def drawn(strokes, colour=RED, lines=LINES):
    """Draw each stroke on a white image, and on the map that it is named for."""
    image, maps = np.full((400, 640, 3), 255, np.uint8), blank_maps()
    for name, draw in strokes.items():
        mask = np.zeros((400, 640), np.uint8)
        draw(mask)
        image[mask > 0] = colour
        maps.area(name)[mask.reshape(100, 4, 160, 4).any(axis=(1, 3))] = 5
    return [
        (f.colour, f.kind, f.text or f"near {f.near}", f.origin)
        for f in find_marks(image, maps, lines, drawn_shapes(image, maps, usual_size(lines)))
    ]


@pytest.mark.parametrize(
    ("strokes", "wanted"),
    [
        (
            {"outline": lambda m: cv2.rectangle(m, (136, 80), (200, 110), 1, 3)},
            ("box", "$84.50", ""),
        ),
        (
            {"outline": lambda m: cv2.ellipse(m, (144, 95), (70, 22), 0, 0, 350, 1, 3)},
            ("circle", "Paid $84.50", ""),
        ),
        (
            {"outline": lambda m: cv2.rectangle(m, (40, 80), (80, 110), 1, 3)},
            ("box", "near Paid $84.50", ""),
        ),
        ({"underline": lambda m: cv2.line(m, (98, 107), (134, 107), 1, 3)}, ("line", "Paid", "")),
        (
            {"highlight": lambda m: cv2.rectangle(m, (140, 86), (190, 104), 1, -1)},
            ("highlight", "$84.50", ""),
        ),
        (
            {
                "arrow": lambda m: cv2.arrowedLine(m, (392, 240), (196, 104), 1, 3),
                "tip": lambda m: cv2.circle(m, (200, 107), 4, 1, -1),
            },
            ("arrow", "Paid $84.50", "wrong!"),
        ),
    ],
)
def test_a_mark_is_named_with_its_text(strokes, wanted):
    assert drawn(strokes) == [("red", *wanted)]


def test_a_grey_frame_and_an_open_corner_are_no_marks():
    assert drawn({"outline": lambda m: cv2.rectangle(m, (90, 80), (200, 110), 1, 3)}, GREY) == []
    corner = [np.array([(90, 60), (90, 110), (200, 110)])]
    assert drawn({"outline": lambda m: cv2.polylines(m, corner, False, 1, 3)}) == []


def test_a_hairline_border_is_no_mark():
    assert drawn({"outline": lambda m: cv2.rectangle(m, (90, 80), (200, 110), 1)}) == []


def test_a_focus_ring_is_no_mark_but_a_red_box_like_it_is():
    def ring(mask):
        mask[80:110, 90:200], mask[82:108, 92:198] = 1, 0

    assert drawn({"outline": ring}, (0, 110, 220)) == []
    assert [kind for _, kind, *_ in drawn({"outline": ring})] == ["box"]


def test_a_thick_blue_ring_is_a_mark_only_if_it_is_vivid():
    def ring(mask):
        mask[80:110, 90:200], mask[84:106, 94:196] = 1, 0

    assert drawn({"outline": ring}, (130, 175, 240)) == []
    assert [kind for _, kind, *_ in drawn({"outline": ring}, (0, 122, 255))] == ["box"]


def test_a_tinted_row_is_no_highlight():
    row = {"highlight": lambda m: cv2.rectangle(m, (5, 86), (635, 104), 1, -1)}
    assert drawn(row, lines=LINES * 2) == []


def test_boxes_that_touch_are_two_marks():
    def draw(mask):
        cv2.rectangle(mask, (90, 80), (136, 110), 1, 3)
        cv2.rectangle(mask, (138, 70), (200, 120), 1, 3)

    assert sorted(text for _, _, text, _ in drawn({"outline": draw})) == ["$84.50", "Paid"]


def stressed(lines, image=None):
    image = np.full((400, 640, 3), 255, np.uint8) if image is None else image
    return [(f.colour, f.kind, f.text) for f in find_stress(image, blank_maps(), lines)]


def test_red_is_stress_in_a_form_and_syntax_colouring_in_code():
    assert stressed(LINES) == [("red", "text", "wrong!")]
    assert stressed([line("raise Error", colours=(RED, WHITE), pitch=8)]) == []


def test_grey_text_is_faint_only_in_a_field():
    image = np.full((400, 640, 3), 255, np.uint8)
    cv2.rectangle(image, (90, 180), (300, 210), GREY)
    grey = [
        line(text, 100, y, colours=(GREY, WHITE))
        for text, y in (("Search", 200), ("A caption", 300))
    ]
    assert stressed([LINES[0], *grey], image) == [("", "faint", "Search")]


def test_a_browsers_own_placeholder_is_faint_beside_dark_grey_text():
    image = np.full((400, 640, 3), 255, np.uint8)
    cv2.rectangle(image, (90, 180), (300, 210), GREY)
    label = line("Allowed origin", 100, 100, colours=((35, 35, 35), WHITE))
    placeholder = line("Search", 100, 200, colours=((117, 117, 117), WHITE))
    assert stressed([label, placeholder], image) == [("", "faint", "Search")]


def test_a_white_label_is_faint_only_on_a_pale_button():
    image, lines = np.full((400, 640, 3), 255, np.uint8), [LINES[0]]
    for text, y, fill in (("Add", 200, (117, 117, 117)), ("Save", 300, (200, 200, 200))):
        cv2.rectangle(image, (90, y - 20), (300, y + 10), fill, -1)
        lines.append(line(text, 100, y, colours=(WHITE, fill)))
    assert stressed(lines, image) == [("", "faint", "Save")]


def test_a_diff_is_told_only_if_it_has_no_signs():
    def diff(signs):
        rows = zip(signs, ("a = 1", "a = 2"), ((255, 220, 220), (220, 255, 220)), (20, 40))
        return [
            line(sign + text, y=y, colours=(BLACK, paper), pitch=8) for sign, text, paper, y in rows
        ]

    assert stressed(diff(["", ""])) == [
        ("red", "background", "a = 1"),
        ("green", "background", "a = 2"),
    ]
    assert stressed(diff(["- ", "+ "])) == []
    assert stressed(diff(["", ""])[1:]) == []
