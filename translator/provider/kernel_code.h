/* Whether a probe is safe in one of the kernel's functions. */
#ifndef TRANSLATOR_PROVIDER_KERNEL_CODE_H
#define TRANSLATOR_PROVIDER_KERNEL_CODE_H

#include "translator/image/image.h"

/* How a function came to be probed. */
enum code_choice {
	CHOSEN_BY_NAME,
	CHOSEN_BY_WILDCARD,
	CHOSEN_BY_AUTHOR, /* who put a marker in it */
};

/* With neither, only the running kernel can tell. */
struct code_verdict {
	bool known_safe;
	const char *refusal;
};

enum code_choice code_choice_of(const char *pattern);
struct code_verdict code_judge(struct unit *u, struct image *image, const struct symbol *symbol,
			       enum code_choice choice, bool returns);

#endif
