# Carries one hook call from stdin to the Reins daemon, and the answer to stdout. It holds no policy.
# For bash 3.2 and later, run with -p so that nothing in the environment can change it. The usual path starts no process.

door=${0%/*}
delivery=unsent
trap '' PIPE

# `read -N` takes a block at a time. Older shells take a byte at a time, so there `cat` takes over sooner.
if ((BASH_VERSINFO[0] >= 5)); then count=-N most=32768; else count=-n most=2048; fi

take() {
  local LC_ALL=C IFS=
  read -r -d '' $count $most payload && payload+=$(cat) large=yes
}

# The payload goes out only once the listener has shown that it is the daemon.
converse() {
  local LC_ALL=C proof status length answer
  echo "$caller_secret" >&3
  read -r -t 2 proof <&3 && [[ $proof == "$daemon_secret" ]] || return
  delivery=sent
  # A write that the socket cannot take at once must not hold up the deadline.
  if [[ $large ]]; then printf '%s\0' "$payload" >&3 & else printf '%s\0' "$payload" >&3; fi
  read -r -t "$seconds" status length <&3 || { [[ $large ]] && kill $!; return 1; }
  [[ $status == unbound ]] && delivery=unsent
  [[ $status == ok && $length != *[!0-9]* ]] || return
  IFS= read -r -d '' -t "$seconds" $count "$length" answer <&3 && [[ $answer == '{'*'}' ]] && printf '%s\n' "$answer"
}

large=
take
{
  read -r port caller_secret daemon_secret seconds <"$door/ticket" && converse 3<>"/dev/tcp/127.0.0.1/$port"
} 2>/dev/null && exit 0

printf '%s' "$payload" | /bin/sh "$door/recover" $delivery
