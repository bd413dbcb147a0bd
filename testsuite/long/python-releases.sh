#!/bin/bash
# Every release of CPython gives the stacks that it sees itself, and those that py-spy sees.
# shellcheck source=testsuite/lib/python.sh
. "$SRCDIR/lib/python.sh"

release=${KERNELS##* }
top=${TAPLINE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/tapline}/pythons
[ -x "$top/3.14t/bin/python3" ] || fail 'run scripts/test-pythons first'

python_prepare "$release"
for version in 3.10 3.11 3.12 3.13 3.13t 3.14 3.14t; do
	marks_check "$release" $version "$top/$version/bin/python3"
done
for version in 3.10 3.12 3.14; do
	marks_check "$release" library-$version \
		"env LIBPYTHON=$top/$version/lib/libpython$version.so.1.0 PYTHONHOME=$top/$version ./embed"
done

"$GUEST" -r "$release" "$STAPRUN" -c "$top/3.9/bin/python3 marks.py claims marks.py" marks.ko > out 2> err
same 'the lines about 3.9' "$(wc -l < err)" 1
holds err 'the Python in .*/python3.9 shows only native frames'
holds out '^_PyEval_EvalFrameDefault'
! grep '\[python\]\|^== [0-9]* .' out || fail '3.9 has names'

# Most samples of a program that does little but call fall where frames are half made.
cat > calls.py << 'END'
import time
def fib(n):
    return n if n < 2 else fib(n - 1) + sum(map(fib, [n - 2]))
def wait():
    open('ready', 'w').close()
    time.sleep(5)
fib(23)
sorted([0], key=lambda _: wait())
END
builds both 'probe timer.profile.freq.hz(9973) { if (pid() == target() && python_function() == "fib") @[ubacktrace()] = @count() }
	probe syscall.clock_nanosleep, syscall.pselect6 { if (pid() == target()) print(sprint_ubacktrace()) }' \
	-r "$release" -s 16
cat > job << END
rm -f ready
"$STAPRUN" --format=folded -c "\$1 calls.py" both.ko > ours &
until [ -e ready ]; do sleep 0.2; done
sleep 0.5
"$top/3.9/bin/py-spy" dump --nonblocking -p "\$(pgrep -n -f '^[^ ]*python3 calls.py')" > theirs
wait
END
for version in 3.10 3.11 3.12 3.13; do
	"$GUEST" -r "$release" -c 1 -i bash job "$top/$version/bin/python3" || fail 'the guest failed'
	same "$version: py-spy's stack" \
		"$(sed -n 's|^\(.*\) at .*/\(.*\) \[python\]$|\1 (\2)|p' ours | xargs)" \
		"$(sed -n 's/^ \+//p' theirs | xargs)"
	awk '/^_start;|^\[truncated\]/ { all += $NF; if (/^_start;.*;<module> \(calls.py:7\);.*fib \(calls.py/) whole += $NF }
		END { print whole, "of", all; exit !(all > 100 && whole > 0.98 * all) }' ours ||
		fail "$version: too few stacks are whole"
done
