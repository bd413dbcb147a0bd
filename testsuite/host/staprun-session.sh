#!/bin/bash
# Errors, warnings, commands, input, timers and the memory budget.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

cat > fails.stp << 'END'
global unread
probe begin { unread = 1; println("before")
	error("no good") }
probe end { println("end") }
probe error { println("error") }
END
runs 1 "$STAP" fails.stp
same "the output around an error" "$(xargs < out)" 'before error'
holds err '^ERROR: no good near .*fails.stp:3:2$'
runs 0 "$STAP" --suppress-handler-errors -T 1 fails.stp
same "the output when suppressed" "$(xargs < out)" 'before end unread=1'
same "suppressed errors" "$(lost err)" 1

runs 0 "$STAP" -e 'probe begin { try { abort() } catch { println("caught") } println("after") }
	probe end { println("end") }'
same "abort()" "$(< out) $(< err)" 'end '

builds talks 'probe begin { warn("a"); warn("a"); warn("b\033\n"); println("first")
	system("echo second; touch done") } probe end { println(tz_ctime(0), " ", tz_gmtoff(), " ", tz_name()) }'
TZ=XYZ-2 runs 0 "$STAPRUN" talks.ko -c 'until [ -e done ]; do sleep 0.05; done'
same warnings "$(< err)" $'WARNING: a\nWARNING: b\\x1b'
same "system() and the time zone" "$(< out)" $'first\nsecond\nThu Jan  1 02:00:00 1970 XYZ -7200 XYZ'
runs 0 "$STAPRUN" -w talks.ko -c true
same "-w" "$(< err)" ''

printf 'ab\n\nlast' > typed
runs 0 "$STAP" -e 'global n probe input.char { n++ }
	probe input.line { printf("%d[%s]", n, line); if (line == "last") exit() }' < typed
same input "$(< out)" $'3[ab\n]4[\n]8[last]'

runs 0 "$STAP" -e 'global n probe timer.ms(10) { if (++n == 3) exit()
	for (t = gettimeofday_ms(); gettimeofday_ms() < t + 50;) ; } probe end { println(n) }'
same ticks "$(< out)" 3
holds err '^WARNING: [0-9]+ late timer ticks were combined'

runs 0 "$STAP" -e 'function deep(n) { return n ? 1 + deep(n - 1) : 0 }
	probe begin { println(deep(9000)); exit() }'
same recursion "$(< out)" 9000

runs 1 "$STAP" -DMAXUSERMEMORY=1000 -e 'global a probe begin { while (1) a[i++] = 1 }'
holds err '^ERROR: .*memory'

runs 0 "$STAP" -t -e 'global n, s probe timer.ms(1) { if (++n == 3) exit(); if (n > 3) s <<< 1 }'
holds out '^s @count=0x0$'
holds out '^timer.ms\(1\), \(.*:1:[0-9]+\), hits: 3, cycles: [0-9]+min/[0-9]+avg/[0-9]+max'
