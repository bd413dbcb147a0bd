/*
 * --pprof: a gzipped profile, with a sample type for each table.
 *
 * Messages that follow one another are read as one, with their lists joined. So each string, frame
 * and sample goes out as a small profile of its own, and the whole is never held in memory.
 */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "staprun/output/headings.h"
#include "staprun/output/pprof.pb-c.h"
#include "staprun/output/profile.h"

enum mapping {
	MAPPING_USER = 1,
	MAPPING_KERNEL,
};

struct encoder {
	ProtobufCBuffer buffer;
	gzFile file;
	const struct profile *profile;
	s64 string_count;
	s64 first_key, first_name; /* in the strings: this table's first key, and frame 0 */
	u32 table_count;
};

static void bytes_compress(ProtobufCBuffer *buffer, size_t length, const uint8_t *bytes)
{
	gzfwrite(bytes, 1, length, ((struct encoder *)buffer)->file);
}

#define PART_PUT(e, field, item)                                     \
	do {                                                         \
		Pprof__Profile part = PPROF__PROFILE__INIT;          \
		__typeof__(*part.field) items[] = { item };          \
                                                                     \
		part.n_##field = 1;                                  \
		part.field = items;                                  \
		pprof__profile__pack_to_buffer(&part, &(e)->buffer); \
	} while (0)

static s64 string_put(struct encoder *e, const char *text)
{
	PART_PUT(e, string_table, (char *)text);
	return e->string_count++;
}

static void type_put(struct encoder *e, const char *name, const char *unit)
{
	Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;
	Pprof__Profile first = PPROF__PROFILE__INIT;

	type.type = first.default_sample_type = string_put(e, name);
	type.unit = unit ? string_put(e, unit) : 0;
	PART_PUT(e, sample_type, &type);
	if (!e->table_count++)
		pprof__profile__pack_to_buffer(&first, &e->buffer);
}

static void types_put(struct encoder *e)
{
	const struct profile *p = e->profile;

	for (u64 i = 0; i < p->path_count; i++) {
		const struct tl_global *g = p->paths[i].table;

		if (profile_starts_table(p, i))
			type_put(e, table_plain_name(g),
				 table_counts_samples(g) ? "count" : table_unit(g));
	}
	if (!e->table_count)
		type_put(e, "samples", "count");
}

/* Saying that the functions are known keeps pprof from looking for binaries. */
static void mapping_put(struct encoder *e, enum mapping id, const char *name)
{
	Pprof__Mapping mapping = PPROF__MAPPING__INIT;

	mapping.id = id;
	mapping.filename = string_put(e, name);
	mapping.has_functions = true;
	PART_PUT(e, mapping, &mapping);
}

static void frame_put(struct encoder *e, const struct profile_frame *frame)
{
	Pprof__Function function = PPROF__FUNCTION__INIT;
	Pprof__Location location = PPROF__LOCATION__INIT;
	Pprof__Line line = PPROF__LINE__INIT, *lines = &line;

	function.id = location.id = line.function_id = frame->number + 1;
	function.name = e->first_name + (s64)frame->number;
	function.filename = *frame->file ? string_put(e, frame->file) : 0;
	line.line = frame->line;
	location.mapping_id = frame->kind == PROFILE_KERNEL ? MAPPING_KERNEL : MAPPING_USER;
	location.n_line = 1;
	location.line = &lines;
	PART_PUT(e, function, &function);
	PART_PUT(e, location, &location);
}

/* The keys beside a stack become its tags. Those of a row with no stack stand in for one too. */
static void sample_put(struct encoder *e, const struct profile_path *path, Pprof__Sample *sample)
{
	Pprof__Label labels[TL_MAX_KEYS], *list[TL_MAX_KEYS];
	Pprof__Sample tagged = *sample;
	u64 count = 0, outermost;

	for (u32 columns = path->label_columns; columns; columns &= columns - 1, count++) {
		list[count] = &labels[count];
		pprof__label__init(list[count]);
		labels[count].key = e->first_key + __builtin_ctz(columns);
		labels[count].str = e->first_name + (s64)path->frames[count]->number;
	}
	tagged.n_label = count;
	tagged.label = list;
	outermost = count < path->depth ? count : 0;
	for (u64 i = path->depth; i-- > outermost;)
		tagged.location_id[tagged.n_location_id++] = path->frames[i]->number + 1;
	PART_PUT(e, sample, &tagged);
}

static void keys_put(struct encoder *e, const struct tl_global *g)
{
	const struct headings headings = headings_of(g, NULL);

	e->first_key = e->string_count;
	for (u32 i = 0; i < g->key_count; i++)
		string_put(e, headings.keys[i]);
}

static bool samples_put(struct encoder *e)
{
	const struct profile *p = e->profile;
	Pprof__Sample sample = PPROF__SAMPLE__INIT;
	u32 table = 0;
	bool ok;

	sample.n_value = e->table_count;
	sample.value = calloc(e->table_count, sizeof(*sample.value));
	sample.location_id = calloc(profile_depth(p) + 1, sizeof(*sample.location_id));
	ok = sample.value && sample.location_id;
	for (u64 i = 0; ok && i < p->path_count; i++) {
		if (profile_starts_table(p, i)) {
			table += i > 0;
			keys_put(e, p->paths[i].table);
		}
		sample.value[table] = p->paths[i].weight;
		sample_put(e, &p->paths[i], &sample);
		sample.value[table] = 0;
	}
	free(sample.value);
	free(sample.location_id);
	return ok;
}

static bool profile_put(struct encoder *e)
{
	string_put(e, "");
	types_put(e);
	mapping_put(e, MAPPING_USER, "[user]");
	mapping_put(e, MAPPING_KERNEL, "[kernel]");
	e->first_name = e->string_count;
	for (u64 i = 0; i < e->profile->frame_count; i++)
		string_put(e, e->profile->frames[i]->name);
	for (u64 i = 0; i < e->profile->frame_count; i++)
		frame_put(e, e->profile->frames[i]);
	return samples_put(e);
}

int pprof_write(FILE *file, struct profile *p)
{
	struct encoder e = { .buffer.append = bytes_compress, .profile = p };
	bool whole;

	e.file = gzdopen(dup(fileno(file)), "wb");
	if (!e.file)
		return errno;
	whole = profile_put(&e);
	if (gzclose(e.file) != Z_OK)
		return errno ?: EIO;
	return whole ? 0 : ENOMEM;
}
