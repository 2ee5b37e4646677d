#!/bin/sh
# Installs the pinned agents and peers into test/real/programs. Needs npm and micromamba.
set -eu
cd "$(dirname "$0")/programs"

# OpenClaw and Qwen Code need a newer Node than Reins does.
if [ ! -x node24/bin/node ]; then
  micromamba create --yes --quiet --prefix "$PWD/node24" --override-channels --channel conda-forge nodejs=24.16.0
fi

if [ ! -x postgres/bin/postgres ]; then
  micromamba create --yes --quiet --prefix "$PWD/postgres" --override-channels --channel conda-forge postgresql=17
fi

if ! cmp -s package-lock.json node_modules/.installed-lock; then
  npm ci --prefix "$PWD" --ignore-scripts --no-audit --no-fund --loglevel=error
  cp package-lock.json node_modules/.installed-lock
fi
