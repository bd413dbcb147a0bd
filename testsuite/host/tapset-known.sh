#!/bin/bash
# The libraries define each function that the translator knows by name.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

grep -oP '^\tX\(\w+, "\K\w+' "$SRCDIR/../translator/tree/known.h" | sort > known
(($(wc -l < known) > 30)) || fail "only $(wc -l < known) names were found"
"$STAP" -v --dump-functions | grep -oP '^\w+' | sort -u > defined
same "the functions that no library defines" "$(comm -23 known defined | xargs)" ''
