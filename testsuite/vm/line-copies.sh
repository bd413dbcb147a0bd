#!/bin/bash
# A statement probe has one hit for each execution of its line, as the code itself counts them.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

cp "$SRCDIR/vm/line-copies/lines.c" .
lines=$(grep -nE $'^(\t|static).*(NOTE|CHECK|DEBUG)' lines.c | cut -d: -f1 | paste -sd,)
unknowable="^built5 ($(grep -n '/\* merged' lines.c | cut -d: -f1 | paste -sd'|')) "
builds=('gcc -O0' 'gcc -O2' 'gcc -O3 -funroll-loops -gdwarf-4' 'gcc -Os -m32' 'clang -O0' 'clang -O2')
for i in "${!builds[@]}"; do
	${builds[i]} -g lines.c -o "built$i" || fail "cannot build: ${builds[i]}"
done
printf 'obj-m := lines.o\nccflags-y := -g -std=gnu11 -Wno-declaration-after-statement\n' > Kbuild

cat > probe.stp <<'END'
global hits
probe process("./built*").statement(@1) { hits[execname(), pp()]++ }
probe module("./lines.ko").statement(@1) { hits["module", pp()]++ }
probe end {
	foreach (n = [who, point] in hits)
		if (point =~ ":([0-9]+)\"")
			printf("%s %s %d\n", who, matched(1), n)
}
END
cat > job <<'END'
for program in built*; do ./$program | sed "s/^ran/$program/"; done > ran
insmod lines.ko && echo > /sys/module/lines/parameters/run && rmmod lines
dmesg | sed -n 's/.* ran /module /p' >> ran
END

for release in $KERNELS; do
	modules_make "$release"
	# As a distribution ships it: the instructions in one file, and the DWARF in another.
	id=$(readelf -n lines.ko | sed -n 's/.*Build ID: //p')
	mkdir -p "debug/.build-id/${id:0:2}"
	objcopy --only-keep-debug lines.ko "debug/.build-id/${id:0:2}/${id:2}.debug"
	objcopy --strip-debug lines.ko
	SYSTEMTAP_DEBUGINFO_PATH=$PWD/debug \
		runs 0 "$STAP" -r "$release" --vm -c 'sh job' probe.stp "*@lines.c:$lines"
	holds ran '^module '
	diff -u <(grep -vE "$unknowable" ran | sort) <(grep -vE "$unknowable" out | sort) ||
		fail "on $release: $(< err)"
done
