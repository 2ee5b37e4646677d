"""Blocks shell commands that hold one of the configured phrases. Needs only the standard library.

    argv: [python3, forbid_commands.py]
    config: {phrases: [terraform destroy]}
"""

import hashlib
import json
import sys

API_VERSION = "aw-provider/v1alpha1"
OPERATION = {"name": "check", "events": ["tool.before", "security.violation"], "effects": ["observe", "block"]}


class Refusal(Exception):
    """Its argument is the reply's error_code."""


def phrases_of(config):
    phrases = config.get("phrases")
    if set(config) != {"phrases"} or not isinstance(phrases, list):
        raise Refusal("invalid_config")
    if not all(isinstance(phrase, str) and phrase for phrase in phrases):
        raise Refusal("invalid_config")
    return phrases


def check(request):
    tool = request["event"]["tool"]
    command = tool["input"].get("command") if tool["name"] == "bash" and isinstance(tool["input"], dict) else None
    found = [phrase for phrase in phrases_of(request["config"]) if isinstance(command, str) and phrase in command]
    if not found:
        return []
    if "block" not in request["allowed_effects"]:
        return [{"type": "observe", "reason_code": "forbidden_phrase"}]
    return [{"type": "block", "reason_code": "forbidden_phrase", "text": f'This project forbids "{found[0]}".'}]


def canonical(value):
    """JSON with no spaces and sorted keys. Python and the protocol spell very small decimals differently."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{canonical(key)}:{canonical(value[key])}" for key in sorted(value)) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(canonical, value)) + "]"
    if isinstance(value, float) and "e-0" in repr(value):
        digits, exponent = repr(abs(value)).split("e-0")
        sign = "-" if value < 0 else ""
        return sign + ("0.0000" + digits.replace(".", "") if exponent == "5" else f"{digits}e-{exponent}")
    return json.dumps(value, ensure_ascii=False)


def digest_of(request):
    """Checking the digest is optional: a provider only has to echo it."""
    rest = {key: value for key, value in request.items() if key != "input_digest"}
    return "sha256:" + hashlib.sha256(canonical(rest).encode()).hexdigest()


def answer(request):
    if request["method"] == "describe":
        return {"operations": [OPERATION]}
    if request["method"] == "validate_config":
        phrases_of(request["config"])
        return {}
    if request["method"] != "invoke" or request["operation"] != OPERATION["name"]:
        raise Refusal("unknown_operation")
    if request["input_digest"] != digest_of(request):
        raise Refusal("digest_mismatch")
    return {"input_digest": request["input_digest"], "effects": check(request)}


def main():
    request = json.load(sys.stdin.buffer)
    try:
        reply = {"status": "ok", **answer(request)}
    except Refusal as refusal:
        reply = {"status": "error", "error_code": str(refusal)}
    print(json.dumps({"api_version": API_VERSION, "request_id": request["request_id"], **reply}))


if __name__ == "__main__":
    main()
