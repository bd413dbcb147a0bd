#!/bin/bash
# A stack goes on through signals' frames and Go's changes of stack, and is marked only if it is cut.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

c_build() {
	"${@:2}" -O2 -fno-ipa-cp -fno-ipa-sra -fno-ipa-vrp -D_GNU_SOURCE "$SRCDIR/lib/signals.c" -o "c-$1" || fail "cannot compile: ${*:2}"
}
c_build glibc gcc
c_build narrow gcc -m32
c_build musl musl-gcc
c_build static musl-gcc -static
export GOCACHE=${GOCACHE:-$PWD/cache} CGO_ENABLED=0
go build -o go-whole "$SRCDIR/lib/stacks.go" || fail 'cannot compile'
go build -ldflags='-s -w' -o go-bare "$SRCDIR/lib/stacks.go" || fail 'cannot compile'

cat > probe.stp << 'END'
global stacks
probe process("./c-*").function("note") {
	stacks[execname(), umodname(uaddr()), sprint_ubacktrace()] = 1
}
probe syscall.getppid, syscall.mmap, syscall.futex, syscall.nanosleep, syscall.rt_sigreturn,
      process("./go-*").function("runtime.sighandler").call,
      process("./go-*").function("runtime.copystack").call {
	if (execname() =~ "^go-")
		stacks[execname(), "", sprint_ubacktrace()] = 1
}
probe end {
	foreach ([name, file, stack] in stacks) {
		printf("%s %s:", file, name)
		for (line = tokenize(stack, "\n"); line != ""; line = tokenize("", "\n"))
			if (line !~ "inlined")
				print(" ", line =~ "^([^+ ]+)[+]0x[0-9a-f]+ " ? matched(1) :
					   line =~ "truncated" ? line : "?")
		println("")
	}
}
END

for release in $KERNELS; do
	runs 0 "$STAP" -r "$release" --vm -s 16 -c "for program in ./c-* ./go-*; do \$program; done" probe.stp
	same 'the messages' "$(grep -v 'emulated guest' err)" ''
	for build in glibc narrow musl static; do
		for name in plain alternate; do
			holds out "c-$build $name: note on_signal [^ ]+( .+)? busy job main "
		done
		for name in raised with-info without disarmed near; do
			holds out "c-$build $name: note on_signal .+ (raise|gsignal) job main "
		done
		for name in nested nested-both nested-inner; do
			holds out "c-$build $name: note on_signal .+ on_first .+ job main "
		done
		holds out "c-$build thread: note on_signal .+ job in_thread "
	done
	sed -i -E 's/\.abi0//g; s/runtime\.//g; s/( main\.descend){9,}/ .../' out
	for build in go-whole go-bare; do
		holds out "$build: .* main.descend main.descend main.shallow [^ ]+ goexit\$"
		holds out "$build: .* \.\.\. \[truncated\]\$"
		holds out "$build: sighandler .*sigtramp sigreturn[^ ]* .* main.signalled main.main main goexit\$"
		holds out "$build: .* systemstack .* main.allocate main.main main goexit\$"
		holds out "$build: copystack newstack morestack main.descend .*main.deep [^ ]+ goexit\$"
		holds out "$build: .* schedule park_m mcall\$"
		holds out "$build: .* sysmon mstart1 mstart0 mstart\$"
	done
	# Go's own signals may come anywhere, even in the midst of a change of goroutine.
	same 'the other ends' "$(grep -Ev '(goexit|mcall|mstart|morestack|rt0_go|\.\.\. \[truncated\])$' out |
		grep '^ go-' | grep -v sigreturn)" ''
	same 'the cuts under glibc' "$(grep -E 'c-(glibc|narrow) .*truncated|setjmp' out)" ''
done
