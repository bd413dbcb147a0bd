#!/bin/bash
# Each way in which a build can fail gets one sentence with the remedy.
# shellcheck source=testsuite/host/build-lib.bash
. "$SRCDIR/host/build-lib.bash"

bare='global n; probe timer.profile { n++ }'

mkdir -p root/boot
touch root/boot/vmlinuz-9.9.9-test
refused 'install linux-headers-9.9.9-test' "$STAP" --sysroot root -r 9.9 -p4 -e "$bare"
refused 'is not a built kernel tree' "$STAP" -r ./root -p4 -e "$bare"
"$STAP" --sysroot root -r 9.9 -p4 -e "$report" || fail "a script with no kernel half needs headers"
! "$STAP" --sysroot root -r 9.9 --check > out || fail "--check passed without headers"
grep -qE 'fix: .* install (linux-headers|kernel-devel)-9.9.9-test' out || fail "$(cat out)"

# A kernel with kCFI would trap at a handler's first call.
for option in CONFIG_CFI_CLANG CONFIG_CFI; do
	rm -rf typed
	cp -rs "$(realpath "$(headers_of "$kernel")")" typed
	rm typed/.config
	echo "$option=y" | cat "$(headers_of "$kernel")/.config" - > typed/.config
	refused 'checks the types of indirect calls' "$STAP" -r ./typed -p4 -e "$bare"
	! "$STAP" -r ./typed --check > out || fail "--check passed with $option"
	grep -q '^FAIL  config .*kCFI' out || fail "$(cat out)"
done

# Every program but the compiler that the kernel asks for.
"$STAP" -r "$kernel" -p4 -e "$bare"
compiler=$({ "$STAP" -r "$kernel" --check || true; } | awk '$2 == "compiler" { print $3 }')
mkdir most
cp -s /usr/bin/* most 2> /dev/null || true
rm "most/${compiler##*/}"
refused 'install the package gcc' env "PATH=$PWD/most" "$STAP" -r "$kernel" -p4 -e "$bare"

refused 'no C compiler' env "PATH=$PWD/empty" "$STAP" -p4 \
	-e 'probe begin { println(&@cast(0, "tm", "<time.h>")->tm_min) }'

# The compiler stays what it was for the runtime, and fails for the script alone.
program as "case \"\$*\" in */kernel.o*) cat '$PWD/complaint'; exit 1 ;; esac; exec /usr/bin/as \"\$@\""
fresh='probe timer.profile { printf("never built") }'
echo "kernel.s:1: Error: gibberish" > complaint
refused 'a fault in Tapline' env "PATH=$PWD/bin:$PATH" "$STAP" -r "$kernel" -p4 -e "$fresh"
! PATH=$PWD/bin:$PATH "$STAP" -v -r "$kernel" -p4 -e "$fresh" 2> err || fail "a failed build passed"
grep -q gibberish err || fail "-v hides the compiler's output"
echo "as: No space left on device" > complaint
refused 'No space left' env "PATH=$PWD/bin:$PATH" "$STAP" -r "$kernel" -p4 -e "$fresh"
rm bin/as

{
	echo 'probe timer.profile {'
	for i in {1..400}; do echo "v$i = get_cycles()"; done
	for i in {1..400}; do echo "if (v$i == get_cycles()) exit()"; done
	echo '}'
} > huge.stp
refused 'bytes of kernel stack' "$STAP" -r "$kernel" -p4 huge.stp

# The author of embedded C sees the compiler's words, and -D reaches it as plain text.
embedded='function f:long () %{ _Static_assert(sizeof(WORD) == 12, "wrong word"); %}
	probe timer.profile { println(f()) }'
# shellcheck disable=SC2016 # no shell or make may expand it
"$STAP" -g -r "$kernel" -p4 -D 'WORD="$(false) #;"' -e "$embedded"
! "$STAP" -g -r "$kernel" -p4 -D WORD=0 -e "$embedded" 2> err || fail "-D is not in the cache key"
grep -q 'wrong word' err || fail "the compiler's output is hidden: $(cat err)"
