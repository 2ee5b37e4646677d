# The image of an Agent, and of the control plane. From the root of a checkout:
#   docker build -f deploy/Dockerfile -t reins-agent .
# A base needs Debian, Node 24 with npm, and a user 1000 whose home is /home/node.
ARG BASE=node:24-bookworm-slim

FROM ${BASE} AS package
WORKDIR /source
COPY . .
RUN mkdir /package && npm pack --pack-destination /package

FROM ${BASE}
RUN apt-get update \
  && apt-get install --yes --no-install-recommends bash ca-certificates git procps tini \
  && rm -rf /var/lib/apt/lists/*

# The versions that Reins is tested with. OpenClaw finishes its own install at its first run, which a read-only root
# would prevent, and which would remove the plugin below.
ARG OPENCLAW_VERSION=2026.9.6
ARG CODEX_VERSION=0.177.4
RUN npm install --global --ignore-scripts --no-audit --no-fund \
    openclaw@${OPENCLAW_VERSION} @openai/codex@${CODEX_VERSION} \
  && openclaw --version \
  && npm cache clean --force

# OpenClaw's Codex plugin works only as one of its bundled plugins. It dials a Harness, so it needs no Codex of its own.
ARG CODEX_PLUGIN_VERSION=2026.9.5
RUN npm install --prefix /tmp/plugin --install-strategy=nested --omit=optional --ignore-scripts --no-audit --no-fund \
    @openclaw/codex@${CODEX_PLUGIN_VERSION} \
  && mv /tmp/plugin/node_modules/@openclaw/codex "$(npm root --global)/openclaw/dist/extensions/codex" \
  && npm cache clean --force \
  && rm -r /tmp/plugin

COPY --from=package /package /tmp/package
RUN npm install --global --ignore-scripts --no-audit --no-fund /tmp/package/reins-*.tgz \
  && npm cache clean --force \
  && rm -r /tmp/package

# By number, so that Kubernetes can see that it is not root.
USER 1000:1000
ENV HOME=/home/node
WORKDIR /home/node
# It reaps what an agent's commands leave behind. In Kubernetes set `args`, since `command` would replace it.
ENTRYPOINT ["tini", "--"]
CMD ["reins", "--help"]
