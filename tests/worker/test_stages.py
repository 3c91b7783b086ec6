"""Each stage of reading a screen, on made-up output of the stage before it."""

import numpy as np
import pytest

from rigs.stages import blank_maps, frames_of, line, maps_with_bands
from training.classes import classes_of
from unlimited_ocr_worker.ocr import crops
from unlimited_ocr_worker.ocr.alphabet import CHARACTERS, SCRIPTS, STATES
from unlimited_ocr_worker.ocr.crops import Baseline
from unlimited_ocr_worker.ocr.decoding import _script, decode
from unlimited_ocr_worker.ocr.grid import on_grids
from unlimited_ocr_worker.ocr.lines import Line, Word, levelled, rows_of
from unlimited_ocr_worker.ocr.rereading import reread
from unlimited_ocr_worker.ocr.screen import _is_sure, _parted
from unlimited_ocr_worker.ocr.sifting import sift, without_stray_scripts
from unlimited_ocr_worker.ocr.spelling import spell
from unlimited_ocr_worker.sight.ink import measured
from unlimited_ocr_worker.sight.symbols import (
    FAMILIES,
    Symbol,
    gaps_in_columns,
    whole_switches,
    with_crosses,
    with_states,
)


def test_the_alphabet_has_no_class_twice():
    assert len(set(CHARACTERS)) == len(CHARACTERS)


@pytest.mark.parametrize("size", [9, 16.5, 70])
def test_a_crop_has_its_baseline_in_one_place_whatever_the_size_and_theme(size):
    image = np.full((200, 400, 3), 40, np.uint8)
    image[120 - round(size / 2) : 120, 100:110] = 240
    for shown in (image, 255 - image):
        ink = crops.ink(crops.cut(shown, Baseline(50, 300, 120, size)))
        assert np.flatnonzero(ink.max(axis=(1, 2)) > 100)[-1] == int(crops.BASELINE_PX)


def test_bands_that_touch_are_parted_by_their_baselines():
    places = [Baseline(8, 120, 30, 14), Baseline(120, 200, 34, 14)]
    assert [round(found.y) for found in maps_with_bands(places).baselines] == [30, 34]


def test_only_a_plain_slope_is_believed():
    level, tilted = Baseline(0, 200, 20, 14, 0.005), Baseline(0, 200, 60, 14, 0.04)
    slopes = [found.slope for found in maps_with_bands([level, tilted]).baselines]
    assert slopes == [0, pytest.approx(0.04, abs=0.003)]


def test_near_pieces_of_one_size_are_read_together():
    starts = {0: 14, 55: 14, 200: 14, 255: 30}
    rows = rows_of([Baseline(x, x + 40, 50, size) for x, size in starts.items()])
    assert [[piece.x0 for piece in row] for row in rows] == [[0, 55], [200], [255]]


def test_frames_become_words_and_a_blank_keeps_doubled_letters():
    assert decode(frames_of("aa.l.l. .o.k")).text == "all ok"
    assert decode(frames_of("a" + "." * 14 + "b")).text == "a b"


def test_a_runner_up_is_a_doubt_only_if_it_changes_the_word():
    (moved,) = decode(frames_of("a.b.", {1: ("a", 0.4)})).words
    (changed,) = decode(frames_of("1.0.", {2: ("O", 0.4)})).words
    assert (moved.chance, moved.other) == (1, None)
    assert (changed.chance, changed.other) == (pytest.approx(0.6), "1O")


def test_a_thin_glyph_that_wins_no_single_frame_is_still_read():
    (word,) = decode(frames_of("a....b.", {2: ("_", 0.4), 3: ("_", 0.4)})).words
    assert (word.text, word.chance, word.other) == ("a_b", pytest.approx(0.64), "ab")


def test_raised_text_gets_one_caret():
    assert decode(frames_of("2.3.2.", raised=(2, 4))).text == "2^32"


@pytest.mark.parametrize(
    "lines",
    [
        ["Код ошибки: PAY_4021", "сохранить заказ", "ОК"],
        ["Το αρχείο δεν βρέθηκε"],
        ["Mật khẩu đã hết hạn", "zażółć ıİ"],
        ["주문을 저장할 수 없습니다"],
        ["took 5 µs to copy", "BOX"],
    ],
)
def test_text_comes_back_from_its_classes_as_it_was_written(lines):
    folded = ["".join(CHARACTERS[n] for c in text for n in classes_of(c)) for text in lines]
    assert [one.text for one in spell([line(text) for text in folded])] == lines


def test_a_latin_word_has_no_greek_letter():
    assert spell([line("Mαc α")])[0].text == "Mac α"


def test_a_doubtful_word_is_latin_unless_its_page_has_plainly_other_letters():
    doubtful = line("aпy", other="any")
    assert spell([doubtful])[0].text == "any"
    assert spell([doubtful, line("фильтр")])[0].text == "апу"


def test_in_code_a_closing_quote_that_nothing_opened_is_straight():
    lines = [line("write(’a’)", mono=1), line("‘len’ is unused", mono=1), line("it’s")]
    assert [one.text for one in spell(lines)] == ["write('a')", "‘len’ is unused", "it’s"]


def test_a_jamo_that_makes_no_syllable_is_left_out():
    assert spell([line("Save \u1106")])[0].text == "Save"


def test_monospace_lines_share_one_pitch_and_get_their_spaces():
    lines = [line("total   = items + fees", mono=1), line("}", y=40, mono=0.4)]
    first, second = on_grids([*lines, line("Proportional", y=60)])[:2]
    assert (first.text, first.pitch) == ("total   = items + fees", pytest.approx(8))
    assert second.pitch == first.pitch


def test_a_space_with_no_room_on_the_grid_is_taken_out():
    whole = line("item_id_of_order", mono=1)
    (word,) = whole.words
    parts = Word("item", word.xs[:4], 1), Word(word.text[4:], word.xs[4:], 1)
    assert on_grids([whole.__class__(whole.place, parts, 1)])[0].text == word.text


def test_icons_and_twisties_give_no_characters():
    icon = Symbol((0, 8, 12, 22), "", 1)
    kept, dropped = sift(line("Q Search"), [icon], blank_maps())
    assert (kept.text, [why for _, why in dropped]) == ("Search", ["it is an icon"])
    assert [sift(line(text), [], blank_maps())[0].text for text in ("▼ src", "▶lib")] == [
        "src",
        "lib",
    ]
    assert sift(line("x", chance=0.4), [], blank_maps())[0].words == ()


def test_a_sure_character_in_a_line_is_no_icon():
    prompt = line("$ make")
    kept, _ = sift(prompt, [Symbol((0, 8, 12, 22), "", 1)], maps_with_bands([prompt.place]))
    assert kept.text == "$ make"


def test_a_script_is_believed_only_where_it_shows_for_some_length():
    stray, long = line("", script="Thai", script_ems=1), line("", script="Arabic", script_ems=9)
    assert [one.script for one in without_stray_scripts([stray])] == [""]
    assert [one.script for one in without_stray_scripts([stray, long])] == ["Arabic"] * 2


def test_a_shape_that_is_a_little_like_several_scripts_shows_for_less():
    plain, mixed = np.zeros((2, 30, len(SCRIPTS)))
    plain[:, 2], mixed[:, 2:6] = 1, 0.25
    assert _script(mixed)[1] == pytest.approx(_script(plain)[1] / 4)


def reads(text, chance=1.0, other=None):
    return lambda places: [line(text, chance=chance, other=other).words for _ in places]


def test_readings_vote_and_only_an_open_vote_is_named():
    doubtful = [line("ERR0R", chance=0.55, other="ERROR")]
    (settled,) = reread(doubtful, reads("ERROR"), reads("ERROR"))[0].words
    (still,) = reread(doubtful, reads("ERR0R", 0.6, "ERROR"), reads("ERROR", 0.8))[0].words
    assert (settled.text, settled.other) == ("ERROR", None)
    assert {still.text, still.other} == {"ERROR", "ERR0R"}


def test_a_doubtful_space_is_read_again_with_both_its_sides():
    read = [decode(frames_of("a.b. .c.d.", {4: ("_", 0.3)}))]
    joined = Word("ab_cd", read[0].words[0].xs, 1)
    assert reread(read, *[lambda places: [[joined]]] * 2)[0].text == "ab_cd"
    same = reread(read, *[lambda places: [read[0].words]] * 2)
    assert [word.text for word in same[0].words] == ["ab", "cd"]


def test_a_space_that_stays_in_doubt_is_named():
    read = [decode(frames_of("a.b. .c.d.", {4: ("_", 0.45)}))]
    (same,) = reread(read, *[lambda places: [read[0].words] * len(places)] * 2)
    assert (same.text, [word.other for word in same.words]) == ("ab cd", ["ab_cd", None])


def test_pp_ocr_gets_only_the_most_doubtful_words():
    lines = [line("ERR0R", y=20 * n, chance=0.5 + n / 1000, other="ERROR") for n in range(100)]
    asked = []
    reread(lines, reads("ERR0R", 0), lambda places: asked.extend(places) or [])
    assert [place.y for place in asked] == [0, 20]


def test_a_reading_whose_accent_has_no_letter_counts_for_little():
    doubtful = [line("Lôi", chance=0.6, other="Loi")]
    assert reread(doubtful, reads("L\u0302i"), reads("Lôi"))[0].text == "Lôi"


def test_a_border_between_two_cells_is_no_character():
    cells = [Baseline(0, 8, 20, 14), Baseline(32, 64, 20, 14)]
    assert [one.text for one in _parted(line("2 │ 14.5"), cells)] == ["2", "14.5"]


def test_a_control_is_sought_beside_each_label_of_its_column():
    labels = [Baseline(x, x + 60, y, 14) for x, y in ((30, 20), (30, 50), (90, 80))]
    ticked = Symbol((8, 8, 22, 22), "[x]", 1)
    assert gaps_in_columns([ticked], FAMILIES[0], labels) == [(8, 38, 22, 52)]
    assert gaps_in_columns([ticked], FAMILIES[1], labels) == []


def test_a_cross_among_ticks_is_no_product():
    lines = [line("✓"), line("×", y=40), line("×", x=90, y=40), line("✗", y=60, chance=0.4)]
    settled = with_crosses([(one, frames_of(one.text)) for one in lines], [])
    assert [one.text for one in settled] == ["✓", "✗", "×", "✗"]
    assert settled[-1].words[0].chance == 1


def test_a_cross_that_was_taken_for_an_icon_is_kept_among_ticks():
    blank, tick = line(" ", y=40), Symbol((0, 8, 10, 20), "✓", 1)
    read = [(blank, frames_of("...", guesses)) for guesses in ({1: ("✗", 0.2)}, {})]
    assert [one.text for one in with_crosses(read, [tick])] == ["✗", ""]


def test_a_lone_glyph_takes_the_size_of_the_word_that_is_level_with_it():
    word, heading = Baseline(0, 50, 20, 14), Baseline(0, 90, 80, 30)
    lone = [Baseline(200, 210, y, 17) for y in (21, 50, 80)]
    placed = [(one.y, one.size) for one in levelled([word, heading, *lone])]
    assert placed == [(20, 14), (80, 30), (20, 14), (50, 17), (80, 17)]


def test_a_sloping_line_moves_no_glyph():
    sloping, lone = Baseline(0, 90, 20, 14, 0.05), Baseline(400, 410, 20, 15)
    assert list(levelled([sloping, lone])) == [sloping, lone]


def test_the_paper_is_its_commonest_shade_and_not_a_fringe_of_the_ink():
    frames = frames_of("a" + "." * 19)
    frames.crop[:], frames.crop[10:14] = 255, 241
    assert measured(decode(frames), frames).colours[1] == (255, 255, 255)


def test_a_doubtful_digit_in_a_cell_is_kept():
    cell = line("8", chance=0.4)
    assert sift(cell, [], maps_with_bands([cell.place]))[0].text == "8"


def test_pp_ocr_does_not_take_a_space_away():
    read = [decode(frames_of("a.b. .c.d.", {4: ("\0", 0.4)}))]
    together = [[Word("abcd", read[0].words[0].xs, 1)]]
    assert reread(read, lambda _: [read[0].words], lambda _: together)[0].text == "ab cd"


def test_pp_ocr_is_asked_about_letters_that_are_like_latin_ones():
    read = [line("Retry the job"), line("пo", y=60, chance=0.6, other="no")]
    assert reread(read, reads("пo", 0.6, "no"), reads("no"))[1].text == "no"


def test_pp_ocr_is_not_asked_about_alphabets_that_it_lacks():
    doubtful = [line("фильтр", chance=0.55, other="филытр")]
    assert reread(doubtful, reads("фильтр", 0.2), pytest.fail)[0].text == "фильтр"


def test_a_state_stands_beside_its_label_or_alone():
    lines = [line("Redis", x=30), line("Dark mode", y=60)]
    boxes = {"(•)": (8, 8, 22, 22), "[on]": (80, 48, 106, 62), "✓": (400, 8, 414, 22)}
    boxes["[ ]"] = 600, 8, 614, 22  # a window's button
    symbols = [Symbol(box, state, 1) for state, box in boxes.items()]
    assert [one.text for one in with_states(lines, symbols)] == ["(•) Redis", "Dark mode [on]", "✓"]


@pytest.mark.parametrize(
    ("text", "other", "kept"), [("×", "✗", "×"), ("-", "–", "-"), ("×", "", "")]
)
def test_a_lone_mark_stays_if_the_doubt_is_only_over_its_form(text, other, kept):
    lone = Line(Baseline(10, 24, 20, 14), (Word(text, [17], 0.4, other),))
    assert sift(lone, [], blank_maps())[0].text == kept


def test_half_of_a_likely_switch_is_tried_again_with_either_other_half():
    likely, icon = (np.eye(len(STATES))[STATES.index(state)] / 2 for state in ("[off]", ""))
    places = [[100, 50, 14, 14, 2], [200, 50, 14, 14, 2]]
    assert [box[:3] for box in whole_switches(places, [likely, icon])] == [
        [93, 50, 28],
        [107, 50, 28],
    ]


def test_a_radio_keeps_a_label_that_stands_well_to_its_left():
    (found,) = with_states([line("Letter")], [Symbol((82, 8, 98, 24), "( )", 1)])
    assert found.text == "Letter ( )"


def test_a_lone_dotted_ring_is_an_icon():
    assert with_states([], [Symbol((0, 0, 16, 16), "(•)", 1)]) == []


def test_a_control_is_measured_by_its_own_label():
    heading = Line(Baseline(70, 200, 135, 30), (Word("Public", [80, 190], 1),))
    lines = [line("small print"), line("more of it", y=40), heading]
    assert with_states(lines, [Symbol((0, 100, 50, 150), "[x]", 1)])[2].text == "[x] Public"


def test_an_empty_box_in_a_row_of_its_like_is_a_control():
    boxes = [Symbol((x, 8, x + 14, 22), state, 1) for x, state in ((300, "[x]"), (400, "[ ]"))]
    assert sorted(one.text for one in with_states([line("a")], boxes)) == ["[ ]", "[x]", "a"]


def test_a_border_between_two_monospace_cells_parts_them():
    pieces = [Baseline(0, 8, 20, 14), Baseline(32, 56, 20, 14)]
    assert [one.text for one in _parted(line("0 │ n/a", mono=1), pieces)] == ["0", "n/a"]


def test_a_row_of_dots_is_no_headline_to_take_the_place_of_small_print():
    assert [_is_sure(line(text)) for text in ("Sale", "....")] == [True, False]
