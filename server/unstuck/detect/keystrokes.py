"""What keys mean: whether a person sent them, whether they answer or refuse, and what they type."""

from __future__ import annotations

import regex

from unstuck.detect.key_encoding import as_plain_keys
from unstuck.detect.reading import Dialog
from unstuck.shapes import OptionKind

_NOT_A_PERSON = regex.compile(
    r"""
      \x1b\[[IO]                                       # focus
    | \x1b\[<(?:35|39|43|47|51|55|59|63);\d+;\d+[Mm]   # the mouse moving with no button down
    | \x1b\[M[CGKOSW\[_]..                             # the same, in the old encoding
    | \x1b\[(?:\??\d+;\d+(?:;\d+)?R | [?>][\d;]*[cun] | \d+n | \??[\d;]+\$y | [\d;]+t)
    | \x1b[\]P_][^\x07\x1b]*(?:\x07|\x1b\\)            # replies
    """,
    regex.VERBOSE | regex.DOTALL,
)
_NAVIGATION = regex.compile(
    r"\x1b[\[O][\d;]*[A-DFHZ]|\x1b\[[1-8](?:;\d+)?~|\x1b\[<6[4-7];\d+;\d+[Mm]|[\t\x7f\x08]"
)
_ANSWERS_A_MENU = regex.compile(r"[\r\n\x03\x04\d]|\x1b(?![\[O])|\x1b\[M|\A[yYnN]\Z")
_SEQUENCE = regex.compile(r"\x1b(?:\[[\x20-\x3f]*[@-~]|O.)?")
_LINE_END = regex.compile(r"[\r\n\x03\x04\x15]")
_ESC_OR_CTRL_C = regex.compile(r"\x1b+|\x03")
_NO = regex.compile(r"(?i)\s*no?\s*")
_LONGEST_LINE = 200
_DISTINCTIVE_LENGTH = 4


class Typing:
    """The line that is being typed at a plain program, as far as the keys alone tell."""

    def __init__(self) -> None:
        self.line = ""
        self.entered = ""

    def add(self, keys: str) -> None:
        for key in _SEQUENCE.sub("", keys)[-2 * _LONGEST_LINE :]:
            if _LINE_END.match(key):
                self.entered, self.line = self.line or self.entered, ""
            elif key in "\x7f\x08":
                self.line = self.line[:-1]
            else:
                self.line = (self.line + key)[-_LONGEST_LINE:]

    def is_echoed_as(self, dialog: Dialog) -> bool:
        """What somebody has typed may look like a question, but no program is asking it."""
        typed = (self.line if dialog.at_cursor else self.line or self.entered).strip()
        distinctive = len(typed) >= _DISTINCTIVE_LENGTH or (
            dialog.text_score < 2 and typed.endswith("?")
        )
        return distinctive and dialog.question.endswith(typed)


def persons_keys(data: str) -> str:
    return as_plain_keys(_NOT_A_PERSON.sub("", data)) if "\x1b" in data else data


def only_moves(keys: str) -> bool:
    return not _NAVIGATION.sub("", keys)


def may_answer(keys: str, dialog: Dialog) -> bool:
    """A key that only redraws a dialog, such as Ctrl+O, must not make the redraw a new prompt."""
    keys = _NAVIGATION.sub("", keys)
    if dialog.on_a_line:
        return bool(keys)
    own = (dialog.approve, dialog.deny, *(choice.keys for choice in dialog.choices))
    return _ANSWERS_A_MENU.search(keys) is not None or any(each and keys in each for each in own)


def cancels(keys: str) -> bool:
    return _ESC_OR_CTRL_C.fullmatch(keys) is not None


def refuses(keys: str, dialog: Dialog, typed: str = "") -> bool:
    """`typed` is all that was typed at the prompt, with these keys at its end."""
    if cancels(keys) or (dialog.on_a_line and _NO.fullmatch(typed)):
        return True
    rejections = (each.keys for each in dialog.choices if each.kind is OptionKind.REJECT)
    return not {(keys,), (keys.removesuffix("\r"),)}.isdisjoint((dialog.deny, *rejections))


def completes_an_answer(keys: str, dialog: Dialog) -> bool:
    own = (dialog.approve, *(choice.keys for choice in dialog.choices))
    return keys.endswith(("\r", "\n")) or (keys,) in own or (dialog.on_a_line and keys in "yY")


def ends_the_line(keys: str) -> bool:
    return _LINE_END.match(keys[-1:]) is not None
