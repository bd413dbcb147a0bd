# Shared by the tests of the module builder.
set -euo pipefail

# shellcheck disable=SC2034 # these are for the tests that read this file
{
	report='probe begin { println("hello"); exit() }'
	event='global n; probe kernel.trace("sched_switch") { n[execname()]++ }'
	kernel=${KERNELS%% *}
}

fail() {
	echo "$*" >&2
	exit 1
}

# refused PATTERN COMMAND...: the command fails with one line, which matches.
refused() {
	local pattern=$1
	shift
	if "$@" > out 2> err; then
		fail "accepted: $*"
	fi
	if ! grep -q -e "$pattern" err || [ "$(wc -l < err)" != 1 ]; then
		fail "wanted one line with '$pattern', got: $(cat err)"
	fi
}

# program NAME BODY: makes a shell script in ./bin.
program() {
	mkdir -p bin
	printf '#!/bin/sh\n%s\n' "$2" > "bin/$1"
	chmod +x "bin/$1"
}

# headers_of RELEASE
headers_of() {
	{ "$STAP" -r "$1" --check || true; } | awk '$2 == "headers" { print $3 }'
}

# shellcheck disable=SC2034
damages=(halved emptied zeroed flipped removed)

# damage KIND FILE...
damage() {
	python3 - "$@" <<'END'
import os, sys
kind = sys.argv[1]
for path in sys.argv[2:]:
    with open(path, 'rb') as file:
        data = bytearray(file.read())
    os.remove(path)
    if data:
        data[len(data) // 2] ^= 1
    left = {'halved': len(data) // 2, 'emptied': 0}.get(kind, len(data))
    if kind != 'removed':
        with open(path, 'wb') as file:
            file.write(bytes(left) if kind == 'zeroed' else data[:left])
END
}
