#!/bin/bash
# Under PREEMPT_RT a signal's lock sleeps, and leaves interrupts on. raise() works beneath it, and
# elsewhere. The kernel has a cache of its own, which keeps "-r 6.12" from choosing it.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

export TAPLINE_CACHE=${TAPLINE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/tapline}/real-time
release=$("$SRCDIR/../scripts/fetch-kernel" 6.12-rt) || fail "cannot fetch the kernel"

cat > job <<'END'
grep -o PREEMPT_RT /proc/version
for signal in USR2 HUP; do trap "echo $signal; got=1" $signal; done
got= && kill -WINCH $$ && until [ "$got" ]; do :; done
got= && umask 0123 && until [ "$got" ]; do :; done
END
# shellcheck disable=SC2016 # these are the script's variables
runs 0 "$STAP" -r "$release" -g --vm -c 'exec bash job' -e '
	probe signal.send { if (pid() == target() && sig_name == "SIGWINCH") raise(12) }
	probe syscall.umask { if (mask == 0123) raise(1) }'
same "the signals" "$(xargs < out)" 'PREEMPT_RT USR2 HUP'
