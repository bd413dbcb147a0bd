#include "staprun/save/reader.h"

#include <stdint.h>
#include <string.h>

#include "core/bytes.h"
#include "staprun/base/array.h"
#include "staprun/base/message.h"
#include "staprun/output/escape.h"
#include "staprun/save/copy.h"
#include "staprun/save/format.h"
#include "staprun/save/shape.h"
#include "staprun/symbols/catalog.h"

struct reader {
	struct totals *totals;
	FILE *file;
	const char *path;
	struct saved_result result;
	struct saved_record *record;
	struct tl_store **stores; /* by their numbers in this file */
	u32 store_count;
	bool in_run;
};

static bool malformed(const struct reader *r)
{
	return message_error("%s has a malformed record at byte %llu; save it again with --save",
			     r->path, r->result.bytes);
}

static bool memory_short(const struct reader *r)
{
	return message_error("out of memory for the tables of %s; merge fewer files", r->path);
}

static bool run_take(struct reader *r, struct cursor *cursor)
{
	struct totals *totals = r->totals;
	char *digest = escape_message(cursor_string(cursor));
	bool same;

	if (!digest)
		return memory_short(r);
	if (!totals->digest) {
		totals->digest = digest;
		totals->first_path = r->path;
	}
	same = !strcmp(totals->digest, digest);
	if (digest != totals->digest)
		free(digest);
	if (cursor->failed || r->in_run)
		return malformed(r);
	r->in_run = true;
	return same || message_error("%s and %s come from different scripts; merge only runs of "
				     "one script, with the same arguments",
				     totals->first_path, r->path);
}

static bool store_is_taken(const struct reader *r, const struct tl_store *s)
{
	for (u32 i = 0; i < r->store_count; i++)
		if (r->stores[i] == s)
			return true;
	return false;
}

/* Another kernel may give a script other globals, and two libraries' may share a name. */
static struct tl_store *store_find(const struct reader *r, const char *name)
{
	for (u32 i = 0; i < r->totals->store_count; i++) {
		struct tl_store *s = r->totals->stores[i];

		if (!strcmp(s->global->name, name) && !store_is_taken(r, s))
			return s;
	}
	return NULL;
}

static bool table_join(struct reader *r, const struct tl_global *g)
{
	struct totals *totals = r->totals;
	struct tl_store *s = store_find(r, g->name);

	if (s && !shapes_agree(s->global, g))
		return message_error("%s has other keys or figures in %s than in the files before "
				     "it; merge it on its own",
				     g->name, r->path);
	if (!array_grow(r->stores, r->store_count) || (!s && !totals_add_table(totals, g)))
		return memory_short(r);
	if (s)
		copy_join_headings(s, g->headings);
	r->stores[r->store_count++] = s ?: totals->stores[totals->store_count - 1];
	return true;
}

static bool table_take(struct reader *r, struct cursor *cursor)
{
	struct shape shape;
	bool ok = shape_parse(&shape, cursor) && r->record->table == r->store_count
			  ? table_join(r, &shape.global)
			  : malformed(r);

	free(shape.name);
	return ok;
}

static bool frames_take(struct reader *r, struct cursor *cursor)
{
	while (cursor->left) {
		struct tl_str text = cursor_string(cursor);
		struct frame frame;

		frame.kind = cursor_number(cursor, FRAME_KINDS - 1);
		frame.realm = cursor_number(cursor, REALM_KERNEL);
		frame.function = cursor_string(cursor);
		frame.module = cursor_string(cursor);
		frame.file = cursor_string(cursor);
		frame.line = cursor_number(cursor, UINT32_MAX);
		if (cursor->failed)
			return malformed(r);
		if (!catalog_add(text, &frame))
			return memory_short(r);
	}
	return true;
}

static bool rows_take(struct reader *r, struct cursor *cursor)
{
	u64 time = cursor_word(cursor);
	struct tl_store *s;

	if (cursor->failed || r->record->table >= r->store_count)
		return malformed(r);
	s = r->stores[r->record->table];
	while (cursor->left) {
		const struct tl_entry *entry =
			tl_entry_check(s->global, cursor->next, cursor->left);

		if (!entry)
			return malformed(r);
		if (!totals_add_entry(r->totals, s, entry, time))
			return memory_short(r);
		cursor->next += entry->words;
		cursor->left -= entry->words;
	}
	return true;
}

static bool loss_take(struct reader *r, struct cursor *cursor)
{
	u64 count = cursor_word(cursor);
	struct tl_str what = cursor_string(cursor);
	struct tl_str cause = cursor_string(cursor);
	struct tl_str remedy = cursor_string(cursor);
	bool cut_short = cursor->left && cursor_word(cursor) & SAVED_CUT_SHORT;

	if (cursor->failed)
		return malformed(r);
	return totals_add_loss(r->totals, count, cut_short, what, cause, remedy) || memory_short(r);
}

static bool record_take(struct reader *r)
{
	struct cursor cursor = { .next = r->record->payload, .left = r->record->words };

	if (!r->in_run && r->record->kind != SAVED_RUN)
		return malformed(r);
	switch (r->record->kind) {
	case SAVED_RUN:
		return run_take(r, &cursor);
	case SAVED_TABLE:
		return table_take(r, &cursor);
	case SAVED_ROWS:
		return rows_take(r, &cursor);
	case SAVED_FRAMES:
		return frames_take(r, &cursor);
	case SAVED_LOSS:
		return loss_take(r, &cursor);
	case SAVED_END:
		return getc(r->file) == EOF ||
		       message_error("%s goes on after its end; name files one by one, and do not "
				     "join them",
				     r->path);
	default:
		return true;
	}
}

static enum saved_state record_read(struct reader *r)
{
	struct saved_record head;

	if (!fread(&head, sizeof(head), 1, r->file))
		return SAVED_CUT;
	if (head.words > SAVED_MOST_WORDS)
		return SAVED_DAMAGED;
	free(r->record);
	r->record = malloc(sizeof(head) + head.words * sizeof(u64));
	if (!r->record) {
		memory_short(r);
		return SAVED_REFUSED;
	}
	*r->record = head;
	if (fread(r->record->payload, sizeof(u64), head.words, r->file) != head.words)
		return SAVED_CUT;
	if (saved_checksum(r->record) != head.checksum)
		return SAVED_DAMAGED;
	if (!record_take(r))
		return SAVED_REFUSED;
	r->result.bytes += sizeof(head) + head.words * sizeof(u64);
	return SAVED_WHOLE;
}

static enum saved_state header_read(struct reader *r)
{
	struct saved_header header;
	size_t length = fread(&header, 1, sizeof(header), r->file);

	if (memcmp(header.magic, SAVED_MAGIC, tl_least(length, sizeof(header.magic))) != 0) {
		message_error("%s is not a saved run; make one with --save", r->path);
		return SAVED_REFUSED;
	}
	if (length < sizeof(header))
		return SAVED_CUT;
	if (header.version != SAVED_VERSION) {
		message_error("%s is in version %llu of the format, and this staprun reads version "
			      "%u; upgrade it",
			      r->path, header.version, SAVED_VERSION);
		return SAVED_REFUSED;
	}
	r->result.bytes = length;
	return SAVED_WHOLE;
}

struct saved_result saved_read(struct totals *totals, FILE *file, const char *path)
{
	struct reader r = { .totals = totals, .file = file, .path = path };

	catalog_open();
	r.result.state = header_read(&r);
	while (r.result.state == SAVED_WHOLE && !(r.record && r.record->kind == SAVED_END))
		r.result.state = record_read(&r);
	if (ferror(file)) {
		message_error("cannot read %s: %m", path);
		r.result.state = SAVED_REFUSED;
	}
	free(r.record);
	free(r.stores);
	return r.result;
}
