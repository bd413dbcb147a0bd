#!/bin/bash
# How user-space points find their files and functions, and what they refuse.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

cat > shop.cc <<'END'
#include <string.h>
namespace shop {
struct till {
	int open(int key);
};
__attribute__((noinline)) int till::open(int key) { return key + 1; }
}
static inline __attribute__((always_inline)) int twice(int n) { return 2 * n; }
int main(int argc, char **argv) { return shop::till().open(twice(argc)) + strlen(argv[0]); }
END
g++ -O1 -g shop.cc -o shop || fail "cannot build"
strip -g shop -o bare
objcopy --add-section .gopclntab=shop.cc bare gopher
printf '#!/usr/bin/env %s\n' "$PWD/bare" > script
here=$(pwd -P)
id=$(readelf -n shop | awk '/Build ID/ { print $3 }')

# lists WANTED FLAG...
lists() {
	runs 0 "$STAP" "${@:2}"
	holds out "$1"
}

# refuses POINT REASON
refuses() {
	runs 1 "$STAP" -p2 -e "probe $1 { println(${3:-1}) }"
	holds err "$2"
}

lists "^process\(\"$here/shop\"\).function\(\"open@.*shop.cc:6\"\) .*key:int" \
	-L 'process("./shop").function("open")'
lists 'function\("shop::till::open"\) .*key:int' -L 'process("./shop").function("shop::till::*")'
lists "$here/bare.*shop::till::open" -l 'process("./script").function("open")'
lists "$here/(bare|shop|gopher).*main" -l "process(\"$id\").function(\"main\")"
lists "$here/shop.*plt\(\"strlen\"\)" -c 'A=b ./shop 1' -l 'process.plt'
lists 'library\("/.*/libc.so.6"\)' -l 'process("./shop").library("libc").function("getpid").call'
lists '/x86_64-linux-gnu/libc.so.6' -l 'process("/lib*/libc.so.*").function("getpid").call'
lists "^process\($$\).function\(\"main" -l "process($$).function(\"main\")"
runs 0 "$STAP" -l 'process("./bare").function("*").return'
! grep _start out || fail "the entry point has no return"

refuses 'process.function("main")' 'give -c or -x'
refuses 'process("shop").function("main")' 'write \./ before it'
runs 1 "$STAP" --sysroot /usr -p2 -e 'probe process("./shop").begin {}'
holds err 'cannot open \./shop under /usr: '
refuses 'process("./shop.cc").function("main")' 'not an ELF file'
refuses 'process("./shop").function("mian")' "did you mean 'main'"
refuses 'process("./shop").function("twice").return' 'inlined everywhere'
refuses 'process("./shop").library("libz").function("*")' "uses no library 'libz'"
refuses 'process("./shop").mark("sold")' "has no marker 'sold', nor any other"
refuses 'process("./shop").statement(1)' 'takes your word'
refuses 'process("./bare").statement("main@shop.cc:9")' 'build it with -g'
refuses 'process("./bare").function("main")' 'int_arg' "\$argc"
refuses 'process("libc.so.6").function("longjmp").return' 'does not go back'
refuses 'process("libc.so.6").function("gettimeofday").call' 'probe its calls with \.plt'
refuses 'process.data(3).length(2).write' 'multiple of that length'

# Each block of this function has a symbol, and only the first is called.
cat > blocks.c <<'END'
#include <stdio.h>
__attribute__((noinline)) int say(int n) { while (n--) puts(""); return puts("."); }
int main(int argc, char **argv) { return say(argc) + 1; }
END
clang -O1 -g -fbasic-block-sections=all blocks.c -o blocks || fail "cannot build"
runs 0 "$STAP" -l 'process("./blocks").function("say").call'
same "the entries of a function in fragments" "$(wc -l < out)" 1
