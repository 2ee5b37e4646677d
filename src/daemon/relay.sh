# Carries one hook call from stdin to the Reins daemon, and the answer to stdout. It holds no policy.
# For bash 3.2 and later, run with -p so that nothing in the environment can change it. The usual path starts no process.
# It runs with LC_ALL=C, so that it counts bytes. $1 is the status with which to exit if nothing answers, and $2 the
# agent's own LC_ALL.
trap '' PIPE
door=${0%/*} delivery=unsent payload= large= taken=

# `read -N` takes a block at a time. Older shells take a byte at a time, so there `cat` takes over sooner.
if ((BASH_VERSINFO[0] >= 5)); then count=-N most=32768; else count=-n most=2048; fi

converse() {
  local IFS= proof status length answer
  echo "$caller_secret" >&3
  taken=yes
  if read -r -d '' $count $most payload; then payload+=$(cat) large=yes; else payload=${payload%$'\n'}; fi

  # The payload goes out only once the listener has shown that it is the daemon.
  read -r -u 3 -t 2 $count ${#daemon_secret} proof && [[ $proof == "$daemon_secret" ]] || return
  delivery=sent
  # A write that the socket cannot take at once must not hold up the deadline.
  if [[ $large ]]; then printf '%s\0' "$payload" >&3 & else printf '%s\0' "$payload" >&3; fi
  IFS=' ' read -r -u 3 -t "$seconds" status length || { [[ $large ]] && kill $!; return 1; }
  [[ $status == unbound ]] && delivery=unsent
  [[ $status == ok && $length != *[!0-9]* ]] || return
  read -r -d '' -u 3 -t "$seconds" $count "$length" answer && [[ $answer == '{'*'}' ]] && printf '%s\n' "$answer"
}

{
  read -r port caller_secret daemon_secret seconds <"$door/ticket" && converse 3<>"/dev/tcp/127.0.0.1/$port"
} 2>/dev/null && exit 0

# Recovery binds a session to this environment, so it gets the agent's own back.
if [[ $2 ]]; then LC_ALL=$2; else unset LC_ALL; fi
[[ $SHELL ]] || unset SHELL
if [[ $taken ]]; then printf '%s' "$payload" | /bin/sh "$door/recover" $delivery; else /bin/sh "$door/recover" unsent; fi && exit 0
echo 'Reins could not check this call. Run "reins doctor". If Reins has been removed, delete the hooks that name "reins" from the settings of this agent.' >&2
exit "${1:-2}"
