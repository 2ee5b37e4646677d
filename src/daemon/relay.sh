# Carries one hook call from stdin to the Reins daemon, and the answer to stdout. It holds no policy.
# For bash 3.2 and later, run with -p so that nothing in the environment can change it. The usual path starts no process.
# It runs with LC_ALL=C, so that it counts bytes. $1 is the status with which to exit if nothing answers, and $2 the
# agent's own LC_ALL.
trap '' PIPE
door=${0%/*} delivery=unsent large= long=

# The greeting goes first, so that the daemon wakes while bash reads the rest of this file and the payload.
{ read -r version port caller_secret daemon_secret seconds <"$door/ticket" && [[ $version == 1 ]] &&
  command exec 3<>"/dev/tcp/127.0.0.1/$port" && echo "$caller_secret" >&3; } 2>/dev/null || daemon_secret=

# `read -N` takes a block at a time. Older shells take a byte at a time, so there `cat` takes over sooner.
if ((BASH_VERSINFO[0] >= 5)); then count=-N most=32768; else count=-n most=2048; fi
if IFS= read -r -d '' $count $most payload; then payload+=$(cat) large=yes; else payload=${payload%$'\n'}; fi

# The payload goes out only once the listener has shown that it is the daemon.
if [[ $daemon_secret ]] && read -r -u 3 -t 2 $count ${#daemon_secret} proof && [[ $proof == "$daemon_secret" ]]; then
  # A write that the socket cannot take at once must not hold up the deadline. `echo` is the quicker at length.
  if [[ $large ]]; then { echo -nE "$payload" && printf '\0'; } >&3 & else printf '%s\0' "$payload" >&3; fi
  delivery=sent
  read -r -u 3 -t "$seconds" status length && [[ $status == ok && $length != *[!0-9]* ]] &&
    if ((length > 4096)); then long=yes; else
      IFS= read -r -d '' -u 3 -t "$seconds" $count "$length" answer && [[ $answer == '{'*$'}\r\n' ]] &&
        printf '%s\n' "${answer%??}" && exit 0
    fi
  [[ $large && ! $long ]] && kill $!
  [[ $status == unbound ]] && delivery=unsent
fi 2>/dev/null

# `read` is slow over a long answer. `grep` passes it on only once its end has come, so the deadline is for the first byte.
if [[ $long ]]; then
  GREP_OPTIONS= /bin/sh -c 'echo $$; exec grep -a -m 1 "$0"' $'\r$' <&3 |
    { read -r pid; read -r -t "$seconds" -n 1 first && printf %s "$first" && exec cat; kill "$pid"; false; } && exit 0
fi 2>/dev/null
exec 3>&-

# Recovery binds a session to this environment, so it gets the agent's own back.
if [[ $2 ]]; then LC_ALL=$2; else unset LC_ALL; fi
[[ $SHELL ]] || unset SHELL
# A script that a crash has emptied would also exit with 0.
answer=$(printf '%s' "$payload" | /bin/sh "$door/recover" $delivery) && [[ $answer == '{'*'}' ]] &&
  printf '%s\n' "$answer" && exit 0
echo 'Reins could not check this call. Run "reins doctor". If Reins has been removed, delete the hooks that name "reins" from the settings of this agent.' >&2
exit "${1:-2}"
