/* A store as a flat run of entries, which is how resident globals cross between the halves. */
#ifndef TL_CORE_ROWS_H
#define TL_CORE_ROWS_H

#include "abi/table.h"

/*
 * A key (none for a scalar) and then a value: a number, a packed string, or a tally and a pair of
 * words for each bucket in use.
 */
struct tl_entry {
	u32 words; /* its whole length, this header included */
	u32 key_words;
	u64 data[];
};

/* Zeroed to start an export. A store can have only one under way. */
struct tl_cursor {
	u32 shard; /* whose lock to hold for the next call */
	u32 bucket;
	u64 rows_left;
	u64 needed; /* if not 0, the last call stopped at something of this many words */
	bool started;
	bool frozen;
	bool scanned; /* only the rows that were kept are left, of this shard or of an ordered array
		       */
	bool done;
};

/*
 * Writes whole entries, and returns the words used. It stops when they do not fit, after about as
 * much other work, and at the end of each stripe. The store may change between calls. If it is
 * frozen, this gives the rows that it had then, and thaws it. If not, a row that is there
 * throughout is written once.
 */
u64 tl_rows_export(struct tl_context *c, struct tl_store *s, struct tl_cursor *cursor, u64 *out,
		   u64 room);

/*
 * Entries come in insertion order if the array has one. From the kernel's array that freezes they
 * may not, and then each follows a word with its row's serial number.
 */
TL_INLINE bool tl_has_serials(const struct tl_global *g)
{
	return g->flags & TL_GLOBAL_FREEZES && tl_keeps_order(g);
}

/* The entry that these words start with, or NULL if it is malformed. */
const struct tl_entry *tl_entry_check(const struct tl_global *g, const u64 *words, u64 count);
/* Adds a checked entry's number or statistic to a value, or sets its string. May fail. */
void tl_entry_combine(struct tl_context *c, const struct tl_global *g, u64 *value,
		      const struct tl_entry *entry);

enum tl_put {
	TL_PUT_EXPANDING = 1 << 0, /* tokens; rows whose keys become equal are combined */
	TL_PUT_ADDING = 1 << 1,	   /* to what the row has, which is otherwise replaced */
};

/* Puts a checked entry in its row. May fail. */
void tl_entry_put(struct tl_context *c, struct tl_store *s, const struct tl_entry *entry,
		  unsigned how);
/* Checks and puts each. Returns false after raising an error, which a malformed entry is too. */
bool tl_rows_put(struct tl_context *c, struct tl_store *s, const u64 *words, u64 count,
		 unsigned how);

#endif
