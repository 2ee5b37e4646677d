compute: local
logLevel: info
local:
  openclaw: [node, /opt/café/openclaw.mjs]
