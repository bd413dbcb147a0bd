#include <search.h>
#include <string.h>
#include <sys/param.h>

#include "staprun/base/array.h"
#include "staprun/symbols/process/process.h"
#include "user/clock.h"
#include "user/proc.h"

#define RESCAN_NS NS_PER_SECOND
/* Some kernels tell of an exit before the memory has gone. */
#define EXIT_CHECKS 4

struct process *processes;
static void *process_tree;

static int process_compare(const void *left, const void *right)
{
	const struct process *a = left, *b = right;

	return (a->pid > b->pid) - (a->pid < b->pid);
}

struct process *process_find(u32 pid)
{
	void *node = tfind(&(struct process){ .pid = pid }, &process_tree, process_compare);

	return node ? *(struct process **)node : NULL;
}

static struct process *process_get(u32 pid)
{
	struct process *process = process_find(pid);

	if (process || !pid)
		return process;
	process = quota_alloc(sizeof(*process));
	if (process) {
		*process = (struct process){ .next = processes, .pid = pid };
		if (tsearch(process, &process_tree, process_compare))
			return processes = process;
	}
	quota_free(process, sizeof(*process));
	quota_lose(SHORTAGE_RECORDS);
	return NULL;
}

void process_destroy(struct process *process)
{
	tdelete(process, &process_tree, process_compare);
	free(process->lives);
	quota_free(process, sizeof(*process));
}

/* Opens a gap in an array, and returns it. Without memory that is NULL, and counted. */
#define history_open(items, count, at, bytes)                                        \
	({                                                                           \
		__typeof__(items) gap_ = NULL;                                       \
		bool taken_ = quota_take(bytes);                                     \
		if (taken_ && array_grow(items, count)) {                            \
			gap_ = (items) + (at);                                       \
			memmove(gap_ + 1, gap_, ((count)++ - (at)) * sizeof(*gap_)); \
		} else {                                                             \
			quota_return(taken_ ? (bytes) : 0);                          \
			quota_lose(SHORTAGE_RECORDS);                                \
		}                                                                    \
		gap_;                                                                \
	})

static size_t lives_begun(const struct process *p, u64 time)
{
	return array_rank(p->lives, p->life_count, start, time);
}

struct life *process_life_at(const struct process *p, u64 time)
{
	size_t begun = lives_begun(p, time);
	struct life *life = begun ? &p->lives[begun - 1] : NULL;

	return life && (time < life->end || time == SPACE_LATEST) ? life : NULL;
}

static size_t mappings_made(const struct life *life, u64 time)
{
	return array_rank(life->mappings, life->mapping_count, code.time, time);
}

static void life_add_mapping(struct life *life, size_t at, struct code_mapping code)
{
	struct recorded_mapping *gap =
		history_open(life->mappings, life->mapping_count, at, MAPPING_BYTES);

	if (!gap)
		return;
	*gap = (struct recorded_mapping){ code, code.time, sweep_round, false };
	code.binary->users++;
}

/* It goes on until the next one, unless its end is known. */
static struct life *life_insert(struct process *p, u64 start)
{
	size_t at = lives_begun(p, start);
	u64 end = at < p->life_count ? p->lives[at].start : LIFE_RUNNING;
	struct life *life = history_open(p->lives, p->life_count, at, LIFE_BYTES);

	if (life)
		*life = (struct life){
			.start = start, .end = end, .alive = sweep_round, .needed = sweep_round
		};
	/* The record of its exit may have come first, from another CPU. */
	p->exit_checks = p->exit_checks ?: 1;
	p->audit_gap = FIRST_AUDIT_NS;
	p->audit_time = clock_monotonic_ns() + FIRST_AUDIT_NS;
	return life;
}

/* Its birth was before the run, or has yet to be told. */
static struct life *life_get(struct process *p, u64 time)
{
	size_t begun = lives_begun(p, time);

	return process_life_at(p, time) ?: life_insert(p, begun ? p->lives[begun - 1].end : 0);
}

/* Hands on the mappings that were told before the birth which they came after. */
static void life_split(struct life *earlier, struct life *later, u64 time)
{
	size_t kept = mappings_made(earlier, time - 1);

	for (size_t i = kept; i < earlier->mapping_count; i++) {
		const struct recorded_mapping *mapping = &earlier->mappings[i];

		quota_return(MAPPING_BYTES);
		if (later)
			life_add_mapping(later, later->mapping_count, mapping->code);
		mapping->code.binary->users--;
		earlier->unmapped_count -= mapping->is_unmapped;
	}
	earlier->mapping_count = kept;
	earlier->end = time;
}

static struct binary *life_jit(struct life *life, u32 pid)
{
	if (!life->jit && (life->jit = binary_of_jit(pid)))
		life->jit->users++;
	return life->jit;
}

void spaces_add_birth(u32 pid, u64 time, u32 parent)
{
	struct process *process = process_get(pid);
	struct life *life;
	size_t begun;

	if (!process)
		return;
	begun = lives_begun(process, time);
	life = life_insert(process, time);
	if (begun && time < process->lives[begun - 1].end)
		life_split(&process->lives[begun - 1], life, time);
	if (!life)
		return;
	life->parent = parent;
	life->is_exec = !parent;
	/* By the time that it has made any code, it may be too late to ask where its map is. */
	if (life->is_exec && process_is_contained(pid))
		life_jit(life, pid);
}

void spaces_add_exit(u32 pid)
{
	struct process *process = process_find(pid);

	if (process)
		process->exit_checks = EXIT_CHECKS;
}

struct tl_bounds mapping_reach(const struct code_mapping *mapping)
{
	const struct layout *layout = &mapping->binary->layout;
	u64 bias = mapping_bias(mapping);

	if (mapping->offset < layout->code_offset || mapping->offset >= layout->code_end)
		return (struct tl_bounds){ mapping->start, mapping->end };
	return (struct tl_bounds){ MIN(mapping->start, bias + layout->low),
				   MAX(mapping->end, bias + layout->high) };
}

/* A loader first maps the whole length of a file as its first segment, and the others over that. */
static void mapping_trim(struct code_mapping *mapping)
{
	const struct layout *layout = &mapping->binary->layout;

	if (layout->code_end && mapping->offset == layout->code_offset &&
	    mapping->end - mapping->start >= layout->high - layout->low)
		mapping->end = mapping->start + layout->code_end - layout->code_offset;
}

static bool mappings_agree(const struct code_mapping *a, const struct code_mapping *b)
{
	return a->binary == b->binary && a->start - a->offset == b->start - b->offset;
}

static struct recorded_mapping *life_search_back(const struct life *life, u64 time, u64 address)
{
	for (size_t i = mappings_made(life, time); i--;)
		if (mapping_holds(&life->mappings[i].code, address))
			return &life->mappings[i];
	return NULL;
}

struct search {
	u64 address;
	struct recorded_mapping *code,
		*data; /* the first that holds it, and that only reaches it */
};

static void search_offer(struct search *s, struct recorded_mapping *mapping)
{
	if (mapping_holds(&mapping->code, s->address))
		s->code = mapping;
	else if (!s->data && tl_bounds_hold(mapping_reach(&mapping->code), s->address))
		s->data = mapping;
}

/* One file may have been loaded where another's code had been. */
static void search_settle(struct search *s)
{
	if (s->code && s->data && s->data->code.time > s->code->code.time &&
	    !mappings_agree(&s->data->code, &s->code->code))
		s->code = NULL;
}

static struct recorded_mapping *search_result(const struct search *s, enum sought sought)
{
	return s->code ?: sought == SOUGHT_DATA ? s->data : NULL;
}

/* Until exec has mapped the vDSO, which comes last, the registers are the old program's. */
bool life_is_executing(const struct life *life, u64 time)
{
	for (size_t i = 0, made = mappings_made(life, time); life->is_exec && i < made; i++)
		if (life->mappings[i].code.binary->kind == BINARY_VDSO)
			return false;
	return life->is_exec;
}

static struct life *space_life(struct tl_space space)
{
	const struct process *process = process_find(space.pid);

	return process ? process_life_at(process, space.time) : NULL;
}

/* Moves on to the space that this life has its other code from, if there is one. */
static struct life *life_source(const struct life *life, struct tl_space *space)
{
	if (!life->parent && !life_is_executing(life, space->time))
		return NULL;
	*space = (struct tl_space){ life->start - 1, life->parent ?: space->pid };
	return space_life(*space);
}

const struct code_mapping *spaces_find(struct tl_space space, u64 address, enum sought sought)
{
	struct life *own = space_life(space);
	struct search s = { .address = address };
	struct recorded_mapping *found;
	struct tl_space at = space;

	for (struct life *life = own; life; life = s.code ? NULL : life_source(life, &at)) {
		life->needed = sweep_round;
		for (size_t i = mappings_made(life, at.time); !s.code && i--;)
			search_offer(&s, &life->mappings[i]);
	}
	search_settle(&s);
	found = search_result(&s, sought);
	/* What was read from /proc has the time of the reading. */
	if (!found && own) {
		for (size_t i = mappings_made(own, space.time); !s.code && i < own->mapping_count;
		     i++)
			search_offer(&s, &own->mappings[i]);
		found = search_result(&s, sought);
	}
	if (!found)
		return NULL;
	found->needed = sweep_round;
	return &found->code;
}

void life_inherit(struct life *life)
{
	struct tl_space at = { life->start - 1, life->parent };

	for (const struct life *source = space_life(at); source;
	     source = source->parent ? life_source(source, &at) : NULL) {
		for (size_t i = 0, made = mappings_made(source, at.time); i < made; i++) {
			struct code_mapping code = source->mappings[i].code;

			code.time = life->start;
			life_add_mapping(life, i, code);
		}
	}
	life->parent = 0;
}

void (*spaces_announce)(const struct tl_interpreter *interpreter);

/* Only the first mapping of a file's code tells where the file is. */
static void engine_note(struct life *life, u32 pid, const struct code_mapping *code)
{
	const struct engine *engine = &code->binary->engine;
	struct tl_interpreter interpreter = engine->interpreter;

	if (engine->language->advise && life_jit(life, pid))
		life->jit->jit.language = engine->language;
	if (!interpreter.runtime || !spaces_announce ||
	    code->offset != code->binary->layout.code_offset)
		return;
	interpreter.runtime += mapping_bias(code);
	interpreter.pid = proc_living_thread((int)pid);
	spaces_announce(&interpreter);
}

void spaces_add_region(const struct region *region, bool may_be_known)
{
	struct code_mapping code = { region->time, region->start, region->end, region->offset,
				     NULL };
	struct process *process = process_get(region->pid);
	struct life *life = process ? life_get(process, region->time) : NULL;
	struct recorded_mapping *known;

	if (!life)
		return;
	if (region_is_dump(region)) {
		if (life_jit(life, region->pid))
			binary_take_dump(life->jit, region);
		return;
	}
	if (region_is_jit(region)) {
		code.offset = code.start;
		code.binary = life_jit(life, region->pid);
		/* A JIT may make the same pages executable over and over. */
		may_be_known = true;
	} else {
		code.binary = binary_of_region(region, may_be_known);
		process->audit_gap = FIRST_AUDIT_NS;
		if (process->audit_time > code.time + FIRST_AUDIT_NS)
			process->audit_time = code.time + FIRST_AUDIT_NS;
	}
	if (!code.binary) {
		quota_lose(SHORTAGE_RECORDS);
		return;
	}
	if (code.binary->engine.language)
		engine_note(life, region->pid, &code);
	mapping_trim(&code);
	known = may_be_known ? life_search_back(life, code.time, code.start) : NULL;
	if (known && !known->is_unmapped && mappings_agree(&known->code, &code) &&
	    known->code.end >= code.end)
		known->seen_time = code.time;
	else
		life_add_mapping(life, mappings_made(life, code.time), code);
}

static bool life_search(const struct life *life, u64 address, const struct code_mapping **found)
{
	for (size_t i = 0; i < life->mapping_count; i++) {
		const struct code_mapping *mapping = &life->mappings[i].code;

		if (!tl_bounds_hold(mapping_reach(mapping), address))
			continue;
		if (*found && !mappings_agree(*found, mapping))
			return false;
		if (!*found || mapping_holds(mapping, address))
			*found = mapping;
	}
	return true;
}

const struct code_mapping *spaces_find_anywhere(u64 address)
{
	const struct code_mapping *found = NULL;

	for (const struct process *p = processes; p; p = p->next)
		for (size_t i = 0; i < p->life_count; i++)
			if (!life_search(&p->lives[i], address, &found))
				return NULL;
	return found;
}

bool spaces_take_rescan(struct tl_space space, u64 now)
{
	struct process *p = process_get(space.pid);

	if (!p || (p->scan_time && now - p->scan_time < RESCAN_NS) ||
	    lives_begun(p, space.time) < p->life_count)
		return false;
	p->scan_time = now;
	return true;
}
