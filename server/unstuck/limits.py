"""The stated limits. Each lies well above what users bring; past one, the refusal is error 1006."""

from __future__ import annotations

from unstuck.errors import Code, UnstuckError

MESSAGE_BYTES = 8 * 1024 * 1024
MESSAGE_NESTING = 64
AGENTS = 256
EXITED_AGENTS = 200
"""Kept in the list. Past it the oldest leaves, and nothing is refused."""
NAME_CHARACTERS = 200
ANSWER_CHARACTERS = 1000
DENIAL_CHARACTERS = 20_000
SHELL_LINE_CHARACTERS = 10_000
COLUMNS = 1000
ROWS = 1000
QUEUED_INPUT_BYTES = 2 * 1024 * 1024
QUEUED_TASKS = 100
QUEUE_CHARACTERS = 1024 * 1024
USER_FILE_BYTES = 1024 * 1024
RECORDING_BYTES = 1024 * 1024 * 1024
RECORDING_SECONDS = 30 * 24 * 3600
HOOK_EVENT_BYTES = 16 * 1024 * 1024
"""The guard holds a call whose event is larger."""
DIFF_CHARACTERS = 256 * 1024
ALL_DIFFS_CHARACTERS = 512 * 1024
ARGUMENTS_CHARACTERS = 32 * 1024
RESULT_CHARACTERS = 2000
TURN_TEXT_CHARACTERS = 256 * 1024
"""Diffs, arguments, results and a turn's texts are cut at their limits, not refused."""
STORED_CHARACTERS = 32 * 1024
"""A text in a stored record is cut here. Queued tasks are not."""
TURNS = 100
FINDING_CHARACTERS = 1000
ALL_TURNS_CHARACTERS = 1024 * 1024
OPEN_CALLS = 64
"""Past these three the oldest is dropped."""
TRANSCRIPTS = 32
REMEMBERED_RESPONSES = 256
"""For counting an agent's usage once. Past these two the oldest is dropped."""
TRANSCRIPT_LINE_BYTES = 16 * 1024 * 1024
"""A longer record is not counted."""
TRANSCRIPT_BYTES_AT_ONCE = 64 * 1024 * 1024
LOOK_SECONDS = 5
LOOK_FILES = 5000
LOOK_ENTRIES = 100_000
"""The guard holds a call whose look takes longer, finds more files, or searches more names."""
ALERT_URLS = 10
DEVICES = 100
OPEN_PAGES = 32
WEB_CONNECTIONS = 128
WEB_REQUEST_BYTES = 256 * 1024
FAILED_TRIES_A_MINUTE = 10


def require_within(what: str, amount: int, limit: int) -> None:
    if amount > limit:
        raise UnstuckError(Code.LIMIT_PASSED, f"{what}: {amount} is over the limit of {limit}")


def require_screen_size(cols: int, rows: int) -> None:
    require_within("cols", cols, COLUMNS)
    require_within("rows", rows, ROWS)
