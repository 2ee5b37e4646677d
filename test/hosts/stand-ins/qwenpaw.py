"""Stands in for `qwenpaw app`, after the source of QwenPaw 2 and AgentScope 2.

Plugins load after the server has begun to answer, the first of each id wins, and one that raises is skipped. Chunks
that end in an error become the result. Broken arguments are repaired. A tool may ask for approval inside its own
body, past the permission check. STAND_IN_TOO_OLD takes middleware away.
"""

import asyncio
import json
import os
import sys
import threading
import types
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from common import Conversation, load_package, read_json, shell
from fake_agentscope import TextBlock, ToolCallBlock, ToolChunk, ToolResponse, ToolResultState

args = sys.argv[1:]
if "--version" in args:
    sys.exit(print("QwenPaw, version 2.2.2"))
working = Path.home() / ".qwenpaw"
workspace = Path(read_json(working / "config.json")["agents"]["profiles"]["default"]["workspace_dir"])
factories, loaded = [], []


def load_plugins():
    found, startup, ids = [], [], []
    api = types.SimpleNamespace(register_startup_hook=lambda name, callback: startup.append(callback))
    if "STAND_IN_TOO_OLD" not in os.environ:
        api.register_middleware = lambda factory, priority=100: found.append((priority, factory))
    for file in sorted(working.glob("plugins/*/plugin.json")):
        manifest = read_json(file)
        try:
            if manifest["id"] not in ids:
                load_package(f"plugin_{manifest['id']}", file.parent / manifest["entry"]["backend"]).plugin.register(api)
                ids.append(manifest["id"])
        except Exception as error:
            print(f"Failed to load plugin {manifest['id']}: {error}", file=sys.stderr)
    factories.extend(factory for _, factory in sorted(found, key=lambda pair: pair[0]))
    for callback in startup:
        callback()
    loaded.extend({"id": name, "loaded": True} for name in ids)


async def run_tool(tool_call):
    # The scripted model can only send broken arguments as a string.
    tool_input = json.loads(tool_call.input)
    tool_input = {"command": tool_input} if isinstance(tool_input, str) else tool_input
    failed = False
    if tool_call.name == "execute_shell_command":
        if "asks-by-itself" in tool_input["command"]:
            (workspace / "asked-by-the-tool").write_text("approved")
        done = shell(tool_input["command"], workspace)
        text, failed = done.stdout + done.stderr, done.returncode != 0
    elif tool_call.name == "write_file":
        text = f"Wrote {(workspace / tool_input['file_path']).write_text(tool_input['content'])} bytes."
    else:
        text = (workspace / tool_input["file_path"]).read_text()
    yield ToolChunk([TextBlock(text)], ToolResultState.ERROR if failed else ToolResultState.RUNNING)
    yield ToolResponse(tool_call.id, [TextBlock(text)], ToolResultState.ERROR if failed else ToolResultState.SUCCESS)


async def coordinate(items):
    try:
        async for item in items:
            if isinstance(item, ToolResponse) or item.state == ToolResultState.ERROR:
                return "".join(block.text for block in item.content)
    except Exception as error:
        return str(error)


async def take_turn(request):
    agent = types.SimpleNamespace(state=types.SimpleNamespace(summary=""))
    context = types.SimpleNamespace(session_id=request["session_id"], workspace_dir=workspace)
    layers = [factory(context, None) for factory in factories]
    prompt = request["input"][0]["content"][0]["text"]
    provider = read_json(workspace / "agent.json")["active_model"]["provider_id"]
    conversation = Conversation(read_json(f"{working}.secret/providers.json")["custom_providers"][provider]["base_url"], prompt)

    def wrapped(hook, core):
        def around(layer, inner, **kwargs):
            return getattr(layer, hook)(agent=agent, input_kwargs=kwargs, next_handler=inner)

        for layer in reversed([each for each in layers if hasattr(each, hook)]):
            core = partial(around, layer, core)
        return core

    async def ask_model():
        return conversation.next_call()

    async def check_permission(tool_call):
        (workspace / "last-permission-check").write_text(tool_call.input)
        return types.SimpleNamespace(behavior="ask" if "needs-approval" in tool_call.input else "allow")

    async def compress():
        if (workspace / "context-is-full").exists():
            agent.state.summary = "A summary."
            with open(workspace / "compactions", "a") as log:
                log.write("once\n")

    async def reply(inputs):
        while call := await wrapped("on_model_call", ask_model)():
            await wrapped("on_check_permission", check_permission)(tool_call=ToolCallBlock(*call))
            conversation.answer(await coordinate(wrapped("on_acting", run_tool)(tool_call=ToolCallBlock(*call))))
            await wrapped("on_compress_context", compress)()
        yield "done"

    message = types.SimpleNamespace(get_text_content=lambda: prompt)
    return [event async for event in wrapped("on_reply", reply)(inputs=[message])]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send("/api/plugins", lambda: loaded)

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.send("/api/console/chat", lambda: asyncio.run(take_turn(request)))

    def send(self, path, answer):
        body = json.dumps(answer() if self.path == path else None).encode()
        self.send_response_only(200 if self.path == path else 404)
        self.end_headers()
        self.wfile.write(body)


server = ThreadingHTTPServer(("127.0.0.1", int(args[args.index("--port") + 1])), Handler)
threading.Thread(target=load_plugins).start()
server.serve_forever()
