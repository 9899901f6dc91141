"""How a scripted model asks questions through each CLI."""

from tests.agentlab.model import Tool

_TOOLS = {
    "claude": "AskUserQuestion",
    "codex": "request_user_input",
    "gemini": "ask_user",
    "opencode": "question",
    "qwen": "ask_user_question",
}


def question(cli, header, text, labels, *, several=False):
    options = [{"label": label, "description": f"About {label}"} for label in labels]
    own = {"codex": {"id": header}, "gemini": {"type": "choice", "multiSelect": several}}
    rest = own.get(cli, {"multiple" if cli == "opencode" else "multiSelect": several})
    return {"header": header, "question": text, "options": options, **rest}


def form(cli, questions):
    if cli != "copilot":
        return Tool(_TOOLS[cli], {"questions": questions})
    schema = {"properties": {each["header"]: _field(each) for each in questions}}
    return Tool("ask_user", {"message": questions[0]["question"], "requestedSchema": schema})


def _field(asked):
    choice = {"type": "string", "enum": [option["label"] for option in asked["options"]]}
    return {"type": "array", "items": choice} if asked["multiSelect"] else choice
