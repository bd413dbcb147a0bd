#!/bin/bash
# A function with a long expression and many constants can still be nested 9,000 deep in a report.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

sum=0 terms=0 cases=
for ((i = 1; i <= 800; i++)); do
	terms+=" + (n ^ $i)"
	cases+="if (n == -$i - 1) return strlen(\"x$i\") + $((i * 1000)); "
	sum=$((sum + (-1 ^ i)))
done
runs 0 "$STAP" -e "function deep(n) { if (n == -1) return $terms; $cases return n ? deep(n - 1) + 1 : 0 }
probe begin { printf(\"%d %d %d\", deep(9000), deep(-1), deep(-701)); exit() }"
same "its results" "$(< out)" "9000 $sum 700004"
