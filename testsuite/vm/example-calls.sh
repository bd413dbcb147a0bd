#!/bin/bash
# whyfail finds where errors begin, and callgraph the one slow read among quick ones. Times count
# instructions.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

examples=$SRCDIR/../examples
runs 0 gcc -O2 -static -o fail "$SRCDIR/lib/failing_calls.c"

for release in $KERNELS; do
	for call in setsockopt openat; do
		runs 0 "$STAP" -r "$release" -p4 -m $call "$examples/whyfail.stp" $call
	done
	runs 0 "$STAP" -r "$release" -p4 -m callgraph "$examples/callgraph.stp" vfs_read 150000
	"$GUEST" -r "$release" -i -c 1 env STAPRUN="$STAPRUN" bash "$SRCDIR/vm/example-calls/job" 2> err ||
		fail "$release: $(< err)"
	same "$release: the messages" "$(< err)" ''

	# A line for each failure.
	cat {setsockopt,openat}.out | tr -s ' \n' ' ' | sed -E 's/ ?fail [0-9/]+: /\n/g' | grep . > chains
	same "$release: the failures" "$(wc -l < chains)" 5
	holds chains '^setsockopt\(3, [^)]*\) EINVAL tcp_sock_set_keepidle_locked EINVAL do_tcp_setsockopt[.a-z0-9]* EINVAL tcp_setsockopt EINVAL sock_common_setsockopt .*EINVAL setsockopt\(\)$'
	holds chains '^setsockopt\(3, [^)]*\) ENOENT tcp_set_congestion_control ENOENT do_tcp_setsockopt'
	holds chains '^setsockopt\(4, [^)]*\) ENOTSOCK __sys_setsockopt ENOTSOCK setsockopt\(\)$'
	holds chains '"/proc/self/exe", [^)]*\) ELOOP may_open.* ELOOP path_openat .* ELOOP openat\(\)$'
	holds chains '"/sys/kernel/notes", [^)]*\) EACCES kernfs_fop_open EACCES do_dentry_open '

	same "$release: the trees" "$(grep -v '^ ' tree | cut -d' ' -f1)" head
	holds tree '^ +[23][0-9]{5}\.[0-9]{3}  vfs_read$'
	holds tree '^ +[23][0-9]{5}\.[0-9]{3}    (anon_)?pipe_read$'
	holds tree '^ +[23][0-9]{5}\.[0-9]{3}      schedule$'
	same "$release: what is printed beside a timeline" "$(< printed)" ''
	python3 -IS - <<-'END' || fail "$release: the timeline is wrong"
		import json
		spans = {e['name'].removeprefix('anon_'): (e['ts'], e['ts'] + e['dur'])
		         for e in json.load(open('tree.json')) if e['ph'] == 'X' and e['dur'] > 150000}
		outer, inner = spans['vfs_read'], spans['pipe_read']
		assert outer[0] < inner[0] < spans['schedule'][0] < spans['schedule'][1] < inner[1] < outer[1]
	END
done
