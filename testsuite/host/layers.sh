#!/bin/bash
# The check of layers passes a sound tree, and names each kind of fault.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

check=("$SRCDIR/../scripts/check-layers" layers)
printf '%s\n' one: one/low 'one/arch/*' one/high 'two: one' two three: three > layers
mkdir -p one/{low,high,arch/{a,b}} two three
touch one/{low/low.h,arch/a/a.h,arch/b/b.h} two/two.h three/three.h
echo '#include "one/low/low.h"' | tee one/high/high.h > two/two.c
echo '#include "one/arch/a/a.h"' | tee one/arch/a/a.c > one/high/architectures.c
runs 0 "${check[@]}"

# refuses FILE HEADER MESSAGE
refuses() {
	echo "#include $2" > "$1"
	runs 1 "${check[@]}"
	holds err "^$1:.*$3"
	rm "$1"
}

refuses one/low/x.c '"one/high/high.h"' 'one/high is not below one/low'
refuses one/low/x.c '"../high/high.h"' 'one/high is not below one/low'
refuses one/low/x.c '"one/high/generated.h"' 'one/high is not below one/low'
refuses one/high/x.c '<two/two.h>' 'two is not below one/high'
refuses three/x.c '"one/low/low.h"' 'one/low is not below three'
refuses one/high/x.c '"one/arch/a/a.h"' 'belongs to one architecture'
refuses one/arch/b/x.c '"one/arch/a/a.h"' 'belongs to one architecture'
mkdir one/new
refuses one/new/x.c '<stdio.h>' 'not among the layers'
rm three/three.h
runs 1 "${check[@]}"
holds err 'three has no sources'
