"""Splits the script of a `sh -c` into commands and words, keeping where each word is written."""

from __future__ import annotations

import shlex

import regex
from attrs import Factory, define, frozen

_TOKEN = regex.compile(
    r"""(?sx)
      (?P<gap> (?: [ \t] | \\\n )++ | \#[^\n]*+ )
    | (?P<redirect> \d*+ [<>] [<>&|]*+ | &>>? )
    | (?P<operator> && | \|[|&]? | [;&()\n] )
    | (?P<word> (?: [^ \t\n;&|()<>'"\\$`]++ | (?P<single> '[^']*+' ) | \\. | (?&expansion)
        | (?P<double> " (?: [^"\\$`]++ | \\. | (?&expansion) )*+ " ) )++ )
    (?(DEFINE)
      (?P<expansion> \$ (?&group) | \$\{ [^}]*+ \} | \$' (?: [^'\\] | \\. )*+ '
        | ` (?: [^`\\] | \\. )*+ ` | \$ (?![({]) )
      (?P<group> \( (?: [^()'"\\]++ | \\. | (?&single) | (?&double) | (?&group) )*+ \) ) )
    """
)
_QUOTING = regex.compile(r"""(?s)'([^']*)'|"((?:[^"\\]|\\.)*)"|\\\n|\\(.)""")
_ESCAPE_IN_QUOTES = regex.compile(r'\\\n|\\([$`"\\])')
_NO_FILES = ("/dev/null", "/dev/tty", "/dev/stdout", "/dev/stderr")
_KEYWORDS = frozenset({"if", "case", "for", "while", "until", "select", "repeat", "function", "{"})


@frozen
class Word:
    text: str
    """The word without its quotes. Variables and substitutions are left as they are written."""
    source: str
    """The word with its quotes, as it is written for a shell."""
    start: int = 0
    end: int = 0
    expands: bool = False
    """The word holds a variable or a substitution."""
    splits: bool = False
    """The expansion is unquoted or an array, so it may become any number of words."""

    @property
    def runs_a_command(self) -> bool:
        live = _QUOTING.sub(lambda found: found[2] or "", self.source)
        return "$(" in live or "`" in live

    @classmethod
    def literal(cls, text: str) -> Word:
        return cls(text, shlex.quote(text))


@define
class ScriptCommand:
    words: list[Word] = Factory(list)
    plain: bool = True
    """The command runs at most once, reads the terminal, and has no redirection among its words."""
    writes: bool = False
    """The command redirects to a file, or a redirection runs a command."""


def split_script(script: str) -> list[ScriptCommand]:
    """The script's commands, or none if it can't be read."""
    commands, position = [ScriptCommand()], 0
    compound = redirected = False
    redirect = ""
    while position < len(script):
        if not (token := _TOKEN.match(script, position)):
            return []
        command, position = commands[-1], token.end()
        if token["operator"]:
            compound |= token[0] in ("(", ")")
            redirected = False
            if command.words or command.writes:
                commands.append(ScriptCommand(plain=token[0] not in ("|", "|&")))
        elif token["redirect"]:
            compound |= "<<" in token[0]
            command.plain &= "<" not in token[0]
            redirect, redirected = token[0], True
        elif token["word"] and redirect:
            command.writes |= _writes(redirect, _word(token[0], token.start()))
            redirect = ""
        elif token["word"]:
            compound |= not command.words and token[0] in _KEYWORDS
            command.plain &= not redirected
            command.words.append(_word(token[0], token.start()))
    found = (each for each in commands if each.words or each.writes)
    return [ScriptCommand(each.words, each.plain and not compound, each.writes) for each in found]


def _writes(redirect: str, target: Word) -> bool:
    to_a_descriptor = redirect.endswith("&") and (target.text.isdigit() or target.text == "-")
    to_a_file = ">" in redirect and not to_a_descriptor and target.text not in _NO_FILES
    return to_a_file or target.runs_a_command


def _word(source: str, start: int) -> Word:
    bare = _QUOTING.sub("", source)
    quoted = "".join(_ESCAPE_IN_QUOTES.sub("", each[2] or "") for each in _QUOTING.finditer(source))
    return Word(
        text=_QUOTING.sub(_unquote, source),
        source=source,
        start=start,
        end=start + len(source),
        expands=bool(regex.search(r"[$`]", bare + quoted)),
        splits=bool(regex.search(r"[$`]", bare) or regex.search(r"\$\{?(?:@|\w+\[@)", quoted)),
    )


def _unquote(found: regex.Match[str]) -> str:
    return found[1] or _ESCAPE_IN_QUOTES.sub(r"\1", found[2] or "") or found[3] or ""
