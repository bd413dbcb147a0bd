/* Preparing contexts and stores, for the runtime of either half. */
#ifndef TL_CORE_SETUP_H
#define TL_CORE_SETUP_H

#include "abi/store.h"

/*
 * Sets only the context's scratch space and state. Both stay the caller's, and are aligned to a
 * word. `state` is NULL or has tl_state_bytes(), and `seed` starts its random numbers.
 */
void tl_context_init(struct tl_context *c, void *scratch, u64 scratch_bytes, void *state, u64 seed);
/* Gives back what the state took from tl_alloc(). */
void tl_context_deinit(struct tl_context *c);
/* Empties the scratch space and forgets any error, as between two handlers. */
void tl_context_reset(struct tl_context *c);

/* The memory that a store needs for its table: about 16 KiB, or 0 for a scalar. */
u64 tl_table_bytes(const struct tl_global *g);
/*
 * Gives the store its initial value, and returns false if there is no memory for that. `table`
 * stays the caller's, and is aligned to 64 bytes.
 */
bool tl_store_init(struct tl_context *c, struct tl_store *s, const struct tl_global *g,
		   void *table);
/* Likewise, but with no initial value. */
void tl_store_init_empty(struct tl_store *s, const struct tl_global *g, void *table);
/* Gives back all that came from tl_alloc(). It accepts a store that is still zeroed. */
void tl_store_deinit(struct tl_context *c, struct tl_store *s);
/* The number of rows in an array. */
u64 tl_store_count(const struct tl_store *s);

#endif
