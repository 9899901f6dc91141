"""Puts a question to the user's language model, through a chat API or a command."""

from __future__ import annotations

import json
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from unstuck.core.advice import Advice, AdviceRequest
from unstuck.process.run_command import CommandError, run_command
from unstuck.recover.consultation import (
    INSTRUCTIONS,
    ReplyError,
    parse_reply,
    reply_schema,
    situation_text,
)
from unstuck.settings import Settings

_CHAT_CALL = (sys.executable, "-I", "-S", str(Path(__file__).with_name("chat_call.py")))


class AnalyzerError(Exception):
    """The model gave no usable advice. The message says why, and holds no secret."""


async def consult(question: AdviceRequest, settings: Settings, env: Mapping[str, str]) -> Advice:
    command, text = _command_and_input(question, settings, env)
    try:
        reply = await run_command(command, text, env, settings.analyzer_timeout_ms)
        return parse_reply(reply, question)
    except (CommandError, ReplyError) as error:
        raise AnalyzerError(str(error)) from None


def _command_and_input(
    question: AdviceRequest, settings: Settings, env: Mapping[str, str]
) -> tuple[Sequence[str], str]:
    situation = situation_text(question)
    if settings.analyzer_command:
        return settings.analyzer_command, f"{INSTRUCTIONS}\n\n{situation}\n"
    if not settings.analyzer_url:
        raise AnalyzerError("neither analyzerUrl nor analyzerCommand is set")
    messages = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": situation}]
    schema = {"name": "advice", "strict": True, "schema": reply_schema(question)}
    call = {
        "url": _endpoint(settings.analyzer_url),
        "key": _key(settings.analyzer_key_env, env),
        "body": {"model": settings.analyzer_model, "messages": messages},
        # No temperature and no token limit: reasoning models refuse both.
        "options": {"response_format": {"type": "json_schema", "json_schema": schema}},
    }
    return _CHAT_CALL, json.dumps(call)


def _endpoint(base_url: str) -> str:
    try:
        parts = urlsplit(base_url)
    except ValueError as error:
        raise AnalyzerError(f"analyzerUrl is not a URL: {error}") from None
    if parts.username is not None:
        raise AnalyzerError("analyzerUrl holds a login; name the key with analyzerKeyEnv")
    base_path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return parts._replace(path=f"{base_path}/chat/completions").geturl()


def _key(variable: str | None, env: Mapping[str, str]) -> str | None:
    if not variable:
        return None
    # The name is not quoted: people put the key itself there by mistake.
    if not (key := env.get(variable, "").strip()):
        raise AnalyzerError("the variable that analyzerKeyEnv names is not set")
    if not (key.isascii() and key.isprintable()):
        raise AnalyzerError("the variable that analyzerKeyEnv names does not hold a key")
    return key
