"""Stands in for `qodercli -p`, after the documentation and the hook code in its npm package.

A hook that fails lets the call through. All hooks of an event get the same input, and any denial wins.
The model's address is in STAND_IN_MODEL. A command can name more events to fire, as `: fire NAME...`.
"""

import json
import os
import subprocess
import sys
import uuid
from pathlib import Path

from common import Conversation, read_json, shell

args = sys.argv[1:]
if "--version" in args:
    sys.exit(print("1.1.112"))
option = lambda name: args[args.index(name) + 1] if name in args else None
files = [Path.home() / ".qoder/settings.json", ".qoder/settings.json", ".qoder/settings.local.json", option("--settings")]
session = str(uuid.uuid4())


def fire(event, **fields):
    """The answers of the event's hooks. Settings are read anew each time, and the last to set a switch decides."""
    sources = [read_json(file) for file in files if file]
    if {key: value for source in sources for key, value in source.items()}.get("disableAllHooks"):
        return []
    payload = json.dumps({"hook_event_name": event, "session_id": session, "cwd": os.getcwd(), **fields})
    groups = [group for source in sources for group in source.get("hooks", {}).get(event, [])]
    answers = []
    for hook in (hook for group in groups for hook in group["hooks"]):
        done = subprocess.run(["bash", "-c", hook["command"]], input=payload, capture_output=True, text=True)
        if done.returncode == 2:
            answers.append({"decision": "deny", "reason": done.stderr})
        elif done.returncode == 0 and done.stdout.startswith("{"):
            answer = json.loads(done.stdout)
            specific = answer.get("hookSpecificOutput", {"hookEventName": event})
            if specific.get("hookEventName") == event:
                denial = {"decision": specific.get("permissionDecision"), "reason": specific.get("permissionDecisionReason")}
                answers.append({**denial, **answer, **specific})
    return answers


def denial_in(answers):
    return next((answer["reason"] for answer in answers if answer["decision"] == "deny"), None)


def last(answers, key, otherwise):
    return next((answer[key] for answer in reversed(answers) if key in answer), otherwise)


def execute(name, tool_input):
    """The tool's record of its result, the text for the model, and whether it failed."""
    if name == "Bash":
        if tool_input["command"].startswith(": fire "):
            for event in tool_input["command"].split()[2:]:
                fire(event, tool_name=name, tool_input=tool_input, agent_type="general", source="compact")
        done = shell(tool_input["command"])
        return {"stdout": done.stdout, "stderr": done.stderr}, done.stdout + done.stderr, done.returncode != 0
    path = Path(tool_input["file_path"])
    if name == "Write":
        path.write_text(tool_input["content"])
        return {"type": "create", "filePath": str(path)}, "Written.", False
    text = path.read_text()
    return ({"type": "text", "file": {"content": text}} if name == "Read" else {}), text, False


def use(call_id, name, tool_input):
    call = {"tool_name": name, "tool_use_id": call_id}
    before = fire("PreToolUse", tool_input=tool_input, **call)
    if denial_in(before):
        return denial_in(before)
    call["tool_input"] = last(before, "updatedInput", tool_input)
    try:
        record, text, failed = execute(name, call["tool_input"])
    except OSError as error:
        fire("PostToolUseFailure", error=str(error), **call)
        return str(error)
    if failed:
        reason = denial_in(fire("PostToolUseFailure", error=text, **call))
        return f"Tool failure result blocked: {reason}" if reason else text
    output = last(fire("PostToolUse", tool_response=record, **call), "updatedToolOutput", text)
    return output if isinstance(output, str) else output.get("stdout") or json.dumps(output)


fire("SessionStart", source="startup")
fire("UserPromptSubmit", prompt=option("-p"), request_set_id="turn-1")
conversation = Conversation(f"{os.environ['STAND_IN_MODEL']}/v1", option("-p"))
for call_id, name, arguments in iter(conversation.next_call, None):
    conversation.answer(use(call_id, name, json.loads(arguments)))
fire("Stop")
fire("SessionEnd")
