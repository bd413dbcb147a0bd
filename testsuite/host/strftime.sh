#!/bin/bash
# strftime() agrees with date(1), through leap years and changes to and from summer time.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

format=$(printf '%%%s|' a A b B c C d D e F g G h H I j k l m M n p r R s S t T u U V w W x X y Y z Z %)

# agrees ZONE FIRST STEP LAST
agrees() {
	TZ=$1 runs 0 "$STAP" -e "probe oneshot {
		for (t = $2; t <= $4; t += $3) println(strftime(\"$format\", t))
	}"
	seq -f @%.0f "$2" "$3" "$4" | TZ=$1 LC_ALL=C date -f - "+$format" | diff - out > wrong ||
		fail "the dates differ in $1: $(head -n 6 wrong)"
}

agrees UTC0 -30000000000 99999989 253402300799
for zone in EST5EDT,M3.2.0,M11.1.0 ACST-9:30ACDT,M10.1.0,M4.1.0/3; do
	agrees "$zone" 0 1000003 4102444800
done
# Each second around a change, and each day around some new years.
agrees EST5EDT,M3.2.0,M11.1.0 1710053998 1 1710054002
agrees UTC0 1100000000 86400 1400000000
