"""What the command line makes of its words and its config, with no server."""

import argparse

import pytest

from unstuck.cli.client.arguments import duration_ms
from unstuck.cli.main import main


@pytest.mark.parametrize(
    ("word", "hint"), [("reprot", "Did you mean `report`"), ("xyz", "`unstuck --help` lists them")]
)
def test_a_mistyped_command_gets_a_hint(word, hint, capsys):
    assert main([word]) == 2
    assert hint in capsys.readouterr().err


def test_help_is_also_a_word(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["help", "land"])
    assert capsys.readouterr().out.startswith("usage: unstuck land")


@pytest.mark.parametrize(
    ("text", "seconds"), [("90", 90), ("1.5m", 90), ("500ms", 0.5), ("1h30m", 5400), ("2m05s", 125)]
)
def test_a_duration_reads_as_it_is_printed(text, seconds):
    assert duration_ms(text) == seconds * 1000


@pytest.mark.parametrize("text", ["", "1h30", "m", "-5s"])
def test_an_unclear_duration_is_refused(text):
    with pytest.raises(argparse.ArgumentTypeError):
        duration_ms(text)


def test_a_setting_that_slipped_into_a_table_is_told_where_to_go(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("UNSTUCK_HOME", str(tmp_path))
    (tmp_path / "config.toml").write_text('[projects."~/shop"]\ndesktopAlerts = true\n')
    assert main(["check", "ls"]) == 1
    said = capsys.readouterr().err
    assert "line 2" in said and "move it above the first [table]" in said
