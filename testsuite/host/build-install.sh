#!/bin/bash
# The distributed files build, and what they install needs neither them nor its own prefix.
# shellcheck source=testsuite/host/build-lib.bash
. "$SRCDIR/host/build-lib.bash"

unset MAKEFLAGS MAKELEVEL
make -s -C "$(dirname "$STAP")" distdir distdir="$PWD/source"
(
	cd source
	./configure -q --prefix="$PWD/../installed" --program-prefix=tl- CFLAGS=-O0
	make -s -j"$(nproc)"
	[ "$(./stap -e "$report")" = hello ] || fail "a build in the source tree does not run"
	make -s install
)
rm -rf source

[ "$(installed/bin/tl-stap -e "$report")" = hello ] || fail "the installed stap does not run"
mv installed 'moved away'
'moved away/bin/tl-stap' -r "$kernel" -p4 -m probe -e "$event"
[ -s probe.ko ] || fail "the installed stap built no module"
'moved away/bin/tl-stap' --example runqlat --help | grep -q 'moved away/.*/runqueue-latency.stp' ||
	fail "the installed stap does not find its examples"
'moved away/bin/tl-stapstat' build -r "$kernel" --only=tasks
[ -s stapstat_tasks.ko ] || fail "the installed stapstat built no module"
