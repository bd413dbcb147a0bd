#!/bin/bash
# Random programs print the same in staprun, in the kernel, with every global resident, and split
# between a report and its step.
# FIRST and COUNT choose the seeds of one batch.
set -eu
first=${FIRST:-1} count=${COUNT:-6}

python3 "$SRCDIR/lib/generate.py" host "$first" "$count" > host.stp
python3 "$SRCDIR/lib/generate.py" kernel "$first" "$count" > kernel.stp
python3 "$SRCDIR/lib/generate.py" report "$first" "$count" > report.stp
gcc -O2 -o turns "$SRCDIR/lib/turns.c"
"$STAP" -w host.stp > expected
[ "$(wc -l < expected)" -ge $((count * 8)) ]

for release in $KERNELS; do
	"$STAP" -w -r "$release" -p4 -m placed kernel.stp
	"$STAP" -w -r "$release" -p4 -m resident --in-kernel kernel.stp
	"$STAP" -w -r "$release" -p4 -m split report.stp
	# shellcheck disable=SC2016 # the guest's shell expands these
	"$GUEST" -r "$release" bash -c \
		'for m in placed resident; do "$0" -o $m.out -c "./turns $1" $m.ko || exit; done
		"$0" -w -o split.out split.ko' \
		"$STAPRUN" $((count * 8))
	diff -au expected placed.out
	diff -au expected resident.out
	diff -au expected split.out
done
