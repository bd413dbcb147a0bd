/* --save. Those that return a bool say why if they fail, and nothing more is saved then. */
#ifndef STAPRUN_SAVE_SAVE_H
#define STAPRUN_SAVE_SAVE_H

#include "abi/script.h"
#include "staprun/base/options.h"
#include "staprun/save/writer.h"
#include "user/merge.h"

struct save {
	const struct options *options;
	/* By id; NULL for a global that is not saved. With no list, the functions do nothing. */
	struct tl_store **stores;
	struct tl_merge merge; /* what it has lost found no memory on the way to the file */
	struct writer writer;
	u64 boot_time;
};

bool save_open(struct save *save, const struct options *options, struct tl_context *c,
	       const struct tl_script *script);
/* Writes what is left, and marks the file as whole. */
bool save_close(struct save *save);

/* Takes a run of partials that the script's own tables have accepted. */
void save_partials(struct save *save, const u64 *words, u64 count, u32 cpu);
/* Takes a sample that a report has just added to this value of an aggregation. */
void save_sample(struct save *save, const struct tl_global *g, const u64 *value, s64 sample);
void save_loss(struct save *save, const struct loss *loss);
/* Writes what is new. */
bool save_flush(struct save *save);

#endif
