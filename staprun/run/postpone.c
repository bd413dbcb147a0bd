#include "staprun/run/postpone.h"

#include <stdlib.h>
#include <string.h>

#include "staprun/output/output.h"

struct postponed {
	struct postponed *next;
	effect_fn *effect;
	size_t length;
	char text[];
};

void postpone(struct run *run, effect_fn *effect, struct tl_str text)
{
	bool waits = run->link && run->phase == PHASE_BEGINNING;
	struct postponed *one = waits ? malloc(sizeof(*one) + text.length) : NULL;

	if (!one) {
		postponed_run(run);
		effect(text);
		return;
	}
	*one = (struct postponed){ .effect = effect, .length = text.length };
	memcpy(one->text, text.bytes, text.length);
	*(run->postponed ? &run->last_postponed->next : &run->postponed) = one;
	run->last_postponed = one;
}

void postponed_run(struct run *run)
{
	output_flush();
	for (struct postponed *one; (one = run->postponed); free(one)) {
		run->postponed = one->next;
		one->effect((struct tl_str){ one->text, one->length });
	}
}
