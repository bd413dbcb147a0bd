#include "staprun/resident.h"

#include <stdlib.h>
#include <string.h>

#include "core/rows.h"
#include "staprun/events.h"
#include "staprun/link/link.h"
#include "staprun/output/buffer.h"
#include "staprun/report.h"
#include "staprun/session.h"
#include "user/context.h"

/* By id: the entries last pulled for a report that may change them. */
static struct tl_text *originals;

static bool memory_fail(void)
{
	report_failure(TL_ERROR_MEMORY, TL_STR("out of memory for a copy of the kernel's globals"),
		       0);
	return false;
}

static bool context_check(struct tl_context *c)
{
	if (c->error)
		report_failure(c->error, c->message, 0);
	return !c->error;
}

static bool list_has(struct tl_id_list list, u64 id)
{
	for (u32 i = 0; i < list.count; i++)
		if (list.ids[i] == id)
			return true;
	return false;
}

static u64 text_words(const struct tl_text *t)
{
	return (t->next - t->start) / sizeof(u64);
}

static bool section_import(const struct tl_section *section, void *kept)
{
	struct tl_context *c = &session.context;
	const u64 *words = (const u64 *)(section + 1);
	struct tl_text *original = &originals[section->id];

	if (list_has(*(struct tl_id_list *)kept, section->id)) {
		tl_put_bytes(original, (const char *)words, section->words * sizeof(u64));
		if (original->cut)
			return memory_fail();
	}
	tl_rows_import(c, session.script->stores[section->id], words, section->words);
	return context_check(c);
}

bool resident_visit(struct tl_id_list ids, resident_visit_fn *visit, void *data)
{
	const u64 *words;
	size_t count;

	if (!ids.count)
		return true;
	if (!session_check(link_pull(session.link, ids, &words, &count)))
		return false;
	events_take_snapshots();
	context_prepare(&session.context, NULL);
	for (const u64 *at = words; at < words + count;) {
		const struct tl_section *section = (const struct tl_section *)at;

		if (!visit(section, data))
			return false;
		at = (const u64 *)(section + 1) + section->words;
	}
	return true;
}

static bool globals_pull(struct tl_id_list ids, struct tl_id_list kept)
{
	for (u32 i = 0; i < ids.count; i++) {
		tl_clear(&session.context, session.script->stores[ids.ids[i]]);
		originals[ids.ids[i]].next = originals[ids.ids[i]].start;
	}
	return resident_visit(ids, section_import, &kept);
}

/* Appends a section of changes, unless there are none. */
static bool section_export(struct tl_context *c, u16 id, struct tl_text *out)
{
	const struct tl_text *original = &originals[id];
	struct tl_section section = { .id = id };
	u64 header_at = text_words(out), entries_at;

	tl_put_bytes(out, (const char *)&section, sizeof(section));
	entries_at = text_words(out);
	tl_rows_diff(c, session.script->stores[id], (const u64 *)original->start,
		     text_words(original), out);
	if (out->cut)
		return memory_fail();
	section.words = text_words(out) - entries_at;
	if (section.words)
		memcpy(out->start + header_at * sizeof(u64), &section, sizeof(section));
	else
		out->next -= sizeof(section);
	return context_check(c);
}

/* Only the start of a push is atomic, so scalars go first, and arrays that never are go last. */
static int push_turn(const struct tl_global *g)
{
	return !!g->key_count + (g->place == TL_STRIPED);
}

static bool globals_push(struct tl_id_list ids, struct tl_id_list emptied)
{
	struct tl_context *c = &session.context;
	struct tl_text out = buffer_new();
	bool ok = true;

	context_prepare(c, NULL);
	for (int turn = 0; turn <= 2; turn++)
		for (u32 i = 0; i < ids.count && ok; i++)
			if (push_turn(session.script->stores[ids.ids[i]]->global) == turn)
				ok = section_export(c, ids.ids[i], &out);
	if (ok && (text_words(&out) || emptied.count))
		ok = session_check(
			link_push(session.link, emptied, (u64 *)out.start, text_words(&out)));
	buffer_free(&out);
	return ok;
}

static bool global_is_resident(const struct tl_global *g)
{
	return g->place >= TL_CONSTANT;
}

static bool global_outlasts_probes(const struct tl_global *g)
{
	const struct tl_script *script = session.script;

	if (g->place <= TL_CONSTANT)
		return false;
	for (u32 i = 0; i < script->report_count; i++) {
		const struct tl_report *report = &script->reports[i];

		if ((report->trigger == TL_TRIGGER_END || report->trigger == TL_TRIGGER_ERROR) &&
		    list_has(report->pulls, g->id))
			return true;
	}
	return g->flags & TL_GLOBAL_DISPLAYED;
}

struct tl_id_list globals_select(bool (*wanted)(const struct tl_global *g))
{
	static u16 ids[1 << 16];
	u32 count = 0;

	for (u32 id = 0; id < session.script->store_count; id++)
		if (wanted(session.script->stores[id]->global))
			ids[count++] = id;
	return (struct tl_id_list){ ids, count };
}

static bool originals_create(void)
{
	originals = calloc(session.script->store_count + 1, sizeof(*originals));
	if (!originals)
		return memory_fail();
	for (u32 id = 0; id < session.script->store_count; id++)
		originals[id] = buffer_new();
	return true;
}

static bool globals_replace(struct tl_id_list ids)
{
	if (!originals && !originals_create())
		return false;
	for (u32 i = 0; i < ids.count; i++)
		originals[ids.ids[i]].next = originals[ids.ids[i]].start;
	return globals_push(ids, ids);
}

bool resident_publish(void)
{
	return globals_replace(globals_select(global_is_resident));
}

bool resident_lend(const struct tl_report *report)
{
	return globals_replace(report->pulls);
}

bool resident_reclaim(const struct tl_report *report)
{
	return globals_pull(report->pushes, (struct tl_id_list){ 0 });
}

bool resident_pull(const struct tl_report *report)
{
	return globals_pull(report->pulls, report->pushes);
}

bool resident_push(const struct tl_report *report)
{
	return globals_push(report->pushes, (struct tl_id_list){ 0 });
}

bool resident_settle(void)
{
	return globals_pull(globals_select(global_outlasts_probes), (struct tl_id_list){ 0 });
}
