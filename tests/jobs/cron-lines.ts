const r = String.raw;

/**
 * Lines of one crontab, in order. A job comes with what it prints under cron, where `~` stands for the home folder.
 * The file `~/rc` holds `FROM_RC=read`.
 */
export const CRON_LINES: ([variable: string] | [command: string, prints: string])[] = [
  ['echo "$PWD $SHELL [$LATER]"', '~ /bin/sh []\n'],
  ['command -v env', '/usr/bin/env\n'],
  [r`echo 100\% "it's" '$HOME' # a comment`, "100% it's $HOME\n"],
  ['cat; echo no input', 'no input\n'],
  [r`cat%it's $HOME%%100\% \n end  `, "it's $HOME\n\n100% \\n end  \n"],
  ['cat%one line%', 'one line\n'],
  ['cat%', ''],
  ['read a; read b; echo "$b $a"%first%second', 'second first\n'],
  [r`printf '\%s\n' 'a\b' a\ `, 'a\\b\na \n'],
  ['A=inline; echo $A', 'inline\n'],
  ['LATER = plain words # kept '],
  [`SPACED=" it's  "`],
  ["'QUOTED' = '$HOME `id` 5% \"x\"'"],
  ['EMPTY=""'],
  [
    'echo "[$LATER][$SPACED][$QUOTED][${EMPTY-unset}]"',
    '[plain words # kept][ it\'s  ][$HOME `id` 5% "x"][]\n',
  ],
  ['PATH=/bin'],
  ['LATER=again'],
  ['echo $PATH $LATER', '/bin again\n'],
  ['SHELL=/bin/bash'],
  ['BASH_ENV=rc'],
  ["[[ $FROM_RC ]] && echo {a,b} $FROM_RC 'q'; cat%input", 'a b read q\ninput\n'],
  ['HOME=/'],
  ['pwd', '/\n'],
];
