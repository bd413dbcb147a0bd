#!/bin/bash
# A module that was built from a sysroot runs on a host that has only staprun and its libraries, on
# a read-only root with a noexec /tmp; without real-time scheduling; in a cpuset; and beside
# isolated CPUs. On such a host of the Fedora family, --check speaks of dnf.
# timeout: 3600
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

script='global calls, stacks
	probe begin { println("ready") }
	probe syscall.lseek {
		if (fd != -1 || execname() != "flood")
			next
		calls[offset] <<< 1
		if (!offset)
			stacks[usymname(uaddr())]++
	}
	probe end {
		foreach (key in calls) { keys++; total += @count(calls[key]) }
		foreach (name in stacks) printf("%d calls with %d keys from %s\n", total, keys, name)
	}'

# traces COMMAND...: the command starts staprun. There is a flood on every CPU, ours or not.
traces() {
	: > out
	"$@" /probe.ko > out 2> err &
	awaits grep -q ready out
	./flood 20000 20000 || fail "the flood failed"
	cat /proc/$!/task/*/status | awk '/^Cpus_allowed_list/ { print $2 }' | sort -u > cpus
	ps -L -o cls= -p $! | sort -u | tr -d ' ' > classes
	kill -TERM $!
	ends $! 0
	holds out '^80000 calls with 20000 keys from syscall$'
	same "the messages" "$(cat err)" ""
}

root_make() {
	mkdir -p "$1" && mount -t tmpfs none "$1" && mkdir "$1"/{proc,dev,tmp} &&
		ldd "$STAPRUN" | grep -o '/[^ ]*' | xargs cp -L --parents -t "$1" &&
		cp "$STAPRUN" probe.ko "$1" &&
		mount -o remount,ro "$1" &&
		mount -t proc proc "$1/proc" && mount --bind /dev "$1/dev" &&
		mount -t tmpfs -o noexec none "$1/tmp"
}

in_group() {
	echo 0 > "$1/cgroup.procs" && exec "${@:2}"
}

host_check() {
	local confined=(chroot /run/root /staprun) groups=/sys/fs/cgroup
	root_make /run/root || fail "cannot make the root"
	[ ! -e /proc/sys/vm/memfd_noexec ] || echo 2 > /proc/sys/vm/memfd_noexec

	# Only isolcpus= keeps a process from a CPU by itself.
	traces "${confined[@]}"
	same "the CPUs that staprun may use" "$(xargs < cpus)" "0 0-1 1"
	holds classes FF

	traces prlimit --rtprio=0 setpriv --bounding-set -sys_nice "${confined[@]}"
	same "the scheduling classes" "$(xargs < classes)" TS

	mount -t cgroup2 none $groups && echo +cpuset > $groups/cgroup.subtree_control &&
		mkdir $groups/narrow && echo 1 > $groups/narrow/cpuset.cpus
	traces in_group $groups/narrow "${confined[@]}"
	same "the CPUs in a cpuset" "$(xargs < cpus)" 1
}

remedies_check() {
	printf 'ID=rocky\nID_LIKE="rhel centos fedora"\n' > os-release
	mount --bind os-release /etc/os-release
	TAPLINE_CACHE=/run/cache runs 1 "$STAP" --sysroot /run/root --check
	holds out "fix: sudo dnf install kernel-devel-$(uname -r | tr + .)\$"
}

if [ "${1:-}" = guest ]; then
	host_check
	remedies_check
	exit
fi

gcc -O2 -D_GNU_SOURCE -o flood "$SRCDIR/lib/flood.c" || fail "cannot build the flood"
for release in $KERNELS; do
	headers=$("$STAP" -r "$release" --check | awk '$2 == "headers" { print $3 }')
	# With a cache that holds no kernels, everything has to come from the sysroot.
	TAPLINE_CACHE=$PWD/cache "$STAP" --sysroot "$(realpath "$headers/../../..")" -r "$release" \
		-p4 -m probe -e "$script" || fail "cannot build for $release"
	"$GUEST" -r "$release" -c 4 -a 'nohz_full=2 isolcpus=3' bash "$0" guest ||
		fail "it failed on $release"
done
