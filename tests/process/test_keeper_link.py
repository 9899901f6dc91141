"""The server's end of its channel to the keeper."""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from threading import Semaphore

from unstuck.keeper.channel import PATIENCE_S, Channel, KeeperMessage
from unstuck.keeper.link import KeeperLink


async def test_the_keeper_has_room_for_its_replies_while_the_loop_does_not_turn():
    ours, theirs = map(Channel, socket.socketpair())
    answered = Semaphore(0)

    def keep():
        with socket.socket(socket.AF_UNIX) as listener, closing(theirs), suppress(OSError):
            while True:
                for request in theirs.receive():
                    name = request.fields["request"]
                    given = [listener.fileno()] if name == "hello" else []
                    theirs.send(KeeperMessage({"pid": 0, "note": None}, given))
                    if name == "put":
                        answered.release()

    with ThreadPoolExecutor() as pool, closing(ours):
        pool.submit(keep)
        link = KeeperLink(ours)
        link.listener.close()
        for number in range(1000):
            link.put(f"agent {number}")
            assert answered.acquire(timeout=PATIENCE_S)
        asyncio.get_running_loop().remove_reader(ours)
