#!/bin/bash
# Saved runs merge exactly, and a file that is cut, damaged or foreign is told of.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

"$STAP" -p4 -m tables "$SRCDIR/lib/tables.stp" > /dev/null || fail "cannot build tables.stp"
runs 0 "$STAPRUN" --save a tables.ko last=30
runs 0 "$STAPRUN" --save b tables.ko first=31 last=32
runs 0 "$STAPRUN" --save none tables.ko last=0
"$STAPRUN" --save /dev/fd/3 tables.ko first=33 last=1000 3>&1 > /dev/null | cat > c
for format in text json csv folded; do
	"$STAPRUN" --format=$format tables.ko last=1000 | tr -d '[]{}' | tr , '\n' | sort > wanted
	runs 0 "$STAP" --merge --format=$format a b none c
	tr -d '[]{}' < out | tr , '\n' | sort | diff -u wanted - || fail "the merged $format differs"
	same "the messages" "$(< err)" ""
	"$STAPRUN" --merge --format=$format c - b < a | cmp - out || fail "the order of files shows"
done
runs 0 "$STAPRUN" --merge a b c
holds out '^  all +1000 +500500 +1 +1000 +500 +500 +904 +984$'

# What the script deletes is still in the file, and a killed run leaves what it had written.
builds ticks 'probe timer.ms(10) { @n = @count(); print(@n); delete @n }'
"$STAPRUN" --save killed ticks.ko > printed &
has_ticks() {
	"$STAPRUN" --merge killed 2> /dev/null | grep -qE '^@n: [0-9]{2,}$'
}
awaits has_ticks
runs 1 "$STAP" --merge killed
kill -KILL $!
ends $! 137
runs 1 "$STAPRUN" -w --merge --format=json killed
holds err '^ERROR: killed is cut short, or its run was killed .* to byte [0-9]+$'
holds out '^\{"type":"incomplete","file":"killed","bytes":[0-9]+\}$'
runs 0 "$STAPRUN" --time-limit=2 --save whole ticks.ko
same "the saved count" "$("$STAPRUN" --merge whole)" "@n: $(wc -l < out)"

builds lossy 'probe begin { @n = @count(); error("no") } probe begin { exit() }' --suppress-handler-errors
runs 0 "$STAPRUN" --save lossy lossy.ko
runs 0 "$STAPRUN" --merge lossy lossy
holds err '^stap: lost 2 events \(their handlers failed\): the handlers were cut short'

runs 1 "$STAPRUN" --merge -o kept a whole
holds err 'a and whole come from different scripts'
[ ! -e kept ] || fail "a refused merge wrote its output"
for argument in 1 2; do
	# shellcheck disable=SC2016 # the script's argument
	runs 0 "$STAP" --save "argument$argument" -e 'probe oneshot { @n = @sum($1) }' $argument
done
runs 1 "$STAPRUN" --merge argument1 argument2
holds err 'different scripts'
runs 1 "$STAPRUN" --merge tables.ko
holds err 'tables.ko is not a saved run'
runs 1 "$STAPRUN" --merge a missing
holds err 'cannot open missing: No such file'
runs 1 "$STAPRUN" --merge .
holds err 'cannot read \.: Is a directory'
cat a b > joined
runs 1 "$STAPRUN" --merge joined
holds err 'joined goes on after its end'
runs 1 "$STAPRUN" --merge
holds err 'needs the files'
runs 1 "$STAPRUN" --save /dev/full tables.ko
holds err 'cannot save to /dev/full: No space left'
same "the output of a run that cannot be saved" "$(< out)" ""

# The sample was saved by the first release, and is never made again.
runs 0 "$STAPRUN" --merge "$SRCDIR/lib/version-1.saved"
cat out err | diff -u "$SRCDIR/lib/version-1.out" - || fail "version 1 is no longer read as it was"

# This reads and writes files from doc/saved-format.md alone.
python3 - << 'END' || fail "a file that was changed is not dealt with"
import os, struct, subprocess, zlib

def merge(*contents):
    names = [f"made{i}" for i in range(len(contents))]
    for name, content in zip(names, contents):
        open(name, "wb").write(content)
    done = subprocess.run([os.environ["STAPRUN"], "--merge", *names], capture_output=True, text=True)
    return done.returncode, done.stdout, done.stderr

def pack(*items):
    return b"".join(struct.pack("<q", item) if isinstance(item, int)
                    else pack(len(item)) + item + bytes(-len(item) % 8) for item in items)

def record(kind, table, payload):
    rest = struct.pack("<HHQ", kind, table, len(payload) // 8) + payload
    return struct.pack("<I", zlib.crc32(rest)) + rest

def rows(time, key, value):
    return record(3, 0, pack(time) + struct.pack("<II", 1 + len(key + value) // 8, len(key) // 8) + key + value)

start = b"\x89Tapline" + pack(1) + record(1, 0, pack(b"digest", b"host", b"6.1", 0))
counts = start + record(2, 0, pack(b"@n", 2, 1, 0, 0, 1, 1, 0))
first, second, end = rows(1, pack(b"k"), pack(5)), rows(2, pack(b"k"), pack(2)), record(5, 0, b"")
whole = counts + first + record(99, 0, pack(1)) + second + end
assert merge(whole) == (0, "@n:\n  k  7\n\n", "")

for length in [*range(0, len(whole), 13), len(whole) - 1]:
    status, out, err = merge(whole[:length])
    total = 7 if length >= len(whole) - len(end) else 5 if length >= len(counts + first) else 0
    assert status == 1 and "made0 is cut short" in err, (length, err)
    assert (f"k  {total}" in out) if total else ("k" not in out), (length, out)
for tail in second[:-1] + b"\1" + end, bytes(4096):
    status, out, err = merge(counts + first + tail)
    assert status == 1 and "k  5" in out and f"damaged at byte {len(counts + first)}" in err, err
assert merge(whole, counts + first, whole)[:2] == (1, "@n:\n  k  19\n\n")
for at in range(0, len(whole), 5):
    status, out, err = merge(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1:])
    assert status == 1 and "made0" in err, (at, err)

named = start + record(2, 0, pack(b"@n", 2, 1, 0, 0, 1, 1, 0, b"disk,", 99)) + first + end
assert merge(whole, named) == (0, "@n:\n  disk  count\n  k        12\n\n", "")

stores = start + record(2, 0, pack(b"last", 1, 0, 16, 0, 0, 0, 0))
old, new = stores + rows(1, b"", pack(b"old")) + end, stores + rows(2, b"", pack(b"new\x1b")) + end
assert merge(old, new) == merge(new, old) == (0, 'last="new\\x1b"\n', "")

# Frames are as the file lists them, whatever their text looks like.
names = [b"run at [x]+0x1", b"two\nlines"]
texts = [name + b" at a [b].py:7 [kernel]" for name in names]
listed = record(6, 0, b"".join(pack(text, 2, 1, name, b"kernel", b"a [b].py", 7) for text, name in zip(texts, names)))
stacks = start + record(2, 0, pack(b"@s", 2, 1, 0, 1, 1, 1, 0))
open("frames", "wb").write(stacks + listed + rows(1, pack(b"\n".join(texts) + b"\n"), pack(5)) + end)
folded = subprocess.check_output([os.environ["STAPRUN"], "--merge", "--format=folded", "frames"])
assert folded == b"two\\x0alines (a [b].py:7);run at [x]+0x1 (a [b].py:7) 5\n", folded

for contents, message in [
    ([stacks + record(6, 0, pack(b"text", 0, 1, b"function"))], "malformed record"),
    ([stacks + record(6, 0, pack(b"text", 0, 3, b"function", b"", b"", 0))], "malformed record"),
    ([whole[:8] + pack(2) + whole[16:]], "version 2 of the format"),
    ([whole, start + record(2, 0, pack(b"@n", 2, 1, 0, 0, 1, 0, 0))], "@n has other keys"),
    *(([start + record(2, 0, pack(b"@n", 2, 1, 0, 0, 1, 1, 0, names))], "malformed record")
      for names in (b"a", b"a,b,", b"a\x1b,", b"1a,", b"a" * 65 + b",")),
    ([start + first], "malformed record at byte"),
    ([counts + rows(1, pack(1000), pack(1))], "malformed record"),
    ([counts + rows(1, pack(b"k"), b"")], "malformed record"),
    ([start + record(2, 0, pack(b"@\x1b", 2, 1, 0, 0, 0, 0, 0))], "malformed record"),
    ([start + record(2, 0, pack(b"@h", 2, 6, 0, 0, 0, 0, 1, 1, 0, 9, 0))], "malformed record"),
]:
    status, out, err = merge(*contents)
    assert status == 1 and not out and message in err, (message, out, err)
END
