/* The containers that run on this machine, and their names. Only the main thread may use these. */
#ifndef STAPRUN_CONTAINER_CONTAINER_H
#define STAPRUN_CONTAINER_CONTAINER_H

#include "abi/text.h"

/*
 * Opens the control group of the container that has this name or POD/NAME, or whose id starts so.
 * Returns a descriptor, or says what is wrong and returns -1.
 */
int container_open(const char *wanted);

/* Puts the text of a TL_TOKEN_CONTAINER. */
void container_token_put(struct tl_text *t, struct tl_str payload);

#endif
