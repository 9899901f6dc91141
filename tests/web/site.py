"""A running `unstuck web`, and the requests that its page would make."""

import http.client
import json
from contextlib import closing, contextmanager
from typing import NamedTuple

from tests.support.client import PATIENCE_S


class Reply(NamedTuple):
    status: int
    text: str
    headers: http.client.HTTPMessage

    @property
    def json(self):
        assert self.status == 200, self.text
        return json.loads(self.text)


class Site:
    def __init__(self, sandbox, *options, env=None):
        self.sandbox = sandbox
        self.started = json.loads(
            sandbox.out("web", "-d", "--port", 0, "--json", *options, env=env)
        )
        self.port = self.started["port"]

    def new_secret(self):
        return self.sandbox.json("web")["link"].partition("#pair=")[2]

    def pair(self, name="Phone"):
        paired = self.request("api/pair", {"secret": self.new_secret(), "name": name}).json
        return Browser(self, paired["token"], paired["device"]["id"])

    @contextmanager
    def opened(self, path, body=None, **headers):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, PATIENCE_S)) as connection:
            data = body if body is None or isinstance(body, bytes) else json.dumps(body)
            connection.request("GET" if body is None else "POST", f"/{path}", data, headers)
            with connection.getresponse() as response:
                yield response

    def request(self, path, body=None, **headers):
        with self.opened(path, body, **headers) as response:
            return Reply(response.status, response.read().decode(), response.headers)


class Browser:
    def __init__(self, site, token, device_id):
        self.site, self.token, self.id = site, token, device_id
        self.headers = {"Authorization": f"Bearer {token}"}

    def request(self, path, body=None, **headers):
        return self.site.request(path, body, **self.headers, **headers)

    @contextmanager
    def events(self):
        with self.site.opened("api/events", **self.headers) as response:
            assert response.status == 200
            yield (json.loads(line[5:]) for line in response if line.startswith(b"data:"))

    def card(self, name, condition=lambda agent: agent["prompt"]):
        """The agent as the page has it, once the condition holds."""
        with self.events() as events:
            for news in events:
                for agent in news["agents"]:
                    if agent["name"] == name and condition(agent):
                        return agent | {"generation": news["generation"]}
        raise AssertionError("The events have ended")

    def tap(self, card, offer_id, **more):
        known = {name: card[name] for name in ("generation", "agentId")}
        prompt = {"promptId": card["prompt"]["id"]} if card["prompt"] else {}
        return self.request("api/tap", known | prompt | {"offerId": offer_id} | more)
