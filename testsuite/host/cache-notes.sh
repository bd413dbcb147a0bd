#!/bin/bash
# What the cache says of libraries, kernels and programs is made again if it is damaged.
# shellcheck source=testsuite/host/build-lib.bash
# shellcheck disable=SC2016
. "$SRCDIR/host/build-lib.bash"

kernels=${TAPLINE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/tapline}/kernels
export TAPLINE_CACHE=$PWD/cache
mkdir -m 700 cache
[ ! -d "$kernels" ] || ln -s "$kernels" cache/kernels
echo 'struct thing { int a, b; } thing; int main(int argc) { return argc; }' | gcc -g -xc - -o thing

translate() {
	"$STAP" -r "$kernel" -p2 -e 'probe kernel.trace("sched_switch") { println($prev->pid, pid()) }
		probe module("ext4").function("ext4_sync_fs") { println($wait) }
		probe process("./thing").function("main") { println(@cast($argc, "thing")->b) }' 2>&1
}

translate > wanted
cp -a cache/entries whole
# A size would show none but the first of these.
for kind in halved zeroed flipped; do
	damage "$kind" cache/entries/*/*
	translate | diff wanted - || fail "$kind: the translation changed"
	diff -r whole cache/entries || fail "$kind: something was not made again"
done
