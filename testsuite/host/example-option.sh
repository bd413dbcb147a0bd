#!/bin/bash
# stap --example finds, lists and explains the tools, and each of them keeps to the form for that.
# shellcheck source=testsuite/lib/stap.sh
. "$SRCDIR/lib/stap.sh"

examples=$SRCDIR/../examples
prints 'sched_process_exec' -p1 --example execs
prints 'sched_process_exec' --example execsnoop.stp -p1
prints 'function("vfs_*")' --example -p1 funccount 'vfs_*' -T 1
prints 'Also called: execsnoop' --example execsnoop --help
prints 'stap --example execsnoop' -h --example execs
prints 'Usage: stap' --example --help
refuses "no example 'runqlatt'; did you mean 'runqlat'?" --example runqlatt
refuses "no example '../tapset/base/argv'; stap --example lists" --example ../tapset/base/argv
refuses "no example 'zzz'" --example zzz --help
refuses 'cannot go with -e' --example execs -e 'probe begin {}'
refuses 'cannot go with -e' --example -l begin

exits 0 --example
mv out list
grep -qx 'execsnoop  *Shows .*\. (execs)' list || fail "the list has: $(< list)"
[ "$(wc -l < list)" = "$(find "$examples" -name '*.stp' | wc -l)" ] || fail "not a line for each"
twice=$(grep -oP '^\S+|\. \(\K\S+(?=\)$)' list | sort | uniq -d)
[ -z "$twice" ] || fail "several examples are called $twice"

for path in "$examples"/*.stp; do
	file=${path##*/}
	sed -n 2p "$path" | grep -qxE '// [A-Z].{1,67}\.' || fail "$file starts with no short sentence"
	grep -q '^//     stap --example ' "$path" || fail "$file does not show its use"
	grep -qF "($file)" "$examples/README.md" || fail "README.md lacks $file"
	grep -qF "examples/$file" "$examples/local.mk" || fail "local.mk lacks $file"
	[ -x "$path" ] || fail "$file is not executable"
done
