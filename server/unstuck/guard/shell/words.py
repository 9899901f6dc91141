"""Reads the words of a command: quotes, escapes, variables and substitutions."""

import re
from collections.abc import Callable, Iterable, Iterator

from tree_sitter import Node

from unstuck.guard.shell.syntax import (
    Block,
    Computed,
    NotShellError,
    Substitution,
    Text,
    UnreadableError,
    Variable,
    Word,
)
from unstuck.guard.shell.tree import Tree

MAX_CLOSERS_TRIED = 20
MAX_PARTS = 1_000


class WordReader:
    def __init__(
        self,
        tree: Tree,
        read_block: Callable[[Iterable[Node]], Block],
        parse: Callable[[str], Block],
    ) -> None:
        self._tree = tree
        self._read_block = read_block
        self._parse = parse

    def words(self, nodes: Iterable[Node]) -> tuple[Word, ...]:
        """Nodes that touch are one word, whatever the grammar says."""
        words: list[Word] = []
        end = -1
        for node in nodes:
            start = words.pop() if node.start_byte == end else ()
            words.append(start + self._word(node, quoted=False))
            end = node.end_byte
            if len(words[-1]) > MAX_PARTS:
                raise UnreadableError("a word has too many parts")
        return tuple(words)

    def computed(self, nodes: Iterable[Node]) -> Word:
        return (Computed(tuple(self._substitutions(nodes))),)

    def heredoc(self, body: str) -> Word:
        """The text of a heredoc whose delimiter is not quoted."""
        word: Word = ()
        position = 0
        while found := _ACTIVE_IN_HEREDOC.search(body, position):
            if len(word) > MAX_PARTS:
                raise UnreadableError("a heredoc has too many parts")
            word += (Text(body[position : found.start()], quoted=True),)
            position = found.end()
            if found["escaped"]:
                word += (Text(found["escaped"].strip("\n"), quoted=True),)
            elif found["name"]:
                word += (Variable(found["name"].strip("{}"), quoted=True),)
            elif found["backticks"]:
                word += (Substitution(self._parse(found["backticks"][1:-1]), quoted=True),)
            elif found[0] == "$(":
                inner, position = self._up_to_closer(body, position)
                word += (Substitution(inner, quoted=True),)
            elif found["simple"]:
                word += (Computed(()),)
            else:
                raise UnreadableError(f"a `{found[0]}` in a heredoc is unclear")
        return (*word, Text(body[position:], quoted=True))

    def require_plain_test(self, node: Node) -> None:
        """To bash `[` is an ordinary command, so `||`, `>` or a new line in it is not a test."""
        pending = list(node.children)
        outside_words = self._tree.text(node)
        while pending:
            child = pending.pop()
            if child.type.endswith("_expression"):
                pending += child.children
            elif child.type in ("string", "raw_string", "command_substitution", "expansion"):
                outside_words = outside_words.replace(self._tree.text(child), "", 1)
            elif self._tree.text(child) == "$#":
                outside_words = outside_words.replace("$#", "$n", 1)
        if not _ONE_COMMAND.fullmatch(outside_words):
            raise UnreadableError(f"`{self._tree.text(node)[:40]}` is unclear")

    def _word(self, node: Node, *, quoted: bool) -> Word:
        text = self._tree.text(node)
        match node.type:
            case "command_name" | "concatenation":
                first, *others = self.words(node.children)
                if others:
                    raise UnreadableError(f"`{text[:40]}` is unclear")
                return first
            case "string":
                return self._string(node)
            case "raw_string":
                return (Text(text[1:-1], quoted=True),)
            case "ansi_c_string":
                return (Text(_C_ESCAPE.sub(_unescape_c, text[2:-1]), quoted=True),)
            case "simple_expansion" if re.search(r"\$[\s\\]", text):
                if not quoted or "\\" in text:
                    raise UnreadableError(f"`{text[:40]}` is unclear")
                return (Text(text.lstrip(), quoted=True),)
            case "simple_expansion":
                return (Variable(text.partition("$")[2], quoted),)
            case "expansion":
                return self._expansion(node, quoted=quoted)
            case "arithmetic_expansion":
                return (Computed(tuple(self._substitutions(node.children)), is_number=True),)
            case "command_substitution" | "process_substitution":
                return (self._substitution(node, quoted=quoted),)
        if not _BARE.fullmatch(text) or (node.type == "$" and self._is_followed(node)):
            raise UnreadableError(f"`{text[:40]}` is unclear")
        if "\\" not in text:
            return (Text(text, quoted=False),)
        pieces = re.split(r"\\(.)", text.replace("\\\n", ""))
        return tuple(Text(piece, index % 2 == 1) for index, piece in enumerate(pieces) if piece)

    def _is_followed(self, node: Node) -> bool:
        return bool(
            re.match(r"""[\w"'({\\]""", self._tree.between(node.end_byte, node.end_byte + 1))
        )

    def _string(self, node: Node) -> Word:
        word: Word = ()
        position = node.start_byte + 1
        for child in node.named_children:
            if child.type != "string_content":
                # The grammar may count the blanks before a `$` as part of what follows.
                text = self._tree.text(child)
                start = child.start_byte + len(text) - len(text.lstrip(" \t\n"))
                word += (self._quoted_text(position, start), *self._word(child, quoted=True))
                position = child.end_byte
        return (*word, self._quoted_text(position, node.end_byte - 1))

    def _quoted_text(self, start: int, end: int) -> Text:
        text = self._tree.between(start, end)
        if not _QUOTED.fullmatch(text):
            raise UnreadableError(f"`{text[:40]}` is unclear")
        return Text(re.sub(r'\\([$`"\\])|\\\n', r"\1", text), quoted=True)

    def _expansion(self, node: Node, *, quoted: bool) -> Word:
        text = self._tree.text(node).lstrip()
        if simple := _SIMPLE_EXPANSION.fullmatch(text):
            return (
                Variable(simple["name"], quoted, simple["operator"] or "", simple["rest"] or ""),
            )
        if "@P" in text or (quoted and "'" in text and re.search(r"`|\$\(", text)):
            raise UnreadableError(f"`{text[:40]}` is unclear")
        return self.computed(node.children)

    def _substitution(self, node: Node, *, quoted: bool) -> Substitution:
        text = self._tree.text(node).lstrip()
        if not text.endswith("`"):
            body = self._read_block(node.children)
            return Substitution(body, quoted, as_file=node.type == "process_substitution")
        if not re.fullmatch(_BACKTICKS, text):
            raise UnreadableError(f"`{text[:40]}` is unclear")
        return Substitution(self._parse(text[1:-1]), quoted)

    def _substitutions(self, nodes: Iterable[Node]) -> Iterator[Substitution]:
        for node in nodes:
            if node.type in ("command_substitution", "process_substitution"):
                yield self._substitution(node, quoted=True)
            elif node.type in ("command", "redirected_statement") or (
                node.type in ("word", "regex") and re.search(r"[<>]\(", self._tree.text(node))
            ):
                raise UnreadableError(f"`{self._tree.text(node)[:40]}` is unclear")
            else:
                if node.type == "string":
                    self._string(node)
                yield from self._substitutions(node.children)

    def _up_to_closer(self, body: str, start: int) -> tuple[Block, int]:
        """A substitution ends at the first `)` with which it parses."""
        end = start
        for _ in range(MAX_CLOSERS_TRIED):
            end = body.find(")", end) + 1
            if not end:
                break
            try:
                return self._parse(f"( {body[start:end]}"), end
            except NotShellError:
                continue
        raise UnreadableError("a `$(` in a heredoc is unclear")


def _unescape_c(found: re.Match[str]) -> str:
    code = found[1]
    if code[0] in "xu" and code[1:]:
        return chr(int(code[1:], 16))
    if code[0] in "01234567":
        return chr(int(code, 8))
    if code in "Uc":
        raise UnreadableError(f"`{found[0]}` is unclear")
    return {"n": "\n", "t": "\t", "r": "\r", "'": "'", '"': '"', "\\": "\\"}.get(code, found[0])


_BACKTICKS = r"`(?:[^`\\]|\\[^`$\\\"])*`"
_BARE = re.compile(r"""(?:\\.|\$(?![\w({])|[^\\$`"' \t\n;&|<>()])+""", re.DOTALL)
_QUOTED = re.compile(r'(?:\\.|\$(?![A-Za-z_({\[]|\\\n)|[^\\$`"])*', re.DOTALL)
_ONE_COMMAND = re.compile(r"(?:\\.|[^\\\n;&|<>#])*", re.DOTALL)
_C_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|[0-7]{1,3}|.)", re.DOTALL)
_SIMPLE_EXPANSION = re.compile(
    r"\$\{(?P<name>\w+|[@*])(?:\[[@*]\]|(?<=BASH_SOURCE)\[0\])?"
    r"""(?:(?P<operator>:?[-?]|%%?|\#\#?|//?)(?P<rest>[^$`"'\\{}()]*))?\}"""
)
_ACTIVE_IN_HEREDOC = re.compile(
    rf"\\(?P<escaped>[$`\\\n])|\$(?P<name>\w+|\{{\w+\}})|(?P<backticks>{_BACKTICKS})"
    r"|(?P<simple>\$\{[^`(}@]*\}|\$\(\([\w\s$+*/%-]*\)\))|\$[({\[]|\$\\\n|`"
)
