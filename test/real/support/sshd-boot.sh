#!/bin/sh
# Boots a machine whose root is a scratch folder: sshd-boot.sh ROOT DEBIAN CGROUP INIT [SOURCE TARGET]...
# It sees programs and each SOURCE read-only, has a cgroup of its own, and can change no setting of the real machine.
set -eu
root=$1 debian=$2 cgroup=$3 init=$4

if [ $$ != 1 ]; then
  own=$(findmnt -t cgroup2 -no TARGET | head -n 1)$(sed -n 's/^0:://p' /proc/self/cgroup)/$cgroup/$$
  mkdir -p "$own"
  echo $$ >"$own/cgroup.procs"
  echo $$ >"$root.pid"
  exec unshare --mount --pid --cgroup --ipc --fork --kill-child sh "$0" "$@"
fi

shift 4
show() {
  if [ -d "$1" ]; then mkdir -p "$root$2"; elif [ ! -e "$root$2" ]; then install -D /dev/null "$root$2"; fi
  mount --bind -o ro "$1" "$root$2"
}
layer() { mount -t overlay -o "ro,lowerdir=$2" overlay "$root$1"; }
mount --bind "$root" "$root"
cd "$root"
mkdir -p usr proc sys dev run tmp
for name in bin sbin lib lib64; do ln -sfn "usr/$name" "$name"; done
layer /usr "$debian/usr:/usr"
for name in bin lib; do layer "/usr/$name" "$debian/$name:$debian/usr/$name:/usr/$name"; done
# None of the real machine's units is started.
for name in system system-generators user-generators user-environment-generators system-environment-generators; do
  [ ! -d "usr/lib/systemd/$name" ] || mount -t tmpfs tmpfs "usr/lib/systemd/$name"
done
show "$debian/usr/lib/systemd/user" /usr/lib/systemd/user
for unit in multi-user.target basic.target sysinit.target user.slice user@.service user-runtime-dir@.service; do
  cp "$debian/lib/systemd/system/$unit" usr/lib/systemd/system
done
while [ $# != 0 ]; do show "$1" "$2" && shift 2; done

mount -t proc proc proc
for name in sys sysrq-trigger; do [ ! -e "proc/$name" ] || show "$root/proc/$name" "/proc/$name"; done
mount -t sysfs -o ro sysfs sys
mount -t cgroup2 cgroup2 sys/fs/cgroup
for name in dev run; do mount -t tmpfs -o mode=755 tmpfs "$name"; done
for name in tmp dev/shm run/lock; do mkdir -p "$name" && mount -t tmpfs tmpfs "$name"; done
cp -a /dev/null /dev/zero /dev/random /dev/urandom /dev/tty /dev/fd dev
mkdir run/sshd
ln -s /var/log/systemd dev/kmsg && : >var/log/systemd

exec setpriv --bounding-set=-sys_admin,-sys_time,-sys_module,-sys_boot,-sys_rawio,-net_admin,-mknod,-audit_control,-syslog \
  chroot . env -i container=reins-test $init
