"""How a scripted model asks questions through each CLI."""

from tests.agentlab.model import Tool

_TOOLS = {"claude": "AskUserQuestion", "codex": "request_user_input", "gemini": "ask_user"}


def question(cli, header, text, labels, *, several=False):
    options = [{"label": label, "description": f"About {label}"} for label in labels]
    own = {"codex": {"id": header}, "gemini": {"type": "choice", "multiSelect": several}}
    rest = own.get(cli, {"multiSelect": several})
    return {"header": header, "question": text, "options": options, **rest}


def form(cli, questions):
    return Tool(_TOOLS[cli], {"questions": questions})
