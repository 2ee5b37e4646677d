"""What the stand-in hosts share: the scripted model, and tools that really run."""

import importlib.util
import json
import subprocess
import sys
import urllib.request
from pathlib import Path


class Conversation:
    def __init__(self, base_url, prompt):
        self._url = f"{base_url}/chat/completions"
        self._messages = [{"role": "user", "content": prompt}]

    def next_call(self):
        """The model's next tool call as (id, name, arguments as text), or None at the end of the turn."""
        body = json.dumps({"messages": self._messages, "tools": [{"type": "function"}]}).encode()
        with urllib.request.urlopen(self._url, body) as reply:
            message = json.load(reply)["choices"][0]["message"]
        self._messages.append(message)
        for call in message.get("tool_calls", []):
            return call["id"], call["function"]["name"], call["function"]["arguments"]
        return None

    def answer(self, text, role="tool"):
        self._messages.append({"role": role, "content": text})


def shell(command, cwd=None):
    return subprocess.run(["bash", "-c", command], cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, text=True)


def read_json(path):
    return json.loads(Path(path).read_text()) if Path(path).exists() else {}


def load_package(name, file):
    """Imports a plugin's entry file so that it can import its neighbours, as both Python hosts do."""
    spec = importlib.util.spec_from_file_location(name, file, submodule_search_locations=[str(file.parent)])
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]
