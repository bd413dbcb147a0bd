#include "staprun/save/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "abi/strings.h"
#include "core/entry.h"
#include "core/put.h"
#include "core/scan.h"
#include "staprun/base/buffer.h"
#include "staprun/base/signals.h"
#include "staprun/output/patience.h"
#include "staprun/output/table.h"
#include "staprun/save/format.h"
#include "staprun/symbols/stack.h"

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

static void text_add(struct writer *w, struct tl_str s)
{
	u64 *words = words_add(w, tl_string_words(s));

	if (words)
		tl_pack_string(words, s);
}

static void string_add(struct writer *w, const char *text)
{
	text_add(w, tl_c_string(text));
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
	string_add(w, g->headings);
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

static void frames_add(struct writer *w, struct tl_str key)
{
	if (!memchr(key.bytes, '\n', key.length))
		return;
	for (struct tl_str rest; key.length;) {
		struct listing *l = catalog_take_line(&key, &rest);

		if (!l || l->is_saved)
			continue;
		l->is_saved = true;
		text_add(w, l->text);
		number_add(w, l->frame.kind);
		number_add(w, l->frame.realm);
		text_add(w, l->frame.function);
		text_add(w, l->frame.module);
		text_add(w, l->frame.file);
		number_add(w, l->frame.line);
	}
}

/* Those that the keys have, and the file has not. */
static void frames_put(struct writer *w, const struct tl_store *s)
{
	const struct tl_global *g = s->global;
	struct tl_scan scan = tl_scan_begin(s);
	struct tl_row *row = tl_scan_next(&scan);
	struct table_row unpacked;

	while (row && !w->error) {
		record_begin(w);
		for (; row && record_length(w) < RECORD_BYTES; row = tl_scan_next(&scan)) {
			row_unpack_keys(&unpacked, g, tl_row_key(g, row));
			for (u32 i = 0; i < g->key_count; i++)
				if (unpacked.keys[i].is_string)
					frames_add(w, unpacked.keys[i].string);
		}
		if (record_length(w) > sizeof(struct saved_record))
			record_write(w, SAVED_FRAMES, 0);
	}
}

void writer_put_rows(struct writer *w, u16 table, const struct tl_store *s, u64 time)
{
	if (global_may_have_stacks(s->global))
		frames_put(w, s);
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
