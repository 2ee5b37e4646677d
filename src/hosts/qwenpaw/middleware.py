"""Carries the events of one QwenPaw request to the Reins daemon, and applies the answers."""

import asyncio
import json
import sys

from agentscope.message import TextBlock, ToolResultState
from agentscope.middleware import MiddlewareBase
from agentscope.tool import ToolResponse

NOT_JSON = "Reins could not check this call, so it did not run. Its arguments are not a valid JSON object; send them again."
NOT_A_RESULT = "The tool ran, but Reins withheld its result. QwenPaw does not take what the policy put in its place."


class Middleware(MiddlewareBase):
    def __init__(self, client, ctx):
        self._client = client
        self._ctx = ctx

    async def on_acting(self, agent, input_kwargs, next_handler):
        call = input_kwargs["tool_call"]
        if not is_json_object(call.input or "{}"):
            # AgentScope would repair it into something that was never checked.
            yield saying(call, NOT_JSON, ToolResultState.DENIED)
            return
        before = await self._ask("on_acting", tool_call=call.model_dump(mode="json"))
        if "reason" in before:
            yield saying(call, before["reason"], ToolResultState.DENIED)
            return
        if "input" in before:
            call = call.model_copy(update={"input": json.dumps(before["input"])})

        response = await whole_response(call, next_handler(**{**input_kwargs, "tool_call": call}))
        item = response.model_dump(mode="json")
        after = await self._ask("on_acting", tool_call=call.model_dump(mode="json"), item=item)
        if "reason" in after:
            response = saying(call, after["reason"], ToolResultState.ERROR)
        elif "result" in after:
            try:
                response = ToolResponse.model_validate({**item, **after["result"]})
            except ValueError:
                response = saying(call, NOT_A_RESULT, ToolResultState.ERROR)
        yield response

    async def on_reply(self, agent, input_kwargs, next_handler):
        await self._ask("on_reply", prompt=text_of(input_kwargs.get("inputs", input_kwargs.get("msgs"))))
        async for event in next_handler(**input_kwargs):
            yield event
        await self._ask("replied")

    async def on_model_call(self, agent, input_kwargs, next_handler):
        if self._client.observes_model:
            await self._ask("on_model_call")
        return await next_handler(**input_kwargs)

    async def on_check_permission(self, agent, input_kwargs, next_handler):
        decision = await next_handler(**input_kwargs)
        behavior = getattr(decision, "behavior", None)
        if getattr(behavior, "value", behavior) == "ask":
            await self._ask("permission_asked")
        return decision

    async def on_compress_context(self, agent, input_kwargs, next_handler):
        """Called before every step, whether or not there is anything to compress."""
        summary = getattr(agent.state, "summary", None)
        await next_handler(**input_kwargs)
        if getattr(agent.state, "summary", None) != summary:
            await self._ask("compressed")

    async def _ask(self, hook, **fields):
        session_id = getattr(self._ctx, "session_id", None)
        payload = {"hook": hook, "session_id": session_id, "cwd": self._directory(), **fields}
        return await asyncio.to_thread(self._client.ask, payload)

    def _directory(self):
        """Where the tools' relative paths start: the chat's project in versions that have one, else the workspace."""
        base_of_tools = getattr(sys.modules.get("qwenpaw.config.context"), "get_tool_base_dir", None)
        return base_of_tools() if base_of_tools else getattr(self._ctx, "workspace_dir", None)


async def whole_response(call, items):
    """Holds every chunk back, since QwenPaw makes its result from the chunks when a tool fails or is interrupted."""
    content, response = [], None
    try:
        async for item in items:
            if isinstance(item, ToolResponse):
                response = item
            else:
                content.extend(item.content)
    except Exception as error:
        return ToolResponse(id=call.id, content=[*content, TextBlock(text=str(error))], state=ToolResultState.ERROR)
    return response or ToolResponse(id=call.id, content=content)


def saying(call, text, state):
    return ToolResponse(id=call.id, content=[TextBlock(text=text)], state=state)


def is_json_object(text):
    try:
        return isinstance(json.loads(text), dict)
    except ValueError:
        return False


def text_of(inputs):
    """None where the reply only goes on after an approval."""
    messages = [each for each in (inputs if isinstance(inputs, list) else [inputs]) if hasattr(each, "get_text_content")]
    return "\n".join(message.get_text_content() or "" for message in messages) if messages else None
