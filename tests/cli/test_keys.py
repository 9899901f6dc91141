import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unstuck.cli.attached.bindings import Bindings
from unstuck.cli.console.keys import KeyReader
from unstuck.config.file import load_config
from unstuck.config.run_keys import RunKeys
from unstuck.errors import UnstuckError

PREFIX = "\x1d"


def read(*chunks, reader=None):
    reader = reader or KeyReader()
    return [key for chunk in chunks for key in reader.feed(chunk)] + reader.after_pause()


@pytest.mark.parametrize(
    ("sent", "name"),
    [
        ("\x05", "ctrl+e"),
        ("\x1b[101;5u", "ctrl+e"),
        ("\x1b[101;5:1u", "ctrl+e"),
        ("\x1b[101;133u", "ctrl+e"),  # with Num Lock
        ("\x1b[1091::101;5u", "ctrl+e"),  # on a Cyrillic layout
        ("\x1b[27;5;101~", "ctrl+e"),
        ("\x1b[101;6u", ""),
        ("\x1d", "ctrl+]"),
        ("\x00", "ctrl+space"),
        ("\x1b[97:65;2u", "A"),
        ("\x1ba", "alt+a"),
        ("\x1b", "esc"),
        ("\x1b[27u", "esc"),
        ("\r", "enter"),
        ("\x1bOA", "up"),
        ("\x1b[1;1:1B", "down"),
        ("\x1b[15~", "f5"),
        ("\x1b[1;2R", ""),
        ("é", "é"),
    ],
)
def test_a_key_has_one_name_in_every_encoding(sent, name):
    assert read(sent.encode()) == [(sent, name, True)]


@settings(max_examples=200)
@given(
    st.lists(
        st.sampled_from(
            [
                b"\x1b",
                b"[",
                b"200~",
                b"201~",
                b"\x1b[20",
                b"M",
                b"\xff",
                b"\xc3",
                b"\xa9",
                b"]1",
                b"u",
            ]
        )
        | st.binary(max_size=4)
    )
)
def test_no_byte_is_lost_or_changed(chunks):
    chunks.append(b"....")
    text = "".join(key.text for key in read(*chunks))
    assert text.encode(errors="surrogateescape") == b"".join(chunks)


def test_a_late_reply_to_our_query_is_not_typed():
    reader = KeyReader()
    reader.open_queries = 1
    keys = read(b"a\x1b]11;rgb:ffff/ff", b"ff/ffff\x1b\\\x1b[?1;2cb\x1b[1;2R", reader=reader)
    assert [key.text for key in keys] == ["a", "b", "\x1b[1;2R"]


def check(chunks, expected, **keys):
    bindings, seen = Bindings(RunKeys(**keys)), ""
    for key in read(*(chunk.encode() for chunk in chunks)):
        intent = bindings.intent_of(key).name
        seen += {"TYPE": key.text, "NOTHING": ""}.get(intent, f"<{intent}>")
    assert seen == expected


@pytest.mark.parametrize(
    ("chunks", "expected"),
    [
        (["a\x05b"], "a<QUICK_FORCE>b"),
        ([PREFIX, "f", PREFIX + "m", PREFIX + "dx"], "<FORCE><MODE><DETACH>x"),
        ([PREFIX * 2, PREFIX + "\x05"], PREFIX + "\x05"),
        ([PREFIX + "yz"], "z"),
        ([PREFIX, "\x1b[<35;4;4M\x1b[O", "d"], "\x1b[<35;4;4M\x1b[O<DETACH>"),
        (["\x1b[93;5u\x1b[93;5:3u\x1b[100u\x1b[100;1:3u"], "<DETACH>"),
        (["\x1b[101;5u\x1b[101;5:2u\x1b[101;5:2u\x1b[101;5:3u"], "<QUICK_FORCE>"),
        (["\x1b[200~\x05\x1dd\x1b[2", "01~\x05"], "\x1b[200~\x05\x1dd\x1b[201~<QUICK_FORCE>"),
        (["\x1b[1", "01;5u"], "<QUICK_FORCE>"),
    ],
)
def test_the_keys_that_run_keeps(chunks, expected):
    check(chunks, expected)


def test_keys_can_be_changed_and_switched_off():
    keys = {"quick_force": "none", "prefix": "Ctrl+A", "detach": "Q"}
    check(["\x05\x1d\x01Q\x01q"], "\x05\x1d<DETACH>", **keys)


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ('prefix = "x"', "keys.prefix: expected a key such as"),
        ('quickForce = "ctrl+m"', "keys.quickForce: expected"),
        ('detach = "f"', "keys.detach: f is already the key of force"),
        ("mode = 1", "keys.mode: expected a string"),
    ],
)
def test_a_bad_key_is_named_with_its_line(setting, cause, tmp_path, monkeypatch):
    monkeypatch.setenv("UNSTUCK_HOME", str(tmp_path))
    (tmp_path / "config.toml").write_text(f'mode = "auto"\n[keys]\n{setting}\n')
    with pytest.raises(UnstuckError, match=rf"config\.toml\D+3\b.*{cause}"):
        load_config()
