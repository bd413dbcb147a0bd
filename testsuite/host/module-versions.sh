#!/bin/bash
# staprun refuses a module that another version of the interface built, before it reads any more,
# and one whose user half is damaged or has other opcodes.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

builds today 'probe begin { exit() }'
objcopy --dump-section .tapline.info=info today.ko /dev/null
version=$(($(od -An -tu4 -j 8 -N 4 info)))
echo "not a user half" > user
as -o empty.o /dev/null

# Only the magic and the version are where we would look for them.
for other in $((version - 1)) $((version + 1)); do
	printf 'Tapline\0%b\0\0\0' "\\x$(printf %x $other)" > info
	objcopy --add-section .tapline.info=info --add-section .tapline.user=user empty.o sample.ko
	runs 1 "$STAPRUN" sample.ko
	holds err "another version of stap \(ABI $other, and this staprun has $version\); build it again"
done

# refused_with_byte_changed DISTANCE_FROM_END MESSAGE
refused_with_byte_changed() {
	objcopy --dump-section .tapline.user=user today.ko /dev/null
	python3 -c 'import sys
data = bytearray(open("user", "rb").read())
data[-int(sys.argv[1])] ^= 0x40
open("user", "wb").write(data)' "$1"
	objcopy --update-section .tapline.user=user today.ko sample.ko
	runs 1 "$STAPRUN" sample.ko
	holds err "$2"
}

refused_with_byte_changed 24 'another version of stap; build it again'
for distance in 1 4 5 8 16 25 200; do
	refused_with_byte_changed $distance 'is damaged; build it again'
done
