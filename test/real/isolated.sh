#!/bin/sh
# Runs a command in a network namespace that has only loopback, so that no real agent can reach anything.
# What a test mounts is its own too.
set -eu
[ "$(id -u)" = 0 ] && as_root= || as_root=--map-root-user
exec unshare $as_root --net --mount sh -c 'ip link set lo up && exec "$@"' isolated "$@"
