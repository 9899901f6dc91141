"""The loop of `top`. A key acts on what was on the screen, never on what has come in since."""

from __future__ import annotations

import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, cast

from unstuck.cli.client.connection import Connection
from unstuck.cli.console.console import Console
from unstuck.cli.console.keys import Key
from unstuck.cli.console.widgets import Note, Page, SecondPress
from unstuck.cli.drawing.cards import shows_whole_prompt, whole_card
from unstuck.cli.drawing.lines import Line, Style
from unstuck.cli.drawing.prompts import whole_prompt
from unstuck.cli.drawing.wording import now_ms, unstored_notice
from unstuck.cli.field_names import in_users_words
from unstuck.cli.top.agent_cards import AgentCards
from unstuck.cli.top.errand import Errand
from unstuck.cli.top.key_list import all_keys, hint_rows
from unstuck.cli.top.offers import TICK, VIEW, Binding, bindings_for
from unstuck.cli.top.reader import Reader
from unstuck.cli.top.text_field import TextField
from unstuck.errors import UnstuckError

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Notification, Reply, Snapshot

_MOVES = {"up": -1, "k": -1, "down": 1, "j": 1, "tab": 1}
_QUIT = ("q", "ctrl+c")
_GRANTING = ("agent/approve", "agent/answer", "guard/allow")
_READING_SECONDS = 0.4


class TopScreen:
    def __init__(self, connection: Connection, console: Console) -> None:
        self._connection, self._console = connection, console
        self._cards = AgentCards()
        self._page = Page()
        self._note = Note()
        self._second_press = SecondPress(console)
        self._offers: dict[str, Binding] = {}
        self._shown_prompt: object = None
        self._prompt_shown_at = 0.0
        self._reader: Reader | None = None
        self._errand: Errand | None = None
        """The latest, which goes on when its page is closed."""
        self._field: TextField | None = None
        self._unsent = ""
        """Text that has not been delivered. The next field starts with it."""
        self._sending: int | None = None
        self._sent: Binding | None = None
        connection.listener = self._on_message

    @property
    def selected_id(self) -> str | None:
        return self._cards.selected["agentId"] if self._cards.selected else None

    @property
    def is_typing(self) -> bool:
        return self._field is not None

    def browse(self, selected_id: str | None) -> Snapshot | None:
        """Returns the agent to attach to, or None when the person quits.

        Call it again for the next server. An open field stays, or its keys would be commands.
        """
        paused = self._connection.call("server/info")["paused"]
        self._cards.load(self._connection.call("agent/list")["agents"], paused=paused)
        self._cards.select(selected_id)
        if self._errand and self._errand.is_waiting:
            self._reader = self._errand = None
            self._note.say("The server was replaced before it answered. Look at the card.")
        self._connection.dispatch()
        self._draw(by_hand=False)
        while True:
            shown = self._cards.selected
            counting = any(
                agent["approval"]["phase"] == "countdown" for agent in self._cards.agents
            )
            keys = self._console.wait(self._connection, 0.1 if counting else 0.5)
            if self._console.take_redraw_request():
                self._page = Page()
            for key in (key for key in keys if key.pressed):
                if self._reader or self._field:
                    self._press_in_a_panel(key)
                    self._draw(by_hand=False)
                    continue
                if key.name in _QUIT:
                    return None
                if key.name == "enter" and shown:
                    self._console.consume(key)
                    return shown
                self._press(key)
                self._draw(by_hand=key.name in _MOVES)
                shown = self._cards.selected
            self._stop_deadline()
            self._draw(by_hand=False)

    def _stop_deadline(self) -> None:
        """Automation must not answer a prompt to which a person is writing an answer."""
        answered = self._field.offer.params if self._field else {}
        for agent in self._cards.agents:
            prompt = agent["prompt"]
            pending = {"agentId": agent["agentId"], "promptId": prompt and prompt["id"]}
            if agent["approval"]["deadline"] and pending.items() <= answered.items():
                self._connection.request("agent/cancelCountdown", pending)

    def _on_message(self, message: Notification | Reply) -> None:
        if "method" in message:
            self._cards.update(message)
            if self._errand and message["method"] == "worktree/progress":
                self._errand.show_progress(message["params"]["text"])
        else:
            self._on_reply(cast("Reply", message))

    def _on_reply(self, message: Reply) -> None:
        if self._errand and self._errand.take(message):
            if self._reader is not self._errand:
                self._note.say(self._errand.outcome)
        elif "error" in message:
            self._note.say(in_users_words(message["error"]["message"]))
        elif message.get("id") == self._sending:
            self._unsent = ""
            self._note.say(_receipt(message["result"], self._sent))

    def _press_in_a_panel(self, key: Key) -> None:
        if self._reader and not self._reader.press(key):
            self._reader = None
            self._console.consume(key)
        if field := self._field:
            if key.name == "enter" and field.text.strip():
                params = {**field.offer.params, field.wanted["param"]: field.text}
                self._sending = self._connection.request(field.offer.method, params)
                self._sent, self._field = field.offer, None
                self._unsent = "" if field.wanted["secret"] else field.text
                self._console.consume(key)
            elif key.name in ("esc", "ctrl+c"):
                self._field, self._unsent = None, ""
            else:
                field.edit(key)

    def _view(self, agent: Snapshot) -> Reader:
        if agent["prompt"]:
            return Reader(f"{agent['name']} asks", whole_prompt(agent["prompt"]))
        try:
            turns = self._connection.call("agent/turns", {"agentId": agent["agentId"], "limit": 1})[
                "turns"
            ]
        except UnstuckError:
            # The agent has just been removed.
            turns = []
        answer = (turns and turns[0]["answer"]) or None
        return Reader(agent["name"], whole_card(agent, now_ms(), answer))

    def _press(self, key: Key) -> None:
        self._note.say("")
        if offer := self._offers.get(key.name):
            self._accept_offer(key, offer)
            return
        self._second_press.forget()
        if key.name in _MOVES:
            self._cards.move(_MOVES[key.name])
        elif key.name == "?":
            self._reader = Reader("Keys", all_keys(self._offers))

    def _accept_offer(self, key: Key, offer: Binding) -> None:
        agent = self._cards.selected
        if agent and offer.text:
            self._field = TextField(offer, offer.text, agent["name"], self._unsent)
        elif agent and (offer.planned or offer.method == "agent/diff"):
            self._reader = self._errand = Errand(self._connection, offer, agent["name"])
        elif agent and offer.method == VIEW:
            self._reader = self._view(agent)
        elif agent and offer.method == TICK:
            self._cards.ticked(agent).symmetric_difference_update({offer.key})
        elif (
            offer.method in _GRANTING
            and time.monotonic() - self._prompt_shown_at < _READING_SECONDS
        ):
            self._note.say("That prompt has only just come up. Read it, then press again.")
        elif offer.caution and not self._second_press.confirms(key, offer):
            caution = " ".join(offer.caution.split())
            self._note.say(f"Press {offer.key} again to {offer.label}. {caution}")
        else:
            self._second_press.forget()
            self._connection.request(offer.method, offer.params)
            if offer.method == "agent/answer" or offer.key.isdigit():
                # Held down, the key would answer the form's next question too.
                self._console.consume(key)

    def _draw(self, *, by_hand: bool) -> None:
        agent_cards, page = self._cards, self._page
        if self._reader:
            self._reader.draw(page)
            return
        quotas = agent_cards.quotas(now_ms())
        cards, selected_card = agent_cards.lines(page.cols, page.rows - 3 - len(quotas), now_ms())
        self._offers = {}
        for offer in self._offered(selected_card):
            self._offers.setdefault(offer.key, offer)
        prompt = self._offers["d"].params if "d" in self._offers else None
        if prompt != self._shown_prompt:
            self._shown_prompt, self._prompt_shown_at = prompt, 0.0 if by_hand else time.monotonic()
        rows = hint_rows(self._offers, page.cols, has_a_card=agent_cards.selected is not None)
        if note := str(self._note):
            rows = [*Line(f" {note}", Style.YELLOW).wrapped(page.cols), rows[0]][:2]
        if self._field:
            rows = self._field.rows(page.cols)
        page.draw([agent_cards.header(page.cols), *quotas, *cards], rows)

    def _offered(self, selected_card: list[Line]) -> Iterable[Binding]:
        if agent := self._cards.selected:
            prompt = agent["prompt"]
            whole = prompt is not None and shows_whole_prompt(prompt, selected_card)
            yield from bindings_for(agent, prompt_is_whole=whole, ticked=self._cards.ticked(agent))
        paused = self._cards.paused
        yield Binding(
            "p", "go on" if paused else "pause all", "server/pause", {"paused": not paused}
        )


def _receipt(after: Snapshot, offer: Binding | None) -> str:
    queue = after["queue"] if offer and offer.params.get("queue") else None
    return (
        unstored_notice(queue["lastId"]) if queue and queue["lastId"] in queue["unstored"] else ""
    )
