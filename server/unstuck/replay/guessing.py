"""Works out which CLI a recording shows, when `--cli` is not given."""

from __future__ import annotations

from collections import Counter

from unstuck.detect.readers.screen import read_screen
from unstuck.profiles.loading import GENERAL, Profiles
from unstuck.profiles.schema import Profile
from unstuck.replay.asciicast import Recording
from unstuck.terminal import Terminal

PAUSE_SECONDS = 0.1
SCREENS = 30


def guess_profile(recording: Recording, profiles: Profiles) -> Profile:
    """The profile of the header's command, else the one whose rules match most early screens."""
    named = profiles.recognise(recording.command or ("",))
    if named.name != GENERAL:
        return named
    terminal, screens = Terminal(recording.cols, recording.rows), 0
    votes: Counter[str] = Counter()
    for event, following in zip(recording.events, (*recording.events[1:], None), strict=False):
        if event.code == "o":
            terminal.feed(event.data)
        if following is None or following.at - event.at > PAUSE_SECONDS:
            for profile in (each for each in profiles if each.name != GENERAL):
                evidence = read_screen(terminal.view(), profile).evidence
                votes[profile.name] += sum(each.rule.startswith(profile.name) for each in evidence)
            if (screens := screens + 1) == SCREENS:
                break
    return profiles.named(votes.most_common(1)[0][0]) if +votes else named
