/*
 * Printing from the kernel: a handler puts a format's number and its arguments in its context's
 * ring, and staprun formats them. The ring is mapped twice in a row, so no record wraps.
 */
#ifndef TL_ABI_RING_H
#define TL_ABI_RING_H

#include "abi/handler.h"

/*
 * A record of `bytes` would pass ring_limit, which is the nearer of the reader's position plus the
 * ring's size, and the next point at which to wake the reader. This moves the limit, and returns 0
 * if there is still no room. A handler's output is kept whole or not at all: so then it counts this
 * record and the handler's earlier ones as lost, takes those back, and sees to it that later
 * records with the same stamp fail too.
 */
TL_ASIDE u64 tl_ring_make_room(struct tl_context *c, u64 bytes);

/* Returns where the arguments go, or NULL. */
TL_INLINE u64 *tl_record(struct tl_context *c, u32 tag, u64 words)
{
	u64 bytes = sizeof(struct tl_record) + words * sizeof(u64);
	u64 at = c->ring_next;

	tl_handler_stamp(c);
	if (tl_unlikely(at + bytes > c->ring_limit) && !tl_call_aside(tl_ring_make_room, c, bytes))
		return NULL;

	struct tl_record *record = (struct tl_record *)(c->ring + (at & c->ring_mask));

	c->ring_next = at + bytes;
	record->tag = tag;
	record->bytes = bytes;
	record->stamp = c->stamp;
	return tl_not_null(&record->words[0]);
}

/* Generated code does this at the end of a handler that may have printed. */
TL_INLINE void tl_publish_records(struct tl_context *c)
{
	/* Records before head; pairs with the acquire by which staprun reads it. */
	__atomic_store_n(c->ring_head, c->ring_next, __ATOMIC_RELEASE);
}

#endif
