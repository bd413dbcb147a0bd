#!/bin/bash
# A report names a running program's addresses, wherever its symbols and lines are kept.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"
unset DEBUGINFOD_URLS
export DEBUGINFOD_CACHE_PATH=$PWD/debuginfod
trap 'kill $(jobs -p) 2> /dev/null' EXIT

cat > program.c << 'END'
#include <stdio.h>
#include <unistd.h>
static void *volatile from;
__attribute__((noipa)) static void hidden(void) { from = __builtin_return_address(0); }
static inline __attribute__((always_inline)) void inner(void) { hidden(); }
__attribute__((noipa)) static void outer(void) { inner(); __asm__ volatile("nop"); }
void method(void) __asm__("_ZN4shop4CartIiE3addEi");
void legacy(void) __asm__("_ZN4shop4cart3add17h0123456789abcdefE");
void modern(void) __asm__("_RNvNtCs1234_4shop4cart5total");
void method(void) { from = "1"; }
void legacy(void) { from = "2"; }
void modern(void) { from = "3"; }
int main(void)
{
	outer();
	printf("%p %p %p %p %p\n", hidden, from, method, legacy, modern);
	fflush(stdout);
	return pause();
}
END
cat > names.stp << 'END'
probe oneshot {
	println(usymname($1))
	println(usymdata($1 + 1))
	println(usymfileline($1), " ", usymline($1))
	println(usymname($3), " ", usymname($4), " ", usymname($5))
	print(sprint_usyms(sprintf("%p %p", $1, $2)))
	println(usymname(16), " ", umodname(16), " ", sprint_usyms("not addresses"))
}
END

# names PROGRAM
names() {
	local printed
	rm -f addresses
	"./$1" > addresses &
	awaits test -s addresses
	read -ra printed < addresses
	runs 0 "$STAP" -x $! names.stp "${printed[@]}"
	kill $!
}

has_symbols() {
	holds out '^hidden$'
	holds out "^hidden\\+0x1/0x[0-9a-f]+ \\[$PWD/$1\\]\$"
	holds out '^shop::Cart<int>::add shop::cart::add shop::cart::total$'
	holds out '^0x10 <unknown> not addresses$'
}

has_dwarf() {
	has_symbols "$1"
	holds out 'program\.c:4 4$'
	[[ $(tr '\n' ' ' < out) == *"inner [$PWD/$1] (inlined) outer+0x"* ]] || fail "$(cat out)"
}

gcc -O2 -g -o whole program.c || fail 'cannot compile'
objcopy --only-keep-debug whole whole.debug
strip -o bare whole
names whole
has_dwarf whole

names bare
holds out "^0x[0-9a-f]+ \\[$PWD/bare\\+0x[0-9a-f]{4}\\]\$"

objcopy --add-gnu-debuglink=whole.debug bare linked
names linked
has_dwarf linked

strip --strip-debug -o symbols whole.debug
xz symbols
objcopy --add-section .gnu_debugdata=symbols.xz bare mini
names mini
has_symbols mini

id=$(readelf -n bare | sed -n 's/.*Build ID: //p')
mkdir -p "served/buildid/$id"
mv whole.debug "served/buildid/$id/debuginfo"

# The server answers only once the file `open` is there.
cat > server.py << 'END'
import http.server, os, time
class Gated(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        while not os.path.exists('../open'):
            time.sleep(0.02)
        super().do_GET()
os.chdir('served')
server = http.server.ThreadingHTTPServer(('127.0.0.1', 0), Gated)
print(server.server_port, flush=True)
server.serve_forever()
END
python3 server.py > port 2> /dev/null &
awaits test -s port
DEBUGINFOD_URLS=http://127.0.0.1:$(< port)
export DEBUGINFOD_URLS no_proxy=127.0.0.1 DEBUGINFOD_TIMEOUT=1000
asking="debug data of $PWD/bare from $DEBUGINFOD_URLS"

names bare
holds out "^0x[0-9a-f]+ \\[$PWD/bare\\+"
holds err "downloading the $asking"
holds err "did not come in time.* $id"

rm err addresses
"$STAP" -p2 -e 'probe process("./bare").function("hidden") { println(1) }' > out 2> err &
awaits grep -qs "downloading the $asking" err
kill $!

has_reported() {
	(($(grep -c "$1" out) >= 5))
}

# Reports go on while the server keeps silent, and so does ending the run.
./bare > addresses &
program=$!
awaits test -s addresses
read -r address _ < addresses
for ending in interrupted served; do
	: > out
	"$STAP" -x $program -e "probe timer.ms(10) { println(usymname($address)) }" > out 2> err &
	awaits has_reported '^0x'
	holds err "downloading the $asking"
	if [ $ending = served ]; then
		touch open
		awaits has_reported '^hidden$'
	fi
	kill $!
	ends $! 0
done

# What is in the cache is there at once.
rm open
names bare
has_dwarf bare
same 'what stap said' "$(< err)" ''
