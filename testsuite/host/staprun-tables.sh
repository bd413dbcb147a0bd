#!/bin/bash
# Aggregations print sorted and aligned, and their keys cannot control a terminal.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

runs 0 "$STAP" -e 'probe begin {
	for (i = 0; i < 12; i++) @calls["read"][3] = @count()
	for (i = 0; i < 3; i++) @calls["größe"][-100] = @count()
	for (i = 0; i < 2; i++) @calls["\033[2J\n"][0] = @count()
	@calls["\233\302\233"][7] = @count()
	@total = @sum(-5)
	@least[1] = @min(4); @least[1] = @min(2); @least[2] = @min(3)
	exit()
}'
cat > wanted << 'END'
@calls:
  read             3  12
  größe         -100   3
  \x1b[2J\x0a      0   2
  \x9b\xc2\x9b     7   1

@total: -5
@least:
  2  3
  1  2

END
diff wanted out || fail "the tables differ"

runs 0 "$STAP" -e 'probe begin { @s["a"] = @stat(2); @s["a"] = @stat(1000); @s["b"] = @stat(1); exit() }'
cat > wanted << 'END'
@s:
     count   sum  min   max  avg  p50   p90   p99
  a      2  1002    2  1000  501    2  1000  1000
  b      1     1    1     1    1    1     1     1

@s[a]:
END
head -n 6 out | diff wanted - || fail "the statistics differ"
holds out '^ *512 \|@+ +1$'
holds out '^@s\[b\]:$'

runs 0 "$STAP" -e 'probe oneshot {
	for (i = 1; i <= 4; i++) { @n[i * 10] = @sum(i); @one = @count() }
	top = 1
	print(@n, top + 1); print(@n, 3); print(@n, 4); print(@n, -1)
	println(@one, 5)
}'
cat > wanted << 'END'
@n:
  40  4
  30  3
  (2 more rows)

@n:
  40  4
  30  3
  20  2
  (1 more row)

@n:
  40  4
  30  3
  20  2
  10  1

@n:
  (4 more rows)

45
END
diff wanted out || fail "the largest rows differ"

top='probe oneshot { @n["a"] = @sum(6); @n["b"] = @sum(3); @n["c"] = @sum(1); print(@n, 1) }'
runs 0 "$STAP" --format=csv -e "$top"
same "the largest row as CSV" "$(sed 1d out)" '"n","a",6'
runs 0 python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' "$STAP" -e "$top" < /dev/null
holds out '^  a +6 +60\.0%'
runs 1 "$STAP" -e 'probe oneshot { @n[1] = @count(); print(@n, "few") }'
holds err 'the number of rows to print'

runs 0 "$STAP" -e 'probe oneshot {
	@["a [kernel]\nb [kernel]\n", "c [sh]\n"] = @sum(2)
	@["", "d [sh]\n"] = @sum(1)
}'
cat > wanted << 'END'
@:
  2
      a [kernel]
      b [kernel]
      --
      c [sh]
  1
      d [sh]

END
diff wanted out || fail "two stacks are not divided"

runs 0 "$STAP" -e 'probe oneshot { for (i = 1; i <= 4; i++) @s[i] = @stat(i); print(@s) }'
same "the lines of a statistic with many rows" "$(wc -l < out)" 7
runs 0 "$STAP" -e 'probe oneshot { for (i = 1; i <= 4; i++) @s[i] = @stat(i); print(@s, 3) }'
same "the histograms of its first rows" "$(grep -c '^@s\[' out)" 3

# The run ends long before the timer's first turn.
last() {
	runs 0 "$STAP" -e "probe oneshot { @n[1] = @sum(7); @n[2] = @sum(5) }
		function show() { print(@n, 1) } probe timer.s(1000) { $1 } ${2-}"
	tr -s ' \n' ' ' < out
}
same "the last interval" "$(last 'print(@n); delete @n')" '@n: 1 7 2 5 '
same "its largest row" "$(last 'show(); delete @n')" '@n: 1 7 (1 more row) '
same "one that 'end' prints" "$(last 'print(@n); delete @n' 'probe end { show() }')" '@n: 1 7 (1 more row) '
same "one that 'end' deletes" "$(last 'print(@n); delete @n' 'probe end { delete @n }')" ''
same "a table that is never deleted" "$(last 'print(@n)')" ''
runs 0 "$STAP" -e 'global n probe timer.ms(3) { @ticks = @count(); if (++n == 25) exit() }
	probe timer.ms(20) { print(@ticks); delete @ticks }'
same "the ticks of all intervals" "$(awk '{ n += $2 } END { print n }' out)" 25
