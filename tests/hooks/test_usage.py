"""Transcripts are read from where the last reading ended, and no response is counted twice."""

import json
import os
from datetime import UTC, datetime

import pytest

from unstuck import limits
from unstuck.adapters import claude, codex, qwen
from unstuck.adapters.usage import read_news
from unstuck.core.spending import Bookmark, TranscriptFile
from unstuck.shapes.usage import QuotaWindow, Usage, total_of

START = 1_700_000_000


def stamp(second):
    return datetime.fromtimestamp(START + second, UTC).isoformat()


def response(name, second, output=1, **counts):
    usage = {"input_tokens": 10, "cache_creation_input_tokens": 5, "cache_read_input_tokens": 100}
    message = {"id": name, "usage": usage | {"output_tokens": output} | counts}
    return json.dumps({"type": "assistant", "timestamp": stamp(second), "message": message}) + "\n"


class Reader:
    def __init__(self, file, adapter=claude):
        self.file, self.format = file, adapter.ADAPTER.usage
        self.bookmark = Bookmark((TranscriptFile(str(file), None, START * 1000),))

    def after(self, *lines, file=None):
        file = file or self.file
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("a") as opened:
            opened.writelines(lines)
        self.news = read_news(self.format, self.bookmark)
        self.bookmark = self.news.bookmark
        return total_of(entry.usage for entry in self.news.entries)


@pytest.fixture
def reader(tmp_path):
    return Reader(tmp_path / "talk.jsonl")


def test_history_repeats_and_copies_are_left_out(reader, tmp_path):
    assert reader.after(response("old", -1), response("a", 1), response("a", 2)) == Usage(
        15, 100, 1
    )
    assert reader.after(response("a", 3, output=9)) == Usage(0, 0, 8)
    forked = tmp_path / "talk/subagents/agent-1.jsonl"
    lines = response("old", -1), response("a", 1), response("b", 4)
    assert reader.after(*lines, file=forked) == Usage(15, 100, 1)
    reader.file.write_text("")
    assert reader.after(response("a", 1)) is None


def test_a_copy_of_a_forgotten_response_is_not_counted(reader):
    lines = [response(str(n), n) for n in range(limits.REMEMBERED_RESPONSES * 2)]
    assert reader.after(*lines).output_tokens == len(lines)
    assert reader.after(*lines) is None


def test_half_a_line_waits_and_a_damaged_one_costs_only_itself(reader):
    line = response("a", 1)
    bad = [
        '{"usage"\n',
        '["usage"]\n',
        response("b", 1, input_tokens="x"),
        "[" * 9999 + '"usage"\n',
    ]
    assert reader.after(*bad, line[:40]) is None
    assert reader.after(line[40:]) == Usage(15, 100, 1)


def test_one_reading_is_bounded_and_the_next_goes_on(reader, monkeypatch):
    monkeypatch.setattr(limits, "TRANSCRIPT_BYTES_AT_ONCE", 1000)
    monkeypatch.setattr(limits, "TRANSCRIPT_LINE_BYTES", 700)
    assert reader.after("x" * 1500 + "\n", response("a", 1)) is None
    assert not reader.news.is_complete
    assert (reader.after(), reader.news.is_complete) == (Usage(15, 100, 1), True)


def test_a_fifo_is_not_read(reader):
    os.mkfifo(reader.file)
    assert read_news(reader.format, reader.bookmark).entries == ()


def test_codex_leaves_out_a_forks_copies_and_a_limit_with_no_figures(tmp_path):
    def line(kind, **payload):
        return json.dumps({"type": kind, "timestamp": stamp(1), "payload": payload}) + "\n"

    counts = {"input_tokens": 30, "cached_input_tokens": 10, "output_tokens": 2}
    week = {"used_percent": 7, "window_minutes": 10_080, "resets_at": START}
    reader = Reader(tmp_path / "rollout-child.jsonl", codex)
    usage = reader.after(
        line("token_usage_record", thread_id="parent", response_id="a", usage=counts),
        line("token_usage_record", thread_id="child", response_id="b", usage=counts),
        line("event_msg", rate_limits={"primary": None, "secondary": week}),
        line("event_msg", rate_limits={"primary": None, "secondary": None}),
    )
    assert usage == Usage(20, 10, 2)
    told = [entry.windows for entry in reader.news.entries if entry.windows]
    assert told == [(QuotaWindow("weekly", 7, START * 1000),)]


def test_records_tell_of_codexs_calls_and_qwen_codes_failed_requests(tmp_path):
    def line(**record):
        return json.dumps({"timestamp": stamp(1), **record}) + "\n"

    reader = Reader(tmp_path / "codex.jsonl", codex)
    for kind in ("custom_tool_call", "custom_tool_call_output"):
        reader.after(line(type="response_item", payload={"type": kind, "call_id": "a"}))
        (entry,) = reader.news.entries
        assert (entry.call_returned if "output" in kind else entry.call_made) == "a"
    reader = Reader(tmp_path / "qwen.jsonl", qwen)
    failure = {"event.name": "qwen-code.api_error", "error_message": "429\nSlow down"}
    assert reader.after(line(systemPayload={"uiEvent": failure})) is None
    assert [each.error.split() for each in reader.news.entries] == [["429", "Slow", "down"]]
