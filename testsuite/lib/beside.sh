# shellcheck shell=bash
# For the checks of tools, which have to leave out what the user did not select.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

# beside OTHER COMMAND ARGUMENT...: runs staprun with those arguments and with COMMAND under -c.
# Before COMMAND, while the probes are armed, OTHER runs as no descendant of it.
beside() {
	rm -f started finished
	mkfifo started finished
	(read -r < started; status=0; eval "$1" || status=$?; echo > finished; exit $status) &
	runs 0 "$STAPRUN" -c "echo > started; read line < finished; exec $2" "${@:3}"
	ends $! 0
	same "the losses" "$(grep -v samples err | lost /dev/stdin)" 0
}
