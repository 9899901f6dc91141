"""The holding of a spinner's frames, which replays skip: what waits, and what never may."""

import asyncio
import os
import random
from contextlib import contextmanager
from functools import wraps

import pytest

from tests.session import chrome
from tests.session.rig import Rig
from tests.terminal import pieces
from tests.terminal.test_queries import ANSWERS
from unstuck.agents.driver import Driver, Inbox
from unstuck.process.reader import PtyReader
from unstuck.terminal import Terminal, without_queries
from unstuck.terminal.queries import may_ask

FRAME = "\x1b[?2026h\x1b[3H\x1b[38;5;174m✢\x1b[39m\x1b]0;✢ Musing\x07\x1b[?2026l"


@contextmanager
def holding_reader(on_text):
    """Yields it with a function that writes and has that read."""
    reading, writing = os.pipe()
    os.set_blocking(reading, False)
    reader = PtyReader(reading, on_text, lambda: None)
    reader.allow_holding(allowed=True)

    def write(data):
        os.write(writing, data)
        reader._on_readable()

    try:
        yield reader, write
    finally:
        reader.close()
        os.close(reading)
        os.close(writing)


def in_a_loop(test):
    @wraps(test)
    def run(**arguments):
        asyncio.run(asyncio.wait_for(test(**arguments), 60))

    return run


@in_a_loop
async def test_frames_are_passed_on_together_at_the_beat_and_are_saved_meanwhile():
    texts = asyncio.Queue()
    with holding_reader(texts.put_nowait) as (reader, write):
        write(FRAME.encode())
        write(FRAME.encode())
        assert (texts.empty(), reader.undelivered) == (True, FRAME.encode() * 2)
        assert await texts.get() == FRAME * 2


@pytest.mark.parametrize(
    ("screen", "is_held"),
    [(chrome.thinking(2), True), (chrome.command(), False), ("\x1b[c" + chrome.thinking(), False)],
)
@in_a_loop
async def test_a_repaint_is_held_only_if_it_ends_with_the_same_box(screen, is_held):
    with holding_reader(len) as (reader, write):
        write(chrome.thinking().encode())
        write(screen.replace("\x1b[?2004h", "").encode())
        assert bool(reader.undelivered) is is_held


@pytest.mark.parametrize("text", [chrome.command(), "\x1b[H\x1b[2JGo on? ", "\r\nGo on? "])
@in_a_loop
async def test_what_may_be_a_prompt_is_not_held(text):
    with holding_reader(len) as (reader, write):
        write(text.encode())
        assert not reader.undelivered


@pytest.mark.parametrize("query", [each for each, answer in ANSWERS.items() if answer])
@in_a_loop
async def test_no_query_is_held_wherever_it_is_cut(query):
    data = (FRAME + query.replace("^", "\x1b")).encode()
    rig = Rig("manual").show(chrome.thinking())

    def on_text(text):
        rig.session.output(text)
        reader.allow_holding(allowed=rig.session.output_can_wait)

    for cut in range(len(FRAME.encode()), len(data)):
        with holding_reader(on_text) as (reader, write):
            write(data[:cut])
            write(data[cut:])
            assert not reader.undelivered
        rig.show(chrome.thinking(), then=1000)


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
async def test_a_request_does_not_overtake_a_frame_that_is_held():
    rig = Rig("auto").show(chrome.thinking())
    with holding_reader(lambda text: driver.output(text)) as (reader, write):
        driver = Driver(rig.session, Inbox(), lambda _: None, reader.release)
        write(FRAME.encode())
        assert reader.undelivered
        with driver as session:
            assert session.explain().signals["title"] == "✢ Musing"
        driver.stop()
