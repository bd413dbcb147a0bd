#!/bin/bash
# Keys are named after their expressions in every output, and a sum that cannot fall is a counter.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"
# shellcheck source=testsuite/lib/metrics.sh
. "$SRCDIR/lib/metrics.sh"

builds names 'function disk(n) { return sprint("sd", n) }
probe begin {
	device = 8; le = 1; count = 2; table = 3; device_2 = 4; __own$ = 5; old = 1; new = 2
	@reads["total", 0] = @sum(1)
	@reads[disk(1), device] = @sum(512)
	@twice[device, device, device_2, device + 1] = @count()
	@pair[disk(old), disk(new), __own$] = @max(7)
	@clash[count] = @count()
	@kept[le, count, table] = @stat(6)
}'
runs 0 "$STAPRUN" --time-limit=1 --save saved names.ko
cat > wanted << 'END'
@reads:
  disk   device  sum
  sd1         8  512
  total       0    1

@twice:
  device  device_3  device_2  key4  count
       8         8         4     9      1

@pair:
  old_disk  new_disk  own_  max
  sd1       sd2          5    7

@clash:
  count  @count
      2       1

@kept:
  le  count_2  table  count  sum  min  max  avg  p50  p90  p99
   1        2      3      1    6    6    6    6    6    6    6
END
head -n 20 out | diff wanted - || fail "the headings differ"
"$STAPRUN" --merge saved | diff out - || fail "a saved run loses its names"

runs 0 "$STAPRUN" --merge --format=csv saved
has_lines out << 'END'
table,disk,device,value
table,device,device_3,device_2,key4,value
table,le,count_2,table_2,count,sum,min,max,avg,p50,p90,p99
END
runs 0 "$STAPRUN" --merge --format=json saved
holds out '"type":"table","name":"@reads","kind":"sum","key_names":\["disk","device"\],'
holds out '"type":"histogram","name":"@kept","key_names":\["le","count","table"\],"keys":\[1,2,3\]'

serves names.ko
scrape application/openmetrics-text
has_lines page << 'END'
# TYPE reads counter
reads_total{disk="sd1",device="8"} 512
twice_total{device="8",device_3="8",device_2="4",key4="9"} 1
kept_bucket{le_2="1",count="2",table="3",le="7"} 1
END
stops

# A file of the first release has no names, and takes those of any later one.
runs 0 "$STAP" --save new "$SRCDIR/lib/released.stp"
runs 0 "$STAP" --merge --format=csv "$SRCDIR/lib/released.saved"
has_lines out <<< $'table,key1,key2,value\n"bytes","even",1,4'
runs 0 "$STAP" --merge --format=csv "$SRCDIR/lib/released.saved" new
has_lines out <<< $'table,parity,key2,value\n"bytes","even",1,8\n"calls","odd",4\n"sizes","odd",4,8,1,3,2,1,3,3'
"$STAP" --merge --format=csv new "$SRCDIR/lib/released.saved" | diff out - || fail "the order shows"

# shellcheck disable=SC2016
builds sums 'global setting = 1
function any() { return randint(3) - 1 }
function pages(n) { return n << 12 }
function add(n) { @up_passed = @sum(n) }
function take(n) { @down_passed = @sum(n) }
probe begin {
	n = any()
	for (i = 0; i < 3; i++) @up_counted = @sum(pages(i) + strlen("a") + (n & 1))
	for (k = 1; k > -3; k--) @down_counted = @sum(k)
	if (n > 0) { @up_guarded = @sum(n * 2); add(n) } else @down_otherwise = @sum(n)
	if (0 > n || !i) @down_either = @sum(n) else @up_otherwise = @sum(n)
	if (n > -2) @down_loosely = @sum(n)
	if (any() > 0) @down_again = @sum(any())
	take(1); take(n)
	@down_set = @sum(setting)
	@down_once = @sum(1); @down_once = @sum(-1)
	@down_extended = @sum((i << 8) >> 8); @down_shifted = @sum(i << 63)
	m = n
	if (m >= 0) while (k++) { @down_later = @sum(m); m = -1 }
	try { if (n < 0) next; error("") } catch { @down_caught = @sum(n) }
	if (n <= -1) next
	@up_after = @sum(n)
	n -= 5
	@down_changed = @sum(n)
}'
serves sums.ko
scrape application/openmetrics-text
same "the counters" "$(grep -c '^# TYPE up_.* counter$' page)" 5
same "the gauges" "$(grep -c '^# TYPE down_.* gauge$' page)" 13
stops
