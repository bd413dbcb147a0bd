# shellcheck shell=bash
# Checks of how a profile is split.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

# share FOLDED PATTERN OTHER: prints the percentage that the first has of the two.
share() {
	awk -v a="$2" -v b="$3" 'index($0, a) { x += $NF } index($0, b) { y += $NF }
		END { printf "%.0f\n", (x + y >= 50 ? 100 * x / (x + y) : -1) }' "$1"
}

# near WHAT GOT WANTED SLACK
near() {
	(($2 >= $3 - $4 && $2 <= $3 + $4)) || fail "$1: got $2, wanted $3 give or take $4"
}
