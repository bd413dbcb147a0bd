/* Finding out which lives and mappings have ended, and dropping those that nothing needs. */
#include "staprun/base/array.h"
#include "staprun/symbols/process/numbers.h"
#include "staprun/symbols/process/process.h"
#include "user/clock.h"
#include "user/proc.h"

#define LONGEST_AUDIT_GAP_NS (64 * NS_PER_SECOND)
/* A life is audited at once when it has this many more mappings than twice those of last time. */
#define MAPPING_SLACK 256

static struct life *process_running_life(const struct process *p)
{
	struct life *last = process_life_at(p, SPACE_LATEST);

	return last && last->end == LIFE_RUNNING ? last : NULL;
}

static void process_check_exit(struct process *p)
{
	struct life *life = process_running_life(p);

	p->exit_checks--;
	/* The clock is read afterwards, so that every token of the life is earlier. */
	if (life && proc_is_gone((int)p->pid))
		life->end = clock_monotonic_ns();
}

bool spaces_check_exits(void)
{
	bool any = false;

	for (struct process *p = processes; p; p = p->next) {
		struct life *running;

		if (p->exit_checks)
			process_check_exit(p);
		running = process_running_life(p);
		if (running)
			running->alive = sweep_round + 1;
		if (running && p->life_count > 1 && life_is_executing(running, SPACE_LATEST))
			running[-1].alive = running->alive;
		any |= !running || p->life_count > 1 || running->unmapped_count;
	}
	return any;
}

u32 spaces_take_audit(u64 now)
{
	struct process *due = NULL;

	for (struct process *p = processes; p; p = p->next) {
		struct life *life = process_running_life(p);

		if (!life)
			continue;
		if (life->mapping_count - life->unmapped_count >
		    2 * life->audited_count + MAPPING_SLACK) {
			life->audited_count = life->mapping_count;
			return p->pid;
		}
		if (p->audit_time <= now && (!due || p->audit_time < due->audit_time))
			due = p;
	}
	if (!due)
		return 0;
	if (due->audit_gap < LONGEST_AUDIT_GAP_NS)
		due->audit_gap *= 2;
	due->audit_time = now + due->audit_gap;
	return due->pid;
}

static bool mapping_is_among(const struct code_mapping *mapping, const struct region *regions,
			     size_t count)
{
	for (size_t i = array_rank(regions, count, end, mapping->start);
	     i < count && regions[i].start < mapping->end; i++)
		if (mapping->binary->kind != BINARY_FILE ||
		    regions[i].start - regions[i].offset == mapping->start - mapping->offset)
			return true;
	return false;
}

/* A JIT's mappings are all of one binary, and may be too many to compare. */
static bool mapping_is_covered(const struct life *life, size_t index)
{
	const struct code_mapping *mapping = &life->mappings[index].code;

	while (mapping->binary->kind != BINARY_JIT && ++index < life->mapping_count)
		if (life->mappings[index].code.start <= mapping->start &&
		    life->mappings[index].code.end >= mapping->end)
			return true;
	return false;
}

void spaces_confirm(u32 pid, u64 time, const struct region *regions, size_t count)
{
	struct process *process = process_find(pid);
	struct life *life = process ? process_running_life(process) : NULL;

	if (!life)
		return;
	/* The record of its exit may have been lost. */
	if (!count) {
		spaces_add_exit(pid);
		return;
	}
	for (size_t i = 0; i < life->mapping_count; i++) {
		struct recorded_mapping *mapping = &life->mappings[i];

		if (mapping->is_unmapped || mapping->seen_time >= time ||
		    (mapping_is_among(&mapping->code, regions, count) &&
		     !mapping_is_covered(life, i)))
			continue;
		mapping->is_unmapped = true;
		mapping->needed = sweep_round;
		life->unmapped_count++;
	}
	life->audited_count = life->mapping_count - life->unmapped_count;
}

/* A number that comes without its process is looked for in the target first. */
static bool mapping_is_needed(const struct life *life, const struct recorded_mapping *mapping,
			      bool is_target)
{
	if (!sweep_is_stale(mapping->needed) ||
	    (!mapping->is_unmapped && !sweep_is_stale(life->alive)))
		return true;
	/* It tells when the exec was over. */
	if (mapping->code.binary->kind == BINARY_VDSO && !sweep_is_stale(life->needed))
		return true;
	return (is_target && numbers_fall_in(&mapping->code) &&
		!mapping_is_covered(life, mapping - life->mappings)) ||
	       numbers_want(&mapping->code);
}

static void mappings_sweep(struct life *life, bool is_target)
{
	size_t kept = 0;

	for (size_t i = 0; i < life->mapping_count; i++) {
		const struct recorded_mapping *mapping = &life->mappings[i];

		if (mapping_is_needed(life, mapping, is_target)) {
			life->mappings[kept++] = *mapping;
			continue;
		}
		life->unmapped_count -= mapping->is_unmapped;
		mapping->code.binary->users--;
		quota_return(MAPPING_BYTES);
	}
	array_cut(life->mappings, life->mapping_count, kept);
}

/* Returns whether it is still needed. */
static bool life_sweep(struct life *life, bool is_target)
{
	if (life->unmapped_count || sweep_is_stale(life->alive))
		mappings_sweep(life, is_target);
	if (life->mapping_count || !sweep_is_stale(life->alive) || !sweep_is_stale(life->needed))
		return true;
	if (life->jit)
		life->jit->users--;
	free(life->mappings);
	quota_return(LIFE_BYTES);
	return false;
}

static void process_sweep(struct process *p, bool is_target)
{
	size_t kept = 0;

	for (size_t i = 0; i < p->life_count; i++)
		if (life_sweep(&p->lives[i], is_target && i == p->life_count - 1))
			p->lives[kept++] = p->lives[i];
	p->life_count = kept;
}

static bool life_may_lose_parent(const struct life *life)
{
	const struct process *parent = life->parent ? process_find(life->parent) : NULL;
	const struct life *source = parent ? process_life_at(parent, life->start - 1) : NULL;

	return source && (source->end != LIFE_RUNNING || source->unmapped_count);
}

void spaces_sweep(u64 complete, u32 target)
{
	for (struct process *p = processes; p; p = p->next)
		for (size_t i = 0; i < p->life_count; i++)
			if (p->lives[i].start < complete && life_may_lose_parent(&p->lives[i]))
				life_inherit(&p->lives[i]);
	for (struct process **link = &processes, *p; (p = *link);) {
		process_sweep(p, p->pid == target);
		if (p->life_count) {
			link = &p->next;
		} else {
			*link = p->next;
			process_destroy(p);
		}
	}
}
