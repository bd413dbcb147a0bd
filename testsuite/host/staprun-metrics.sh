#!/bin/bash
# What --metrics serves, its cap, and clients that do not read.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"
# shellcheck source=testsuite/lib/metrics.sh
. "$SRCDIR/lib/metrics.sh"

"$STAP" -p4 -m metrics "$SRCDIR/lib/metrics.stp" --suppress-handler-errors > /dev/null ||
	fail "cannot build metrics.stp"
serves metrics.ko
holds messages '^stap: serving metrics at http://127\.0\.0\.1:[0-9]+/metrics$'
scrape application/openmetrics-text
holds head '^Content-Type: application/openmetrics-text; version=1\.0\.0'
same "the last line" "$(tail -n 1 page)" "# EOF"
has_lines page << 'END'
# HELP calls @calls
# TYPE calls counter
calls_total{key1="read",key2="-3"} 2
calls_total{key1="a\"b\\c\nd\\xff",key2="0"} 1
# TYPE value gauge
value -5
# TYPE errors counter
errors_total 0
# TYPE least gauge
# TYPE size histogram
size_bucket{key1="x",le="0"} 1
size_bucket{key1="x",le="1"} 1
size_bucket{key1="x",le="3"} 2
size_bucket{key1="x",le="511"} 2
size_bucket{key1="x",le="1023"} 3
size_bucket{key1="x",le="281474976710655"} 3
size_bucket{key1="x",le="+Inf"} 4
size_count{key1="x"} 4
size_sum{key1="x"} 1125899906843626
# TYPE size_sum_2 gauge
steps_bucket{le="9"} 0
steps_bucket{le="19"} 1
steps_bucket{le="29"} 1
steps_bucket{le="+Inf"} 2
tapline_omitted_series 0
tapline_lost_total{what="events",cause="their handlers failed"} 1
tapline_cut_short_total{what="events",cause="their handlers failed"} 1
END
! grep -E '^(least |signed_sum)' page || fail "a figure that OpenMetrics forbids was served"
scrape '*/*'
holds head '^Content-Type: text/plain; version=0\.0\.4'
holds page '^# TYPE calls_total counter$'
holds page '^signed_sum -4$'
runs 1 "$STAPRUN" --metrics "$port" metrics.ko
holds err "cannot serve metrics at $port: Address already in use"
stops

# The large table gives way, and keeps its largest rows.
serves --metrics-series 200 metrics.ko rows=1000
scrape '*/*'
same "the series served, less the minimum of nothing" "$(grep -cv '^#\|^tapline_' page)" 199
kept=$(grep -c '^many_total{' page)
holds page "^tapline_omitted_series $((1000 - kept))$"
holds page '^many_total\{i="999",key2=""\} 999$'
holds page '^size_count'
holds messages "^stap: lost $((1000 - kept)) series of a scrape .*--metrics-series$"
stops

# What equal shares leave over is not wasted.
serves --metrics-series 5 metrics.ko
scrape '*/*'
holds page '^calls_total\{key1="read"'
same "the series served" "$(grep -cv '^#\|^tapline_' page)" 5
stops

# hoards: asks for more than a socket holds, and reads none of it.
hoards() {
	exec {client}<> "/dev/tcp/127.0.0.1/$port"
	printf 'GET /metrics HTTP/1.0\r\n\r\n' >&$client
	hoarders+=("$client")
}

# answers STATUS
answers() {
	scrape '*/*'
	grep -q "^HTTP/1\.[01] $1" head
}

# Nor do a client that says nothing and one that stops in mid-request hold up the timer.
serves --metrics-series 1000000 metrics.ko rows=20000 padding=1000
exec 4<> "/dev/tcp/127.0.0.1/$port" 5<> "/dev/tcp/127.0.0.1/$port"
printf 'GET /met' >&5
hoards
ticks_pass() {
	scrape '*/*'
	(($(awk '$1 == "ticks_total" { print $2 }' page) > $1))
}
ticks_pass -1
awaits ticks_pass "$(awk '$1 == "ticks_total" { print $2 + 5 }' page)"
scrape '*/*' /other
holds head '^HTTP/1\.[01] 404'
for _ in 1 2 3 4; do
	hoards
done
awaits answers 503
for client in "${hoarders[@]:1}"; do
	exec {client}<&-
done
awaits answers 200
stops

for address in '' x 65536 ::1:80 'host:' '1 '; do
	runs 1 "$STAPRUN" --metrics "$address" metrics.ko
	holds err 'takes PORT, HOST:PORT or \[IPV6\]:PORT'
done
