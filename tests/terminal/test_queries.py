"""Each query has one responder. `^` stands for ESC."""

import pytest

from unstuck import __version__
from unstuck.terminal import Terminal, without_queries

ANSWERS = {
    "^[c": "^[?1;2c",
    "^Z": "^[?1;2c",
    "\x9bc": "^[?1;2c",
    "^[0:1c": "^[?1;2c",
    "^[>c": "^[>0;276;0c",
    "^[=c": "^P!|00000000^\\",
    "^[5n": "^[0n",
    "^[6n": "^[1;1R",
    "^[?6n": "^[?1;1R",
    "^[?996n": "^[?997;1n",
    "^[>0q": f"^P>|unstuck({__version__})^\\",
    "^[?2026$p": "^[?2026;2$y",
    "^[?25$p": "^[?25;1$y",
    "^[?1049$p": "^[?1049;2$y",
    "^[?2027$p": "^[?2027;0$y",
    "^[4$p": "^[4;2$y",
    "^[18t": "^[8;24;80t",
    "^[14t": "^[4;384;640t",
    "^]10;?\x07": "^]10;rgb:ffff/ffff/ffff^\\",
    "^]11;?^\\": "^]11;rgb:0000/0000/0000^\\",
    "^]4;21;?;999;?\x07": "^]4;21;rgb:0000/0000/ffff^\\",
    "^P$qr^\\": "^P1$r1;24r^\\",
    "^P$qx^\\": "^P0$r^\\",
    "^P+q544e^\\": "^P0+r^\\",
    "^]7501;?^\\^[c": "^]7501;?^\\^[?1;2c",
    # Other terminals answer these, and we don't.
    "^[?u": "",
    "^[?4m": "",
    "^[>4;?m": "",
    "^[21t": "",
    "^[?1;1S": "",
    "^[1;1;1;1;1;1*y": "",
    "^]52;c;?\x07": "",
    "^]1337;ReportCellSize\x07": "",
    "^_Gi=1,a=q;AAAA^\\": "",
    "\x05": "",
    "^]7501;state=idle^\\": "",
}

NOT_QUERIES = [
    "what? c 6n",
    "^[31m^[2J^[>1u^[<u^[>4;2m^[2 q^[22t^[?25h^c",
    "^]0;why;?\x07",
    "^]8;;https://example.com/?a=?\x07",
    "^]52;c;aGk=\x07",
    "^]11;#000000\x07",
]


def escaped(text):
    return text.replace("^", "\x1b")


@pytest.mark.parametrize(("query", "answer"), ANSWERS.items())
def test_a_query_is_answered_once_and_not_passed_on(query, answer):
    terminal = Terminal(80, 24)
    consumed = "".join(map(terminal.feed, escaped(query) + "a"))
    assert terminal.take_replies() == escaped(answer)
    assert terminal.take_replies() == ""
    assert without_queries(consumed) == "a"


@pytest.mark.parametrize("output", NOT_QUERIES)
def test_other_output_is_passed_on(output):
    assert without_queries(Terminal(80, 24).feed(escaped(output))) == escaped(output)


@pytest.mark.parametrize(
    ("output", "answer"),
    [
        ("^[3;5H^[6nabc^[6n", "^[3;5R^[3;8R"),
        ("^[80Gx^[6n", "^[1;80R"),
        ("^[5;9r^[?6h\n^[6n", "^[2;1R"),
        ("^[?6h^[6n", "^[1;1R"),
        ("^[?1002h^[?1003h^[?1002$p^[?1003$p", "^[?1002;2$y^[?1003;1$y"),
        ("^[1;31m^P$qm^\\", "^P1$r0;1;31m^\\"),
    ],
)
def test_an_answer_tells_the_state_at_its_query(output, answer):
    terminal = Terminal(80, 24)
    terminal.feed(escaped(output))
    assert terminal.take_replies() == escaped(answer)


def test_a_light_terminal_is_reported_as_light():
    terminal = Terminal(80, 24, colours=("#102030", "#fdf6e3"))
    terminal.feed(escaped("^c^]10;?;?\x07^[?996n"))
    answers = "^]10;rgb:1010/2020/3030^\\^]11;rgb:fdfd/f6f6/e3e3^\\^[?997;2n"
    assert terminal.take_replies() == escaped(answers)


def test_removing_a_query_cannot_join_another():
    assert without_queries(Terminal(80, 24).feed(escaped("^[^[c6n"))) == "6n"


@pytest.mark.live
def test_xterm_answers_nothing_that_is_passed_on(xterm):
    finals = [chr(code) for code in range(0x40, 0x7F)]
    sweep = [
        f"\x1b[{prefix}{number}{middle}{final}"
        for prefix in ("", "?", ">", "=")
        for number in ("", "5", "6", "18")
        for middle in ("", "$", " ", '"')
        for final in finals
    ]
    output = Terminal(80, 24).feed("".join([*sweep, *map(escaped, ANSWERS)]))
    assert xterm(80, 24, [output])[0]["replies"] != ""
    assert xterm(80, 24, [without_queries(output)])[0]["replies"] == ""


def test_the_kitty_keyboard_is_offered_where_the_persons_terminal_has_it():
    terminal = Terminal(80, 24, kitty_keyboard=True)
    terminal.feed("\x1b[?u\x1b[>5u\x1b[?u\x1b[<u\x1b[?u")
    assert terminal.take_replies() == "\x1b[?0u\x1b[?5u\x1b[?0u"
