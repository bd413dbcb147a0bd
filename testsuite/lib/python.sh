# shellcheck shell=bash
# Checks of Python's frames, for any interpreter.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

python_prepare() {
	cp "$SRCDIR"/lib/python/{marks.py,split.py} .
	gcc -O2 -D_GNU_SOURCE -shared -fPIC -o native.so "$SRCDIR/lib/python/native.c" ||
		fail 'cannot compile'
	gcc -O2 -o embed "$SRCDIR/lib/python/embed.c" || fail 'cannot compile'
	runs 0 "$STAP" -r "$1" -p4 -m marks -s 8 -DMAXSTRINGLEN=65536 "$SRCDIR/lib/python/marks.stp"
}

# stacks_judge NAME SUMMARY: for NAME.claims, NAME.out and NAME.err.
stacks_judge() {
	same "$1: the messages" "$(< "$1.err")" ''
	same "$1" "$(python3 "$SRCDIR/lib/python/judge.py" "$1.claims" "$1.out" 2>&1)" "$2"
}

# marks_check RELEASE NAME COMMAND: the command is an interpreter.
marks_check() {
	rm -f "$2.claims"
	"$GUEST" -r "$1" -c 2 "$STAPRUN" -c "$3 marks.py $2.claims" marks.ko > "$2.out" 2> "$2.err" ||
		fail "$2: the run failed: $(< "$2.err")"
	stacks_judge "$2" '18 kinds, 7 native'
}
