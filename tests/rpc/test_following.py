"""A client that shows one terminal need not hear of the other agents."""


def test_a_client_that_follows_one_agent_hears_of_no_other(client):
    followed, other = client.spawn("cat"), client.spawn("cat")
    followed.call("follow")
    client.notifications.clear()
    other.call("configure", mode="auto")
    followed.call("configure", mode="auto")
    followed.until(lambda now: now["approval"]["mode"] == "auto")
    assert not client.heard("agent/stateChanged", other.id)
