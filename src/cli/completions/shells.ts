// Each script finds the words typed so far, flags and their values aside, and offers what may follow them.
import type { Vocabulary, Word } from "./vocabulary.ts";

const quoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;
const rows = <Value>(table: Map<string, Value>, row: (key: string, value: Value) => string): string =>
  [...table].map(([key, value]) => row(quoted(key), value)).join("\n");

/** Bash cuts `--flag=value` and `host:port` in three, and falls back on file names when it is offered nothing. */
export function bash({ words, flags, values }: Vocabulary): string {
  const offer = (key: string, list: Word[]): string =>
    `      ${key}) offered=${quoted(list.map(({ text }) => text).join(" "))} ;;`;
  const valueRows = rows(values, (flag, value) => {
    if (value === "file") return `      ${flag}) ;;`;
    if (value === "folder") return `      ${flag}) compopt +o default -o dirnames 2>/dev/null ;;`;
    return `      ${flag}) offered=${quoted(value.join(" "))}; compopt +o default 2>/dev/null ;;`;
  });
  return `_warrant() {
  local typed=\${COMP_WORDS[COMP_CWORD]} before= flag= offered= word
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    case $word in
      --) return ;;
      =|:) flag=\${flag:-other} ;;
      ${[...values.keys()].join("|")}) flag=$word ;;
      -*) flag= ;;
      *) [ -n "$flag" ] || before=\${before:+$before }$word; flag= ;;
    esac
  done
  [ "$typed" != = ] || typed=
  if [ -n "$flag" ]; then
    case $flag in
${valueRows}
    esac
  elif [[ $typed == -* ]]; then
    case \${before%% *} in
${rows(flags, offer)}
    esac
  else
    case $before in
${rows(words, offer)}
    esac
  fi
  COMPREPLY=($(compgen -W "$offered" -- "$typed"))
}
complete -o default -F _warrant warrant`;
}

/** It works both as a file on `fpath` and when sourced. */
export function zsh({ words, flags, values }: Vocabulary): string {
  const offer = (key: string, list: Word[]): string =>
    `      ${key}) offered=(${list.map(({ text, about }) => quoted(about ? `${text}:${about}` : text)).join(" ")}) ;;`;
  const valueRows = rows(values, (flag, value) => {
    const action = value === "file" ? "_files" : value === "folder" ? "_files -/" : `compadd -- ${value.join(" ")}`;
    return `      ${flag}) ${action} ;;`;
  });
  return `#compdef warrant
_warrant() {
  local before= flag= word
  local -a offered
  for word in \${words[2,CURRENT-1]}; do
    case $word in
      --) _files; return ;;
      ${[...values.keys()].join("|")}) flag=$word ;;
      -*) flag= ;;
      *) [[ -n $flag ]] || before=\${before:+$before }$word; flag= ;;
    esac
  done
  compset -P 1 '--*=' && flag=\${IPREFIX%=}
  if [[ -n $flag ]]; then
    case $flag in
${valueRows}
    esac
    return
  elif [[ $PREFIX == -* ]]; then
    case \${before%% *} in
${rows(flags, offer)}
    esac
  else
    case $before in
${rows(words, offer)}
    esac
  fi
  if (( $#offered )); then _describe warrant offered; else _files; fi
}
if [[ $funcstack[1] == _warrant ]]; then _warrant "$@"; else compdef _warrant warrant; fi`;
}

export function fish({ words, flags, values }: Vocabulary): string {
  const offer = (condition: string, what: string, about: string): string =>
    `complete -c warrant -n ${quoted(condition)} ${what}${about && ` -d ${quoted(about.replaceAll("\\", "\\\\"))}`}`;
  const valueOf = (flag: string): string => {
    const value = values.get(flag);
    if (value === undefined) return "";
    if (value === "file") return " -r -F";
    return ` -x -a ${quoted(value === "folder" ? "(__fish_complete_directories)" : value.join(" "))}`;
  };
  const lines = [
    ...[...words].flatMap(([before, list]) =>
      list.map(({ text, about }) => offer(`__warrant_after "${before}"`, `-f -a ${text}`, about))
    ),
    ...[...flags].flatMap(([command, list]) =>
      list.map(({ text, about }) =>
        offer(`__warrant_after "${command}( .*)?"`, `-l ${text.slice(2)}${valueOf(text)}`, about)
      )
    ),
  ];
  return `function __warrant_after --argument-names pattern
  set -l before
  set -l flag
  for word in (commandline -opc)[2..]
    if test "$word" = --
      return 1
    else if contains -- $word ${[...values.keys()].join(" ")}
      set flag $word
    else
      string match -q -- '-*' $word; or test -n "$flag"; or set -a before $word
      set flag
    end
  end
  string match -qr -- "^$pattern\\$" "$before"
end
${lines.join("\n")}`;
}
