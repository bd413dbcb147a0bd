#!/bin/bash
# An installed stap --vm serves a user who is not root and has nothing cached.
# timeout: 1200
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

release=${KERNELS##* }
top=$(mktemp -d)
trap 'rm -rf "$top"' EXIT
chmod 755 "$top"
make -s -C "$BUILDDIR" install DESTDIR="$top/installed" > /dev/null || fail "cannot install"
stap=$(find "$top/installed" -path '*/bin/*' -name '*stap')
mkdir -p "$top/home/.cache/tapline/kernels"
kernel=${TAPLINE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/tapline}/kernels/$release
[ ! -d "$kernel" ] || cp -a "$kernel" "$top/home/.cache/tapline/kernels"
cd "$top/home" || exit

user=(env --default-signal -u TAPLINE_CACHE -u XDG_CACHE_HOME "HOME=$PWD" PATH=/usr/bin:/bin)
if [ $EUID = 0 ]; then
	chown -R 65534:65534 .
	user+=(setpriv --reuid 65534 --regid 65534 --clear-groups)
fi
vm=("${user[@]}" "$stap" --vm -r "$release" --vm-cpus 2 --vm-memory 512)

# The output is live, and Ctrl-C ends the run in good order.
: > out
"${vm[@]}" "$(find "$top/installed" -name mark-top.stp)" > out 2> err &
until grep -q 'CYCLES.* switches' out; do
	! gone $! || fail "it ended early: $(cat err)"
	sleep 0.2
done
kill -INT $!
ends $! 0
holds out '\(idle\)'
# An emulated CPU that the host keeps waiting does miss profile ticks, and staprun rightly says so.
same "the messages" "$(grep -v '^stap: lost .* missed' err | sed -E 's/an emulated|a KVM/a/')" \
	"stap: these results are from a guest running Linux $release, not from this machine"

# shellcheck disable=SC2016 # these are the script's
script='global n, word
probe kernel.trace("sched_process_exec") { if (execname() == "nproc") n++ }
probe end { printf("%d %s\n", n, word); if (word == "bad") error("as asked") }'
runs 0 "${vm[@]}" -e "$script" -c nproc -G "word=it's \$HOME" -o result
same "the guest's CPUs" "$(cat out)" 2
same "the result" "$(cat result)" "1 it's \$HOME"

runs 1 "${vm[@]}" -e "$script" -c nproc -G word=bad
holds err 'as asked'

runs 1 "${vm[@]}" -e "$script" -c nproc -o ../elsewhere
holds err 'only in the current directory'
