#!/bin/bash
# A watchpoint's handler is on a stack of 8 KiB. Its calls work there, and recursion with the largest
# frames that a script may have ends the run with an error, and not the kernel.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

point='kernel.data("sysctl_overcommit_ratio").rw'

# deep LOCALS: the handler and a recursive function each keep that many alive.
deep() {
	local sets sum
	sets=$(printf 'v%d = get_cycles()\n' $(seq "$1"))
	sum=$(printf 'n = n * n + v%d\n' $(seq "$1"))
	echo "function deep() { $sets; n = strlen(symdata(addr()) . pp()) + deep(); $sum; return n }
		probe $point { $sets; n = deep(); $sum; println(n) }"
}

cat > job <<'END'
for module in *.ko; do
	"$1" "$module" -c 'cat /proc/sys/vm/overcommit_ratio > /dev/null' 2>&1 | sort -u
done
END

for release in $KERNELS; do
	for locals in 50 85 120; do builds "deep$locals" "$(deep $locals)" -r "$release"; done
	builds plain "function product(n) { return n ? product(n - 1) * n + !get_cycles() : 1 }
		probe $point { println(product(10)) }" -r "$release"
	runs 0 "$GUEST" -r "$release" bash job "$STAPRUN"
	same "$release: errors" "$(grep -c 'nested too deeply for the stack' out)" 3
	same "$release: a recursion of ten calls" "$(tail -n 1 out)" 3628800
done
