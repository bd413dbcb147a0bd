#!/bin/bash
# Tables keyed by stacks as folded stacks, as a flame graph, for pprof, and on a terminal.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

script=$SRCDIR/lib/profile.stp

runs 0 "$STAP" --format=folded --flamegraph graph.svg "$script"
cat > wanted << 'END'
idle;do_idle;halt 2
server;main;emit<T, "x">(a&b);work 10
server;main;parse;work;work 40
server;main;parse;work;work;entry;vfs_read 30
server;main;plan\x3b</script><script>alert(1)\x1b;work 18
END
diff -u wanted out || fail "the folded stacks differ"

python3 - << 'END' || fail "the flame graph is wrong"
from xml.etree import ElementTree

tree = ElementTree.parse("graph.svg")
boxes = {
    (int(g.get("data-level")), g.get("data-name"), int(g.get("data-start")), int(g.get("data-end")))
    for g in tree.iter("{http://www.w3.org/2000/svg}g")
    if g.get("data-name")
}
for box in [
    (0, "all", 0, 100),
    (2, "main", 2, 100),
    (3, 'emit<T, "x">(a&b)', 2, 12),
    (3, "parse", 12, 82),
    (7, "vfs_read", 52, 82),
    (3, "plan;</script><script>alert(1)\\x1b", 82, 100),
]:
    assert box in boxes, (box, boxes)
assert len(boxes) == 15, boxes
assert len(list(tree.iter("{http://www.w3.org/2000/svg}script"))) == 1
END

# A table with no stacks folds by its keys, and a longer old graph is replaced whole.
runs 0 "$STAP" --format=folded --flamegraph graph.svg -e 'probe oneshot { @["a"][-1] = @sum(7) }'
same "a table with no stacks" "$(< out)" "a;-1 7"
same "the graphs in the file" "$(grep -c '<svg' graph.svg)" 1

# titled STATEMENTS TITLE TOTAL
titled() {
	runs 0 "$STAP" --flamegraph graph.svg -e "probe oneshot { $1 }"
	holds graph.svg ">Flame graph of $2</text>"
	holds graph.svg "<title>all \($3, 100"
}
titled '@calls[1] = @count()' '@calls \(samples\)' '1 samples'
titled '@blocked_us[1] = @sum(7)' '@blocked_us \(microseconds\)' '7 microseconds'
titled '@waits[1] = @sum(gettimeofday_ns() - 1)' '@waits \(nanoseconds\)' '[0-9]+ nanoseconds'
titled 'size = 7; @a[1] = @sum(size); @b[1] = @count()' '@a \(sum of size\), @b \(samples\)' 8

runs 0 "$STAP" --flamegraph graph.svg -e 'probe oneshot { println(1) }'
holds err 'flame graph is empty'

runs 1 "$STAP" --flamegraph no/graph.svg -e 'probe oneshot { println("ran") }'
holds err 'no/graph.svg: No such file'
same "the output when the graph cannot be written" "$(< out)" ""
runs 1 "$STAP" --flamegraph /dev/full "$script"
holds err 'No space left'
runs 1 "$STAP" --pprof /dev/full "$script"
holds err 'cannot write the profile /dev/full: No space left'
runs 0 "$STAP" --pprof profile "$script"
gunzip < profile | protoc-c --decode_raw > out || fail "the profile is not a gzipped message"
same "the samples in the profile" "$(grep -c '^2 {' out)" 6
holds out '^6: "vfs_read"$'
holds out '^6: "process"$'
runs 1 "$STAP" --format=tabular "$script"
holds err "takes text, json, csv or folded, not 'tabular'"

# on_terminal SHELL_COMMAND
on_terminal() {
	timeout 120 script -qec "$1" /dev/null < /dev/null | tr -d '\r' > out
}

# shellcheck disable=SC2016 # the inner shell expands them
on_terminal '"$STAP" "$SRCDIR/lib/profile.stp"'
holds out '^ +own +inclusive +function$'
holds out '^ +68\.0% +98\.0%  work$'
holds out '^ +0\.0% +70\.0%  parse$'
holds out '^ +30\.0% +30\.0%  vfs_read \[kernel\]$'
holds out '^  server      40   40\.0%$'

echo 'probe timer.ms(100) { @n = @count() }' > slow.stp
# shellcheck disable=SC2016
on_terminal '"$STAP" -T 3 slow.stp'
holds out 'stap: collecting for [0-9]+ s; Ctrl-C prints the report.\[K@n: [0-9]+$'
runs 0 "$STAP" -T 2 slow.stp
! grep collecting err || fail "a sign of life went into a file"
