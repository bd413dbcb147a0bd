/* Code may be written where other code was, so every function that a JIT has told of is kept. */
#include "staprun/symbols/binary/jit.h"

#include <string.h>

#include "staprun/base/array.h"
#include "staprun/symbols/binary/jit_files.h"
#include "user/clock.h"
#include "user/proc.h"

#define BATCH_LINES 4096
#define NOW_LASTS_NS (10 * NS_PER_MS)

struct entry {
	u64 start, end;
	u64 reach; /* the greatest end up to here */
	u64 time;
	char *name;
	u32 serial;
	bool is_stale;
};

struct jit {
	struct jit_reader reader;
	struct entry *entries; /* by start, and then by serial */
	size_t count;
	struct entry *batch; /* that have yet to join those */
	size_t batch_count;
	u32 serial;
	u32 issued; /* no version that has been chosen depends on a later serial */
};

u32 jit_edition;

static size_t name_weight(const char *name)
{
	return 2 * sizeof(struct entry) + strlen(name) + 1;
}

static void name_free(char *name)
{
	quota_return(name_weight(name));
	free(name);
}

#define entries_each_at(e, jit, address)                                                        \
	for (struct entry *e =                                                                  \
		     (jit)->entries + array_rank((jit)->entries, (jit)->count, start, address); \
	     e > (jit)->entries && (--e)->reach > (address);)                                   \
		if (e->end > (address))

static struct entry *entry_latest(const struct jit *jit, u64 address)
{
	struct entry *latest = NULL;

	entries_each_at(e, jit, address)
		if (!latest || e->serial > latest->serial)
			latest = e;
	return latest;
}

static int entry_compare(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return a->serial < b->serial ? -1 : 1;
}

/* Of those that start together, one that was replaced before any event can have seen it goes. */
static bool entry_is_hidden(const struct jit *jit, const struct entry *e, const struct entry *next)
{
	return e->serial > jit->issued && e->start == next->start &&
	       (next->time <= e->time || next->time < jit_run_start);
}

static void entries_tidy(struct jit *jit)
{
	size_t kept = 0;
	u64 reach = 0;

	for (struct entry *e = jit->entries, *end = e + jit->count; e < end; e++) {
		if (e + 1 < end && entry_is_hidden(jit, e, e + 1)) {
			name_free(e->name);
			continue;
		}
		e->reach = reach = reach > e->end ? reach : e->end;
		jit->entries[kept++] = *e;
	}
	jit->count = kept;
}

static bool batch_join(struct jit *jit)
{
	size_t old = jit->count, new = jit->batch_count;
	struct entry *all;

	if (!new)
		return true;
	jit->batch_count = 0;
	all = reallocarray(jit->entries, old + new, sizeof(*all));
	if (!all) {
		while (new)
			name_free(jit->batch[--new].name);
		return false;
	}
	jit->entries = all;
	jit->count += new;
	qsort(jit->batch, new, sizeof(*all), entry_compare);
	for (struct entry *to = all + jit->count; new;)
		*--to = old && all[old - 1].start > jit->batch[new - 1].start ? all[--old]
									      : jit->batch[--new];
	entries_tidy(jit);
	jit_edition++;
	return true;
}

/* A map that is written again says much the same. */
static bool line_is_known(const struct jit *jit, const struct jit_line *line)
{
	struct entry *known = entry_latest(jit, line->start);

	if (!known || known->start != line->start || known->end != line->start + line->size ||
	    strcmp(known->name, line->name) != 0)
		return false;
	jit_edition += known->is_stale && !line->is_stale;
	known->is_stale &= line->is_stale;
	return true;
}

static bool line_keep(struct jit *jit, const struct jit_line *line, const char *name)
{
	char *copy;

	if (!quota_take_spare(name_weight(name)))
		return false;
	copy = array_grow(jit->batch, jit->batch_count) ? strdup(name) : NULL;
	if (!copy) {
		quota_return(name_weight(name));
		return false;
	}
	jit->batch[jit->batch_count++] = (struct entry){ .start = line->start,
							 .end = line->start + line->size,
							 .time = line->time,
							 .name = copy,
							 .serial = ++jit->serial,
							 .is_stale = line->is_stale };
	return jit->batch_count < BATCH_LINES + jit->count || batch_join(jit);
}

/* The latest word on an address may not have joined the others yet. */
static const char *name_at(const struct jit *jit, u64 start)
{
	const struct entry *known;

	for (size_t i = jit->batch_count; i--;)
		if (jit->batch[i].start == start)
			return jit->batch[i].name;
	known = entry_latest(jit, start);
	return known ? known->name : NULL;
}

static void line_take(void *arg, const struct jit_line *line)
{
	struct binary *binary = arg;
	struct jit *jit = binary->jit.names;
	const char *name = line->name ?: line->size ? name_at(jit, line->moved_from) : NULL;

	if (!name || line->start + line->size <= line->start ||
	    (binary->jit.language->rewrites_map && line->name && line_is_known(jit, line)))
		return;
	if (!line_keep(jit, line, name))
		binary_set_shortage(binary, SHORTAGE_MEMORY);
}

/* Once the process has gone, the file is read one last time: another may get its number. */
void jit_update(struct binary *binary, u64 time)
{
	struct jit_process *process = &binary->jit;
	struct jit *jit = process->names;

	if (time == JIT_NOW)
		time = clock_monotonic_ns() - NOW_LASTS_NS;
	if (jit && (process->has_ended || time < jit->reader.read_time))
		return;
	jit = process->names = jit ?: calloc(1, sizeof(*jit));
	if (!jit)
		return;
	process->has_ended = process->has_ended || proc_is_gone((int)binary->first.pid);
	jit_edition += process->has_ended;
	jit_files_read(binary, &jit->reader, line_take, binary);
	if (!batch_join(jit))
		binary_set_shortage(binary, SHORTAGE_MEMORY);
	jit->issued = jit->serial;
	free(jit->batch);
	jit->batch = NULL;
}

static u32 entry_version(const struct jit *jit, u64 address, const struct entry *entry)
{
	u32 version = 0;

	entries_each_at(e, jit, address)
		version += e->serial <= entry->serial;
	return version;
}

/*
 * The latest from before the time, or failing that the first from after it. A map that is written
 * on request is only true at that moment, so there one from during the run beats one from before.
 */
struct jit_choice jit_choose(struct binary *binary, u64 address, u64 time)
{
	const struct entry *before = NULL, *after = NULL, *chosen;
	const struct jit *jit;
	bool is_doubted;
	u32 count = 0;

	jit_update(binary, time);
	jit = binary->jit.names;
	if (!jit)
		return (struct jit_choice){ 0 };
	entries_each_at(e, jit, address) {
		count++;
		if (e->time <= time && (!before || e->serial > before->serial))
			before = e;
		if (e->time > time && (!after || e->time < after->time ||
				       (e->time == after->time && e->serial > after->serial)))
			after = e;
	}
	is_doubted = !before || (before->is_stale && binary->jit.language->rewrites_map);
	chosen = is_doubted && after ? after : before;
	return (struct jit_choice){
		.version = count > 1 ? entry_version(jit, address, chosen) : count,
		.is_sole = count <= 1,
		.may_improve = is_doubted && !after && !binary->jit.has_ended,
	};
}

bool jit_is_behind(const struct binary *binary, u64 time)
{
	const struct jit *jit = binary->jit.names;

	return binary->jit.dump >= 0 && !binary->jit.has_ended && jit && jit->reader.latest < time;
}

static int serial_compare(const void *left, const void *right)
{
	const struct entry *a = *(const void *const *)left, *b = *(const void *const *)right;

	return a->serial < b->serial ? -1 : 1;
}

bool jit_function(struct binary *binary, u64 address, u32 version, struct function *function)
{
	const struct entry **found = NULL;
	size_t count = 0;
	bool whole = true;

	jit_update(binary, 0);
	if (!binary->jit.names)
		return false;
	entries_each_at(e, binary->jit.names, address)
		if ((whole = whole && array_grow(found, count)))
			found[count++] = e;
	if (whole && version && version <= count) {
		qsort((void *)found, count, sizeof(*found), serial_compare);
		*function = (struct function){ .start = found[version - 1]->start,
					       .size = found[version - 1]->end -
						       found[version - 1]->start,
					       .name = strdup(found[version - 1]->name) };
	}
	free((void *)found);
	return function->name;
}

void jit_unload(struct binary *binary)
{
	struct jit *jit = binary->jit.names;

	if (!jit)
		return;
	for (size_t i = 0; i < jit->count; i++)
		name_free(jit->entries[i].name);
	free(jit->entries);
	free(jit);
	binary->jit.names = NULL;
}
