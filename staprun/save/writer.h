/* Writing the records of a saved file. It never seeks, so a pipe will do. */
#ifndef STAPRUN_SAVE_WRITER_H
#define STAPRUN_SAVE_WRITER_H

#include "abi/store.h"
#include "staprun/base/loss.h"

struct writer {
	int fd;
	int error; /* the errno that ended all writing, or 0 */
	struct tl_text record;
};

/* Creates the file, and starts it with what identifies the run. */
void writer_open(struct writer *w, const char *path, const char *digest, u64 time);
/* A file that lacks its last record counts as cut short. */
void writer_close(struct writer *w);

void writer_put_table(struct writer *w, u16 table, const struct tl_global *g);
/* Writes nothing if the store is empty. */
void writer_put_rows(struct writer *w, u16 table, const struct tl_store *s, u64 time);
void writer_put_loss(struct writer *w, const struct loss *loss);

#endif
