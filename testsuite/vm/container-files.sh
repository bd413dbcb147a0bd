#!/bin/bash
# With --container, stap and the module both look for a probed program among the container's files.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

gcc -O2 -static -x c -o server - << 'END' || fail "cannot compile"
#include <unistd.h>
__attribute__((noipa)) void serve(void) { usleep(10000); }
int main(void) { for (;;) serve(); }
END
cat > job << 'END'
. "$SRCDIR/lib/checks.sh"
root=/run/root group=/sys/fs/cgroup/docker-$(printf %064d 1).scope/init
mount -t cgroup2 none /sys/fs/cgroup && mkdir -p "$group" "$root$PWD" || fail "cannot make the group"
cp server "$root$PWD"
cp server $root/only-here
(echo 0 > "$group/cgroup.procs"; exec chroot $root "$PWD/server") &
awaits grep -qx server /proc/$!/comm
runs 0 "$STAP" --container 000 -l 'process("/only-here").function("serve")'
holds out 'process\("/only-here"\).function\("serve"\)'
runs 1 "$STAP" --container absent --example runqlat
holds err "no container 'absent' is running"
runs 0 "$STAPRUN" --container 000 probe.ko
same "the hit" "$(< out)" server
kill $!
END
release=${KERNELS%% *}
builds probe 'probe process("./server").function("serve") { if (in_target()) { println(execname()); exit() } }' \
	-r "$release"
"$GUEST" -r "$release" bash job || fail "the guest's part failed"
