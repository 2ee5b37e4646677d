"""Runs inside QwenPaw, which looks here for `plugin`."""

import os

from .plugin_client import find_client

# The highest number is the innermost layer, so no other plugin can change an input after its check.
INNERMOST = 1_000_000


class Plugin:
    def register(self, api):
        client = find_client()
        if client is None:
            return
        cwd = os.getcwd()
        try:
            # Imported here, so that a QwenPaw that is too old for it is reported.
            from .middleware import Middleware

            api.register_middleware(lambda ctx, agent_config: Middleware(client, ctx), priority=INNERMOST)
            # Middleware counts only once every plugin has loaded.
            api.register_startup_hook("reins", lambda: client.ask({"hook": "loaded", "cwd": cwd}))
        except Exception:
            client.ask({"hook": "failed", "cwd": cwd})
            raise


plugin = Plugin()
