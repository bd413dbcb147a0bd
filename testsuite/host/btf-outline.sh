#!/bin/bash
# A module whose BTF continues a .BTF.base has the kernel's types where that only names them.
# shellcheck source=testsuite/lib/checks.sh
# shellcheck disable=SC2016
. "$SRCDIR/lib/checks.sh"

# Older versions of pahole cannot write these.
python3 - <<'END'
import struct
INT, PTR, STRUCT, ENUM, FUNC, PROTO = 1, 2, 4, 6, 12, 13
strings = b'\0'

def name(text):
    global strings
    strings += text.encode() + b'\0'
    return len(strings) - len(text) - 1

def kind(text, number, last, count=0, rest=()):
    return [name(text) if text else 0, number << 24 | count, last, *rest]

def write(path, start, *types):
    words = sum(types, [])
    size = 4 * len(words)
    with open(path, 'wb') as file:
        file.write(struct.pack('<HBB5I', 0xeb9f, 1, 0, 24, 0, size, size, len(strings) - start))
        file.write(struct.pack(f'<{len(words)}I', *words) + strings[start:])

write('base', 0, kind('int', INT, 4, rest=[1 << 24 | 32]), kind('list_head', STRUCT, 16),
      kind('task_struct', STRUCT, 1), kind('pid_type', ENUM, 4))
write('own', len(strings), kind('', PTR, 3),
      kind('job', STRUCT, 24, 2, [name('task'), 5, 0, name('link'), 2, 64]), kind('', PTR, 6),
      kind('', PROTO, 1, 2, [name('job'), 7, name('type'), 4]), kind('job_run', FUNC, 8),
      kind('job_end', FUNC, 8))
END
echo 'int job_run(void) { return 0; } int end(void) asm("job_end.constprop.0");
	int end(void) { return 0; }' | gcc -c -xc - -o plain.o
objcopy --add-section .BTF=own --add-section .BTF.base=base plain.o jobs.ko

for release in $KERNELS; do
	runs 0 "$STAP" -r "$release" -p2 -e 'probe begin { println(@offsetof("task_struct", pid)) }'
	offset=$(grep -oE '[0-9]{3,}\);' out)
	for _ in made cached; do
		runs 0 "$STAP" -r "$release" -L 'module("./jobs.ko").function("job_run").return'
		holds out '\$return:int \$job:struct job\* \$type:enum pid_type$'
	done
	runs 0 "$STAP" -r "$release" -p2 -e 'probe module("./jobs.ko").function("job_run") {
		println($job->task->pid, $job->link->prev, @enumname($type), @cast($job, "file")->f_pos) }'
	holds out "\\+ ${offset%);}\\), @load_[a-z0-9_]+\\(.* \\+ 16\\)"
	holds out PIDTYPE_PGID
	# Those versions also describe a clone, under its function's name.
	runs 0 "$STAP" -r "$release" -p2 -e 'probe module("./jobs.ko").function("job_end").return {
		println(returnval()) }'
	holds out 'returnval\(\), -32'
done
