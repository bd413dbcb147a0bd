#!/bin/bash
# A user who does not know a name, or knows bpftrace's, is led to the right one.
# shellcheck source=testsuite/lib/checks.sh
# shellcheck disable=SC2016
. "$SRCDIR/lib/checks.sh"

export SYSTEMTAP_DEBUGINFO_PATH=/nonexistent

# explains POINT TEXT: a listing fails, and says why.
explains() {
	runs 1 "$STAP" -r "$release" -L "$1"
	same "the listing of $1" "$(< out)" ""
	grep -qF -- "$2" err || fail "-L $1 says: $(< err)"
}

# advises WRONG TEXT RIGHT: the message for one script has the text, and the other is accepted.
advises() {
	runs 1 "$STAP" -r "$release" -W -p2 -e "$1"
	grep -qF -- "$2" err || fail "$1 gets: $(< err)"
	runs 0 "$STAP" -r "$release" -W -p2 -e "$3"
}

# replaces SCRIPT WRONG RIGHT: the script has a % where the advice goes.
replaces() {
	advises "${1/\%/"$2"}" "$3" "${1/\%/"$3"}"
}

for release in $KERNELS; do
	runs 0 "$STAP" -r "$release" -l '*retrans*'
	has_lines out <<- 'END'
		kernel.function("tcp_retransmit_skb")
		kernel.trace("tcp:tcp_retransmit_skb")
		kernel.trace("sunrpc:xprt_retransmit")
		module("sctp").function("sctp_retransmit")
	END
	same "what lacks the word" "$(grep -v retrans out)" ""
	runs 0 "$STAP" -r "$release" -L '*openat2*'
	holds out '^syscall\.openat2\.return .*retval:long'
	holds out '^kernel\.function\("do_sys_openat2"\) \$dfd:int'
	runs 0 "$STAP" -r "$release" -l 'begi*'
	same "a point's first word" "$(< out)" begin
	runs 0 "$STAP" -r "$release" -l 'missing.point, syscall.read'
	same "the one point that there is" "$(cat out err)" syscall.read

	explains '*zzyzx*' "no alias, tracepoint or function matches '*zzyzx*'"
	explains syscall.opn "unknown probe point 'syscall.opn'; did you mean 'open'?"
	explains 'kernel.function("vfs_raed")' "did you mean 'vfs_read'?"
	explains 'process("/nonexistent").function("*")' 'cannot open /nonexistent'
	explains 'struct sokc' "did you mean 'sock'?"
	explains 'struct ext4_inode' "give its name after the type"

	runs 0 "$STAP" -r "$release" -L 'struct iphdr'
	holds out '^struct iphdr, 20 bytes$'
	holds out '^ +0  version +__u8, 4 bits$'
	holds out '^ +16  daddr +__be32$'
	runs 0 "$STAP" -r "$release" -L 'struct ext4_inode' ext4
	holds out '^ +4  i_size_lo +__le32$'

	probe='probe % { println(1) }'
	replaces "$probe" 'kernel.function("ext4_file_read_iter")' 'module("ext4").function("ext4_file_read_iter")'
	replaces "$probe" 'module("xfs").function("ext4_sync_file")' 'module("ext4").function("ext4_sync_file")'
	replaces "$probe" 'module("ext4").function("vfs_read")' 'kernel.function("vfs_read")'
	replaces "$probe" 'kernel.trace("syscalls:sys_enter_openat")' syscall.openat
	replaces "$probe" 'kernel.trace("sys_exit_read")' syscall.read.return
	probe='probe kernel.function("tcp_sendmsg") { println($sk->%) }'
	replaces "$probe" skc_daddr '__sk_common->skc_daddr'
	replaces "$probe" sk_family '__sk_common->skc_family'
	replaces "$probe" sk_rcvbuff sk_rcvbuf
	advises 'probe kernel.trace("sched_switch") { printf("%s", $next->comm) }' 'kernel_string()' \
		'probe kernel.trace("sched_switch") { printf("%s", kernel_string($next->comm)) }'
	advises 'probe syscall.openat { name = $filename; if (name == "x") println(1) }' '; user_string()' \
		'probe syscall.openat { name = user_string($filename); if (name == "x") println(1) }'
done

while read -r theirs ours; do
	replaces '% { println(1) }' "$theirs" "$ours"
done << 'END'
BEGIN probe begin
kprobe:vfs_read probe kernel.function("vfs_read")
fexit:ext4:ext4_sync_file probe module("ext4").function("ext4_sync_file").return
tracepoint:sched:sched_switch probe kernel.trace("sched:sched_switch")
t:syscalls:sys_exit_read probe syscall.read.return
uprobe:libc:malloc probe process("libc").function("malloc")
profile:hz:99 probe timer.profile.freq.hz(99)
interval:s:1 probe timer.s(1)
END
replaces 'probe % { println(1) }' kprobe:vfs_read 'kernel.function("vfs_read")'
while read -r theirs ours; do
	replaces 'probe kernel.function("vfs_read").return { @[%] = @count() }' "$theirs" "$ours"
done << 'END'
comm execname()
tid tid()
nsecs local_clock_ns()
kstack backtrace()
ustack ubacktrace()
retval $return
END
probe='probe timer.profile { % }'
replaces "$probe" '@n++' '@n = @count()'
advises "${probe/\%/@n[pid()] += cpu()}" '@n[...] = @sum(value)' "${probe/\%/@n[pid()] = @sum(cpu())}"
advises "${probe/\%/@n = hist(cpu())}" '= @hist_log(value)' "${probe/\%/@n = @hist_log(cpu())}"
advises "${probe/\%/@start[tid()] = cpu()}" "declare 'global start' and assign start[...]" \
	"global start ${probe/\%/start[tid()] = cpu()}"
advises 'probe timer.profile { $n = 1; println($n) }' "own variables have no '\$'" \
	'probe timer.profile { n = 1; println(n) }'
advises 'probe begin /pid() == 1/ { println(1) }' "write a condition as 'if (...)'" \
	'probe begin { if (pid() == 1) println(1) }'

# The compiler says where a program's members are.
cat > shop.c << 'END'
#include <stddef.h>
#include <stdio.h>
enum size { SMALL = -1, LARGE = 7 };
typedef struct { char code; union { long price; short tag; }; enum size size; char name[5]; } item;
item stock;
int main(void)
{
	printf("%zu price\n%zu tag\n", offsetof(item, price), offsetof(item, tag));
	printf("%zu size\n%zu name\n", offsetof(item, size), offsetof(item, name));
}
END
runs 0 cc -g -o shop shop.c
runs 0 "$STAP" -L 'struct item' ./shop
same "the offsets" "$(awk 'NR > 3 { print $1, $2 }' out)" "$(./shop)"
runs 0 "$STAP" -l 'enum size' ./shop
same "the enumerators" "$(xargs < out)" "enum size -1 SMALL 7 LARGE"
runs 0 "$STAP" -r "$release" -c ./shop -l '*mai*'
holds out '^process\(".*/shop"\)\.function\("main'
