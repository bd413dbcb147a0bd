#!/bin/bash
# Each item of a process or a thread is polled: told once at its threshold, and again after a fall.
# shellcheck source=testsuite/lib/watching.sh
. "$SRCDIR/lib/watching.sh"

gcc -O2 -D_GNU_SOURCE -o consume "$SRCDIR/lib/consume.c" || fail "cannot build consume"

# begins ITEM THRESHOLD [DOMAIN [HOW]]
begins() {
	echo "$*"
	consumer_starts "$1" "${@:4}"
	[ "${3:-process}" = thread ] && id=$tid || id=$pid
	watcher_starts "by polling" --poll "${3:-process}" "$id" "${1%-unix}" "$2"
}

# finishes COUNT LOW HIGH
finishes() {
	polls_pass
	consumer_ends
	ends "$watcher" 0
	holds said "^stapstat: (process|thread) $id has ended$"
	saw "$@"
}

# ITEM, the threshold, two amounts to hold, and the range of the value at the first.
while read -r item threshold amount more low high; do
	begins "$item" "$threshold"
	rises_twice $((amount)) $((more))
	finishes 2 $((low)) $((high))
done <<- 'END'
	file-size 1M M 2*M M M
	data-size 64M 64*M 65*M 64*M 66*M
	core-size 8M 10*M 10*M 8*M 11*M
	open-files 100 200 300 100 220
	address-space 0.25G 256*M 300*M 256*M 270*M
	locked-memory 32K 32*K 48*K 32*K 32*K
	resident-memory 8MiB 10*M 10*M 8*M 14*M
	children 3 3 5 3 3
	threads 4 3 5 4 4
	timers 3 3 5 3 3
	send-queue 50K 100*K 110*K 50*K 100*K
	send-queue-unix 50K 100*K 110*K 50*K 120*K
END

# A process that is stopped takes no signal.
sleep 600 &
stopped=$!
kill -STOP $stopped
awaits grep -q '^State:.T' /proc/$stopped/status
kill -USR1 $stopped && kill -USR2 $stopped && kill -HUP $stopped
runs 0 "$STAPSTAT" watch --poll -n 1 process $stopped pending-signals 3
holds out 'pending-signals is 3,'
kill -RTMIN $stopped && kill -RTMIN $stopped
runs 1 "$STAPSTAT" watch --poll -n 1 process $stopped pending-signals 5
holds err 'pending-signals of process .* is from 4 to [0-9]+, and only a probe can tell more'
runs 1 "$STAPSTAT" watch --poll process $stopped system-calls 5
holds err 'system-calls cannot be polled'
kill -KILL $stopped

for domain in process thread; do
	begins stack-size 512K $domain thread
	rises_twice $((600 * K)) $((700 * K))
	finishes 2 $((600 * K)) $((616 * K))
	same "the thread" "$(field 1 thread)" "$tid"

	begins cpu-time 100ms $domain thread
	consumes 110
	finishes 1 100000000 130000000
done

# The main stack never shrinks.
begins stack-size 512K
consumes $((600 * K)) 0 $((600 * K))
finishes 1 $((600 * K)) $((800 * K))

begins open-files 100 process orphan
rises_twice 200 300
finishes 2 100 220

# A share follows the limit.
ulimit -Sn 400
begins open-files 50%
consumes 150
polls_pass
same "what was seen early" "$(< seen)" ""
prlimit --pid "$pid" --nofile=201:
finishes 1 150 170
same "the threshold and the limit" "$(field 1 threshold) $(field 1 limit)" "101 201"
