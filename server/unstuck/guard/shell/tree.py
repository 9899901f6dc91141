"""Gets a tree from tree-sitter-bash that can be trusted.

The grammar is made for editors, and on some valid scripts it reports no error yet drops a command.
So every byte must be accounted for: the gaps between nodes hold only blanks, and no leaf holds
anything that bash would act on. Where the grammar runs two lines together, the line end is spelt
out as `;` and the text is parsed again; so too with the `-` that it drops before a heredoc.
A redirect between a heredoc and a pipe, which it can't parse, is moved in front of the heredoc,
and one before a here-string behind it.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

import tree_sitter_bash
from tree_sitter import Language, Node, Parser, Point

from unstuck.guard.shell.budget import MAX_LENGTH, Budget
from unstuck.guard.shell.syntax import NotShellError, UnreadableError

READ_SIZE = 256
MAX_READS = 10_000
MAX_DEPTH = 120
MAX_REPAIRS = 30
MAX_REPAIRS_OF_ERRORS = 4


class Tree:
    """A checked parse. `source` is the text as repaired, which the nodes' offsets refer to."""

    def __init__(self, text: str, budget: Budget) -> None:
        require_plain_text(text, budget.max_length)
        self.source = text.encode() + b"\n"
        for round_ in range(MAX_REPAIRS):
            self.root = _parse(self.source, budget)
            budget.spend(self.root.descendant_count)
            repaired = next(self._repairs(), None)
            if repaired is None or (self.root.has_error and round_ >= MAX_REPAIRS_OF_ERRORS):
                break
            self.source = repaired
        else:
            raise UnreadableError("too many of its lines are unclear")
        if self.root.has_error:
            raise NotShellError("it does not parse as shell")
        self._check_gap(self.root, 0, self.root.start_byte)
        for node in descend(self.root):
            self._check(node)

    def text(self, node: Node) -> str:
        return self.between(node.start_byte, node.end_byte)

    def between(self, start: int, end: int) -> str:
        return self.source[start:end].decode(errors="replace")

    def _repairs(self) -> Iterator[bytes]:
        source = self.source
        for pair in (_AFTER_HEREDOC, _BEFORE_HERESTRING) if self.root.has_error else ():
            if found := pair.search(source):
                yield source[: found.start()] + found.expand(rb" \2 \1") + source[found.end() :]
        if source.count(b"\n") == 1:
            return
        for node in descend(self.root):
            if node.type == "variable_name" and source.startswith(b"-", node.start_byte):
                yield source[: node.start_byte] + b"''" + source[node.start_byte :]
            if node.type not in _ONE_LINE or node.type == "simple_expansion":
                continue
            for left, right in pairwise(node.children):
                if right.type in _HEREDOC_TEXT:
                    break
                end = left.end_byte
                if dash := _LOST_DASH.fullmatch(source, end, right.start_byte):
                    yield source[: dash.start(1)] + b"'-'" + source[dash.end(1) :]
                elif _CONTINUATIONS.fullmatch(source, end, right.start_byte):
                    yield source[:end] + source[right.start_byte :]
                elif left.type in _CONTINUES or node.type == "heredoc_redirect":
                    continue
                elif _LINE_END.match(source, end):
                    yield source[:end] + b";" + source[end:]

    def _check(self, node: Node) -> None:
        kind = node.type
        if kind in _LEAVES:
            if not _LEAVES[kind].fullmatch(self.source, node.start_byte, node.end_byte):
                raise UnreadableError(f"`{self.text(node).strip()[:40]}` is unclear")
            if kind == "comment" and not self._starts_a_word(node.start_byte):
                raise UnreadableError("a `#` is unclear")
        elif kind not in _OWN_GAPS and not _is_backticked(node):
            for left, right in pairwise(node.children):
                if right.type in _HEREDOC_TEXT:
                    break
                self._check_gap(node, left.end_byte, right.start_byte, left.type)
            if kind in _END_A_WORD and not _WORD_END.match(self.source, node.end_byte):
                raise UnreadableError(f"the end of `{self.text(node)[:40]}` is unclear")
            if kind == "negated_command" and not self.text(node).startswith(("! ", "!\t")):
                raise UnreadableError("a `!` is unclear")
            if kind == "program":
                last = node.children[-1].end_byte if node.children else node.start_byte
                self._check_gap(node, last, len(self.source))

    def _starts_a_word(self, start: int) -> bool:
        while self.source.endswith(b"\\\n", 0, start):
            start -= 2
        return self.source[max(0, start - 1) : start] in b" \t\n;&|("

    def _check_gap(self, parent: Node, start: int, end: int, after: str = "") -> None:
        one_line = parent.type in _ONE_LINE and after not in _CONTINUES
        if parent.type == "variable_assignment" and start != end:
            raise UnreadableError("an assignment is unclear")
        if not (_BLANKS if one_line else _BLANK_LINES).fullmatch(self.source, start, end):
            raise UnreadableError("its spacing is unclear")


def require_plain_text(text: str, max_length: int = MAX_LENGTH) -> None:
    if len(text) > max_length:
        raise UnreadableError(f"it is longer than {max_length} characters")
    if _CONTROL.search(text):
        raise UnreadableError("it has control characters")


def has_shell_form(text: str, budget: Budget) -> bool:
    """A quick look at whether the text might parse."""
    return not _parse(text.encode() + b"\n", budget).has_error


def top_level_texts(text: str, budget: Budget) -> list[str]:
    """The statements of a script's start, as the grammar guesses them even amid errors."""
    source = text[: budget.max_length].encode(errors="replace")
    nodes = _parse(source + b"\n", budget).named_children
    whole = nodes if len(text) <= budget.max_length else nodes[:-1]
    return [source[n.start_byte : n.end_byte].decode() for n in whole if n.type != "comment"]


def quoted_spans(text: str, budget: Budget) -> list[range]:
    """The byte offsets of what is quoted or in a heredoc, without the last byte of each."""
    root = _parse(text.encode() + b"\n", budget)
    kinds = ("heredoc_body", "raw_string", "string_content")
    return [range(n.start_byte, n.end_byte - 1) for n in descend(root) if n.type in kinds]


def descend(root: Node) -> Iterator[Node]:
    """Every node but those in heredocs and backticks, which the grammar gets wrong."""
    pending = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        if depth > MAX_DEPTH:
            raise UnreadableError("it is nested too deeply")
        yield node
        if node.child_count and node.type != "heredoc_body" and not _is_backticked(node):
            pending.extend((child, depth + 1) for child in reversed(node.children))


def _is_backticked(node: Node) -> bool:
    return node.type == "command_substitution" and node.children[0].type == "`"


def _parse(source: bytes, budget: Budget) -> Node:
    """On a run of operators the grammar rereads the text endlessly, so its reads are counted."""
    reads = 0

    def read(offset: int, _: Point) -> bytes:
        nonlocal reads
        reads += 1
        return source[offset : offset + READ_SIZE] if reads <= MAX_READS else b""

    root = Parser(_BASH).parse(read).root_node
    if reads > MAX_READS:
        raise UnreadableError("it is too long or too involved")
    cost_of_errors = len(source) // 10 if root.has_error else 0
    budget.spend(1 + reads // 5 + len(source) // 40 + root.descendant_count // 8 + cost_of_errors)
    return root


_BASH = Language(tree_sitter_bash.language())
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufdd0-\ufdef\ufeff]")
_BLANKS = re.compile(rb"(?:[ \t]|\\\n)*")
_BLANK_LINES = re.compile(rb"(?:[ \t\n]|\\\n)*")
_LINE_END = re.compile(rb"(?:[ \t]|\\\n)*\n|[ \t]+#")
_CONTINUATIONS = re.compile(rb"(?:\\\n)+")
_LOST_DASH = re.compile(rb" +(-) +")
_AFTER_HEREDOC = re.compile(rb"""(?<= )(<<-? ?(?:\w+|'\w+'|"\w+")) +([12]?>[>&]? ?[\w./-]+)(?= )""")
_BEFORE_HERESTRING = re.compile(
    rb"""(?<= )(>>? ?[\w./-]+) +(<<< ?(?:'[^']*'|"[^"`(\\]*"|\$?\w+))(?=[ ;\n])"""
)
_HEREDOC_TEXT = {"heredoc_body", "heredoc_end"}
_CONTINUES = {"&&", "||", "|", "|&", "comment"}
_END_A_WORD = {"variable_assignment", "file_redirect", "herestring_redirect", ">&-", "<&-"}
_WORD_END = re.compile(rb"[ \t\n;&|<>)]|\\\n[ \t]")
_OWN_GAPS = {"string", "heredoc_body"}
_ONE_LINE = {
    *("command", "declaration_command", "unset_command", "redirected_statement", "list"),
    *("pipeline", "file_redirect", "herestring_redirect", "heredoc_redirect", "concatenation"),
    *("variable_assignment", "variable_assignments", "negated_command", "simple_expansion"),
}
_RUNS_NOTHING = rb"(?:\\.|\$(?![({\[])|[^\\`$%b])*"
_LEAVES = {
    kind: re.compile(pattern, re.DOTALL)
    for kind, pattern in {
        "word": _RUNS_NOTHING % rb"\"'\n",
        "regex": _RUNS_NOTHING % rb"\n",
        "extglob_pattern": _RUNS_NOTHING % rb"\n;&<>",
        "string_content": _RUNS_NOTHING % rb'"',
        "raw_string": rb"'[^']*'",
        "ansi_c_string": rb"\$'(?:\\.|[^\\'])*'",
        "comment": rb"#[^\n]*",
        "file_descriptor": rb"\d+",
        "variable_name": rb"\w+",
        "``": rb"(?!)",
    }.items()
}
