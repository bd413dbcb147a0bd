#!/bin/bash
# In random programs that tail-call and unwind, no return is false, and none is missed in silence.
# FIRST and COUNT choose the seeds.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

mapfile -t seeds < <(seq "${FIRST:=1}" $((FIRST + ${COUNT:-6} - 1)))
compilers=('g++ -O2' 'clang++ -O2' 'g++ -Os -fno-pie -no-pie' 'g++ -O3 -fcf-protection -s -rdynamic'
	'clang++ -Oz -fuse-ld=lld' 'g++ -O2 -fno-plt' 'clang++ -O1 -fno-pie -no-pie')
echo 'long library_call(long x, long fuel, long (*f)(long, long)) { return f(x, fuel); }' > far.c
runs 0 gcc -O2 -shared -fPIC -o libfar.so far.c
for seed in "${seeds[@]}"; do
	python3 "$SRCDIR/lib/tails.py" program "$seed" > "$seed.cc"
	read -ra compiler <<< "${compilers[seed % ${#compilers[@]}]}"
	runs 0 "${compiler[@]}" -w -o "random$seed" "$seed.cc" -L. -lfar -Wl,-rpath,"$PWD"
done
cat > probe.stp <<'END'
probe process("./random*").function("p[0-9]*").call {
	printf("call %s %d %d\n", ppfunc(), long_arg(1), long_arg(2))
}
probe process("./random*").function("p[0-9]*").return {
	printf("return %s %d %d %d\n", ppfunc(), @entry(long_arg(1)), @entry(long_arg(2)), returnval())
}
END
cat > job <<'END'
for seed; do "$STAPRUN" -w -o $seed.out -c ./random$seed probe.ko 2> $seed.err || exit; done
END

for release in $KERNELS; do
	runs 0 "$STAP" -r "$release" -p4 -m probe probe.stp
	"$GUEST" -r "$release" env STAPRUN="$STAPRUN" bash job "${seeds[@]}" ||
		fail "$release: the guest failed: $(cat ./*.err)"
	for seed in "${seeds[@]}"; do
		python3 "$SRCDIR/lib/tails.py" check "$seed" "$seed.out" "$(lost "$seed.err")" ||
			fail "$release: seed $seed: $(< "$seed.err")"
	done
done
