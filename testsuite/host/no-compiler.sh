#!/bin/bash
# A script with no kernel half is built and run with no other program, and nothing in the cache.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

script='global squares
function square(n) { return n * n }
probe begin { for (i = 1; i <= 3; i++) squares[sprint("of ", i)] = square(i) }
probe timer.ms(1) { exit() }
probe end { foreach (name in squares-) if (name =~ "[23]$") printf("%-5s %d\n", name, squares[name]) }'
mkdir -m 700 empty cache
runs 0 env PATH="$PWD/empty" TAPLINE_CACHE="$PWD/cache" "$STAP" -e "$script"
same "its output" "$(< out)" $'of 3  9\nof 2  4'
