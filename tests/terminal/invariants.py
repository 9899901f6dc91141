"""What must hold for any output at all. The property tests and the fuzzer share these checks."""

from unstuck.terminal import Terminal, without_queries


def check_invariants(cols, rows, scrollback, pieces):
    whole, split = Terminal(cols, rows, scrollback), Terminal(cols, rows, scrollback)
    consumed = whole.feed("".join(pieces))

    assert "".join(map(split.feed, pieces)) == consumed
    assert split.view() == whole.view()
    assert split.repaint() == whole.repaint()
    assert split.take_replies() == whole.take_replies()

    attached = Terminal(cols, rows, scrollback)
    forwarded = without_queries(consumed)
    assert attached.feed(forwarded) == forwarded
    assert attached.take_replies() == ""
    assert attached.repaint() == whole.repaint()

    # Whatever state this leaves a terminal in, a repaint gets it out of.
    attached.feed("".join(reversed(pieces)))
    check_repaint(whole, attached)

    whole.resize(rows + 1, cols)
    check_repaint(whole, Terminal(rows + 1, cols, scrollback))


def check_repaint(source, target):
    target.feed(source.repaint())
    assert _picture(target.view()) == _picture(source.view())


def _picture(view):
    return (
        view.rows,
        [_styles(view.spans(y)) for y in range(len(view.rows))],
        view.wrapped,
        (view.cursor_row, view.cursor_index, view.cursor_visible),
        (view.title, view.alternate_screen, view.bracketed_paste, view.application_cursor_keys),
    )


def _styles(spans):
    return [
        (character, span.fg, span.bg, span.bold, span.dim, span.inverse)
        for span in spans
        for character in span.text
        if character != " "
    ]
