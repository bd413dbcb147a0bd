#include "staprun/run/postpone.h"

#include <stdlib.h>
#include <string.h>

#include "staprun/output/output.h"
#include "staprun/session/session.h"

struct postponed {
	struct postponed *next;
	effect_fn *effect;
	size_t length;
	char text[];
};

static struct postponed *first, **end = &first;

void postpone(effect_fn *effect, struct tl_str text)
{
	bool waits = session.link && session.phase == PHASE_BEGINNING;
	struct postponed *one = waits ? malloc(sizeof(*one) + text.length) : NULL;

	if (!one) {
		postponed_run();
		effect(text);
		return;
	}
	*one = (struct postponed){ .effect = effect, .length = text.length };
	memcpy(one->text, text.bytes, text.length);
	*end = one;
	end = &one->next;
}

void postponed_run(void)
{
	output_flush();
	for (struct postponed *one; (one = first); free(one)) {
		first = one->next;
		one->effect((struct tl_str){ one->text, one->length });
	}
	end = &first;
}
