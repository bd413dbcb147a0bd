#!/bin/bash
# The tools show a planted split among Python's lines, on the CPU and off it, in every format.
# shellcheck source=testsuite/lib/shares.sh
. "$SRCDIR/lib/shares.sh"

release=${KERNELS%% *}
cp "$SRCDIR/lib/python/split.py" .
# shellcheck disable=SC2016 # a script's
builds busy 'probe timer.profile.freq.hz(4999) { if (pid() == target()) @[ubacktrace()] = @count() }' \
	-r "$release"
builds named 'probe timer.profile.freq.hz(4999) { if (python_function() == "spin") @[python_function()] = @count() }' \
	-r "$release"
runs 0 "$STAP" -r "$release" -p4 -m waiting --example offcputime

# An interpreter of some later year.
cat > future.c << 'END'
#include "workload.h"
__attribute__((used, section(".PyRuntime"))) static struct { char cookie[8]; long version, rest[1000]; }
	runtime = { "xdebugpy", 0x036300f0 };
__asm__(".text; .fill 1 << 20");
int main(void) { for (volatile int i = 0; i < 1000000; i++); }
END
gcc -O1 -D_GNU_SOURCE -I"$SRCDIR/lib" -o future future.c || fail 'cannot compile'

cat > job << END
set -e
command='/usr/bin/python3 split.py 10'
"$STAPRUN" --format=folded --flamegraph busy.svg --pprof busy.pb.gz --save busy.saved -c "\$command" busy.ko > busy
"$STAPRUN" --save waiting.saved -c "\$command" waiting.ko > waiting
"$STAPRUN" --format=folded -c "\$command" named.ko > named
"$STAPRUN" --format=folded -c 'sh -c "./future; exec ./future"' busy.ko > future.out 2> future.err
END
"$GUEST" -r "$release" -c 1 -i bash job > log 2>&1 || fail "the guest failed: $(< log)"
same 'the messages' "$(grep -v 'lost [0-9]* timer samples' log)" ''

near 'on the CPU' "$(share busy 'most (split.py:12);' 'least (split.py:17);')" 75 5
holds waiting "^most at $PWD/split.py:13 \[python\]\$"
runs 0 "$STAPRUN" --merge --format=folded waiting.saved
near 'off the CPU' "$(share out 'most (split.py:13);' 'least (split.py:18);')" 75 3
holds busy ';<module> \(split.py:22\);most \(split.py:12\);spin \(split.py:[78]\);_PyEval_EvalFrameDefault [0-9]+$'
holds named '^spin [0-9]{3,}$'

runs 0 "$STAPRUN" --merge --format=folded busy.saved
cmp -s out busy || fail 'the saved run has other stacks'
hue() {
	grep -F "data-name=\"$1\"" busy.svg | sed -n '1s/.*hsl(\([0-9]*\),.*/\1/p'
}
near "Python's hue" "$(hue 'most (split.py:12)')" 232 12
near "C's hue" "$(hue _PyEval_EvalFrameDefault)" 22 18
HOME=$PWD GOTOOLCHAIN=local runs 0 go tool pprof -top -lines busy.pb.gz
holds out " most $PWD/split.py:12\$"

same 'the lines about an unknown version' "$(grep -c Python future.err)" 1
holds future.err 'Python 3.99 in .*/future shows only native frames'
holds future.out ';main [0-9]+$'
