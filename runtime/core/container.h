/* The kernel has no notion of a container, but every runtime names a control group after its id. */
#ifndef TL_CORE_CONTAINER_H
#define TL_CORE_CONTAINER_H

#include "core/bytes.h"

#define TL_CONTAINER_DIGITS 64
#define TL_CONTAINER_SHORT_DIGITS 12
#define TL_HEX_DIGITS "0123456789abcdef"

/* stap asks for the PID of a process of a container with `staprun TL_MEMBER_OPTION CONTAINER`. */
#define TL_MEMBER_OPTION "--member-of"

enum tl_container_fact {
	TL_CONTAINER_NAME,
	TL_POD_NAME,
	TL_POD_NAMESPACE,
	TL_CONTAINER_FACTS
};

/* Where the id is in the name of a container's group, or NULL for any other name. */
static inline const char *tl_container_digits(const char *name)
{
	/* Beside a container, and named after it, are its monitor, mounts and health checks. */
	if (strstr(name, "conmon") || strstr(name, ".mount") || strstr(name, ".service"))
		return NULL;
	while (*name) {
		size_t run = strspn(name, TL_HEX_DIGITS);

		if (run == TL_CONTAINER_DIGITS)
			return name;
		name += run ?: 1;
	}
	return NULL;
}

#endif
