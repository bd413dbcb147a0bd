#!/bin/bash
# Every function that a wildcard finds, in the kernel and in its modules, is armed with its return,
# a batch at a time. So is every function that can only be named. Under load, the kernel then
# patches its text in each way that it can, and takes a CPU down and up. The modules that need no
# hardware are loaded, half of them while their probes are armed.
# timeout: 5400
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

kernel_batches=('[a-k]*' '[l-z]*' '[!a-z]*')
module_batches=('[a-m]*' '[!a-m]*')
# The kernel does not pause while it patches its 100,000 functions, which takes an emulator a minute.
patience='watchdog_thresh=60 rcupdate.rcu_cpu_stall_timeout=200 sysctl.kernel.hung_task_timeout_secs=600'

cat > load <<'END'
while [ ! -e /tmp/stop ]; do
	head -c 100000 /dev/urandom | cksum > /tmp/sum
	(: > /dev/tcp/127.0.0.1/1) 2> /dev/null
	sleep 0.1
done
END
cat > turmoil <<'END'
set -e
cd /sys/kernel/tracing
rm -f /tmp/stop
bash "$OLDPWD/load" &
bash "$OLDPWD/load" &
trap ': > /tmp/stop; wait' EXIT
[ ! -s "$OLDPWD/late" ] || modprobe -qa $(< "$OLDPWD/late") || :
# The kernel has a few events that it cannot turn on.
echo 1 > events/enable || :
(($(wc -l < set_event) > 500))
echo 0 > events/enable
for tracer in function function_graph nop; do echo $tracer > current_tracer; done
modes=/sys/kernel/debug/sched/preempt
usual=$(sed 's/.*(\(.*\)).*/\1/' $modes)
for mode in $(tr -d '()' < $modes) "$usual"; do echo "$mode" > $modes; done
for state in 0 1; do echo $state > /sys/devices/system/cpu/cpu1/online; done
echo survived
END
cat > job <<'END'
set -e
sweep() {
	echo "batch $1" >&2
	"$STAPRUN" "$1.ko" -c 'bash turmoil' > "$1.out" 2> "$1.err"
}
cp /proc/kallsyms kallsyms
cp /sys/kernel/tracing/available_filter_functions offered
: > late
for batch in kernel*.ko named.ko; do sweep "${batch%.ko}"; done
modprobe -qa $(sed -n '1~2p' modules) || :
sed -n '2~2p' modules > late
for batch in module*.ko; do sweep "${batch%.ko}"; done
wc -l < /proc/modules > loaded
END

# batch NAME POINT...
batch() {
	local points
	printf -v points '%s, ' "${@:2}"
	points=${points%, }
	cat > "$1.stp" <<-END
		global calls, returns
		probe batch = $points {}
		probe batch.call { calls++ }
		probe batch.return { returns++ }
		probe end { println(calls > 0 && returns > 0 ? "fired" : "silent") }
	END
	"$STAP" -r "$release" -p4 -m "$1" "$1.stp" > /dev/null || fail "$release: cannot build $1"
}

names() {
	"$STAP" -r "$release" -l "$1" | sed 's/.*function("\([^"]*\)").*/\1/'
}

for release in $KERNELS; do
	rm -f ./*.ko ./*.out ./*.err
	names 'kernel.function("*").call' | sort -u > all
	for i in "${!kernel_batches[@]}"; do
		batch "kernel$i" "kernel.function(\"${kernel_batches[i]}\")"
		names "kernel.function(\"${kernel_batches[i]}\").call"
	done | sort -u > batched
	same "$release: functions in no batch" "$(comm -23 all batched)" ''
	for i in "${!module_batches[@]}"; do
		batch "module$i" "module(\"*\").function(\"${module_batches[i]}\")"
	done

	runs 0 "$GUEST" -r "$release" -a nokaslr cat /proc/kallsyms
	mapfile -t points < <(awk 'NF == 3 && $2 ~ /[tT]/ && $3 !~ /^__pfx_|\.cold/ { print $3 }' out |
		sed 's/\..*//' | sort -u | comm -23 - batched | sed 's/.*/kernel.function("&")?/')
	batch named "${points[@]}"

	# Only the runtime can tell what is at an address.
	for name in __SCT__tp_func_sched_switch ftrace_caller __x64_sys_lseek; do
		address=$(awk -v name=$name '$3 == name { print "0x" $1 }' out)
		builds "at$name" "probe kprobe.statement($address).absolute { @n = @count() }" -g -r "$release"
	done
	runs 0 "$GUEST" -r "$release" -a nokaslr bash -c "for m in at*.ko; do '$STAPRUN' -w \$m -c true; done; :"
	same "$release: addresses that were refused" "$(grep -c 'does not allow a probe there' err)" 2
	rm at*.ko

	find "$(kernel_root "$release")/lib/modules/$release/kernel/"{block,crypto,fs,net} \
		-name '*.ko*' -printf '%f\n' | sed 's/\.ko.*//' | grep -v 'test\|tcrypt' | sort > modules
	"$GUEST" -r "$release" -c 2 -m 3072 -t 3000 -a "$patience" \
		env STAPRUN="$STAPRUN" bash job 2> err ||
		fail "$release: $(cut -c 1-200 err | head -n 60; tail -n 5 ./*.err)"
	for module in *.ko; do
		same "$release: ${module%.ko}" "$(xargs < "${module%.ko}.out")" 'survived fired'
	done
	same "$release: functions that were not armed" "$(grep 'could not be armed' kernel*.err)" ''
	(($(< loaded) > 500)) || fail "$release: only $(< loaded) modules were loaded"

	# The kernel lists one name for each address, and with it the compiler's suffix.
	awk 'FILENAME == "offered" { offered[$1]; next }
		FILENAME == "kallsyms" { if (NF == 3) { at[FNR] = $1; name[FNR] = $3; if ($3 in offered) good[$1] } next }
		FNR == 1 { for (i in at) if (at[i] in good) { sub(/\..*/, "", name[i]); fine[name[i]] } }
		!($1 in fine)' offered kallsyms batched > strangers
	same "$release: functions that the kernel does not offer" "$(head strangers)" ''
	(($(wc -l < all) * 10 > $(grep -cv '\[\|invalid_address' offered) * 9)) ||
		fail "$release: the wildcard finds only $(wc -l < all) functions"
done
