"""Qwen Code in its other languages, and in a pack that Unstuck has never seen."""

import pytest

from tests.detect.pictures import ALTERNATE_SCREEN, PROFILES, view_of
from tests.detect.test_captured_screens import capture
from tests.session.rig import Rig
from unstuck.detect.readers.screen import read_screen
from unstuck.store.profiles import load_profiles

SLEEP = "python3 -c 'import time; time.sleep(2)'"
ESC = ("\x1b",)


def drawn(name, old="", new=""):
    size, output = capture(f"qwen-{name}")
    assert old in output
    return size, ALTERNATE_SCREEN + output.replace(old, new)


def reading(name, *change, profiles=PROFILES):
    size, output = drawn(name, *change)
    return read_screen(view_of(output, *size), profiles.named("qwen"))


def keys_in_auto(name, *change):
    size, output = drawn(name, *change)
    rig = Rig(cli="qwen")
    rig.session.resize(*size)
    return rig.wait(2000).show(output, then=2500).keys


@pytest.mark.parametrize("name", ["zh-idle", "de-idle"])
def test_a_translated_placeholder_is_no_draft(name):
    assert reading(name).input_box.draft == ""


def test_the_same_words_are_a_draft_where_they_were_typed():
    draft = reading("de-idle", ">   Nachricht", "> Nachricht").input_box.draft
    assert draft == "Nachricht eingeben oder @Pfad/zur/Datei"


def test_an_error_ends_before_its_hint():
    assert reading("de-error").error == "[API Error: 400 Your credit balance is too low.]"


@pytest.mark.parametrize(
    ("name", "kind", "subject"),
    [
        ("zh-shell", "command", SLEEP),
        ("ja-shell", "command", SLEEP),
        ("ca-shell", "command", SLEEP),
        ("zh-write", "edit", "notes.txt"),
        ("de-edit", "edit", "cart.py"),
        ("zh-fetch", "tool", "http://127.0.0.1:36293/x"),
        ("fr-mcp", "tool", None),
        ("de-mcp", "tool", None),
    ],
)
def test_a_permission_is_read_with_its_keys(name, kind, subject):
    dialog = reading(name).dialog
    assert (dialog.kind, dialog.subject, dialog.truncated) == (kind, subject, False)
    assert (dialog.approve, dialog.deny) == (("1",), ESC)
    once, *lasting, refusal = (choice.kind for choice in dialog.choices)
    assert (once, set(lasting), refusal) == ("allow_once", {"allow_always"}, "reject")


def test_auto_approves_what_the_guard_passes():
    assert keys_in_auto("zh-shell") == ["1"]
    assert keys_in_auto("zh-shell", SLEEP, "rm -rf src") == []


@pytest.mark.parametrize(
    ("name", "kind"),
    [("zh-question", "question"), ("de-review", "question"), ("de-plan", "other")],
)
def test_what_is_no_permission_has_no_approval(name, kind):
    """The question's first option is labelled "Yes, allow once"."""
    dialog = reading(name).dialog
    assert (dialog.kind, dialog.approve) == (kind, None)
    assert dialog.deny


def test_the_first_place_does_not_make_an_option_safe():
    assert keys_in_auto("de-edit", "1. Ja, einmal erlauben", "1. Ja, immer erlauben") == []


@pytest.mark.parametrize(
    "screen", [("ca-shell", "Executa ordre", "Executar comanda"), ("fr-monitor",)]
)
def test_a_heading_that_is_not_the_command_alone_is_not_judged(screen):
    assert reading(*screen).dialog.truncated


def test_an_unknown_language_is_read_and_approved_only_by_a_label_that_the_user_names(tmp_path):
    dialog = reading("own-pack-shell").dialog
    assert (dialog.subject, dialog.approve, dialog.deny) == (SLEEP, None, ESC)
    (tmp_path / "qwen.toml").write_text("version = 1\nwords.once = 'Lrf, nyybj bapr'")
    assert reading("own-pack-shell", profiles=load_profiles(tmp_path)).dialog.approve == ("1",)
