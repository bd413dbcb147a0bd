#!/bin/bash
# Random programs in C, C++, Rust and Go: each planted value is read rightly or refused, and nearly
# all that gdb reads are read. MATRIX, SEEDS and BUILDS go to lib/values/main.py.
set -euo pipefail
values=(python3 -B "$SRCDIR/lib/values/main.py")

for seed in ${SEEDS:-1}; do
	"${values[@]}" make "${MATRIX:-quick}" "$seed" "${BUILDS:-}"
done
for release in $KERNELS; do
	for script in *.stp; do
		"$STAP" -w -r "$release" -p4 -m "values_${script%.stp}" "$script" > /dev/null
	done
	# shellcheck disable=SC2016 # the guest's shell expands these
	"$GUEST" -r "$release" bash -c 'for job in *.sh; do
		"$0" -o "${job%.sh}.out" -c "sh $job" "values_${job%.sh}.ko" || exit
	done' "$STAPRUN" 2>&1 | tee messages
	! grep -q 'stap: lost' messages || exit
	"${values[@]}" judge
done
