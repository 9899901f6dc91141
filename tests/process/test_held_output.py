"""The tick, which replays skip: what waits for it, and what never may."""

import asyncio
import os
import random
from contextlib import contextmanager
from functools import wraps
from unittest.mock import patch

import pytest

from tests.detect.pictures import PROFILES
from tests.session import chrome
from tests.session.rig import Rig
from tests.terminal import pieces
from tests.terminal.test_queries import ANSWERS
from unstuck.agents.driver import Driver, Inbox
from unstuck.process.reader import BURST_BYTES, PtyReader
from unstuck.process.tick import Tick
from unstuck.terminal import Terminal, without_queries
from unstuck.terminal.queries import may_ask

FRAME = "\x1b[?2026h\x1b[3H\x1b[38;5;174m✢\x1b[39m\x1b]0;✢ Musing\x07\x1b[?2026l"


class ManualTick:
    def __init__(self):
        self.readers, self.before_the_beat = {}, []
        self.add_reader, self.remove_reader = self.readers.__setitem__, self.readers.pop
        self.call_before_the_beat = self.before_the_beat.append


@contextmanager
def waiting_reader(on_text, tick):
    """Yields it with the descriptor that writes to it."""
    reading, writing = os.pipe()
    os.set_blocking(reading, False)
    reader = PtyReader(reading, tick, on_text, lambda: None)
    reader.allow_waiting(allowed=True, on_tick=True)
    try:
        yield reader, writing
    finally:
        reader.close()
        os.close(reading)
        os.close(writing)


@contextmanager
def ticking_reader(on_text):
    """Yields it with its tick, and a function that writes and has that read."""
    tick = ManualTick()
    with waiting_reader(on_text, tick) as (reader, writing):

        def write(data):
            os.write(writing, data)
            reader._on_readable()

        yield reader, tick, write


def in_a_loop(test):
    @wraps(test)
    def run(**arguments):
        asyncio.run(asyncio.wait_for(test(**arguments), 60))

    return run


@in_a_loop
async def test_the_tick_reads_every_program_outlives_a_fault_and_stops_when_all_are_silent():
    tick, texts, faults = Tick(), asyncio.Queue(), []
    loop = asyncio.get_running_loop()
    loop.set_exception_handler(lambda _, context: faults.append(context["exception"]))
    with (
        waiting_reader(int, tick) as (_, faulty),
        waiting_reader(texts.put_nowait, tick) as (_, writing),
    ):
        for text in ("line\n", FRAME):
            os.write(faulty, b"line\n")
            os.write(writing, text.encode())
            assert await texts.get() == text
            while len(loop._scheduled) > 1:
                await asyncio.sleep(0.005)
    assert len(faults) == 2


@in_a_loop
async def test_frames_are_passed_on_together_at_the_beat_and_are_saved_meanwhile():
    texts = []
    with ticking_reader(texts.append) as (reader, tick, write):
        write(FRAME.encode())
        write(FRAME.encode())
        assert (texts, reader.undelivered) == ([], FRAME.encode() * 2)
        tick.before_the_beat.pop()()
        assert texts == [FRAME * 2]


@pytest.mark.parametrize(
    ("screen", "is_held"),
    [(chrome.thinking(2), True), (chrome.command(), False), ("\x1b[c" + chrome.thinking(), False)],
)
@in_a_loop
async def test_a_repaint_is_held_only_if_it_ends_with_the_same_box(screen, is_held):
    with ticking_reader(len) as (reader, _, write):
        write(chrome.thinking().encode())
        write(screen.replace("\x1b[?2004h", "").encode())
        assert bool(reader.undelivered) is is_held


@in_a_loop
async def test_frames_are_held_off_the_tick_too():
    with ticking_reader(len) as (reader, tick, write):
        reader.allow_waiting(allowed=True, on_tick=False)
        write(FRAME.encode())
        assert reader.undelivered
        assert not tick.readers


def test_queries_are_expected_at_rest_and_from_a_cli_that_sends_them_at_work():
    assert Rig().show(chrome.box()).session.expects_queries
    session = Rig().show(chrome.thinking()).session
    assert not session.expects_queries
    session.context.profile = PROFILES.named("gemini")
    assert session.expects_queries


@pytest.mark.parametrize("text", [chrome.command(), "\x1b[H\x1b[2JGo on? ", "\r\nGo on? "])
@in_a_loop
async def test_what_may_be_a_prompt_is_not_held(text):
    with ticking_reader(len) as (reader, _, write):
        write(text.encode())
        assert not reader.undelivered


@pytest.mark.parametrize("query", [each for each, answer in ANSWERS.items() if answer])
@in_a_loop
async def test_no_query_is_held_wherever_it_is_cut(query):
    data = (FRAME + query.replace("^", "\x1b")).encode()
    rig = Rig("manual").show(chrome.thinking())

    def on_text(text):
        rig.session.output(text)
        reader.allow_waiting(allowed=rig.session.output_can_wait, on_tick=True)

    for cut in range(len(FRAME.encode()), len(data)):
        with ticking_reader(on_text) as (reader, _, write):
            write(data[:cut])
            write(data[cut:])
            assert not reader.undelivered
        rig.show(chrome.thinking(), then=1000)


@pytest.mark.parametrize(("cause", "comes_back"), [("query", False), ("burst", True)])
@in_a_loop
async def test_a_query_ends_the_waiting_for_good_and_a_burst_for_a_while(cause, comes_back):
    loop = asyncio.get_running_loop()
    with ticking_reader(len) as (reader, tick, write), patch.object(loop, "time") as time:
        time.return_value = 1000
        reader.note_query() if cause == "query" else write(b"x" * BURST_BYTES)
        reader.allow_waiting(allowed=True, on_tick=True)
        assert not tick.readers
        time.return_value = 2000
        reader.allow_waiting(allowed=True, on_tick=True)
        assert bool(tick.readers) is comes_back


@in_a_loop
async def test_output_keeps_its_order_when_a_delivery_asks_for_more():
    texts = []

    def on_text(text):
        if text == "1\n":
            os.write(writing, b"2\n")
            reader.catch_up()
        texts.append(text)

    with waiting_reader(on_text, ManualTick()) as (reader, writing):
        os.write(writing, b"1\n")
        reader.catch_up()
    assert texts == ["1\n", "2\n"]


def test_output_that_passes_for_drawing_asks_nothing():
    chance, passed = random.Random(1), 0
    for _ in range(2000):
        text = "".join(pieces.choose(chance, pieces.ALL, 3)).replace("\x05", "")
        if not may_ask(text.encode()):
            terminal, passed = Terminal(20, 5), passed + 1
            assert without_queries(terminal.feed(text)) == text
            assert not terminal.take_replies()
    assert passed > 200


@in_a_loop
async def test_a_request_does_not_overtake_a_dialog_that_waits_for_the_tick():
    rig = Rig("auto").show(chrome.thinking())
    with waiting_reader(lambda text: driver.output(text), ManualTick()) as (reader, writing):
        driver = Driver(rig.session, Inbox(), lambda _: None, reader.catch_up)
        os.write(writing, chrome.command().encode())
        with driver as session:
            assert session.explain().snapshot.prompt.subject == "npm test"
        driver.stop()
