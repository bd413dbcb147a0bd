#!/bin/bash
# What is refused because a name's meaning is in doubt, or its DWARF out of reach, and where the
# probes of an IFUNC go. vm/user-names checks the values.
# shellcheck disable=SC2016
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

sources=("$SRCDIR"/vm/user-names/{first,second}.cc)

# refuses PROGRAM FUNCTION VALUE REASON
refuses() {
	runs 1 "$STAP" -p2 -e "probe process(\"./$1\").function(\"$2\") { println($3) }"
	holds err "$4"
}

runs 0 g++ -O2 -g -w -ffunction-sections -fdata-sections -Wl,--gc-sections "${sources[@]}" -o pruned
refuses pruned main '$unused_level' 'the linker has removed it'
refuses pruned main '$unused_mine' 'the linker has removed it'
refuses pruned main '$calls' "has no variable '.calls'"
refuses pruned main '@var("shop::sell::calls")' 'several variables are called'
refuses pruned unused 1 "has no function 'unused'"
runs 1 "$STAP" -p2 -e 'probe timer.profile { println(@var("count", "./pruned")) }'
holds err '"count@.*first.cc" or "count@.*second.cc"'
runs 1 "$STAP" -p2 -c ./pruned -e 'probe process.data("calls").write {}'
holds err "several variables called 'calls'"

runs 0 g++ -O2 -g -w -gsplit-dwarf -gdwarf-4 "${sources[@]}" -o split
rm split-second.dwo
runs 0 "$STAP" -p2 -e 'probe process("./split").function("main") { println($argc) }'
holds err 'some of the DWARF .* is left out: .*split-second.dwo is missing'
rm split-first.dwo
refuses split main '$argc' 'split-first.dwo is missing'
: > split.dwp
refuses split main '$argc' 'split.dwp is from another build, or elfutils .* is too old'

cp pruned one
cp pruned two
runs 0 dwz -m "$PWD/common" one two
rm common
refuses one main '$argc' 'dwz moved part of it to .*common, which is missing'
runs 0 objcopy --compress-debug-sections=zstd pruned packed
"$STAP" -p2 -e 'probe process("./packed").function("main") { println($argc) }' > out 2> err ||
	holds err 'cannot unpack zstd'

# offsets FILE FUNCTION
offsets() {
	SYSTEMTAP_DEBUGINFO_PATH=$PWD runs 0 "$STAP" -p3 \
		-e "probe process(\"$1\").function(\"$2\").call { println(1) }"
	grep -oP '^\t"\d+ \K\d+(?=[-\d ]+process)' out | xargs printf '%x\n' | sort
}

# The stripped C library's resolvers lead to every variant that its debug file names, but for those
# that only its own tests use. No probe is on an instruction that the kernel would leave undone.
libc=$(realpath "$(gcc -print-file-name=libc.so.6)")
id=$(readelf -n "$libc" | awk '/Build ID/ { print $3 }')
nm "/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug" > symbols || fail "libc6-dbg is missing"
for function in strlen strchrnul memset; do
	offsets "$libc" $function > probed
	grep -E " t __${function}_(sse2|avx|evex|erms)" symbols | grep -v 'chk\|evex512\|\.' > named
	same "the variants of $function" "$(wc -l < probed)" "$(cut -c1-16 named | sort -u | wc -l)"
	while read -r address _ name; do
		objdump -d --no-show-raw-insn --start-address="0x$address" \
			--stop-address=$((0x$address + 32)) "$libc" > code
		first=$(awk '/^ +[0-9a-f]+:/ && $2 !~ /^v(movd|pxor|pbroadcast[bd])$/ { print $1; exit }' code)
		grep -qx "${first%:}" probed || fail "$name has no probe at $first"
	done < named
done

cat > wide.c <<'END'
extern void *table[];
static void *pick(void) { return table[0]; }
void anywhere(void) __attribute__((ifunc("pick")));
END
runs 0 gcc -O2 -shared -fPIC wide.c -o wide.so
refuses wide.so anywhere 1 'probe its calls with \.plt'
