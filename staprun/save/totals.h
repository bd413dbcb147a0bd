/* What any number of saved files add up to. */
#ifndef STAPRUN_SAVE_TOTALS_H
#define STAPRUN_SAVE_TOTALS_H

#include "core/rows.h"
#include "staprun/base/loss.h"

/* The caller sets the context and zeroes the rest. */
struct totals {
	struct tl_context *context;
	char *digest;
	const char *first_path; /* of the file that the digest came from */
	struct tl_store **stores;
	u32 store_count;
	struct loss *losses;
	u32 loss_count;
};

void totals_clear(struct totals *totals);

/* These return false if memory runs out. */
bool totals_add_table(struct totals *totals, const struct tl_global *g);
/* Takes a checked entry that has a value. Of plain stores, that with the greatest time wins. */
bool totals_add_entry(struct totals *totals, struct tl_store *s, const struct tl_entry *entry,
		      u64 time);
bool totals_add_loss(struct totals *totals, u64 count, bool cut_short, struct tl_str what,
		     struct tl_str cause, struct tl_str remedy);

#endif
