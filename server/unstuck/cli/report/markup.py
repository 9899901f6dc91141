"""The report as a web page. It has no script, and every text enters it escaped."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

from unstuck.cli.drawing.lines import Line
from unstuck.cli.report.overview import TITLES

# The colours read well on a light and on a dark page.
_HEAD = """<!doctype html>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Unstuck report</title>
<style>
body { padding: 0 2em 2em; font-family: system-ui, sans-serif; line-height: 1.5 }
h2 { margin: 1.4em 0 .4em; font-size: 1.15em; font-weight: 600; overflow-wrap: anywhere }
h2 .dim { font-size: .8em; font-weight: normal }
p, td:last-child { font-family: ui-monospace, monospace }
p { margin: 0; padding-left: 14ch; text-indent: -14ch; white-space: pre-wrap }
p, td { overflow-wrap: anywhere; font-variant-ligatures: none }
section:first-of-type p { padding-left: 4ch; text-indent: -4ch }
table { margin-top: 1.4em; border-collapse: collapse }
th, td { padding: .25em 1.4em .25em 0; border-bottom: 1px solid #8884; text-align: left }
th { font-size: .85em; opacity: .7 }
td:last-child { user-select: all }
.bold { font-weight: 600 } .dim { opacity: .7 } .red { color: #e5534b } .green { color: #3a9d4a }
.yellow { color: #b8860b } .blue, .cyan { color: #2b93b3 } .magenta { color: #a86ad8 }
</style>"""


def as_html(
    needs: Sequence[Line],
    rows: Sequence[Sequence[Line]],
    spent: Sequence[Line],
    pages: Sequence[Sequence[Line]],
) -> str:
    titles = "".join(f"<th>{title}</th>" for title in TITLES)
    body = "".join(f"<tr>{''.join(_element('td', it) for it in row)}</tr>\n" for row in rows)
    table = f"<table><tr>{titles}</tr>\n{body}</table>" if rows else ""
    totals = (_element("p", line) for line in spent)
    page = "\n".join((_HEAD, _section(needs), table, *totals, *map(_section, pages)))
    # The output may be a pipe with any encoding.
    return page.encode("ascii", "xmlcharrefreplace").decode()


def _section(lines: Sequence[Line]) -> str:
    parts = (_element("p" if index else "h2", line) for index, line in enumerate(lines))
    return "\n".join(("<section>", *parts, "</section>"))


def _element(tag: str, line: Line) -> str:
    spans = (f'<span class="{it.name.lower()}">{escape(text)}</span>' for text, it in line.pieces)
    return f"<{tag}>{''.join(spans)}</{tag}>"
