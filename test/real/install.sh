#!/bin/sh
# Installs the pinned agents and peers into test/real/programs. Needs npm, micromamba and Debian's apt.
set -eu
cd "$(dirname "$0")/programs"

# OpenClaw and Qwen Code need a newer Node than Reins does.
if [ ! -x node24/bin/node ]; then
  micromamba create --yes --quiet --prefix "$PWD/node24" --override-channels --channel conda-forge nodejs=24.16.0
fi

if [ ! -x postgres/bin/postgres ]; then
  micromamba create --yes --quiet --prefix "$PWD/postgres" --override-channels --channel conda-forge postgresql=17
fi

if [ ! -x kubernetes/bin/kubelet ]; then
  micromamba create --yes --quiet --prefix "$PWD/kubernetes" --override-channels --channel conda-forge \
    kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16
fi

# Unpacked and not installed, so no service starts and no default socket exists.
debs='busybox-static containerd containernetworking-plugins docker.io openssh-client openssh-server openssh-sftp-server
iptables libip6tc2 libxtables12
runc tini libdevmapper1.02.1 libedit2 libfido2-1 libcbor0.8 libseccomp2 libwrap0
systemd libsystemd-shared libsystemd0 libpam-systemd dbus-daemon dbus-system-bus-common libdbus-1-3
libapparmor1 libargon2-1 libcryptsetup12 libfdisk1 libip4tc2 libjson-c5 libkmod2
zsh zsh-common fish fish-common libpcre2-32-0'
if [ "$(cat debian/.installed 2>/dev/null)" != "$debs" ]; then
  rm -rf debian && mkdir -p debian/debs
  download() { (cd debian/debs && apt-get download -qq -o APT::Sandbox::User="$(id -un)" $debs); }
  download || { apt-get update -qq && download; }
  ls debian/debs/*.deb | xargs -P 2 -I DEB dpkg -x DEB debian
  rm -r debian/debs
  echo "$debs" >debian/.installed
fi

if ! cmp -s package-lock.json node_modules/.installed-lock; then
  npm ci --prefix "$PWD" --ignore-scripts --no-audit --no-fund --loglevel=error
  # OpenClaw finishes its own install at its first run, and the tests' hosts and images are read-only.
  env -i HOME="$(mktemp -d)" node24/bin/node node_modules/openclaw/openclaw.mjs --version
  cp package-lock.json node_modules/.installed-lock
fi
