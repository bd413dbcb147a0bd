#!/bin/bash
# staprun refuses a module that another version of the interface built, before it reads any more.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

builds today 'probe begin { exit() }'
objcopy --dump-section .tapline.info=info today.ko /dev/null
version=$(($(od -An -tu4 -j 8 -N 4 info)))
echo "not a shared object" > user
as -o empty.o /dev/null

# Only the magic and the version are where we would look for them.
for other in $((version - 1)) $((version + 1)); do
	printf 'Tapline\0%b\0\0\0' "\\x$(printf %x $other)" > info
	objcopy --add-section .tapline.info=info --add-section .tapline.user=user empty.o sample.ko
	runs 1 "$STAPRUN" sample.ko
	holds err "another version of stap \(ABI $other, and this staprun has $version\); build it again"
done
