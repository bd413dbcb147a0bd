#!/bin/bash
# Each alias of these libraries resolves on every kernel, and so does each variable that the
# reference lists for it, including the aliases whose events a guest cannot easily cause.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

awk -F '`' '
	/^## / { wanted = /^## (generic|ioblock|ioscheduler|irq|kprocess|scheduler|signal|slab|tty|vfs|vm)$/ }
	/^##/ && open { print "}"; open = 0 }
	wanted && /^### probe / {
		# Newer kernels have no bounce buffers.
		print "probe " $2 ($2 == "ioblock_trace.bounce" ? " ?" : "") " { println(pn())"
		open = 1
	}
	open && /^- `/ { for (i = 2; i < NF && $(i - 1) !~ /:/; i += 2) print "println(" $i ")" }
	END { if (open) print "}" }
' "$SRCDIR/../doc/tapsets.md" > all.stp
(($(grep -c '^probe' all.stp) > 100)) || fail "too few aliases were found"
for release in $KERNELS; do
	runs 0 "$STAP" -r "$release" -p2 all.stp
	same "the warnings for $release" "$(< err)" ""
done

runs 1 "$STAP" --target-namespaces=init -e 'probe begin {}'
holds err 'a process number'
