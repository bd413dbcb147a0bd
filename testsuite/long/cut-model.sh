#!/bin/bash
# spin finds no fault in the models of the cut and of the step, and does find each that is put in.
# shellcheck source=testsuite/lib/checks.sh
. "$SRCDIR/lib/checks.sh"

# verifies MODEL
verifies() {
	spin -DTASK_HANDLERS=3 -DNMI_HANDLERS=1 -a "$1" || fail "spin refuses $1"
	gcc -O1 -w -DSAFETY -DNOREDUCE -DCOLLAPSE -o pan pan.c || fail "cannot build the verifier"
	./pan -m100000 > out
}

# is_sound MODEL
is_sound() {
	verifies "$SRCDIR/../runtime/kernel/$1"
	holds out 'errors: 0$'
	! grep -E 'not completed|depth too small' out || fail "the search of $1 was cut short"
}

# breaks MODEL EDIT
breaks() {
	sed "$2" "$SRCDIR/../runtime/kernel/$1" > broken.pml
	verifies broken.pml
	grep -q 'assertion violated' out || fail "$1 is not broken by $2"
}

is_sound context/cut.pml
# An interrupt seals a busy context, and so splits its handler.
breaks context/cut.pml 's/:: !busy\[depth\] -> claim(depth, IPI); attend(depth); leave(depth)/:: attend(depth)/'

is_sound store/step.pml
# A handler does not look again once it has its lock.
breaks store/step.pml 's/catch_up(_pid, true)/skip/'
# One CPU hears of the cut only after the epoch has advanced.
breaks store/step.pml '/^\t\tattention\[1\] = true;/d; s/epoch = announced;/& attention[1] = true;/'
# A full buffer takes the last spare.
breaks store/step.pml 's/spares\[cpu\] > 1/spares[cpu] > 0/'
# A frozen row changes, and is not kept.
breaks store/step.pml 's/:: mark\[i\] < frozen -> kept.*/:: false/'
