#!/bin/bash
# How library files are found, and that only those in use are read closely.
# shellcheck disable=SC2016 # The dollar signs are for stap.
# shellcheck source=testsuite/lib/stap.sh
. "$SRCDIR/lib/stap.sh"

# library PATH TEXT
library() {
	mkdir -p "$(dirname "$1")"
	echo "$2" > "$1"
}

# calls NAME VALUE OPTION...: the first NAME() on the library path gives VALUE.
calls() {
	prints "return \"$2\"" -p2 "${@:3}" -e "probe begin { println($1()) }"
}

for folder in 9.8.7-1-test 9.8.7/x86_64 9.8 x86_64 . linux 9.7 arm64; do
	name=${folder//[^a-z0-9]/_}
	library "lib/$folder/a.stp" "function in_$name() { return \"$folder\" }"
	library "lib/$folder/a.stpm" "@define place %( \"$folder\" %)"
done
for folder in 9.8.7-1-test 9.8.7/x86_64 9.8 x86_64 . linux; do
	calls "in_${folder//[^a-z0-9]/_}" "$folder" -I lib -r 9.8.7-1-test
done
refuses in_9_7 -p2 -I lib -r 9.8.7-1-test -e 'probe begin { println(in_9_7()) }'
refuses in_arm64 -p2 -I lib -e 'probe begin { println(in_arm64()) }'
prints '"9.8.7-1-test"' -p1 -I lib -r 9.8.7-1-test -e 'probe begin { @place }'
prints '"9.8"' -p1 -I lib -r 9.8.1 -e 'probe begin { @place }'
SYSTEMTAP_TAPSET=absent:lib calls in__ .

library odd/broken.stp 'function broken() { 1 + } function other() { return 1 }'
library odd/unclosed.stp 'probe begin { "'
library odd/broken.stpm '@define half %('
library odd/made.stp '@define make(n) %( function @n() { return "made" } %) @make(by_macro)'
library odd/braces.stp 'probe odd.{one,two} = begin { x = "alias" }'
library odd/split.stp '%( 1 == 1 %? function head() { %: function tail() { %) return "split" }
function after() { return "after" }'
library odd/globals.stp 'global first = -1, second%[5], third = "a" "b", last = "last"
private hidden = 1'
library odd/code.stp 'function in_c:long() %{ STAP_RETURN(1); %}'
library odd/primitive.stp 'function raw:long() @primitive'

exits 0 -p2 -I odd -e 'probe begin { println(1) }'
[ ! -s err ] || fail "an unused file was complained about"
refuses 'odd/broken.stp:1:25: error' -p2 -I odd -e 'probe begin { println(other()) }'
refuses 'odd/broken.stpm:1:14: error' -p2 -I odd -e 'probe begin { @half }'
calls by_macro made -I odd
calls head split -I odd
calls after after -I odd
prints '"alias"' -p2 -I odd -e 'probe odd.two { println(x) }'
prints '"last"' -p2 -I odd -e 'probe begin { println(last) }'
prints STAP_RETURN -p2 -I odd -e 'probe begin { println(in_c()) }'
refuses 'needs guru mode' -p2 -I odd -e 'probe begin { println(raw()) }'

# Neither the script itself nor a folder given twice defines anything a second time.
library both/main.stp 'global n = 1 function f() { return n } probe begin { println(f(), g()) }'
library both/g.stp 'global m = 2 function g() { return m }'
exits 0 -p2 -I both -I ./both/ both/main.stp
[ "$(grep -c '^function [fg]:' out)" = 2 ] || fail "a file was read twice"
