"""Keys in the kitty keyboard protocol mean what their plain forms mean."""

import pytest

from unstuck.detect.keystrokes import persons_keys


@pytest.mark.parametrize(
    ("sent", "meant"),
    [
        ("^[27u", "\x1b"),
        ("^[27;129:1u", "\x1b"),
        ("^[13u^[13;1:3u", "\r"),
        ("^[57414u", "\r"),
        ("^[57400;129u", "1"),
        ("^[99;5u", "\x03"),
        ("^[121:89;2u", "Y"),
        ("^[9;2u", "\x1b[Z"),
        ("^[1;1:2B", "\x1b[1;1B"),
        ("^[1;1:3B^[49;1:3u^[57441;2u", ""),
        ("^[13;2u", "\x1b[13;2u"),
        ("^[A^[200~text^[201~", "\x1b[A\x1b[200~text\x1b[201~"),
    ],
)
def test_a_key_is_read_as_its_plain_form(sent, meant):
    assert persons_keys(sent.replace("^", "\x1b")) == meant
