#!/bin/bash
# Go's own pprof reads what --pprof writes, from a run and from a merge.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

export HOME=$PWD GOTOOLCHAIN=local

pprof() {
	runs 0 go tool pprof "$@"
}

runs 0 "$STAP" --pprof run.pb.gz --save saved "$SRCDIR/lib/profile.stp"
pprof -top run.pb.gz
same "pprof's complaints" "$(< err)" ""
holds out 'of 100 total$'
holds out '^ +68 +68\.00% .* 98 +98\.00% +work$'
holds out '^ +30 +30\.00% .* 30 +30\.00% +vfs_read$'
holds out '^ +0 +0% .* 70 +70\.00% +parse$'
holds out ' 10 +10\.00% +emit<T, "x">\(a&b\)$'
pprof -traces -tagfocus process=idle run.pb.gz
same "the idle task's stack" "$(grep -A1 ' halt$' out | xargs)" "2 halt do_idle"
! grep -q work out || fail "the tag let other stacks through"

runs 0 "$STAPRUN" --merge --pprof merged.pb.gz saved saved saved
pprof -top merged.pb.gz
holds out '^ +204 +68\.00% .* work$'

# These stacks were taken in a kernel.
runs 0 "$STAPRUN" --merge --pprof kernel.pb.gz "$SRCDIR/lib/version-1.saved"
pprof -top -cum kernel.pb.gz
holds out '^ +0 +0% .* 80000 +100% +do_syscall_64$'

runs 0 "$STAP" --pprof two.pb.gz -e 'probe oneshot {
	@calls["inner [a]\nouter [a]\n"] = @count()
	@bytes["other [a]\nouter [a]\n"] = @sum(4096)
}'
pprof -top two.pb.gz
holds out '^Type: calls$'
holds out '^ +1 +100% .* inner$'
pprof -top -sample_index bytes two.pb.gz
holds out '^ +4kB +100% .* other$'

runs 0 "$STAP" --pprof keys.pb.gz -e 'probe oneshot { @["sh"][7] = @sum(3) }'
pprof -top keys.pb.gz
holds out '^ +0 +0% .* 3 +100% +sh$'
runs 0 "$STAP" --pprof empty.pb.gz -e 'probe oneshot { println(1) }'
pprof -raw empty.pb.gz
holds out '^samples/count'
