#!/bin/bash
# Go's functions are found by name, and at the linker's addresses, however the program was stripped.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

mkdir -p yaml.v3
printf 'module example.com/shop\ngo 1.19\n' > go.mod
cat > yaml.v3/load.go <<'END'
package yaml

//go:noinline
func Load(n int) int { return n + 1 }

func Small(n int) int { return 3 * Load(n) }
END
cat > main.go <<'END'
package main

import "example.com/shop/yaml.v3"

type Till struct{ n int }
type OldTill struct{ n int }

//go:noinline
func (t *Till) open(n int) int { return t.n + n }

//go:noinline
func (t *OldTill) open(n int) int { return t.n - n }

//go:noinline
func twice[K int | string](k K) K { return k + k }

func main() { println(new(Till).open(1), new(OldTill).open(2), twice(3), twice("a"), yaml.Small(4)) }
END

# sites FILE NAME: the offsets of the functions that it probes.
sites() {
	runs 0 "$STAP" -p3 -e "probe process(\"./$1\").function(\"$2\").call { println(1) }"
	grep -oP '^\t"\d+ \K[-\d ]+(?=process)' out | awk '{ print $1 - $5 }' | sort -n | xargs
}

# linked SYMBOL: the offsets of the symbols that match.
linked() {
	local base
	base=$(readelf -lW whole | awk '$1 == "LOAD" && / E / { print $3 " - " $2 }')
	nm whole | grep -E " [Tt] $1\$" | while read -r address _; do
		echo $((0x$address - (base)))
	done | sort -n | xargs
}

export CGO_ENABLED=1 CC=gcc GOFLAGS=-buildvcs=false
for flags in '' '-buildmode=pie -ldflags=-extldflags=-fuse-ld=lld\ -linkmode=external'; do
	eval "go build $flags -o whole ." || fail "cannot build with '$flags'"
	strip whole -o bare
	for file in whole bare; do
		same "a method in $file" "$(sites $file 'main.(*Till).open')" "$(linked 'main.\(\*Till\).open')"
		same "methods in $file" "$(sites $file 'main.(*).open')" "$(linked 'main.*\.open')"
		same "a path in $file" "$(sites $file example.com/shop/yaml.v3.Load)" "$(linked '.*v3.Load')"
		for name in main.twice 'main.twice[...]'; do
			same "$name in $file" "$(sites $file "$name")" "$(linked 'main.twice\[go.shape.*')"
		done
		same "Go with a wrapper in $file" "$(sites $file runtime.args)" "$(linked runtime.args)"
		same "assembly with a wrapper in $file" "$(sites $file runtime.osyield)" \
			"$(linked runtime.osyield.abi0)"
	done
done
runs 0 "$STAP" -l 'process("./bare").function("main.(*Till).*")'
holds out 'function\("main\.\(\*Till\)\.open"\)'
runs 0 "$STAP" -l 'process("./whole").function("example.com/shop/yaml.v3.Small").inline'
