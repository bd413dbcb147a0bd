/* Writing the entries of core/rows.h. */
#ifndef TL_CORE_ENTRY_H
#define TL_CORE_ENTRY_H

#include "core/rows.h"

u64 tl_entry_words(const struct tl_global *g, u32 key_words, const u64 *value);
/* Returns the word after it. */
u64 *tl_entry_write(u64 *out, const struct tl_global *g, const u64 *key, u32 key_words,
		    const u64 *value);

#endif
