"""Tells an agent that goes in circles from one that gets somewhere, by its calls and results."""

from __future__ import annotations

import hashlib
import re

_NOISE = re.compile(r"\b[^\W\d]*+\d\w*")
_COMPARED_CHARACTERS = 16_000


def digest_of(details: str, output: str) -> str:
    """Equal for two runs that differ only in their numbers, or in the order of their lines."""
    half = _COMPARED_CHARACTERS // 2
    lines = output.splitlines()
    if len(output) > _COMPARED_CHARACTERS:
        lines = output[:half].splitlines()[:40] + output[-half:].splitlines()[-40:]
    text = "\n".join([details, *sorted(_NOISE.sub("", each).strip() for each in lines)])
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()
