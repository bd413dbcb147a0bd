#!/bin/bash
# On Debian 13, the README's two commands work, gcc 14 and clang find nothing to warn of, and the
# whole suite, with the sweep of every function, passes on its backports' Linux 7.3.
# The Debian tree is made once, in the cache; that takes root and Debian's archive.
# timeout: 10800
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

tree=${TAPLINE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/tapline}/debian-13

tree_make() {
	"$SRCDIR/../scripts/install-packages" long &&
		rm -rf "$tree.new" &&
		debootstrap --variant=minbase trixie "$tree.new" &&
		sed -n 's/ trixie / trixie-backports /p' "$tree.new/etc/apt/sources.list" \
			> "$tree.new/etc/apt/sources.list.d/backports.list" &&
		chroot "$tree.new" apt-get -q update &&
		mv "$tree.new" "$tree"
}

# The mounts go with the namespace. objtool needs /proc, and the cases a root that is a mount.
tree_enter() {
	mount --bind "$1" "$1" && mount -t proc proc "$1/proc" && mount --rbind /dev "$1/dev" &&
		mount --rbind /sys "$1/sys" &&
		chroot "$1" env -i -C /root/tapline HOME=/root PATH=/usr/sbin:/usr/bin "${@:2}"
}
export -f tree_enter

in_tree() {
	unshare -m bash -c 'tree_enter "$@"' bash "$tree" "$@"
}

[ $EUID = 0 ] || fail "making and entering a Debian tree takes root"
[ -d "$tree" ] || tree_make || fail "cannot make $tree"

rm -rf "$tree/root/tapline" "$tree/root/shared"
mkdir "$tree/root/tapline" "$tree/root/shared"
git -C "$SRCDIR/.." ls-files -co --exclude-standard -z |
	tar -c -C "$SRCDIR/.." --null -T - | tar -x -C "$tree/root/tapline"
[ ! -f "$SHARED/mark-top.stp" ] || cp "$SHARED/mark-top.stp" "$tree/root/shared"

in_tree KERNELS=7.3 scripts/check --enable-werror || fail "the tests failed on Debian 13"
holds "$tree/root/tapline/build/testsuite/tapline.sum" '^PASS: guest/example-mark-top 7\.3'
in_tree make -s -C build check-long KERNELS=7.3 CASES=long/every-function ||
	fail "the sweep of every function failed on Debian 13"
in_tree scripts/try --vm -T 4 > out || fail "scripts/try failed on Debian 13"
holds out 'CYCLES.*\([1-9][0-9]* switches\)'
in_tree scripts/build build/clang --enable-werror CC=clang || fail "clang cannot build it"
