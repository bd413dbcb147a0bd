# shellcheck shell=bash
# What the checks of staprun share, on the host and in a guest.
set -u

fail() {
	echo "FAIL: $*" >&2
	exit 1
}

# same WHAT GOT WANTED
same() {
	[ "$2" = "$3" ] || fail "$1: got '$2', wanted '$3'"
}

# holds FILE PATTERN
holds() {
	grep -qE -- "$2" "$1" || fail "$1 lacks '$2'; it has: $(head -c 1000 "$1")"
}

# runs STATUS COMMAND...: leaves what it wrote in out and err.
runs() {
	local wanted=$1 status=0
	shift
	timeout -k 5 120 "$@" > out 2> err || status=$?
	[ "$status" = "$wanted" ] || fail "$*: status $status, wanted $wanted: $(head -c 1000 err)"
}

# awaits COMMAND...: the limit only catches a hang. A file that is its last word is then quoted.
awaits() {
	local end=$((SECONDS + 120)) last=${*: -1}
	until "$@"; do
		((SECONDS < end)) ||
			fail "gave up waiting for: $*"$'\n'"$([ ! -f "$last" ] || tail -c 1000 "$last" | cat -v)"
		sleep 0.05
	done
}

# gone PID
gone() {
	! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

# ends PID STATUS: for a background job of this shell.
ends() {
	local status=0
	awaits gone "$1"
	wait "$1" || status=$?
	same "the exit status" "$status" "$2"
}

# interrupts PID: that job ends within two seconds of a signal, in a guest that counts instructions.
interrupts() {
	local before after
	read -r before _ < /proc/uptime
	kill -TERM "$1"
	ends "$1" 0
	read -r after _ < /proc/uptime
	((10#${after/./} - 10#${before/./} < 200)) || fail "it ran on from $before s to $after s"
}

# builds NAME SCRIPT [FLAG]...
builds() {
	"$STAP" -p4 -m "$1" "${@:3}" -e "$2" > /dev/null || fail "cannot build $1"
}

# lost FILE: the sum of the losses that it tells of.
lost() {
	awk '/^stap: lost [0-9]+ .+ \(.+\): .+/ { n += $3 } END { print n + 0 }' "$1"
}

# has_lines FILE: each line of standard input is a whole line of the file.
has_lines() {
	local missing
	missing=$(grep -vxFf "$1") && fail "$1 lacks:"$'\n'"$missing"$'\n'"it has: $(head -c 9000 "$1")"
	return 0
}

# kernel_root RELEASE: what its files are under, which is nothing if it is installed.
kernel_root() {
	local root=${TAPLINE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/tapline}/kernels/$1
	[ ! -d "$root" ] || echo "$root"
}

# modules_make RELEASE: builds what ./Kbuild lists.
modules_make() {
	MAKEFLAGS='' runs 0 make -C "$(kernel_root "$1")/lib/modules/$1/build" M="$PWD" modules
}
