/*
 * The tray is where an answer to staprun is put together, with interrupts off, until it can be
 * copied out. There is one, since requests come one at a time.
 */
#ifndef TL_KERNEL_STORE_TRAY_H
#define TL_KERNEL_STORE_TRAY_H

#include "kernel/store/store.h"

struct tl_tray {
	u64 *words;
	u64 room, used;
	bool overflowed; /* a note is missing */
};

extern struct tl_tray tl_tray;

/* How many words of rows are moved at once, with interrupts off. */
u32 tl_tray_slice_words(void);
/* Empties it, and sees that it has room for a slice and a note. May sleep. */
int tl_tray_begin(void);
/* Makes room for that many more words, and a note. May sleep. */
int tl_tray_reserve(u64 words);
/* Likewise in a step, which pauses if it has to. */
bool tl_tray_make_room(struct tl_context *c, u64 words);
int tl_tray_answer(struct tl_answer *answer);
void tl_tray_destroy(void);

#endif
