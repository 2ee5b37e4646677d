# As BASH_ENV. Qwen Code drops what a command prints if it hears of the exit first, as it can on a busy machine.
case $BASH_EXECUTION_STRING in *'cat '*) trap 'sleep 0.3' EXIT ;; esac
