#!/bin/bash
# Each public function of the libraries is named by a test or by an example, which are tested too.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

grep -rhoP --include='*.stp' '^function \K[^_\W]\w*' "$SRCDIR/../tapset" | sort -u > public
(($(wc -l < public) > 400)) || fail "only $(wc -l < public) functions were found"
grep -rhoaE '\w+' "$SRCDIR"/{run,host,vm,guest,long,lib} "$SRCDIR/../examples" | sort -u > named
same "the functions that no test names" "$(comm -23 public named | xargs)" ''

same "the primitives that the libraries declare" \
	"$(grep -rhzoP --include='*.stp' '\nfunction _*\K\w+(?=[^)]*\) @primitive)' "$SRCDIR/../tapset" |
		tr '\0' '\n' | sort -u)" \
	"$(grep -oP '^PRIMITIVE\(\K\w+' "$SRCDIR/../runtime/abi/primitives.def" | sort)"
