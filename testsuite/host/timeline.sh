#!/bin/bash
# --timeline, from a script that needs no module.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

cat > draw.stp << 'END'
probe oneshot {
	println(timeline_enabled(), " ", pid())
	timeline_span("\"},\\\n\x01\xff é", 1000001, 3500000)
	timeline_thread_span("other", 5000, 4000, 10, 11, "worker")
	timeline_thread_span("main", 6000, 7000, 10, 10, "ser\"ver")
	timeline_cpu_span("busy", 0, 1, 3)
	timeline_instant("now")
	timeline_counter("depth", -7)
}
END
runs 0 "$STAP" draw.stp
holds out '^0 '
runs 0 "$STAP" --timeline drawn.json draw.stp
python3 -IS - "$(< out)" << 'END' || fail "the timeline is wrong: $(< drawn.json)"
import json, sys, time
enabled, pid = map(int, sys.argv[1].split())
events = json.load(open('drawn.json', encoding='utf-8'))
span, other, main, busy, instant, counter = (e for e in events if e['ph'] != 'M')
label = lambda kind, key, e: [m['args']['name'] for m in events if m['name'] == kind and m[key] == e[key]][-1]
assert enabled and span == dict(ph='X', pid=pid, tid=pid, name='"},\\\n\x01\\xff é', ts=1000.001, dur=2499.999)
assert (other['pid'], other['tid'], other['dur']) == (10, 11, 0)
assert (label('process_name', 'pid', other), label('thread_name', 'tid', other)) == ('ser"ver', 'worker')
assert (label('process_name', 'pid', busy), label('thread_name', 'tid', busy)) == ('System', 'CPU 3')
assert (instant['ph'], instant['tid']) == ('i', pid) and 0 < time.monotonic() - instant['ts'] / 1e6 < 300
assert (counter['ph'], counter['name'], counter['args']) == ('C', 'depth', {'value': -7})
END

# Events reach the file while the run goes on, and a signal leaves it whole.
"$STAP" --timeline long.json -e 'global n; probe timer.ms(1) { for (i = 0; i < 50; i++) timeline_counter("n", n++) }' &
awaits grep -qs '"value":2000}' long.json
kill -TERM $!
ends $! 0
python3 -IS -c 'import json
values = [e["args"]["value"] for e in json.load(open("long.json")) if e["ph"] == "C"]
assert values == list(range(len(values)))' || fail "the interrupted timeline is wrong"

runs 0 "$STAP" --timeline empty.json -e 'probe oneshot { println(1) }'
holds err 'the timeline is empty'
same "an empty timeline" "$(tr -d '\n' < empty.json)" '[]'
runs 1 "$STAP" --timeline /dev/full draw.stp
holds err 'cannot write the timeline /dev/full: No space left'
runs 1 "$STAP" --timeline missing/drawn.json draw.stp
holds err 'cannot write the timeline missing/drawn.json: No such file'
runs 1 "$STAPRUN" --merge --timeline merged.json saved
holds err 'a saved run has no timeline'
