"""The flags for caps, which `run` and `cap` share."""

from __future__ import annotations

import argparse
import math
import re
from functools import partial
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Settings

_FLAGS = (
    ("--max-tokens", "maxTokens", "N", "stop at so many input and output tokens, such as 500k"),
    ("--max-cost-usd", "maxCostUsd", "USD", "stop at this cost, as the CLI reports it"),
    ("--max-quota-percent", "maxQuotaPercent", "N", "stop at this share of a subscription's limit"),
)
_NUMBER = r"(\d+\.?\d*|\.\d+)"
_FORMS = {
    "maxTokens": f"{_NUMBER}([km]?)",
    "maxCostUsd": rf"\$?{_NUMBER}(k?)",
    "maxQuotaPercent": f"{_NUMBER}()%?",
}
_FACTORS = {"": 1, "k": 1000, "m": 1_000_000}


def add_caps(parser: argparse.ArgumentParser) -> None:
    for flag, setting, metavar, about in _FLAGS:
        parser.add_argument(
            flag,
            dest=setting,
            metavar=metavar,
            type=partial(_amount, setting),
            default=argparse.SUPPRESS,
            help=about,
        )


def caps_in(args: argparse.Namespace) -> Settings:
    """By their settings' names. None turns one off."""
    given = {setting: getattr(args, setting) for _, setting, _, _ in _FLAGS if setting in args}
    return cast("Settings", given)


def _amount(setting: str, text: str) -> float | None:
    if text == "off":
        return None
    found = re.fullmatch(_FORMS[setting], text.lower())
    amount = float(found[1]) * _FACTORS[found[2]] if found else 0
    if not 0 < amount < math.inf:
        raise argparse.ArgumentTypeError(f"{text[:40]!r} is not a number above 0, or `off`")
    return round(amount) if setting == "maxTokens" else amount
