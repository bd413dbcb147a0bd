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
