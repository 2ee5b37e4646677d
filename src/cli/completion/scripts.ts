// Each script holds the whole table, so a Tab starts no program. It walks the words so far to find its place there.
import { quoteForShell } from '../../process/quote.ts';
import type { Offer } from './table.ts';

/** For bash and zsh. `_reins_find WORD...` sets `kind` and `offers` for the last word. */
function finder(offers: readonly Offer[], entry: (word: string, description?: string) => string): string {
  const cases = offers.map(({ key, repeats, kind, words }) => {
    const entries = words.map((word) => quoteForShell(entry(...word))).join(' ');
    return `    ${quoteForShell(key)}${repeats ? '[0-9]*' : ''}) kind=${kind} offers=(${entries}) ;;`;
  });
  return `_reins_look() {
  case $1 in
${cases.join('\n')}
    *) kind=words offers=(); return 1 ;;
  esac
}

_reins_find() {
  local verbs=reins count=0 flag=
  while (($# > 1)); do
    if [[ $1 == -- ]]; then kind=files offers=(); return
    elif [[ $flag && $1 != -* ]]; then [[ $1 == '=' ]] || flag=
    elif [[ $1 == -* ]]; then flag=; _reins_look "$verbs $1" && flag=$1
    elif ((count == 0)) && _reins_look "$verbs/$1 -"; then verbs+=/$1
    else count=$((count + 1))
    fi
    shift
  done
  if [[ $1 == -* ]]; then _reins_look "$verbs -"; else _reins_look "$verbs \${flag:-$count}"; fi
}`;
}

const bash = (offers: readonly Offer[]) => `${finder(offers, (word) => word)}

_reins() {
  local kind offers
  _reins_find "\${COMP_WORDS[@]:1:COMP_CWORD}"
  COMPREPLY=($(compgen -W "\${offers[*]}" -- "$2"))
  case $kind in
    words) compopt +o default 2>/dev/null ;;
    folders) compopt +o default -o dirnames 2>/dev/null ;;
  esac
  return 0
}

complete -o default -F _reins reins`;

const zsh = (offers: readonly Offer[]) => `#compdef reins
${finder(offers, (word, description) => (description ? `${word}:${description}` : word))}

_reins() {
  local kind offers last=("$PREFIX")
  compset -P 1 '--*=' && last=("\${IPREFIX%=}" "$PREFIX")
  _reins_find "\${(@)words[2,CURRENT-1]}" "\${last[@]}"
  case $kind in
    files) _files ;;
    folders) _files -/ ;;
    *) _describe reins offers ;;
  esac
}

# It may be sourced, or loaded from fpath at the first Tab.
if [[ $funcstack[1] == _reins ]]; then _reins "$@"; else compdef _reins reins; fi`;

const quoteForFish = (text: string) => `'${text.replace(/['\\]/g, '\\$&')}'`;

function fish(offers: readonly Offer[]): string {
  const cases = offers.map(({ key, repeats, kind, words }) => {
    const keys = repeats ? [...'0123456789'].map((digit) => `${key}${digit}*`) : [key];
    const lines = [kind, ...words.map((word) => word.join('\t'))];
    return `        case ${keys.map(quoteForFish).join(' ')}\n            printf '%s\\n' ${lines.map(quoteForFish).join(' ')}`;
  });
  return `function __reins_look
    switch $argv[1]
${cases.join('\n')}
        case '*'
            return 1
    end
end

function __reins_complete
    set -l verbs reins
    set -l count 0
    set -l flag
    set -l last (commandline -ct)
    set -l head (string match -r -- '^--[^=]*=' "$last")
    set last (string replace -r -- '^--[^=]*=' '' "$last")
    for word in (commandline -opc)[2..-1] (string trim -r -c = -- $head)
        if test "$word" = --
            __fish_complete_path "$last"
            return
        else if string match -q -- '-*' $word
            set flag
            __reins_look "$verbs $word" >/dev/null; and set flag $word
        else if set -q flag[1]
            set flag
        else if test $count = 0; and __reins_look "$verbs/$word -" >/dev/null
            set verbs $verbs/$word
        else
            set count (math $count + 1)
        end
    end
    set -l slot (string match -r -- '^-' "$last") $flag $count
    set -l offers (__reins_look "$verbs $slot[1]")
    switch "$offers[1]"
        case files
            set offers files (__fish_complete_path "$last")
        case folders
            set offers folders (__fish_complete_directories "$last")
    end
    string join \\n -- "$head"$offers[2..-1]
end

complete -c reins -f -a '(__reins_complete)'`;
}

export const SCRIPTS = { bash, zsh, fish };
