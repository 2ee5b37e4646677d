"""How a Python plugin asks the Reins daemon. The twin of plugin-client.ts; it is copied into each such plugin."""

import http.client
import json
import os
import socket
import subprocess
import sys
from pathlib import Path

PROOF_HEADER = "x-reins-proof"
UNBOUND_STATUS = 409
RECOVERY_DEADLINE_MS = 30_000
VERDICTS = ("allowed", "blocked", "rewritten", "redacted", "withheld")
UNREACHABLE = (
    "Reins cannot be reached, so this call was stopped. Ask the user to run `reins doctor` or to start the agent again. "
    'If Reins has been removed, deleting the plugin named "reins" from this agent ends these denials.'
)


def find_client():
    """The client for this process: its launch's, else the installed hooks', else None.

    Every copy of the plugin has one name, and the host loads any one of them, so each must find the same door.
    """
    settings = json.loads(Path(__file__).with_name("client.json").read_bytes())
    folder = os.environ.get(settings["doorVariable"])
    installed = Path(settings["installedDoorFile"])
    if not folder and installed.exists():
        folder = json.loads(installed.read_bytes())["folder"]
    return Client(Path(folder)) if folder else None


class Client:
    """Safe to use from many threads. `folder` is the door's: it holds `ticket.json` and `recover`."""

    def __init__(self, folder):
        self._folder = folder
        self.observes_model = not (folder / "ignore-model").exists()

    def ask(self, payload):
        """The daemon's answer, or a denial. It never raises, since a host may then go on without the plugin."""
        try:
            body = json.dumps(payload, default=str).encode()
            answer, delivery = self._post(body)
            answer = answer or self._recover(delivery, body)
            if answer.get("systemMessage"):
                print(answer["systemMessage"], file=sys.stderr)
            return answer
        except Exception:
            return {"verdict": "blocked", "reason": UNREACHABLE}

    def _post(self, body):
        """The answer if the daemon proved itself, and whether the call may have been acted on."""
        delivery = "unsent"
        try:
            ticket = json.loads((self._folder / "ticket.json").read_bytes())
            if ticket["version"] != 1:
                return None, delivery
            with socket.socket(socket.AF_UNIX) as channel:
                channel.settimeout(ticket["deadlineMs"] / 1000 or None)
                channel.connect(ticket["socket"])
                connection = http.client.HTTPConnection("reins")
                connection.sock = channel
                connection.request("POST", "/hook", body, {"authorization": ticket["callerSecret"]})
                delivery = "sent"
                with connection.getresponse() as reply:
                    if reply.status == UNBOUND_STATUS:
                        delivery = "unsent"
                    if reply.status == 200 and reply.getheader(PROOF_HEADER) == ticket["daemonSecret"]:
                        return read_answer(reply.read()), delivery
        except (OSError, ValueError, KeyError, TypeError, http.client.HTTPException):
            pass  # No ticket that can be read, no daemon, or garbage for an answer: recovery deals with each.
        return None, delivery

    def _recover(self, delivery, body):
        command = ["/bin/sh", str(self._folder / "recover"), delivery]
        done = subprocess.run(command, input=body, capture_output=True, check=True, timeout=RECOVERY_DEADLINE_MS / 1000)
        return read_answer(done.stdout)


def read_answer(text):
    """Raises for anything but an answer, so that garbage is never taken for "no objection"."""
    answer = json.loads(text)
    if isinstance(answer, dict) and answer.get("verdict") in VERDICTS:
        return answer
    raise ValueError("Not an answer from Reins.")
