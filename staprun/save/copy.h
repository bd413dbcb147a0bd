/* A table that belongs to no script, and has no limit on its rows. */
#ifndef STAPRUN_SAVE_COPY_H
#define STAPRUN_SAVE_COPY_H

#include "abi/store.h"

/* Returns an empty store with a description of its own, modelled on `g`, or NULL. */
struct tl_store *copy_create(struct tl_context *c, const struct tl_global *g);
void copy_destroy(struct tl_context *c, struct tl_store *s);
/* Gives it those of a table with the same keys, if they say more than its own. */
void copy_join_headings(struct tl_store *s, const char *headings);

#endif
