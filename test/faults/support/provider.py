# An aw-provider that blocks any call that says "forbidden". It starts quickly, since each call needs a new one.
import json
import os
import sys
import time

request = json.load(sys.stdin)
reply = {"api_version": request["api_version"], "request_id": request["request_id"], "status": "ok"}
if request["method"] == "describe":
    reply["operations"] = [{"name": "check", "events": ["tool.before"], "effects": ["block"]}]
elif request["method"] == "invoke":
    said = json.dumps(request["event"]["tool"]["input"])
    if "linger" in said:
        # It says which process has the call, and waits to be killed.
        os.symlink(str(os.getpid()), os.path.join(sys.argv[1], "lingering"))
        time.sleep(600)
    blocks = "forbidden" in said
    reply["input_digest"] = request["input_digest"]
    reply["effects"] = [{"type": "block", "reason_code": "own.forbidden"}] if blocks else []
json.dump(reply, sys.stdout)
