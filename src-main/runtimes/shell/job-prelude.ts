/**
 * The part of the prelude for a script with background jobs. Only their parent can learn how they ended, and a bare
 * `wait` throws that away. So the shell notes each job, and judges it at a `wait` or when the script is over.
 */

/** Ends the shell's last wait. Unlike most signals, it is harmless to a shell that has stopped listening. */
export const STOP_WAITING: NodeJS.Signals = 'SIGURG';

/**
 * A note is `pid:depth:line:harmless code:number`. What must cross from one subshell to another is in files: `.spared`
 * lists the jobs that the script saw to itself, and a job's own file has the code of a failed early stage of its pipe.
 * 127 is also what `wait` gives for a job that it has forgotten, but then it complains. zsh runs the `a` of `a && b &`
 * at once, and starts no job if that fails.
 */
const FUNCTIONS = String.raw`
_routines_jobs=() _routines_count=0 _routines_over= _routines_enough=
: > "$_routines_report.spared"
_routines_started() {
  [ $? = 0 ] || return 1
  case $- in *e*) _routines_jobs+=("$!:$DEPTH:$1:$2:$_routines_count") ;; esac
  _routines_count=$((_routines_count + 1))
} 2>/dev/null
_routines_stage() {
  case ,0,141,$3, in *,$1,*) ;; *) echo $1 >| "$_routines_report.$2.$_routines_count" ;; esac
} 2>/dev/null
_routines_read() {
  IFS=: read -r pid depth line harmless number <<< "$1"
  [ $depth = $DEPTH ]
}
_routines_spare() { printf ' %s ' $1 >> "$_routines_report.spared"; }
_routines_judge() {
  local pid depth line harmless number code=0 spared=
  _routines_read "$1" || return 0
  builtin wait $pid 2>| "$_routines_report.$pid" || code=$?
  if [ $code -gt 128 ]; then
    ! builtin kill -0 $pid || return 0
    [ "$(builtin kill -l $code)" != URG ] || { _routines_judge "$1"; return; }
  fi
  [ ! -s "$_routines_report.$pid" ] || [ $code != 127 ] || code=0
  IFS= read -r spared < "$_routines_report.spared" || :
  case $spared in *" $pid "*) return 0 ;; esac
  [ $code != $harmless ] || code=0
  [ ! -s "$_routines_report.$line.$number" ] || read -r code < "$_routines_report.$line.$number"
  [ $code != 0 ] && [ $code -le $_routines_worst ] || return 0
  _routines_tell job $line $code
  return $code
} 2>/dev/null
_routines_waited() {
  local IFS=' ' code=$1 job pid depth line harmless number
  shift
  for job in NOTES; do
    _routines_read "$job" || continue
    case " $* " in
      *" $pid "*) [ $code != 0 ] || [ "$1" = -n ] || { _routines_judge "$job" || code=$?; }; _routines_spare $pid ;;
      *" -"* | *" %"*) [ $code = 0 ] || builtin kill -0 $pid || _routines_spare $pid ;;
    esac
  done
  return $code
} 2>/dev/null
wait() {
  local _routines_code=0 _routines_job
  case $#:$FIRST in
    0:)
      for _routines_job in NOTES; do _routines_judge "$_routines_job" || _routines_code=$?; done
      _routines_jobs=()
      builtin wait ;;
    1:* | *:-*)
      builtin wait "$@" || _routines_code=$?
      _routines_waited $_routines_code "$@" || _routines_code=$? ;;
    *) for _routines_job; do wait "$_routines_job" || _routines_code=$?; done ;;
  esac
  return $_routines_code
}
_routines_killing() {
  local IFS=' ' job pid depth line harmless number
  case " $* " in *" -0 "* | *" -s 0 "* | *" -l "* | *STOP\ * | *CONT\ *) return 0 ;; esac
  for job in NOTES; do
    _routines_read "$job" || :
    case " $* " in *" $pid "* | *" %"* | *" 0 " | *" -$$ ") ! builtin kill -0 $pid || _routines_spare $pid ;; esac
  done
} 2>/dev/null
kill() { _routines_killing "$@"; builtin kill "$@" && :; return $?; }
_routines_await() {
  local job pid depth line harmless number fd
  set +efx
  trap - ERR
  trap _routines_enough=1 URG
  exec > /dev/null 2>&1
  for fd in /dev/fd/*; do fd=$NAME; [ $fd -le 2 ] || CLOSE; done
  _routines_tell waits 0 0
  for job in NOTES; do
    _routines_read "$job" || continue
    [ -n "$_routines_enough" ] && builtin kill -0 $pid || _routines_judge "$job"
  done
  _routines_jobs=()
}`
  .replaceAll('$DEPTH', '${BASH_SUBSHELL:-${ZSH_SUBSHELL:-0}}')
  .replaceAll('$FIRST', '${1-}')
  .replaceAll('$NAME', '${fd##*/}')
  // Before bash 4.4, an empty array is an error under `set -u`.
  .replaceAll('NOTES', '${_routines_jobs[@]+"${_routines_jobs[@]}"}');

/**
 * The last wait comes after the script's own EXIT trap, which may be what kills a job. By then the shell has closed its
 * files, as it would have by exiting, since a job may be reading one to its end.
 */
const DIALECTS = {
  bash: {
    close: 'eval "exec $fd>&-"',
    ending: `
_routines_ending() {
  local was=$2 own
  [ "$1" = 0 ] && [ $BASH_SUBSHELL = 0 ] || return $was
  [ -z "$_routines_over" ] || { _routines_await; return $was; }
  _routines_over=1
  trap -p EXIT >| "$_routines_report.trap"
  IFS= read -rd '' own < "$_routines_report.trap"
  eval "set -- $own"
  trap "\${3-}"$'\\n'_routines_await EXIT
  return $was
} 2>/dev/null
exit() { _routines_ending "\${1-$?}" $? && :; builtin exit "$@"; }`,
  },
  zsh: {
    // Those from 10 up are its own.
    close: '[ $fd -gt 9 ] || eval "exec $fd>&-"',
    ending: `
exit() {
  local code=\${1-$?}
  [ $code != 0 ] || [ $ZSH_SUBSHELL != 0 ] || _routines_await
  builtin exit $code
}`,
  },
};

const HIGHEST_CODE = 255;
const HIGHEST_WITHOUT_SIGNAL = 128;
/** Such a script kills in a way that its shell does not see, so a job that a signal ended may be its own doing. */
const KILLS_UNSEEN = /pkill|killall|fuser|\/kill\b|\b(sudo|xargs|command|builtin|env)\b.{0,80}\bkill\b/;
/** A job that lasts as long as the script's shell does cannot be waited for by that shell. */
const WATCHES_ITS_SHELL = /(kill -0 |--pid[= ]|ps -p ?|\/proc\/|\b\w+=)"?\$(\$|PPID)/;
/** zsh 5.9 can crash if it waits once it is exiting, so there the last wait cannot follow a trap. */
const TRAPS_EXIT = /\btrap\b|TRAPEXIT|zshexit/;

export function jobPrelude(dialect: keyof typeof DIALECTS, text: string, leaveRunning: boolean): string {
  const { close, ending } = DIALECTS[dialect];
  const worst = KILLS_UNSEEN.test(text) ? HIGHEST_WITHOUT_SIGNAL : HIGHEST_CODE;
  const waitsAtEnd =
    !leaveRunning && !WATCHES_ITS_SHELL.test(text) && !(dialect === 'zsh' && TRAPS_EXIT.test(text));
  return `_routines_worst=${worst}${FUNCTIONS.replace('CLOSE', close)}${waitsAtEnd ? ending : ''}\n`;
}
