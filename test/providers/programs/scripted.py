"""A provider that keeps each request in ./requests and answers as ./script.json says.

`reply` is merged over a correct reply. `raw` is printed instead, with $ID and $DIGEST filled in.
"""

import json
import os
import sys

with open("started", "a") as started:
    print(os.getpid(), file=started)
text = sys.stdin.buffer.read()
with open("requests", "ab") as requests:
    requests.write(b"%d %s\n" % (os.getpid(), text))
request = json.loads(text)
with open("script.json", encoding="utf-8") as file:
    script = json.load(file)

reply = {"api_version": request["api_version"], "request_id": request["request_id"], "status": "ok"}
if request["method"] == "invoke":
    reply.update(input_digest=request["input_digest"], effects=[])
reply.update(script.get("reply", {}))
output = script.get("raw", json.dumps({key: value for key, value in reply.items() if value is not None}, indent=1))
output = output.replace("$ID", request["request_id"]).replace("$DIGEST", request.get("input_digest", ""))
sys.stdout.buffer.write(output.encode("utf-8", "surrogateescape") + b"\n")
sys.exit(script.get("status", 0))
