"""Hyphens at the end of a printed line."""

import pytest

from unlimited_ocr.layout.prose import Joiner


@pytest.mark.parametrize(
    ("lines", "wanted"),
    [
        ("pass --dry-\nrun now", "pass --dry-run now"),
        ("run create-\nreact-app", "run create-react-app"),
        ("at a.test/getting-\nstarted", "at a.test/getting-started"),
        ("host db-\nprimary", "host db-primary"),
        ("in 2019-\n2020", "in 2019-2020"),
        ("the blue-\ngreen one", "the blue-green one"),
        ("pre-\nand post-war", "pre- and post-war"),
        ("the informa-\ntion", "the information"),
        ("a hos-\npital is a hospital", "a hospital is a hospital"),
        ("informa-\ntion on a hos-\npital", "information on a hospital"),
        ("informa-\ntion is well-\nknown", "information is well-known"),
        ("informa-\ntion is rule-\nbased", "information is rule-based"),
        ("see https://a.test/\ndocs/x", "see https://a.test/docs/x"),
        ("[one](u)\n[link](u) ~~a~~\n~~b~~", "[one link](u) ~~a b~~"),
    ],
)
def test_only_a_hyphen_that_divides_a_word_goes(lines, wanted):
    assert Joiner([lines]).cell(lines.split("\n")) == wanted
