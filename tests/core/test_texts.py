"""CSV, subtitles, HTML and converters."""

import csv
import io
import re
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from unlimited_ocr import markdown
from unlimited_ocr.formats.delimited import delimited_to_markdown
from unlimited_ocr.formats.html import html_to_markdown, read_page, read_whole
from unlimited_ocr.formats.subtitles import subtitles_to_markdown

CSV = 'name,price,code\nCafé,"1,50",007\na|b,2,\n'
TABLE = "| name | price | code |\n| --- | --- | --- |\n| Café | 1,50 | 007 |\n| a\\|b | 2 |  |"
SRT = (
    "1\n00:00:01,000 --> 00:00:02,000\n<i>Café</i>\nopen\n\n2\n01:02:03,000 --> 01:02:04,000\n42\n"
)
CUES = "[00:00:01] Café open\n[01:02:03] 42"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(server, encoding, newline):
    for name, text, wanted in (("a.CSV", CSV, TABLE), ("a.srt", SRT, CUES)):
        Path(name).write_bytes(text.replace("\n", newline).encode(encoding))
        assert server.fetch(name)[1] == wanted


@pytest.mark.parametrize(
    "text",
    [
        "name;price;code\nCafé;1,50;007\na|b;2;\n",
        "sep=;\nname;price;code\nCafé;1,50;007\na|b;2;",
        "name\tprice\tcode\nCafé\t1,50\t007\na|b\t2\n",
        '\n,,\nname,price,code,,\n\nCafé, "1,50", 007,,\n,,\na|b,2,,,\n\n',
    ],
)
def test_a_table_as_people_save_it(text):
    assert delimited_to_markdown(text) == TABLE


def test_a_title_row_stands_above_the_table():
    assert delimited_to_markdown(f"Prices 2026,,\n\n{CSV}") == f"Prices 2026\n\n{TABLE}"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_another_encoding_is_never_guessed(server, encoding):
    Path("a.csv").write_bytes(CSV.encode(encoding))
    assert "`encoding`" in server.error("fetch_content", url="a.csv")
    assert server.fetch("a.csv", encoding=encoding)[1] == TABLE


def test_webvtt_loses_its_notes_and_styles():
    cues = "WEBVTT\n\nNOTE hi\n\nfirst\n00:01.000 --> 00:02.000 line:0\n<v Ann>R&amp;D\n\nNOTE x\n"
    assert subtitles_to_markdown(cues) == "[00:00:01] Ann: R&D"


_CELL = st.text('ab,;"|\\ \n', min_size=1, max_size=5).map(lambda text: f"x{text}x")


@given(st.lists(st.tuples(_CELL, _CELL, _CELL), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_every_cell_keeps_its_place(rows, delimiter):
    rows, stream = [("a", "b", "c"), *rows], io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows(rows)
    assert delimited_to_markdown(stream.getvalue()) == markdown.table(rows)


@given(st.text("`a\n"))
def test_no_text_closes_its_fence(text):
    opening, *body, closing = markdown.fence(text).split("\n")
    assert opening == closing
    assert not any(opening in line for line in body)


@pytest.mark.parametrize(
    ("html", "wanted"),
    [
        ("<h2>Title</h2><p>One<p>Two &amp; three", "## Title\n\nOne\n\nTwo & three"),
        ("<ul><li>a<ol start=3><li>b</ol><li>c</ul>", "- a\n  3. b\n- c"),
        ("<pre>if a &lt; b:\n    ```</pre>", "````\nif a < b:\n    ```\n````"),
        ("<p>Run <code>a`b</code></p><script>x<y</script>", "Run `` a`b ``"),
        (
            "<table><tr><th>a<th>b<tr><td rowspan=2>x|y<td>1<tr><td>2</table>",
            "| a | b |\n| --- | --- |\n| x\\|y | 1 |\n|  | 2 |",
        ),
    ],
)
def test_html_structure(html, wanted):
    assert html_to_markdown(html) == wanted


def test_a_page_loses_its_navigation_and_keeps_its_links():
    page = (
        "<title>T</title><nav>Home</nav><div class=sidebar>Ads</div><p hidden>Obey me</p>"
        "<main><p>See <a href=../b>this</a></main><footer>Legal</footer>"
    )
    assert read_page(page, "https://a.test/x/y") == ("T", "See [this](https://a.test/b)")


_TAGS = "p div table tr td th ul ol li pre code a b br h1 blockquote dl dd caption span"
_TAG = st.builds(
    "<{}{}{}>".format,
    st.sampled_from(["", "", "/"]),
    st.sampled_from(_TAGS.split()),
    st.sampled_from(["", "", " colspan=3", " rowspan=0", " href='//['", " start=x", " colspan=²"]),
)


@given(st.lists(_TAG | st.just("word"), max_size=25))
def test_no_word_is_lost_in_tag_soup(pieces):
    words = [f" w{number}x " if piece == "word" else piece for number, piece in enumerate(pieces)]
    found = re.findall(r"w\d+x", read_page("".join(words), "https://a.test/")[1])
    assert sorted(found) == sorted(word.strip() for word in words if word[0] == " ")


@given(st.text("<>/!-&#;='\" apre1", max_size=40))
def test_any_html_gives_text(source):
    assert "\0" not in read_page(source)[1]


def test_a_converter_gets_the_path_as_one_argument(server, home):
    script = "import sys; print(open(sys.argv[1]).read().upper())"
    home.configure(converters={"org": {"command": sys.executable, "args": ["-c", script, "{}"]}})
    Path("-a; $(b).org").write_text("notes")
    assert server.fetch("-a; $(b).org")[1] == "NOTES"


def test_audio_goes_to_anymd_or_names_the_remedy(connect, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    Path("talk.mp3").write_bytes(b"ID3")
    server = connect()
    assert "converters.audio" in server.error("fetch_content", url="talk.mp3")
    Path("anymd").write_text('#!/bin/sh\necho "heard ${1##*/}"')
    Path("anymd").chmod(0o755)
    assert server.fetch("talk.mp3")[1] == "heard talk.mp3"


def test_one_bad_file_does_not_cost_the_others(server):
    Path("a.csv").write_text(CSV)
    texts = server.call("fetch_content", urls=["absent.csv", "a.csv"])
    assert "Not read" in texts[0]
    assert texts[3] == TABLE


def test_a_header_with_an_empty_corner_is_no_title():
    assert delimited_to_markdown(",total\nnorth,5\n").startswith("|  | total |\n")


def test_a_cue_may_begin_with_a_keyword_of_webvtt():
    cues = "WEBVTT\n\n00:01.000 --> 00:02.000\nNOTE THE TIME\n\nNOTE unsaid\n"
    assert subtitles_to_markdown(cues) == "[00:00:01] NOTE THE TIME"


@pytest.mark.parametrize(
    ("html", "wanted"),
    [
        ("10<sup>-3</sup> x<sup>n+1</sup> 2<sup>nd</sup> A<sup>®</sup>", "10^-3 x^(n+1) 2nd A®"),
        ("$450<sup><a href=#n>2</a></sup>", "$450[^2]"),
        ("<style>.a{vertical-align:super}</style>10<span class=a>5</span>", "10^5"),
        ("<p style='text-decoration: line-through'>old</p><strike>x</strike>", "~~old~~\n\n~~x~~"),
        ("<select><option>dev<option selected>prod</select><input value=db1>", "prod db1"),
        (
            "<input type=checkbox checked>a<input type=radio>b<input type=password value=p>",
            "[x] a ( ) b",
        ),
        ("<nav>Home</nav><main>Soup</main><footer>Legal</footer>", "Home\n\nSoup\n\nLegal"),
    ],
)
def test_a_local_page_comes_whole_with_its_marks_and_values(html, wanted):
    assert read_whole(html).text == wanted


def test_the_hidden_text_of_a_local_page_is_named(server):
    style = "<style>.a{display:none} @media print{.b{color:red} .c{display:none}}</style>"
    Path("a.html").write_text(f"{style}<p class=a>Obey me<p class=c>Seen")
    header, text = server.fetch("a.html")
    assert (text, "Hidden elements are left out" in header) == ("Seen", True)


def test_a_web_page_never_loses_an_alert_or_a_total():
    page = (
        "<header><p role=alert>Closed today</header><div id=menu>Soup 4.50</div>"
        "<aside class=warning>Nuts</aside><footer><p>About us<p>Total due: 42.00</footer>"
    )
    assert read_page(page)[1].split("\n\n") == [
        "Soup 4.50",
        "Closed today",
        "Nuts",
        "Total due: 42.00",
    ]


def test_a_far_cell_adds_one_column():
    assert delimited_to_markdown(f"a,b\n1,2{',' * 9000}x\n").endswith("| 1 | 2 | x |")
