"""Runs inside Hermes. It carries events to the Reins daemon and applies the answers."""

import json
import os
import sys
from functools import partial

from .plugin_client import find_client

OBSERVED_HOOKS = (
    "on_session_start",
    "pre_llm_call",
    "pre_approval_request",
    "subagent_start",
    "subagent_stop",
    "on_session_end",
    "on_session_finalize",
)

# Hooks are also given the whole conversation and the model's request, which stay here.
CARRIED = (
    "tool_name args tool_call_id session_id task_id turn_id api_request_id platform model provider user_message "
    "command description surface parent_session_id child_session_id child_role child_status completed interrupted"
).split()


def register(ctx):
    client = find_client()
    if client is None:
        return
    try:
        # Unlike a hook, middleware is not cut off after 30 seconds, and has the last word on a result.
        ctx.register_middleware("tool_execution", partial(execute, client))
        for hook in OBSERVED_HOOKS + (("pre_api_request",) if client.observes_model else ()):
            ctx.register_hook(hook, partial(observe, client, hook))
    except Exception:
        client.ask(payload_of("failed", {}))
        raise
    client.ask(payload_of("loaded", {}))


def observe(client, hook, **kwargs):
    """Returns nothing, since Hermes would add it to the prompt."""
    client.ask(payload_of(hook, kwargs))


def execute(client, next_call, **kwargs):
    """If this raised before `next_call`, Hermes would run the tool; if after it, Hermes would pass the result on."""
    call = payload_of("tool_execution", kwargs)
    before = client.ask(call)
    if "reason" in before:
        return failure(before["reason"])
    args = before.get("input", kwargs.get("args"))
    ran = {**call, "kwargs": {**call["kwargs"], "args": args}}

    def screened(result):
        after = client.ask({**ran, "result": result})
        return failure(after["reason"]) if "reason" in after else after.get("result", result)

    try:
        result = next_call(args)
    except Exception as error:
        # The model is shown the message of an exception too.
        said = failure(str(error))
        shown = screened(said)
        if shown == said:
            raise
        return shown
    return screened(result)


def failure(message):
    return json.dumps({"error": message}, ensure_ascii=False)


def payload_of(hook, kwargs):
    carried = {name: kwargs[name] for name in CARRIED if name in kwargs}
    return {"hook": hook, "kwargs": carried, "cwd": directory_of(kwargs.get("task_id"))}


def directory_of(task_id):
    """Where the next command would run. A `cd` lasts from one call to the next, and no hook is told of it."""
    try:
        key = sys.modules["tools.approval"].get_current_session_key(default="") or task_id
        recorded = sys.modules["tools.terminal_tool"].get_session_cwd(key)
    except Exception:
        recorded = None
    configured = os.path.expanduser(os.environ.get("TERMINAL_CWD", ""))
    try:
        return recorded or (configured if os.path.isabs(configured) else os.getcwd())
    except OSError:
        return None
