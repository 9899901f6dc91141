"""What reaches the disk of a secret, and of a person's words."""

import json
import logging

import pytest
from attrs import frozen

from unstuck import limits
from unstuck.shapes import Actor
from unstuck.shapes.actions import Action
from unstuck.store.audit import AuditLog
from unstuck.store.environments import differences, fingerprints
from unstuck.store.learned import LearnedStore
from unstuck.store.privacy import Withholding
from unstuck.store.rotating_log import RotatingLog
from unstuck.text.log_format import EscapingFormatter

URL, MASKED_URL = "postgres://bob:made-up-9@db/shop", "postgres://bob:[masked]@db/shop"
TOKEN = "ghp_" + "a1B2" * 9


def on_disk(folder):
    return "".join(path.read_text() for path in folder.rglob("*") if path.is_file())


def logged(folder, keys, subject, reason, answer=None, *, with_messages=True):
    action = Action("a1", 1, Actor.PERSON, "answer", keys, "p1", subject, reason, "shop", "r1")
    AuditLog(folder).add(action, answer, Withholding(messages=not with_messages))
    stored = next(AuditLog(folder).newest_first())
    return stored.keys, stored.subject, stored.reason


def test_a_field_that_no_store_has_a_rule_for_is_masked_and_cut(tmp_path):
    @frozen
    class Note:
        run: str
        rows: tuple[str, ...]

    log = RotatingLog(tmp_path / "notes.jsonl", Note)
    log.append(Note(TOKEN, (URL, "ab " * limits.STORED_CHARACTERS)))
    (note,) = log.newest_first()
    assert (note.run, note.rows[0]) == (TOKEN, MASKED_URL)
    assert len(note.rows[1]) == limits.STORED_CHARACTERS


def test_a_command_is_masked_wherever_an_action_has_it(tmp_path):
    stored = logged(tmp_path, "1", f"psql {URL}", f"`psql {URL}` was denied")
    assert stored == ("1", f"psql {MASKED_URL}", f"`psql {MASKED_URL}` was denied")


@pytest.mark.parametrize(
    ("question", "answer", "with_messages", "kept"),
    [
        ("Which region?", "red", True, "red"),
        ("Which region?", "red", False, "[masked]"),
        ("What is the database URL?", URL, True, MASKED_URL),
        ("What is the deploy key?", "swordfish", True, "[masked]"),
        ("Your PIN?", "4711", True, "[masked]"),
    ],
)
def test_a_typed_answer(tmp_path, question, answer, with_messages, kept):
    def log(keys, reason):
        return logged(tmp_path, keys, question, reason, answer, with_messages=with_messages)

    assert log(f"{answer}\r", "A person answered") == (f"{kept}\r", question, "A person answered")
    assert log("\r", f"A person answered: {answer}")[2] == f"A person answered: {kept}"


def test_a_piece_of_a_pasted_answer_is_never_kept(tmp_path):
    assert logged(tmp_path, "\x1b[200~up-9@db\x1b[201~", "?", "")[0] == "\x1b[200~[masked]\x1b[201~"


def test_an_allowed_command_passes_only_with_the_secret_that_is_not_stored(tmp_path):
    store = LearnedStore(tmp_path)
    store.allow("/srv/shop", f"psql {URL}")
    (entry,) = store.entries()
    assert entry.text == f"psql {MASKED_URL}" and "made-up-9" not in on_disk(tmp_path)
    commands = (f"psql {URL}", f"psql {URL.replace('9', '8')}", entry.text)
    assert [store.is_allowed("/srv/shop", each) for each in commands] == [True, False, False]
    store.forget(entry.id)
    assert not store.is_allowed("/srv/shop", f"psql {URL}")


def test_a_command_that_was_stored_unmasked_still_passes(tmp_path):
    entry = {"id": "557edd2180", "kind": "command", "text": f"psql {URL}", "keys": None}
    (tmp_path / "learned").mkdir()
    (tmp_path / "learned/557edd2180.json").write_text(
        json.dumps({"version": 1, **entry, "scope": "/srv/shop", "timestamp": 1})
    )
    assert LearnedStore(tmp_path).is_allowed("/srv/shop", f"psql {URL}")


def test_variables_are_salted_and_a_secret_that_could_be_guessed_has_no_hash():
    env = {"STAGE": "test", "DB_PASSWORD": "4711", "DATABASE_URL": URL, "GH_TOKEN": TOKEN}
    first, second = fingerprints(env, "r1"), fingerprints(env, "r2")
    assert [name for name in env if first[name]] == ["STAGE", "GH_TOKEN"]
    assert all(first[name] != second[name] for name in ("STAGE", "GH_TOKEN"))
    assert differences(first, "r1", env) == ""
    later = {"STAGE": "test", "DATABASE_URL": URL, "GH_TOKEN": f"{TOKEN}x"}
    assert differences(first, "r1", later) == "missing: DB_PASSWORD; changed: GH_TOKEN"


def test_the_servers_log_masks_messages_and_tracebacks():
    failure = (ValueError, ValueError(URL), None)
    record = logging.LogRecord("", logging.ERROR, "", 1, "could not use %s", (URL,), failure)
    assert EscapingFormatter().format(record).count(MASKED_URL) == 2


def test_a_withheld_answer_does_not_hide_the_name_of_a_secret_from_the_masking(tmp_path):
    withholding = Withholding().after("Which kind of key?", "password")
    action = Action("a1", 1, Actor.PERSON, "deny", "", "p1", "password=made-up-9", "", "shop", "r1")
    AuditLog(tmp_path).add(action, None, withholding)
    assert "made-up-9" not in on_disk(tmp_path)
