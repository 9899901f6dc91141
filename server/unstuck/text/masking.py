"""Takes secrets out of text before it is stored, or leaves for an analyzer or an alert.

The text is mostly rows of a screen, so a row break, with its padding and gutter, may fall anywhere
in a secret. Where it is unclear whether the next row continues one, too much is masked.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property
from itertools import pairwise

MASK = "[masked]"

_TOKEN_PREFIXES = (
    *("sk-", "sk_live_", "sk_test_", "rk_live_", "whsec_", "xai-", "gsk_", "hf_", "pplx-"),
    *("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "npm_", "pypi-", "dop_v1_"),
    *("xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-", "AKIA", "ASIA", "AIza", "ya29.", "GOCSPX-"),
    *("SG.", "eyJ", "AGE-SECRET-KEY-", "hvs."),
)
_SECRET_NAMES = (
    *("password", "passwd", "passphrase", "secret", "token", "credential", "credentials"),
    *("apikey", "api key", "accesskey", "privatekey", "secretkey", "accountkey", "signature"),
    *("_key", "-key", "_pass", "_pwd", "_pw", "_auth", "_key_base", "-key-data"),
)

_BREAK = r"(?:[ \t│┃]{0,200}+\r?\n[ \t│┃]*+)"
# Only a screen splits a word, and it has no tabs. With them, this takes far longer to compile.
_SPLIT = r"(?:[ │┃]{0,200}+\r?\n[ │┃]*+)"
# A row that starts with an ordinary word, a list mark or a new assignment starts something new.
_WRAP = rf"(?:{_BREAK}(?!(?-i:[A-Z]?[a-z]{{1,12}}[ ,.:]|[\w.-]++(?:=[^\s=]|: ))|\W\s))"
_GAP = rf"(?:{_BREAK}|[ \t]*+)"
# Masking comes before the cut, which could part a secret from the name that gives it away. This
# much is read beyond the cut, so that a huge screen costs no more than a small one.
CONTEXT_CHARACTERS = 8000
_SHORTEST_RANDOM = 30


def mask_secrets(text: str) -> str:
    unbroken = "".join(text.replace("│", "").replace("┃", "").split()).casefold()
    for rule in _RULES:
        if any(cue in unbroken for cue in rule.cues):
            text = rule.pattern.sub(rule.replacement, text)
    return _LONG_RUN.sub(_masked_if_random, text)


def plain_line(text: str, most: int) -> str:
    """One short line with no secret and no control character in it."""
    line = " ".join(mask_secrets(without_controls(text[: most + CONTEXT_CHARACTERS])).split())
    return line if len(line) <= most else line[: most - 1] + "…"


def without_controls(text: str) -> str:
    spaced = re.sub(r"[^\S\n]", " ", text)
    return "".join(char for char in spaced if char == "\n" or char.isprintable())


def _masked(found: re.Match[str]) -> str:
    return found.string[found.start() : found.start("secret")] + MASK


class _Rule:
    """Each match holds one of the `cues`. Most texts hold none, and the rule is slow to compile."""

    def __init__(
        self, cues: str, source: str, replacement: Callable[[re.Match[str]], str] = _masked
    ) -> None:
        self.cues, self._source, self.replacement = cues.casefold().split(), source, replacement

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self._source, re.IGNORECASE)


def _masked_if_token(run: re.Match[str]) -> str:
    """Names such as sk-learn and npm_config_registry start like tokens."""
    joined = re.sub(_BREAK, "", run[0])
    is_token = len(joined) >= 16 and re.search(r"[A-Z0-9]|[a-z]{16}|^sk-ant", joined)
    return MASK if is_token else run[0]


def _masked_if_random(run: re.Match[str]) -> str:
    if len(run[0]) < _SHORTEST_RANDOM:
        return run[0]
    rows = re.split(_BREAK, run[0])
    return MASK if any(map(_looks_random, ["".join(rows), *rows])) else run[0]


def _looks_random(word: str) -> bool:
    """Random text changes between capitals, small letters and digits at six places in ten; names
    and paths at three. Hashes and ids in one letter case are left, since most are no secret."""
    kinds = [(char.isupper(), char.isdigit()) for char in word if char.isalnum()]
    changes = sum(before != after for before, after in pairwise(kinds))
    return len(kinds) >= _SHORTEST_RANDOM and len(set(kinds)) == 3 and changes > 0.38 * len(kinds)


def _any_of(*words: str) -> str:
    """Matches any of the words, wherever a row break falls in it."""
    return "(?:" + "|".join(f"{_SPLIT}?".join(map(re.escape, word)) for word in words) + ")"


def _run_of(characters: str) -> str:
    return rf"{characters}++(?:{_WRAP}{characters}++)*+"


# A password may hold a semicolon, but the command after one must stay in sight.
_WORD = _run_of(r"""(?:(?!(?:;|&&|\|)(?:[a-z]+ |\s))[^\s"'│┃])""")
_QUOTED = r""""(?:[^"\\]|\\.){1,300}+"|'[^']{1,300}+'"""
# Code and prose about a secret give it an empty value, a type or a source, or say what it is.
_NO_VALUE = (
    r"(?:null|none|nil|undefined|true|false|str|string|flag|option|header)(?=\Z|[,.;)]?\s|[,;)]\Z)"
    r"|(?:os\.environ|os\.getenv|process\.env)\b"
)
# A variable or a substitution is no secret, and a person judging a command needs to see it.
_VALUE = (
    rf"""(?!["']?(?:\$[({{]|(?-i:\$[A-Z_]+\b)|`|\[masked\]|str =)|{_NO_VALUE})"""
    rf"""(?P<secret>{_QUOTED}|(?:\\?["'])?{_WORD})"""
)
_NAME = _any_of(*_SECRET_NAMES)
_ASSIGNS = rf"""{_BREAK}?\\?["']?{_GAP}(?::=|=>|=(?!=)|:(?!:)){_GAP}"""
_NOT_PROSE = r"(?!(?-i:[a-z]{1,10}) (?:to|for|in|of|on|and|is) )"
_URL_PART = _run_of(r"""[^\s"'&#│┃]""")
_TOKEN_PIECE = r"[\w.+/=-]"
_KEY_WORDS = r"[A-Z0-9 \n│]{0,40}PRIVATE\s+KEY(?: BLOCK)?-----"
_LEADS_TO_A_PASSWORD = (
    r"(?<![\w-])--(?:pass|pwd?)[ =](?!-)",
    r"(?-i:(?<=[A-Z])(?<!BY)(?<!COM)PASS=)",
    r" -pass(?:in|out)? pass:",
    r"\bvault login (?![-\w]*=|-)",
    r"\bconfig set \S{0,100}?(?:token|password|secret) ",
    r"\b(?:un)?zip\b[^\n]{0,99}? (?-i:-P) ",
    r"\bhtpasswd -[a-z]{0,5}b[a-z]{0,5} \S++ \S++ ",
)
_NAME_CUES = " ".join(name.replace(" ", "") for name in _SECRET_NAMES)

_RULES = (
    _Rule("-----", rf"(?P<secret>-----BEGIN{_KEY_WORDS}(?s:.*?)(?:-----END{_KEY_WORDS}|\Z))"),
    # The top of the block has scrolled off the screen.
    _Rule(
        "-----end",
        rf"(?m)^(?P<secret>(?:[ \t│┃]*+[\w+/=]++{_BREAK}){{1,100}}+-----END{_KEY_WORDS})",
    ),
    _Rule(
        "authorization",
        rf"{_any_of('authorization')}{_ASSIGNS}\\?[\"']?"
        rf"(?:{_any_of('bearer', 'basic', 'token', 'digest')}{_GAP})?+{_NOT_PROSE}{_VALUE}",
    ),
    _Rule("bearer", rf"\bbearer(?=\s){_GAP}(?![a-z]{{1,14}}\b){_VALUE}"),
    _Rule("cookie:", rf"\bcookie: *+(?P<secret>[^\n\"']++(?:{_WRAP}{_WORD})?)"),
    _Rule(
        "@",
        rf"{_any_of('://')}[\w.%+@\n │-]{{0,100}}+:(?!\d+[/\s])"
        rf"(?P<secret>(?:[^\s/]|{_BREAK}){{1,300}})(?=@)",
    ),
    # The same without a scheme, as a proxy is often given. A package or an image is no login.
    _Rule(
        "@",
        r"(?<![\w.%+/:@-])(?!(?:npm|jsr|mailto):)[\w.%+-]{1,100}+:(?P<secret>[^\s/@\"']{1,300}+)"
        r"(?=@(?!sha\d+:|latest\b)(?:[a-z\[]|\d+(?:\.\d+){3}))",
    ),
    _Rule("@", r"://(?P<secret>[\w-]{20,}+)(?=@)"),
    _Rule("? &", rf"[?&](?:key|sig|code|auth|pass|pwd)=(?P<secret>{_URL_PART})"),
    _Rule(
        "hooks",
        rf"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/(?P<secret>{_URL_PART})",
    ),
    _Rule(_NAME_CUES, rf"{_NAME}(?:: str)?{_ASSIGNS}{_VALUE}"),
    _Rule(
        "=",
        r"(?-i:(?<![A-Z])(?:KEY|TOKEN|SECRET|PASS|PASSWORD|(?:GITHUB|GITLAB|GH)_?PAT)"
        rf"(?:\d|_[A-Z\d_]{{1,30}}+)?)={_VALUE}",
    ),
    _Rule('"auth" secret_id', rf"(?:\"auth\"|secret_id){_ASSIGNS}{_VALUE}"),
    _Rule("</", rf"<\w{{0,30}}?{_NAME}>(?P<secret>[^<]{{1,300}}+)(?=</)"),
    _Rule(
        _NAME_CUES,
        rf"(?<![\w-])-{_BREAK}?-{_BREAK}?[\w-]{{0,30}}?{_NAME}(?=\s){_GAP}(?!-){_VALUE}",
    ),
    _Rule(
        "key password identified",
        rf"(?:api key provided:|\bpassword is|_access_key|identified by|\blogin \S+ password)"
        rf"\s{_GAP}(?![=:]){_VALUE}",
    ),
    _Rule("pass --pw login configset zip", rf"(?:{'|'.join(_LEADS_TO_A_PASSWORD)}){_VALUE}"),
    _Rule(
        "|",
        rf"\b(?:echo|printf) (?:-n )?(?!-){_VALUE}"
        r"(?= ?\| ?(?:sudo (?-i:-S)|chpasswd|[^\n|]{0,200}?--(?:password-stdin|with-token)))",
    ),
    _Rule("-cli", rf"\b(?:redis|valkey)-cli\b[^\n]{{0,300}}? (?:-a|--pass) {_VALUE}"),
    _Rule("curl", rf"\bcurl\b[^\n]{{0,300}}?\s(?:-u|--user)[ =]?[\"']?[^\s:]{{1,100}}+:{_VALUE}"),
    _Rule(
        "-p",
        rf"(?:\b(?:mysql\w*|mariadb)\b[^\n]{{0,300}}? -p"
        rf"|\b(?:sshpass|login|mongo(?:sh|dump|restore)?)\b[^\n]{{0,99}}? -p ?){_VALUE}",
    ),
    _Rule(
        " ".join(_TOKEN_PREFIXES),
        rf"(?-i:(?<![A-Za-z0-9]){_any_of(*_TOKEN_PREFIXES)}{_BREAK}?{_run_of(_TOKEN_PIECE)})",
        _masked_if_token,
    ),
)
_LONG_RUN = re.compile(_run_of(r"[A-Za-z0-9+/_-]"))
