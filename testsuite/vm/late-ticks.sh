#!/bin/bash
# A CPU that is woken late has the samples that it slept through. One that is held up loses them.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

# descendants PID
descendants() {
	local child
	for child in $(pgrep -P "$1"); do
		echo "$child"
		descendants "$child"
	done
}

vm=("$STAP" -r "${KERNELS%% *}" --vm)
"${vm[@]}" -e 'global first, last, ticks
	probe begin { println("armed") }
	probe timer.profile.freq.hz(50) {
		last = gettimeofday_ns()
		first = first ? first : last
		ticks[cpu()]++
	}
	probe end { foreach (c in ticks) println(ticks[c], " ", (last - first) / 20000000) }' > out 2> err &
run=$!
awaits grep -q armed out
mapfile -t guest < <(descendants $run)
for _ in 1 2 3 4; do
	sleep 0.3
	kill -STOP "${guest[@]}"
	sleep 0.5
	kill -CONT "${guest[@]}"
done
sleep 0.3
kill $run
ends $run 0

# Each CPU stood still for 100 samples. One may have been at work when it was stopped.
awk -v lost="$(lost err)" 'NF == 2 { cpus++; taken += $1; due += $2 }
	END { exit !(cpus && lost < cpus * 50 && (taken + lost - due) ^ 2 < (cpus * 25) ^ 2) }' out ||
	fail "the samples taken and due on each CPU: $(cat out err)"

runs 0 "${vm[@]}" -g -e 'global ticks
	probe timer.profile.freq.hz(1000) { if (!tid() && ++ticks <= 20) mdelay(5) }
	probe timer.ms(100) { if (ticks > 20) exit() }'
holds err 'lost [0-9]+ timer samples'
(($(lost err) >= 80)) || fail "20 delays of 5 ms lost too few samples: $(< err)"
