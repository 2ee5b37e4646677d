"""The few names of AgentScope 2 that a plugin imports. Importing this file provides them."""

import enum
import sys
import types
from dataclasses import asdict, dataclass, field, replace


class Model:
    def model_dump(self, mode):
        return asdict(self)

    def model_copy(self, update):
        return replace(self, **update)


class ToolResultState(str, enum.Enum):
    RUNNING, SUCCESS, ERROR, DENIED = "running", "success", "error", "denied"


@dataclass
class TextBlock(Model):
    text: str
    type: str = "text"


@dataclass
class ToolCallBlock(Model):
    id: str
    name: str
    input: str


@dataclass
class ToolChunk(Model):
    content: list
    state: ToolResultState = ToolResultState.RUNNING


@dataclass
class ToolResponse(Model):
    id: str
    content: list
    state: ToolResultState = ToolResultState.SUCCESS
    metadata: dict = field(default_factory=dict)

    @classmethod
    def model_validate(cls, fields):
        return cls(**{**fields, "content": [TextBlock(**block) for block in fields["content"]]})


class MiddlewareBase:
    pass


sys.modules["agentscope"] = types.ModuleType("agentscope")
for part in ("message", "middleware", "tool"):
    sys.modules[f"agentscope.{part}"] = sys.modules[__name__]
