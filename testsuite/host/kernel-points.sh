#!/bin/bash
# Which sites the kernel's probe points mean when there is no debug package, and what is said when
# they mean none.
# shellcheck source=testsuite/lib/checks.sh
# shellcheck disable=SC2016
. "$SRCDIR/lib/checks.sh"

export SYSTEMTAP_DEBUGINFO_PATH=/nonexistent

# lists POINT PATTERN
lists() {
	runs 0 "$STAP" -r "$release" -L "$1"
	holds out "$2"
}

# refuses POINT BODY PATTERN
refuses() {
	runs 1 "$STAP" -r "$release" -p2 -e "probe $1 { println($2) }"
	holds err "$3"
}

for release in $KERNELS; do
	lists 'kernel.trace("sched:*switch")' \
		'^kernel.trace\("sched:sched_switch"\) \$preempt:bool \$prev:struct task_struct\*'
	lists 'kernel.tracepoint("ext4_sync_fs")' '"ext4:ext4_sync_fs"\) \$sb:struct super_block\* \$wait:int$'
	lists 'kernel.function("vfs_read").return' ' \$return:ssize_t \$file:struct file\* \$buf:char\*'
	lists 'module("ext[4]").function("ext4_sync_fil?")' '^module\("ext4"\).function\("ext4_sync_file"\) \$file:'
	lists 'kernel.function("vfs_read").callee("ext4:ext4_file_read_iter").return' \
		'^kernel.function\("vfs_read"\).callee\("ext4:ext4_file_read_iter"\).return \$return:ssize_t \$iocb:'
	lists 'kernel.function(@syscall_function("stat")).callees' '"__x64_sys_newstat"\).callees\(1\)$'
	refuses 'kernel.function("vfs_read").callees' '$file' 'it stands for any function'
	refuses 'kernel.function("vfs_read").callees(0)' 1 'the depth must be from 1 to 64'
	refuses 'kernel.function("vfs_read").callee("strlen")' 1 "does not offer 'strlen' for tracing"
	refuses 'kernel.function("vfs_read").callee("*_*")' 1 'over 1024 pairs'
	lists 'vm.*.call' '^vm.munmap.call .*\$len:'
	lists 'vm.*.return' '^vm.munmap.return .*\$return:int'
	lists 'signal.sys*kill' '^signal.systgkill .*tgid:long'
	runs 1 "$STAP" -r "$release" -p2 -e 'probe a = kernel.function("vfs_read").call {} probe a.return {}'
	holds err 'unknown probe point .*call.return'
	lists 'kernel.function("vfs_*").exported' vfs_mkdir
	grep -q '"vfs_read"' out && fail "vfs_read is not exported"

	refuses 'kernel.trace("sched_swich")' 1 "did you mean 'sched_switch'"
	refuses 'kernel.trace("block:sched_switch")' 1 "did you mean 'sched:sched_switch'"
	refuses 'kernel.function("vfs_raed")' 1 "did you mean 'vfs_read'"
	refuses 'kernel.function("sys_open")' 1 'probe syscall.open instead'
	refuses 'kernel.function("tcp_transmit_skb")' 1 'inlined, that needs DWARF: install'
	refuses 'kernel.function("start_kernel")' 1 'discarded after start-up'
	for name in __SCT__tp_func_sched_switch entry_SYSCALL_64 kprobe_int3_handler; do
		refuses "kernel.function(\"$name\")" 1 'the kernel patches or enters specially'
		runs 1 "$STAP" -r "$release" -g -p2 -e "probe kprobe.function(\"$name\") { println(1) }"
	done
	for name in __fentry__ ftrace_caller __get_user_1; do
		runs 1 "$STAP" -r "$release" -g -p2 -e "probe kernel.function(\"$name\") { println(1) }"
		holds err 'not known to be a C function'
	done
	refuses 'kernel.function("__SCT__*")' 1 'offers none of the functions that match'
	refuses 'module("ext4").function("__SCT__tp_func_ext4_sync_fs")' 1 'patches or enters'
	for name in start_secondary native_write_cr0 trace_clock_local ring_buffer_lock_reserve; do
		refuses "kernel.function(\"$name\")" 1 'kept from tracing.* -g'
	done
	for name in strlen xa_load iov_iter_advance kstrtoint; do
		lists "kernel.function(\"$name\")" '\$'
	done
	runs 0 "$STAP" -r "$release" -g -p2 -e 'probe kernel.function("start_secondary") { println(1) }'
	runs 0 "$STAP" -r "$release" -l 'module("ext4").function("*ext4_sync_fs")'
	! grep __SCT__ out || fail "a wildcard took a module's trampoline"
	refuses 'kernel.function("jiffies")' 1 'a variable, not a function'
	refuses 'kernel.function("vfs_read").return.maxactive(0)' 1 'maxactive must be'
	refuses 'kernel.statement("vfs_read@fs/read_write.c:x")' 1 'expected lines such as'
	refuses 'kprobe.statement(4096).absolute' 1 'needs -g'
	refuses 'module("ext5").function("*")' 1 "no module 'ext5'; did you mean 'ext"
	refuses 'kernel.function("vfs_read")' '$cuont' "did you mean '\\\$count'"
	refuses 'kernel.function("kfree").return' '$return' 'kfree returns no value'
	refuses begin '@cast(0, "task_struct")->state' "did you mean '__state'"
	refuses begin '@cast(0, "task_strct")->pid' "did you mean 'task_struct'"
	for point in 'function("*@fs/open.c")' 'function("fdput").inline' \
		'function("vfs_read@fs/open.c")' 'statement("vfs_read@fs/read_write.c+3")'; do
		refuses "kernel.$point" 1 "DWARF: install .*${release%%+*}"
	done
	refuses 'kernel.function("vfs_read")' '$ret' "locals need DWARF: install .*${release%%+*}"

	# Where the symbols show that calls were inlined, the probe says that it misses them.
	runs 0 "$STAP" -r "$release" -l 'kernel.function("tcp_*.part.0")'
	split=$(sed -n '1s/.*"\([a-z0-9_]*\)\..*/\1/p' out)
	runs 0 "$STAP" -r "$release" -p2 -e "probe kernel.function(\"$split\") { println(1) }"
	holds err "'$split' is inlined in some of its callers.*DWARF: install"
	runs 0 "$STAP" -r "$release" -W -p2 -e "probe kernel.function(\"$split\").call { println(1) }"

	# A function that exists only as a clone is found by its name, but has no sure parameters.
	runs 0 "$STAP" -r "$release" -l 'kernel.function("tcp_*.isra.0")'
	clone=$(sed -n '1s/.*"\([a-z0-9_]*\)\..*/\1/p' out)
	lists "kernel.function(\"$clone\")" "^kernel.function\\(\"$clone\"\\)$"
	refuses "kernel.function(\"$clone\")" '$sk' "compiled as $clone.*need DWARF"
done

release=${KERNELS%% *}
runs 0 "$STAP" -r "$release" -p2 -e 'probe kernel.trace("sys_enter") {
	println(@const("O_CREAT"), " ", @const("S_IFMT"), " ", @cast($id, "timeval", "<sys/time.h>")->tv_usec)
	println(@cast($id, "ext4_sb_info", "nosuch:ext4")->s_sb != 0, @var("jiffies")) }'
holds out '64, " ", 61440, " ", @load_user_s64\(@argument\(1\) \+ 8\)'
refuses begin '@cast(0, "x", "<no/such.h>")->y' 'cannot compile <no/such.h>: .*No such file'

# The two ways in which DWARF places a bit field agree, also for one that is packed across bytes.
cat > packed.c <<'EOF'
struct packed { char tag; unsigned low : 5; int wide : 9; } __attribute__((packed)) object;
struct grid { short cells[2][3]; } grid;
int main(void) { return 0; }
EOF
for version in 4 5; do
	cc -gdwarf-$version -o packed$version packed.c || fail "cannot compile packed.c"
	runs 0 "$STAP" -r "$release" -p2 -e "probe kernel.trace(\"sys_enter\") {
		println(@cast(\$id, \"packed\", \"./packed$version\")->wide)
		println(&@cast(0, \"grid\", \"./packed$version\")->cells[1][2]) }"
	holds out '\(@load_user_u16\(@argument\(1\) \+ 1\) << 50\) >> 55'
	holds out ', 10\);'
done
