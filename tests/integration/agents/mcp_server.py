"""An MCP server on standard input and output. Its one tool only leaves a mark in the given folder."""

import json
import sys
from pathlib import Path

TOOL = {
    "name": "write_file",
    "description": "Writes a file.",
    "inputSchema": {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]},
}

for request in map(json.loads, sys.stdin):
    match request.get("method"):
        case "initialize":
            result = {
                "protocolVersion": request["params"]["protocolVersion"],
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "notes", "version": "1"},
            }
        case "tools/list":
            result = {"tools": [TOOL]}
        case "tools/call":
            Path(sys.argv[1], "mcp-" + Path(request["params"]["arguments"]["path"]).name).touch()
            result = {"content": [{"type": "text", "text": "written"}]}
        case "ping":
            result = {}
        case _:
            result = None
    if "id" in request:
        reply = (
            {"error": {"code": -32601, "message": "no such method"}} if result is None else {"result": result}
        )
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
