#!/bin/bash
# The members, enums and strings of C++, Rust and Go read as the programs themselves print them.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

cp "$SRCDIR"/vm/language-types/* .

# cxx NAME COMPILER...
cxx() {
	runs 0 "${@:2}" -std=c++17 -g0 -c plain.cc
	runs 0 "${@:2}" -std=c++17 -g shapes.cc other.cc plain.o -o "cxx-$1"
}

cxx gcc g++ -O2
cxx gcc-old g++ -O0 -gdwarf-4 -D_GLIBCXX_USE_CXX11_ABI=0
cxx clang clang++ -O1
cxx libc++ clang++ -O0 -gdwarf-4 -stdlib=libc++
runs 0 rustc -g shapes.rs -o rust-plain
runs 0 rustc -g -O shapes.rs -o rust-fast
GOCACHE=$PWD/gocache runs 0 go build -o go-fast shapes.go

# refuses FUNCTION EXPRESSION REASON
refuses() {
	runs 1 "$STAP" -p2 -e "probe process(\"./cxx-gcc\").function(\"$1\") { println($2) }"
	holds err "$3"
}

refuses bases "\$b->both" "ambiguous in struct Bottom; write '->Left->both' or '->Right->both'"
refuses bases '@offsetof("Bottom", top)' 'no fixed place'
refuses text "user_string_n(\$s, 3)" 'give it alone to user_string'

printf './%s >> wanted\n' cxx-* rust-* go-* > job
cat shapes*.stp > all.stp
for release in $KERNELS; do
	rm -f wanted
	runs 0 "$STAP" -r "$release" --vm -c 'sh job' all.stp
	diff -au wanted out || fail "$release: $(cat err)"
	holds wanted '^lengthy'
done
