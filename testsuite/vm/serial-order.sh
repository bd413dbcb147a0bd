#!/bin/bash
# While events go on during slow reports, random scripts print what some serial order of their
# handlers would. FIRST and COUNT choose the seeds.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

mapfile -t seeds < <(seq "${FIRST:=1}" $((FIRST + ${COUNT:-8} - 1)))
gcc -O2 -D_GNU_SOURCE -o paced "$SRCDIR/lib/paced.c"
cat > job <<'END'
./paced &
for seed; do
	while echo $((RANDOM % 100)) > /proc/systemtap/s$seed/file || :; do sleep 0.04; done 2> /dev/null &
	"$STAPRUN" -w -o $seed.out s$seed.ko 2> $seed.err
	kill $!
done
kill %1
END

for release in $KERNELS; do
	for seed in "${seeds[@]}"; do
		python3 "$SRCDIR/lib/serial.py" script "$seed" > "$seed.stp"
		runs 0 "$STAP" -w -r "$release" -p4 -m "s$seed" -s 8 -DMAXTRYLOCK=1000000 "$seed.stp"
	done
	"$GUEST" -r "$release" -c 4 env STAPRUN="$STAPRUN" bash job "${seeds[@]}" ||
		fail "$release: the guest failed"
	for seed in "${seeds[@]}"; do
		same "$release: the messages of seed $seed" "$(< "$seed.err")" ''
		python3 "$SRCDIR/lib/serial.py" check "$seed" "$seed.out" || fail "$release: seed $seed"
	done > summary
	cat summary
	awk '{ writes += $3; turns += $5 } END { exit !(writes && turns > 6 * NR) }' summary ||
		fail "$release: too few reports met events"
done
