"""Stands in for `hermes chat --oneshot`, after Hermes's documentation and source.

Only listed plugins load, and one that raises is skipped. Middleware that raises is passed over, and wraps the
`pre_tool_call` hooks. A `cd` lasts. The end of a background process is told to the model in a user's message,
and a resumed session does not start. STAND_IN_TOO_OLD takes middleware away, as in earlier versions.
"""

import json
import os
import subprocess
import sys
import time
import types
import uuid
from collections import defaultdict
from pathlib import Path

from common import Conversation, load_package, shell

args = sys.argv[1:]
if "--version" in args:
    sys.exit(print("Hermes Agent v0.23.1"))
home = Path(os.environ.get("HERMES_HOME") or Path.home() / ".hermes")
hooks, middleware = defaultdict(list), []
ids = {"session_id": str(uuid.uuid4()), "task_id": "task-1", "turn_id": "turn-1"}
directories, notices = {}, []
sys.modules["tools.approval"] = types.SimpleNamespace(get_current_session_key=lambda default: default)
sys.modules["tools.terminal_tool"] = types.SimpleNamespace(get_session_cwd=directories.get)


def read_yaml(path):
    """Python has no YAML parser of its own, so the project's is used."""
    script = "console.log(JSON.stringify(require('yaml').parse(fs.readFileSync(process.argv[1], 'utf8'))))"
    return json.loads(subprocess.check_output(["node", "-e", script, path], cwd=Path(__file__).parent))


def load_plugins(enabled):
    context = types.SimpleNamespace(register_hook=lambda name, callback: hooks[name].append(callback))
    if "STAND_IN_TOO_OLD" not in os.environ:
        context.register_middleware = lambda kind, callback: middleware.append(callback)
    manifests = sorted(home.glob("plugins/*/plugin.yaml"))
    for name, folder in {read_yaml(file)["name"]: file.parent for file in manifests}.items():
        try:
            if name in enabled:
                load_package(f"plugin_{name}", folder / "__init__.py").register(context)
        except Exception as error:
            print(f"Failed to load plugin {name}: {error}", file=sys.stderr)
            # The rest of a real start takes seconds.
            time.sleep(10)


def fire(name, **kwargs):
    return [answer for answer in (callback(**{**ids, **kwargs}) for callback in hooks[name]) if answer]


def execute(name, tool_args):
    if name == "terminal":
        done = shell(f"trap 'pwd >&2' EXIT; {{ {tool_args['command']}\n}} 2>&1", directories.get(ids["task_id"]))
        directories[ids["task_id"]] = done.stderr.strip()
        if tool_args.get("notify_on_complete"):
            notices.append(f"Background process completed. Output: {done.stdout}")
            return json.dumps({"output": "Background process started", "exit_code": 0, "error": None})
        return json.dumps({"output": done.stdout, "exit_code": done.returncode, "error": None})
    if name == "delegate_task":
        child = {"session_id": "child", "platform": "subagent"}
        fire("subagent_start", session_id=None, parent_session_id=ids["session_id"], child_session_id="child")
        for hook in ("on_session_start", "pre_llm_call", "on_session_end"):
            fire(hook, **child)
        for surface in ("smart", "cli"):
            fire("pre_approval_request", command="sudo true", surface=surface)
        fire("subagent_stop", session_id=None, parent_session_id=ids["session_id"], child_status="completed")
        return "{}"
    if name == "write_file":
        return json.dumps({"bytes_written": Path(tool_args["path"]).write_text(tool_args["content"])})
    return json.dumps({"content": Path(tool_args["path"]).read_text()})


def dispatch(name, tool_args):
    directives = fire("pre_tool_call", tool_name=name, args=tool_args)
    for directive in directives:
        if directive["action"] == "block":
            return json.dumps({"error": directive["message"]})
        tool_args = {**tool_args, **directive["args"]}
    return execute(name, tool_args)


def through(layers, call_id, name, tool_args):
    if not layers:
        return dispatch(name, tool_args)
    called, results = [], []

    def next_call(next_args):
        called.append(True)
        results.append(through(layers[1:], call_id, name, next_args))
        return results[0]

    try:
        return layers[0](tool_name=name, args=tool_args, tool_call_id=call_id, next_call=next_call, **ids)
    except Exception:
        if called and not results:
            raise
        return results[0] if results else next_call(tool_args)


config = read_yaml(home / "config.yaml")
if "HERMES_MANAGED_DIR" in os.environ:
    config.update(read_yaml(Path(os.environ["HERMES_MANAGED_DIR"]) / "config.yaml"))
load_plugins(config.get("plugins", {}).get("enabled", []))

prompt = args[args.index("--query") + 1]
if "--resume" not in args:
    fire("on_session_start", platform="cli")
context = fire("pre_llm_call", user_message=prompt, conversation_history=[], platform="cli")
conversation = Conversation(config["model"]["base_url"], "\n".join([prompt, *map(str, context)]))
while True:
    fire("pre_api_request", request={"api_key": "KEY-OF-THE-MODEL"}, model=config["model"]["default"])
    call = conversation.next_call()
    if call is None:
        break
    try:
        conversation.answer(through(middleware, call[0], call[1], json.loads(call[2])))
    except OSError as error:
        conversation.answer(f"Error executing tool: {error}")
    while notices:
        notice = notices.pop()
        fire("pre_llm_call", user_message=notice, conversation_history=[], platform="cli")
        conversation.answer(notice, "user")
fire("on_session_end", completed=True, platform="cli")
fire("on_session_finalize", platform="cli")
