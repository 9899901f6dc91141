"""Turns a checked tree into statements. A kind of node that isn't listed here is refused."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from attrs import evolve
from tree_sitter import Node

from unstuck.guard.shell.budget import MAX_LENGTH, Budget
from unstuck.guard.shell.syntax import (
    Assignment,
    Block,
    Case,
    Chain,
    Command,
    Function,
    If,
    Loop,
    NotShellError,
    Pipeline,
    Redirect,
    Statement,
    Text,
    UnreadableError,
    Word,
)
from unstuck.guard.shell.tree import Tree, top_level_texts
from unstuck.guard.shell.words import WordReader

MAX_NESTING = 8


def parse(text: str, budget: Budget, nesting: int = 0) -> Block:
    """Raises `UnreadableError` unless the result has every command that bash would run."""
    if nesting > MAX_NESTING:
        raise UnreadableError("it is nested too deeply")
    tree = Tree(text, budget)
    return _Reader(tree, lambda inner: parse(inner, budget, nesting + 1)).block(tree.root.children)


def parse_leniently(text: str, budget: Budget) -> Iterator[Statement | str]:
    """A script's statements, and the text of each part that can't be read."""
    if len(text) <= MAX_LENGTH:
        with suppress(UnreadableError):
            yield from parse(text, budget).body
            return
    for part in top_level_texts(text, budget):
        try:
            yield parse(part, budget)
        except UnreadableError:
            yield part


class _Reader:
    def __init__(self, tree: Tree, parse_inner: Callable[[str], Block]) -> None:
        self._tree = tree
        self._words = WordReader(tree, self.block, parse_inner)

    def block(self, nodes: Iterable[Node]) -> Block:
        body: list[Statement] = []
        for node in nodes:
            if node.type == "&" and body:
                body[-1] = Block((body[-1],), is_subshell=True)
            elif node.is_named and node.type != "comment":
                body.append(self._statement(node))
        return Block(tuple(body))

    def _statement(self, node: Node) -> Statement:
        children = node.children
        match node.type:
            case "command" | "declaration_command" | "unset_command" | "variable_assignments":
                return self._command(node, children)
            case "variable_assignment" | "file_redirect":
                return self._command(node, [node])
            case "redirected_statement":
                return self._redirected(node)
            case "list" | "pipeline":
                first, *rest = (child for child in children if child.type != "comment")
                return self._joined(self._statement(first), rest)
            case "subshell":
                return evolve(self.block(children), is_subshell=True)
            case "test_command":
                return self._test(node, children)
            case "compound_statement" if children[0].type == "((":
                return self._test(node, children)
            case "compound_statement" | "do_group" | "negated_command":
                return self.block(children)
            case "if_statement":
                return self._branches(children)
            case "while_statement":
                return Loop(self.block(children))
            case "for_statement":
                values = self._words.words(node.children_by_field_name("value"))
                return Loop(self.block(children[-1:]), self._tree.text(children[1]), values)
            case "c_style_for_statement":
                return Loop(Block((self._test(node, children[:-1]), self.block(children[-1:]))))
            case "case_statement":
                return self._case(node)
            case "function_definition" if not node.child_by_field_name("redirect"):
                name = next(child for child in children if child.type == "word")
                return Function(self._tree.text(name), self._statement(children[-1]))
        raise UnreadableError(f"`{self._tree.text(node)[:40]}` is a form that the guard can't read")

    def _branches(self, children: list[Node]) -> Statement:
        clauses = [child for child in children if child.type in ("elif_clause", "else_clause")]
        first = [child for child in children if child not in clauses]
        rest: Statement | None = None
        for nodes in reversed([first, *(clause.children for clause in clauses)]):
            then = next((index for index, node in enumerate(nodes) if node.type == "then"), 0)
            body = self.block(nodes[then:])
            rest = If(self.block(nodes[:then]), body, rest) if then else body
        assert rest
        return rest

    def _case(self, node: Node) -> Case:
        subject = node.children_by_field_name("value")
        variable = _ONE_VARIABLE.fullmatch("".join(map(self._tree.text, subject)))
        items = (each for each in node.named_children if each not in subject)
        arms = tuple(self._arm(each) for each in items if each.type != "comment")
        return Case(self._test(node, subject), variable[1] if variable else "", arms)

    def _arm(self, node: Node) -> tuple[str, Block]:
        patterns = node.children_by_field_name("value")
        body = self.block(child for child in node.children if child not in patterns)
        text = re.sub(r"""["']""", "", "|".join(map(self._tree.text, patterns)))
        return text, Block((self._test(node, patterns), body), is_optional=True)

    def _test(self, node: Node, children: list[Node]) -> Command:
        """Only the substitutions in a test or in arithmetic can do anything."""
        source = self._tree.text(node)
        if node.type == "test_command" and children[0].type == "[":
            self._words.require_plain_test(node)
        return Command(source, ((Text("test", quoted=False),), self._words.computed(children)))

    def _command(self, node: Node, children: list[Node]) -> Statement:
        words: list[Node] = []
        assignments: list[Assignment] = []
        redirects: list[Node] = []
        for child in children:
            if child.type == "variable_assignment":
                assignments.append(self._assignment(child))
            elif child.type.endswith("_redirect"):
                redirects.append(child)
            elif child.type == "subshell" and [*map(self._tree.text, words)] == ["time"]:
                return self.block(children[1:])
            elif child.type != "comment":
                words.append(child)
        if words and self._tree.text(words[0]) in _RESERVED:
            raise NotShellError(f"`{self._tree.text(words[0])}` is out of place")
        command = Command(self._tree.text(node), self._words.words(words), tuple(assignments))
        return self._with_redirects(command, redirects)

    def _assignment(self, node: Node) -> Assignment:
        name, operator, *value = node.children
        if self._tree.text(name)[0].isdigit():
            raise UnreadableError(f"`{self._tree.text(node)[:40]}` is unclear")
        if value and value[0].type == "array":
            items = [item for item in value[0].named_children if item.type != "comment"]
            values = self._words.words(items)
        else:
            values = self._words.words(value)
        if name.type == "subscript" or operator.type == "+=":
            values = (self._words.computed([name, *value]),)
        return Assignment(self._tree.text(name).partition("[")[0], values)

    def _redirected(self, node: Node) -> Statement:
        body = node.child_by_field_name("body")
        statement = self._statement(body) if body else Command("")
        rest = [child for child in node.children if child != body and child.type != "comment"]
        return self._with_redirects(statement, rest)

    def _with_redirects(self, statement: Statement, nodes: list[Node]) -> Statement:
        for node in nodes:
            parts = [child for child in node.children if child.type != "file_descriptor"]
            source = self._tree.text(node).partition("\n")[0]
            if node.type == "heredoc_redirect":
                statement = self._with_heredoc(statement, parts)
            elif node.type in ("file_redirect", "herestring_redirect"):
                operator = parts[0].type.replace("<<<", "<<")
                if ">" in operator and parts[1:] and self._tree.text(parts[1]).startswith("!"):
                    raise UnreadableError(
                        f"`{operator}!` writes to another file in zsh than in bash"
                    )
                words = self._words.words(parts[1:])
                # The grammar takes the arguments after a redirect for further targets.
                targets = 0 if operator.endswith("-") else 1
                redirects = tuple(Redirect(operator, word) for word in words[:targets])
                statement = _attach(statement, redirects, words[targets:], source)
            else:
                raise UnreadableError(f"`{source[:40]}` is unclear")
        return statement

    def _with_heredoc(self, statement: Statement, parts: list[Node]) -> Statement:
        """The grammar makes the rest of the heredoc's line a child of the heredoc."""
        header = [part for part in parts if part.type not in ("heredoc_body", "heredoc_end")]
        redirect = Redirect("<<", self._heredoc_text(header, parts[-1]))
        statement = _attach(statement, (redirect,), (), "")
        rest = [part for part in header[2:] if part.type != "comment"]
        for index, part in enumerate(rest):
            if part.type == "pipeline":
                return self._joined(statement, part.children)
            if part.type in ("&&", "||"):
                return self._joined(statement, rest[index:])
            if part.type.endswith("_redirect"):
                statement = self._with_redirects(statement, [part])
            else:
                statement = _attach(statement, (), self._words.words([part]), self._tree.text(part))
        return statement

    def _heredoc_text(self, header: list[Node], end: Node) -> Word:
        """The grammar also ends a heredoc at a line that only resembles its delimiter."""
        start = _DELIMITER.fullmatch(self._tree.text(header[1]))
        line_end = self._tree.source.find(b"\n", end.end_byte)
        rest_of_header, *lines = self._tree.between(header[-1].end_byte, line_end).split("\n")
        if re.search(r"(?<!\\)\n", self._tree.between(header[0].start_byte, header[-1].end_byte)):
            raise UnreadableError("a heredoc is unclear")
        if header[0].type == "<<-":
            lines = [line.lstrip("\t") for line in lines]
        if not start or rest_of_header.strip(" \t") or start["name"] in lines[:-1]:
            raise UnreadableError("a heredoc is unclear")
        if lines[-1:] != [start["name"]]:
            raise NotShellError(f"a heredoc does not end with `{start['name']}`")
        body = "".join(line + "\n" for line in lines[:-1])
        if start[0] != start["name"]:
            return (Text(body, quoted=True),)
        if body.endswith("\\\n") or start["name"] in body.replace("\\\n", "").split("\n"):
            raise UnreadableError("a heredoc is unclear")
        return self._words.heredoc(body)

    def _joined(self, first: Statement, rest: list[Node]) -> Statement:
        for operator, node in zip(rest[::2], rest[1::2], strict=True):
            for joiner, link in _links(self._statement(node), operator.type):
                first = _join(first, joiner, link)
        return first


def _links(statement: Statement, operator: str) -> Iterator[tuple[str, Statement]]:
    """Flattens a statement, since the grammar's grouping of `|` and `&&` is not always bash's."""
    if isinstance(statement, Chain):
        for joiner, link in statement.links:
            yield from _links(link, joiner or operator)
    elif isinstance(statement, Pipeline):
        yield operator, statement.stages[0]
        yield from (("|", stage) for stage in statement.stages[1:])
    else:
        yield operator, statement


def _join(left: Statement, operator: str, right: Statement) -> Statement:
    links = left.links if isinstance(left, Chain) else (("", left),)
    if operator in ("&&", "||"):
        return Chain((*links, (operator, right)))
    joiner, last = links[-1]
    piped = Pipeline((*(last.stages if isinstance(last, Pipeline) else (last,)), right))
    return Chain((*links[:-1], (joiner, piped))) if joiner else piped


def _attach(
    statement: Statement, redirects: tuple[Redirect, ...], words: tuple[Word, ...], source: str
) -> Statement:
    """In `a && b > f` the grammar redirects the whole list, and bash only `b`."""
    match statement:
        case Chain(links=(*links, (joiner, last))):
            return Chain((*links, (joiner, _attach(last, redirects, words, source))))
        case Pipeline(stages=(*stages, last)):
            return Pipeline((*stages, _attach(last, redirects, words, source)))
        case Block(body=(Command() as only,)) if words:
            return evolve(statement, body=(_attach(only, redirects, words, source),))
        case Command():
            return evolve(
                statement,
                source=f"{statement.source} {source}".strip(),
                words=statement.words + words,
                redirects=statement.redirects + redirects,
            )
    if words:
        raise NotShellError(f"`{source[:40]}` is out of place")
    return Block((statement,), redirects)


_DELIMITER = re.compile(r"""(?:(?P<quote>['"])|\\?)(?P<name>[\w.@%+=:! -]+)(?(quote)(?P=quote))""")
_ONE_VARIABLE = re.compile(r'"?\$\{?(\w+)(?::?-[\w-]*)?\}?"?')
_RESERVED = {"if", "then", "elif", "else", "fi", "do", "done", "esac", "{", "}", "!", "coproc"}
_RESERVED |= {"for", "while", "until", "case", "function", "select"}
