#!/bin/bash
# Probes in a module of our own, whose every value is known: the calling convention, clones, inlined
# calls, lines, labels and writes. It is traced once when it was there first, and once when it
# comes and goes during the run.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

files=$SRCDIR/vm/module-probes
line=$(grep -n 'mark: locals' "$files/sample.c" | cut -d: -f1)
call='echo > /sys/module/sample/parameters/run'
version=4

# trace-with FOLDER STAPRUN COMMAND: runs lines.ko with that folder's files in /usr/lib.
cat > trace-with << 'END'
cp -r "$1" /run
mount -t overlay -o "lowerdir=/run/$1:/usr/lib" none /usr/lib
"$2" -o "$1.lines" -c "$3" lines.ko
END

for release in $KERNELS; do
	mkdir "$release" && cd "$release" || exit 1
	cp "$files/sample.c" .
	printf 'obj-m := sample.o\nccflags-y := -gdwarf-%s\n' $version > Kbuild
	version=5
	modules_make "$release"

	runs 0 "$STAP" -r "$release" -g -p4 -m probe "$files/probe.stp" "$PWD/sample.ko" \
		"*@sample.c:$line"
	id=$(readelf -n sample.ko | awk '/Build ID/ { print $3 }')
	install -D sample.ko "packaged/debug/.build-id/${id:0:2}/${id:2}.debug"
	mkdir -p {installed,rebuilt}/modules/"$release" other
	xz -c --check=crc32 sample.ko > "installed/modules/$release/sample.ko.xz"
	(cd other && cp ../Kbuild . && sed 1G ../sample.c > sample.c && modules_make "$release") || exit
	cp other/sample.ko "rebuilt/modules/$release"
	builds lines "probe module(\"$PWD/sample.ko\").statement(\"*@sample.c:$line\") {
		printdln(\" \", symfileline(addr()), symfile(addr()), symline(addr()))
		print_backtrace_fileline() }" -r "$release"
	runs 0 "$GUEST" -r "$release" sh -ec "
		insmod sample.ko
		'$STAPRUN' -o first -c \"sh -c '$call; rmmod sample'\" probe.ko
		'$STAPRUN' -o later -c \"sh -c 'insmod sample.ko; $call; rmmod sample'\" probe.ko
		insmod sample.ko
		for files in packaged installed rebuilt; do
			unshare -m sh -e ../trace-with \$files '$STAPRUN' \"sh -c '$call'\"
		done"
	same "the losses" "$(lost err)" 0
	diff -u "$files/probe.out" first || fail "$release: wrong values through ftrace"
	diff -u "$files/probe.out" later || fail "$release: wrong values through kprobes"
	start=$(nm sample.ko | awk '$3 == "sample_locals" { print "0x" $1 }')
	offset=$(grep -om 1 'sample_locals+0x[0-9a-f]*' packaged.lines)
	place=$(addr2line -e sample.ko -j .text "$(printf %x $((start + ${offset#*+})))" | cut -d' ' -f1)
	for lines in {packaged,installed}.lines; do
		same "$release: an address in $lines" "$(head -n 1 "$lines")" "$place ${place%:*} ${place##*:}"
		same "$release: a frame in $lines" "$(sed -n '2s/.* at //p' "$lines")" "$place [sample]"
	done
	holds rebuilt.lines '^(0x[0-9a-f]+ ?){3}$'
	same "$release: lines from another build" "$(grep 'sample\.c' rebuilt.lines)" ''

	runs 1 "$STAP" -r "$release" -p2 -e \
		"probe module(\"./sample.ko\").function(\"sample_cloned\") { println(\$unused) }"
	holds err "'\\\$unused' cannot be read here: the compiler has optimized it out"
	cd ..
done
