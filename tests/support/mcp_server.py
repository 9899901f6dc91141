"""An MCP server on stdio with two tools. It adds the name of each one that runs to a file."""

import json
import sys
from pathlib import Path

TOOLS = ("look_up", "drop_item")
ARGUMENTS = {"type": "object", "properties": {"item": {"type": "string"}}}


def result_of(method, params):
    if method == "initialize":
        return {
            "protocolVersion": params["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "shop", "version": "1"},
        }
    if method == "tools/list":
        return {"tools": [{"name": n, "description": n, "inputSchema": ARGUMENTS} for n in TOOLS]}
    if method == "tools/call":
        with Path(sys.argv[1]).open("a") as ran:
            print(params["name"], file=ran)
        return {"content": [{"type": "text", "text": "ok"}]}
    return {}


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            result = result_of(request["method"], request.get("params"))
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
