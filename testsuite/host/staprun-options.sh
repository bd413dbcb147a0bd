#!/bin/bash
# Bad command lines and files are refused with the reason, and globals can be set.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

refuses() {
	runs 1 "$STAPRUN" "${@:2}"
	holds err "^ERROR: .*$1"
}

builds given 'global n = 1, s = "old" probe begin { println(n, " ", s, " ", module_name(), " ",
	remote_id(), remote_uri()); exit() }'

runs 0 "$STAPRUN" -V
holds out Tapline
runs 0 "$STAPRUN" --help
holds out '^Usage: staprun'
refuses 'no module'
refuses 'unknown option -Z' -Z given.ko
refuses 'unknown option --nothing' --nothing given.ko
refuses '-M is not supported' -M 1 given.ko
refuses '-c needs an argument' given.ko -c
refuses "process id, not '12x'" -x 12x given.ko
refuses 'only one' -x 1 -c true given.ko
refuses '-S needs an output file' -S 1 given.ko
refuses "not '1,'" -o f -S 1, given.ko
refuses '-D needs an output file' -D given.ko
refuses 'cannot write to no/file' -o no/file given.ko

refuses 'cannot open absent.ko' absent.ko
: > empty.ko
head -c 2000 given.ko > short.ko
for file in empty.ko short.ko "$STAP"; do
	refuses 'not a whole Tapline module' "$file"
done
LC_ALL=C sed 's/Tapline\x00...\x00/Tapline\x00\xff\xff\x00\x00/' given.ko > newer.ko
refuses 'another version of stap' newer.ko

runs 0 "$STAPRUN" given.ko
same defaults "$(< out)" '1 old given -1'
runs 0 "$STAPRUN" -r 3:ssh://box given.ko n=-0x10 's=two words=!'
same settings "$(< out)" '-16 two words=! given 3ssh://box'
runs 0 "$STAPRUN" -R given.ko other=1
holds out '^1 old given_[0-9]+ '
holds err "^WARNING: 'other=1' is ignored"
refuses "takes a 64-bit number, not 'ten'" given.ko n=ten
refuses 'takes a 64-bit number' given.ko n=99999999999999999999
refuses 'expected GLOBAL=VALUE' given.ko n
