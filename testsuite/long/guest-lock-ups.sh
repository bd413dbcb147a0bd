#!/bin/bash
# stap --vm ends with the kernel's message when its guest locks up, with interrupts on or off, and
# whether or not another CPU is left to notice.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

# locks_up CPUS CODE MESSAGE
locks_up() {
	runs 1 "$STAP" --vm --vm-cpus="$1" -r "${KERNELS%% *}" -g -DSTP_NO_OVERLOAD \
		-c 'cat /dev/null' -e "
		function lock_up() %{ $2; for (;;) cpu_relax(); %}
		probe kernel.trace(\"sys_enter\") { if (execname() == \"cat\") lock_up() }"
	holds err "$3"
	holds err 'Call Trace|RIP:'
}

locks_up 1 '' 'soft lockup|detected stall'
locks_up 1 'local_irq_disable()' 'Kernel panic.*NMI'
locks_up 4 'local_irq_disable()' 'soft lockup|detected stall|hard LOCKUP|Kernel panic.*NMI'
