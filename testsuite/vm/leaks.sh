#!/bin/bash
# leaks.stp counts each block once, whichever allocator of whichever C library made it.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

for compiler in gcc 'gcc -m32' musl-gcc; do
	$compiler -O2 -fno-builtin -w "$SRCDIR/lib/allocators.c" -o work || fail "no $compiler"
	for release in $KERNELS; do
		runs 0 "$STAP" -r "$release" --vm -c ./work "$SRCDIR/../examples/leaks.stp"
		same "the leaks with $compiler on $release" \
			"$(awk '/ bytes in 1 allocations/ { do getline at; while (at ~ /inlined/); sub(/\+.*/, "", at); print $1, at }' out | xargs)" \
			"$(printf '%s main\n' 300003 9009 8008 7007 6144 5005 2002 1001 404 | xargs)"
		same 'the paths' "$(grep -c ' bytes in ' out)" 9
	done
done
