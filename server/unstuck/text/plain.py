"""Shortens an agent's text for a place that takes one plain line."""

from __future__ import annotations

import re

from unstuck.text.masking import mask_secrets

# Masking comes before the cut, which could part a secret from the name that gives it away. This
# much is read beyond the cut, so that a huge screen costs no more than a small one.
CONTEXT_CHARACTERS = 8000


def plain_line(text: str, most: int) -> str:
    """One short line with no secret and no control character in it."""
    line = " ".join(mask_secrets(without_controls(text[: most + CONTEXT_CHARACTERS])).split())
    return line if len(line) <= most else line[: most - 1] + "…"


def without_controls(text: str) -> str:
    spaced = re.sub(r"[^\S\n]", " ", text)
    return "".join(char for char in spaced if char == "\n" or char.isprintable())
