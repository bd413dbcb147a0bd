#include "staprun/save/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "abi/strings.h"
#include "core/entry.h"
#include "core/put.h"
#include "core/scan.h"
#include "staprun/base/buffer.h"
#include "staprun/base/signals.h"
#include "staprun/output/patience.h"
#include "staprun/save/format.h"

/* Rows go in records of about this size, which bounds what one torn write can cost. */
#define RECORD_BYTES (64 << 10)

static void bytes_write(struct writer *w, const void *bytes, u64 length)
{
	struct patience patience = { .most_idle_ms = SIGNALS_PATIENCE_SECONDS * 1000ULL };
	struct tl_str text = { bytes, length };

	if (!w->error)
		w->error = patience_write(&patience, w->fd, &text);
}

/* Returns room for them at the end of the record, or NULL. */
static u64 *words_add(struct writer *w, u64 count)
{
	if (!tl_text_reserve(&w->record, count * sizeof(u64))) {
		w->error = ENOMEM;
		return NULL;
	}
	w->record.next += count * sizeof(u64);
	return (u64 *)w->record.next - count;
}

static void number_add(struct writer *w, u64 number)
{
	u64 *word = words_add(w, 1);

	if (word)
		*word = number;
}

static void string_add(struct writer *w, const char *text)
{
	struct tl_str s = tl_c_string(text);
	u64 *words = words_add(w, tl_string_words(s));

	if (words)
		tl_pack_string(words, s);
}

static u64 record_length(const struct writer *w)
{
	return w->record.next - w->record.start;
}

static void record_begin(struct writer *w)
{
	w->record.next = w->record.start;
	words_add(w, sizeof(struct saved_record) / sizeof(u64));
}

static void record_write(struct writer *w, enum saved_kind kind, u16 table)
{
	struct saved_record *record = (struct saved_record *)w->record.start;

	if (w->error)
		return;
	record->kind = kind;
	record->table = table;
	record->words = (record_length(w) - sizeof(*record)) / sizeof(u64);
	record->checksum = saved_checksum(record);
	if (record->words > SAVED_MOST_WORDS)
		w->error = EMSGSIZE;
	bytes_write(w, record, record_length(w));
}

void writer_open(struct writer *w, const char *path, const char *digest, u64 time)
{
	static const struct saved_header header = { SAVED_MAGIC, SAVED_VERSION };
	struct utsname system = { 0 };

	*w = (struct writer){ .record = buffer_new() };
	w->fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	if (w->fd < 0)
		w->error = errno;
	bytes_write(w, &header, sizeof(header));
	uname(&system);
	record_begin(w);
	string_add(w, digest);
	string_add(w, system.nodename);
	string_add(w, system.release);
	number_add(w, time);
	record_write(w, SAVED_RUN, 0);
}

void writer_close(struct writer *w)
{
	record_begin(w);
	record_write(w, SAVED_END, 0);
	if (w->fd >= 0 && close(w->fd) && !w->error)
		w->error = errno;
	buffer_free(&w->record);
}

void writer_put_table(struct writer *w, u16 table, const struct tl_global *g)
{
	record_begin(w);
	string_add(w, g->name);
	number_add(w, g->type);
	number_add(w, g->aggregate);
	number_add(w, g->type == TL_STAT ? g->fields : g->fields & TL_TALLY_STAMP);
	number_add(w, (g->flags & TL_GLOBAL_TOKENS ? SAVED_SYMBOLS : 0) |
			      (g->place == TL_LOCAL ? SAVED_LOCAL : 0));
	number_add(w, g->key_count);
	number_add(w, g->string_columns);
	number_add(w, g->histogram_count);
	for (u32 i = 0; i < g->histogram_count; i++) {
		number_add(w, g->histograms[i].kind);
		number_add(w, g->histograms[i].low);
		number_add(w, g->histograms[i].high);
		number_add(w, g->histograms[i].step);
	}
	record_write(w, SAVED_TABLE, table);
}

static void entry_add(struct writer *w, const struct tl_global *g, const u64 *key, u32 key_words,
		      const u64 *value)
{
	u64 *words = words_add(w, tl_entry_words(g, key_words, value));

	if (words)
		tl_entry_write(words, g, key, key_words, value);
}

static void scalar_put(struct writer *w, u16 table, const struct tl_store *s, u64 time)
{
	bool was_stored = s->global->fields & TL_TALLY_STAMP && s->value[1];

	if (!s->value[0] && !was_stored)
		return;
	record_begin(w);
	number_add(w, time);
	entry_add(w, s->global, NULL, 0, s->value);
	record_write(w, SAVED_ROWS, table);
}

static void array_put(struct writer *w, u16 table, const struct tl_store *s, u64 time)
{
	const struct tl_global *g = s->global;
	struct tl_scan scan = tl_scan_begin(s);
	struct tl_row *row = tl_scan_next(&scan);

	while (row && !w->error) {
		record_begin(w);
		number_add(w, time);
		for (; row && record_length(w) < RECORD_BYTES; row = tl_scan_next(&scan))
			entry_add(w, g, tl_row_key(g, row), row->key_words, row->words);
		record_write(w, SAVED_ROWS, table);
	}
}

void writer_put_rows(struct writer *w, u16 table, const struct tl_store *s, u64 time)
{
	if (s->table)
		array_put(w, table, s, time);
	else
		scalar_put(w, table, s, time);
}

void writer_put_loss(struct writer *w, const struct loss *loss)
{
	record_begin(w);
	number_add(w, loss->count);
	string_add(w, loss->what);
	string_add(w, loss->cause);
	string_add(w, loss->remedy);
	number_add(w, loss->cut_short ? SAVED_CUT_SHORT : 0);
	record_write(w, SAVED_LOSS, 0);
}
