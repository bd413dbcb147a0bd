#!/bin/bash
# Each call of a user function is seen once, and its return is paired with it, whatever unwinds or
# moves the stack. The programs do just what they do when they are not traced.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

sources=$SRCDIR/vm/user-returns
export GOCACHE=$PWD/gocache GO111MODULE=off
cxx=(-fno-builtin -pthread "$sources/calls.cc" "$sources/shapes.s")
runs 0 g++ -O2 -o built-gcc "${cxx[@]}"
runs 0 clang++ -Os -o built-clang "${cxx[@]}"
runs 0 rustc -O -C strip=debuginfo -o built-rust "$sources/panics.rs"
runs 0 go build -ldflags='-s -w' -o go-stripped "$sources/routines.go"
rm -rf gocache
cat > job <<'END'
for program in ./built-* ./go-*; do GOMAXPROCS=4 $program; done > "$1"
END
sh job untraced

# PROGRAM, and then lines of a function, its calls and its returns, all of which are right.
expects() {
	awk -v program="$1" '{ print program, $1, $2, $3, $3 }'
}
{
	for program in built-gcc built-clang; do
		expects $program <<-'END'
			t_branches 784 784
			t_catches 10 10
			t_deep 3000 3000
			t_forks 1 2
			t_has_data 10 10
			t_in_handler 3 3
			t_in_library 10 10
			t_is_cancelled 1 0
			t_is_interrupted 1 1
			t_leaps 10 5
			t_leaps_indirectly 10 5
			t_looks_back 1 1
			t_loops 10 10
			t_ping 501 501
			t_pong 500 500
			t_starts_oddly 10 10
			t_throws 40 20
			t_yields 3 2
		END
	done
	expects built-rust <<< 't_panics 30 20'
	expects go-stripped <<-'END'
		goid 20 20
		main.t_grows 400 400
		main.t_panics 20 10
		main.t_recovers 20 20
		main.t_sleeps 20 20
	END
} | sort > wanted

for release in $KERNELS; do
	runs 0 "$STAP" -r "$release" --vm -c 'sh job traced' "$sources/probe.stp"
	sort out | diff -u wanted - || fail "on $release: $(< err)"
	diff -u untraced traced || fail "on $release the programs have changed"
	same "the messages" "$(grep -v "emulated guest" err)" \
		"WARNING: 2 of the probes could not be armed, and will not fire"
done
