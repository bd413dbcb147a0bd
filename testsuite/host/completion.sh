#!/bin/bash
# What a Tab does in a real interactive shell.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

mkdir bin
ln -s "$STAP" bin/stap
ln -s "$STAPRUN" bin/staprun
touch script.stp
stap="stap -r ${KERNELS%% *}"

# completes TYPED WANTED: the keys are Tab, and then Ctrl-T to copy the line out.
completes() {
	printf '%s\n' ". '$SRCDIR/../packaging/completion.bash'" \
		"bind -x '\"\\C-t\": printf %s \"\$READLINE_LINE\" > line; exit'" "$1"$'\t\024' |
		PATH=$PWD/bin:$PATH INPUTRC=/dev/null HISTFILE='' setsid -w bash --norc -i 2> err
	same "the completion of $1" "$(cat line)" "$2"
}

completes 'stap --remote-p' 'stap --remote-prefix '
completes 'stap --verb' 'stap --verbose '
completes 'staprun --time-' 'staprun --time-limit '
completes 'stap --format=j' 'stap --format=json '
completes 'stap --example execsn' 'stap --example execsnoop '
completes 'stap --example off-' 'stap --example off-cpu '
completes 'stap -v scr' 'stap -v script.stp '
completes "$stap -l syscal" "$stap -l syscall"
completes "$stap -L timer.prof" "$stap -L timer.profile"
completes "$stap -l kernel.funct" "$stap -l kernel.function"
completes "$stap -l 'kernel.mar" "$stap -l 'kernel.mark(\""
completes "$stap -l 'kernel.trace(\"sched_swi" "$stap -l 'kernel.trace(\"sched_switch\")'"
completes "$stap -e 'probe begin, kernel.function(\"vfs_readl" \
	"$stap -e 'probe begin, kernel.function(\"vfs_readlink\")"
completes "$stap -e 'probe end { a && b } probe ones" "$stap -e 'probe end { a && b } probe oneshot"
