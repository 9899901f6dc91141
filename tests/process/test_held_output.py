"""The tick, which replays skip: what the reader holds, and what it must never hold."""

import asyncio
import os
import random
from contextlib import contextmanager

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
    """Yields it with a function that writes to it. No tick can come between two writes."""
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


def test_frames_are_passed_on_together_at_the_tick_and_are_saved_meanwhile():
    async def run():
        texts = asyncio.Queue()
        with holding_reader(texts.put_nowait) as (reader, write):
            write(FRAME.encode())
            write(FRAME.encode())
            assert texts.empty()
            assert reader.undelivered == FRAME.encode() * 2
            assert await asyncio.wait_for(texts.get(), 60) == FRAME * 2

    asyncio.run(run())


@pytest.mark.parametrize("query", [each for each, answer in ANSWERS.items() if answer])
def test_no_query_waits_for_the_tick_wherever_it_is_cut(query):
    data = (FRAME + query.replace("^", "\x1b")).encode()

    async def run(cut):
        rig = Rig("manual").show(chrome.thinking())

        def on_text(text):
            rig.session.output(text)
            reader.allow_holding(allowed=rig.session.output_can_wait)

        with holding_reader(on_text) as (reader, write):
            write(data[:cut])
            write(data[cut:])
            assert not reader.undelivered

    for cut in range(len(FRAME.encode()), len(data)):
        asyncio.run(run(cut))


def test_output_that_passes_for_drawing_asks_nothing():
    chance, passed = random.Random(1), 0
    for _ in range(2000):
        text = "".join(pieces.choose(chance, pieces.ALL, 3)).replace("\x05", "")
        if not may_ask(text.encode()):
            terminal, passed = Terminal(20, 5), passed + 1
            assert without_queries(terminal.feed(text)) == text
            assert not terminal.take_replies()
    assert passed > 200


def test_a_request_does_not_overtake_a_dialog_that_is_held():
    async def run():
        rig = Rig("auto").show(chrome.thinking())
        with holding_reader(lambda text: driver.output(text)) as (reader, write):
            driver = Driver(rig.session, Inbox(), lambda _: None, reader.release)
            write(chrome.command().replace("\x1b[?2004h", "").encode())
            assert reader.undelivered
            with driver as session:
                assert session.explain().snapshot.prompt.subject == "npm test"
            driver.stop()

    asyncio.run(run())
