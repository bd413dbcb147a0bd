#include "staprun/output/profile.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "core/put.h"
#include "staprun/base/array.h"
#include "staprun/base/buffer.h"
#include "staprun/output/escape.h"
#include "staprun/symbols/stack.h"

/* The path of one row, as it is put together. */
struct gatherer {
	struct profile *profile;
	struct profile_path path;
	enum profile_kind kind; /* of the key */
	struct tl_text name;
};

static int frame_compare(const void *left, const void *right)
{
	const struct profile_frame *a = left, *b = right;

	return strcmp(a->name, b->name) ?: (int)a->kind - (int)b->kind ?: strcmp(a->file, b->file) ?: (a->line > b->line) - (a->line < b->line);
}

/* Its file follows its name. */
static struct profile_frame *frame_find(struct profile *p, struct profile_frame wanted)
{
	struct profile_frame **known = tfind(&wanted, &p->index, frame_compare), *frame;
	size_t size = strchr(wanted.file, '\0') + 1 - wanted.name;

	if (known)
		return *known;
	frame = array_grow(p->frames, p->frame_count) ? malloc(sizeof(*frame) + size) : NULL;
	if (frame) {
		*frame = wanted;
		frame->number = p->frame_count;
		frame->name = memcpy(frame + 1, wanted.name, size);
		frame->file = frame->name + (wanted.file - wanted.name);
		if (tsearch(frame, &p->index, frame_compare))
			return p->frames[p->frame_count++] = frame;
	}
	free(frame);
	p->failed = true;
	return NULL;
}

/* Adds the frame whose name has been put in the gatherer's text. `source` may be NULL. */
static void frame_add(struct gatherer *g, enum profile_kind kind, const struct frame *source)
{
	struct profile_frame frame = { .kind = kind, .language = source ? source->kind : 0 };
	struct profile *p = g->profile;

	tl_put_bytes(&g->name, "", 1);
	if (source && p->detail == PROFILE_SOURCES) {
		escape_put(&g->name, source->file, 0);
		frame.line = source->line;
	}
	tl_put_bytes(&g->name, "", 1);
	p->failed |= g->name.cut || !array_grow(g->path.frames, g->path.depth);
	if (!p->failed) {
		frame.name = g->name.start;
		frame.file = strchr(frame.name, '\0') + 1;
		g->path.frames[g->path.depth++] = frame_find(p, frame);
	}
	g->name.next = g->name.start;
}

static void name_put(struct gatherer *g, struct tl_str name, unsigned escapes)
{
	if (name.length)
		escape_put(&g->name, name, g->profile->escapes | escapes);
	else
		tl_put_c_string(&g->name, ESCAPE_NO_NAME_TEXT);
}

static void label_add(struct gatherer *g, struct tl_str name)
{
	name_put(g, name, ESCAPE_NO_NAME);
	frame_add(g, PROFILE_LABEL, NULL);
}

/* Many files have a function of the same name, and all have "<module>". */
static void place_put(struct gatherer *g, const struct frame *frame)
{
	const char *slash = memrchr(frame->file.bytes, '/', frame->file.length);

	tl_put_c_string(&g->name, " (");
	name_put(g, tl_str_from(frame->file, slash ? slash + 1 - frame->file.bytes : 0), 0);
	if (frame->line && g->profile->detail == PROFILE_LINES)
		buffer_printf(&g->name, ":%u", frame->line);
	tl_put_char(&g->name, ')');
}

static enum profile_kind realm_kind(enum realm realm, enum profile_kind otherwise)
{
	if (realm == REALM_NONE)
		return otherwise;
	return realm == REALM_USER ? PROFILE_USER : PROFILE_KERNEL;
}

static void function_add(void *data, const struct frame *frame)
{
	struct gatherer *g = data;

	name_put(g, frame->function, 0);
	if (frame->kind == FRAME_PYTHON && frame->file.length &&
	    g->profile->detail != PROFILE_SOURCES)
		place_put(g, frame);
	frame_add(g, realm_kind(frame->realm, g->kind), frame);
}

static enum profile_kind key_profile_kind(const struct table_key *key)
{
	return realm_kind(key->is_string ? stack_realm(key->string) : REALM_NONE, PROFILE_LABEL);
}

/* The keys that are a stack in some row. In other rows they are "", for a task that had none. */
static u32 table_stack_columns(const struct table *table)
{
	const struct tl_global *g = table->global;
	bool possible = global_may_have_stacks(g);
	struct table_row row;
	u32 columns = 0;

	for (u64 i = 0; possible && table_get(table, i, &row); i++)
		for (u32 k = 0; k < g->key_count; k++)
			if (!(columns >> k & 1) && key_profile_kind(&row.keys[k]) != PROFILE_LABEL)
				columns |= 1u << k;
	return columns;
}

bool table_has_stacks(const struct table *table)
{
	return table->global->type != TL_STRING && table_stack_columns(table);
}

static void key_add(struct gatherer *g, const struct table_key *key)
{
	if (g->kind != PROFILE_LABEL) {
		g->profile->failed |= !stack_visit(key->string, function_add, g);
	} else if (key->is_string) {
		label_add(g, key->string);
	} else {
		tl_put_decimal(&g->name, key->number);
		frame_add(g, PROFILE_LABEL, NULL);
	}
}

/* However the script ordered its keys, a program calls the kernel and not the other way round. */
static void row_gather(struct gatherer *g, const struct table *table, const struct table_row *row,
		       u32 stack_columns)
{
	for (g->kind = PROFILE_LABEL; g->kind <= PROFILE_KERNEL; g->kind++) {
		for (u32 k = 0; k < table->global->key_count; k++) {
			const struct table_key *key = &row->keys[k];
			bool in_stack_column = stack_columns >> k & 1;

			if (in_stack_column && !key->string.length)
				continue;
			if ((in_stack_column ? key_profile_kind(key) : PROFILE_LABEL) != g->kind)
				continue;
			g->path.label_columns |= (u32)(g->kind == PROFILE_LABEL) << k;
			key_add(g, key);
		}
	}
	if (!g->path.depth)
		label_add(g, TL_STR(""));
}

static void path_keep(struct profile *p, struct profile_path path)
{
	p->failed |= !array_grow(p->paths, p->path_count);
	if (p->failed) {
		free(path.frames);
		return;
	}
	p->paths[p->path_count++] = path;
	p->total += path.weight;
	path.frames[path.depth - 1]->own += path.weight;
	for (u64 i = 0; i < path.depth; i++) {
		if (path.frames[i]->last_path != p->path_count)
			path.frames[i]->inclusive += path.weight;
		path.frames[i]->last_path = p->path_count;
	}
}

void profile_add(struct profile *p, const struct table *table, const char *root)
{
	struct gatherer g = { .profile = p, .name = buffer_new() };
	u32 stack_columns = table_stack_columns(table);
	struct table_row row;

	for (u64 i = 0; !p->failed && table_get(table, i, &row); i++) {
		g.path = (struct profile_path){ .weight = table_weight(table, &row),
						.table = table->global };
		if (g.path.weight <= 0)
			continue;
		if (root)
			label_add(&g, tl_c_string(root));
		row_gather(&g, table, &row, stack_columns);
		path_keep(p, g.path);
	}
	buffer_free(&g.name);
}

bool profile_starts_table(const struct profile *p, u64 path)
{
	return !path || p->paths[path].table != p->paths[path - 1].table;
}

u64 profile_depth(const struct profile *p)
{
	u64 depth = 0;

	for (u64 i = 0; i < p->path_count; i++)
		if (depth < p->paths[i].depth)
			depth = p->paths[i].depth;
	return depth;
}

u64 profile_shared_depth(const struct profile_path *a, const struct profile_path *b)
{
	u64 depth = 0;

	while (depth < a->depth && depth < b->depth && a->frames[depth] == b->frames[depth])
		depth++;
	return depth;
}

static int path_compare(const void *left, const void *right)
{
	const struct profile_path *a = left, *b = right;
	u64 shared = profile_shared_depth(a, b);

	if (shared < a->depth && shared < b->depth)
		return frame_compare(a->frames[shared], b->frames[shared]);
	return (a->depth > b->depth) - (a->depth < b->depth);
}

void profile_sort(struct profile *p)
{
	u64 last = 0;

	if (!p->path_count)
		return;
	qsort(p->paths, p->path_count, sizeof(*p->paths), path_compare);
	for (u64 i = 1; i < p->path_count; i++) {
		if (path_compare(&p->paths[last], &p->paths[i])) {
			p->paths[++last] = p->paths[i];
		} else {
			p->paths[last].weight += p->paths[i].weight;
			free(p->paths[i].frames);
		}
	}
	p->path_count = last + 1;
}

void profile_clear(struct profile *p)
{
	for (u64 i = 0; i < p->path_count; i++)
		free(p->paths[i].frames);
	tdestroy(p->index, free);
	free(p->paths);
	free(p->frames);
	*p = (struct profile){ 0 };
}

bool profile_check(const struct profile *p, struct tl_context *c)
{
	if (p->failed && !c->error)
		tl_raise(c, TL_ERROR_MEMORY, TL_STR("out of memory for the stacks of a table"));
	return !c->error;
}
