"""The time of day, as records and the wire give it."""

import time


def epoch_now() -> int:
    return int(time.time() * 1000)
