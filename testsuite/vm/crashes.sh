#!/bin/bash
# stap --vm ends with the kernel's message after an oops, which the run would otherwise outlive.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

runs 1 "$STAP" --vm -r "${KERNELS%% *}" -g -c 'sh -c "cat /dev/null; sleep 1000"' -e '
	function crash() %{ BUG(); %}
	probe kernel.trace("sys_enter") { if (execname() == "cat") crash() }'
holds err 'stopped before its command ended'
holds err 'kernel BUG at'
