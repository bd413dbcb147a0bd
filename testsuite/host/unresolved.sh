#!/bin/bash
# What means nothing is an error wherever it stands, though pruning would have dropped it.
# shellcheck source=testsuite/lib/checks.sh
# shellcheck disable=SC2016
. "$SRCDIR/lib/checks.sh"

start='global s probe oneshot { s <<< 1; println(@count(s)) }'
places=(
	'probe begin { HERE }'
	'probe begin { unused = HERE }'
	'probe begin { if (0) println(HERE) }'
	'probe begin { next; println(HERE) }'
	'probe begin { unused = $absent[HERE] }'
	'function pure() { return HERE } probe begin { pure() }'
	'function unused() { return HERE }'
	'probe unused = begin { println(HERE) }'
	'probe absent ? { println(HERE) }'
)

# refuses CODE PATTERN
refuses() {
	for place in "${places[@]}"; do
		runs 1 "$STAP" -p2 -e "$start ${place/HERE/$1}"
		holds err "error: .*$2"
	done
}

refuses '@show(s)' "unknown operator or macro '@show'"
refuses '@show' 'there is no macro of that name'
refuses 'show(1)' "unknown function 'show'"
refuses 'strlen("a", 2)' "'strlen' takes 1 argument"
refuses 'sprintf("%d")' 'the format takes 1 argument'
refuses '@sum(s, 1)' '@sum is written'
refuses '@cast(1)' 'expected @cast'

for code in '$absent' 'strlen($absent)' 'unused = @sum(local)' 'println(@defined(@show(s)))' \
	'if (@defined($absent)) @show(s)'; do
	runs 1 "$STAP" -p2 -e "$start probe begin { $code }"
done

mkdir library
echo 'probe offer = begin { unused = $absent } function broken() { @show(show()) }
	probe faulty = begin { unused = @show(1) }' > library/offer.stp
echo 'function announced() { return 1 } probe begin { println("pulled in") }' > library/other.stp
runs 1 "$STAP" -I library -p2 -e "$start probe faulty {}"
for code in 'probe offer {}' 'probe begin { unused = $absent; if (0) println($absent) }' \
	'probe begin { if (@defined(show())) show(); if (@defined($absent)) show($absent) }' \
	'function unused() { return @choose_defined(show(), 1) + (@defined(show()) && show()) }' \
	'function unused() { @n = @count(); print(@n); printf("%*m", 1, announced()) }'; do
	runs 0 "$STAP" -I library -e "$start $code"
	same "the output with $code" "$(cat out)" 1
done
