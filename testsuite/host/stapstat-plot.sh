#!/bin/bash
# Plots in a real terminal, from the command and from a script.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"
export LC_ALL=C.UTF-8

terminal() {
	tmux -u -S socket -f /dev/null "$@"
}
trap 'terminal kill-server' EXIT

# opens NAME COLUMNS ROWS COMMAND...
opens() {
	terminal new-session -d -s "$1" -x "$2" -y "$3" "${@:4}"
}

# shows NAME PATTERN: the whole screen, with ";" for the end of each line, matches.
shows() {
	terminal capture-pane -p -t "$1" | tr '\n' ';' > "$1.screen"
	grep -qE -- "^$2;*\$" "$1.screen"
}

exec 3> file
printf '%2000s' '' >&3
plot=("$BUILDDIR/stapstat/stapstat" plot -f position object $$ 3)
opens unicode 68 8 "${plot[@]}"
opens ascii 68 8 env LC_ALL=C "${plot[@]}"
"$STAP" -p4 -m steps -e 'global step
	probe timer.s(1) { if (++step <= 8) plot("up\033", step); plot_level("flat", 3) }' > /dev/null
opens script 68 8 "$STAPRUN" steps.ko
"$STAP" -p4 -m heat -e 'probe begin {
	for (i = 0; i < 5000; i++) heatmap("ns", i < 4900 ? 300 : i < 4999 ? 1023 : 4096) }' > /dev/null
opens heat 68 10 "$STAPRUN" heat.ko

# A heat map has a row for each power of two, or for several where it has less room.
awaits shows heat 'ns: 0/s  ░ <=9  ▒ <=81  ▓ <=729  █ <=6561; 4.1k ┤ *░;2.05k ┤;1.02k ┤;  512 ┤ *▓;  256 ┤ *█;      └─{60};       -60s +now'
terminal resize-window -t heat -x 68 -y 7
awaits shows heat 'ns: [^;]*; 4.1k ┤ *░;1.02k ┤;  256 ┤ *█;      └─{60};       -60s +now'
runs 0 "$STAP" -T 2 -e 'probe begin { heatmap("a", -5); heatmap("a", 0); heatmap("a", 7); plot("a", 9) }'
same "a heat map's row" "$(head -n 2 out)" $'second\ta\ta\n1\t9\t3 0:2 4:1'

# Bars come in at the right, and a new scale applies to the old ones.
awaits shows unicode 'position: 2000;   2k ┤ +█{2,};      │ +█+;   1k ┤ +█+;      │ +█+;    0 └─{60};       -60s +now'
awaits shows ascii 'position: 2000;   2k \+ +#+;      \| +#+;   1k \+ +#+;      \| +#+;    0 \+-{60};       -60s +now'
printf '%3000s' '' >&3
awaits shows unicode 'position: 5000;   5k ┤ +█{2,};      │ +█+; 2.5k ┤ +▅+█+;      │ +█+;.*'

terminal resize-window -t unicode -x 130 -y 6
awaits shows unicode 'position: 5000;   5k ┤ +(██)+;      │ +(▆▆)+(██)+;    0 └─{120};       -60s +now'
terminal resize-window -t unicode -x 28 -y 5
awaits shows unicode 'position: 5000;   5k ┤ *▃*█+;    0 └─{20};       -20s +now'
terminal send-keys -t unicode C-c
awaits eval '! terminal has-session -t unicode 2> /dev/null'

# Which second a step falls in depends on the load, but none is lost, and the bars move on.
awaits shows script '.*up.x1b: 0; +[0-9]+ ┤ *[^ ;][^;]*;    0 └─{60};.*'
holds script.screen 'flat: 3;    5 ┤ +▅+;'
runs 0 "$STAP" -e 'global ticks
	probe begin { plot("sum", 5); plot("sum", 6); plot_level("level", 7) }
	probe timer.ms(1100) { if (++ticks == 2) exit() }'
same "the rows" "$(head -n 3 out)" $'second\tsum\tlevel\n1\t11\t7\n2\t0\t7'
