#!/bin/bash
# .callee and .callees, in a module of our own whose every call is known: direct, through a pointer,
# by a jump, from an interrupt and from other callers. It is there first, and then comes and goes.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

files=$SRCDIR/vm/callees
call='echo > /sys/module/tree/parameters/run'
# The kernel does not pause while it patches all of its functions, which is slow under emulation.
patience='watchdog_thresh=60 rcupdate.rcu_cpu_stall_timeout=200'

for release in $KERNELS; do
	mkdir "$release" && cd "$release" || exit 1
	cp "$files/tree.c" .
	echo 'obj-m := tree.o' > Kbuild
	modules_make "$release"
	objdump -d --disassemble=tree_top tree.ko > code
	same "$release: the calls that are left once one is a jump" "$(grep -c 'call ' code)" 8

	for script in named any; do
		runs 0 "$STAP" -r "$release" -p4 -m $script "$files/$script.stp" "$PWD/tree.ko"
	done
	runs 0 "$GUEST" -r "$release" -a "$patience" sh -ec "for script in named any; do
		insmod tree.ko
		'$STAPRUN' -o \$script.got -c \"sh -c '$call; rmmod tree; insmod tree.ko; $call; rmmod tree'\" \$script.ko
	done"
	same "$release: the losses" "$(lost err)" 0
	for script in named any; do
		cat "$files/$script.out"{,} | diff -u - $script.got || fail "$release: wrong calls in $script.stp"
	done
	cd ..
done
