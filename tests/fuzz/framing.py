"""Fuzz the framing. Needs atheris. Run: python -m tests.fuzz.framing -max_total_time=300"""

import contextlib
import sys

import atheris

with atheris.instrument_imports(include=["unstuck"]):
    from unstuck.parsing.convert import ShapeError, from_wire
    from unstuck.rpc.decoding import RefusedCallError, decode_call
    from unstuck.wire.framing import FrameReader, encode
    from unstuck.wire.methods import REQUESTS

SHAPES = [method.params for method in REQUESTS.values()]
GOOD = encode({"jsonrpc": "2.0", "id": 1, "method": "agent/list"})
WORDS = [
    *(b"Content-Length: ", b"Content-Type: x", b"\r\n", b"\r\n\r\n", GOOD, b"null", b"true"),
    *(b'{"jsonrpc":"2.0","id":1,"method":"m","params":', b'{"agentId":', b'{"command":["'),
    *(b'"cols":', b'"env":{"', b'"config":{"', b'"until":', b"1e999", b"\\ud800", b'"]', b"}}"),
]


def check(data):
    """Whatever comes first, nothing raises, and the messages after it arrive."""
    if not data:
        return
    junk = b"".join(WORDS[code % len(WORDS)] if code > 0x8F else bytes([code]) for code in data[1:])
    with contextlib.suppress(RefusedCallError, ShapeError):
        if call := decode_call(junk):
            from_wire(call.params, SHAPES[data[0] % len(SHAPES)])
    stream, size, reader = junk + GOOD * 2, data[0] + 1, FrameReader()
    pieces = (stream[start : start + size] for start in range(0, len(stream), size))
    frames = [frame for piece in pieces for frame in reader.feed(piece)]
    assert frames[-1] == GOOD.partition(b"\r\n\r\n")[2]


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
