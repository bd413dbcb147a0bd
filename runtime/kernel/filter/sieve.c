/*
 * The sieve runs before the handler of an event that has filters. It enters a context as a handler
 * does, which guards it against itself, shows it to the overload guard, and holds off RCU.
 */
#include "kernel/filter/filter.h"

#include <linux/rculist.h>
#include <linux/sizes.h>

#include "abi/memory.h"
#include "abi/primitives.h"
#include "abi/task.h"

/* An address below this is that of a member of NULL. */
#define SIEVE_NULL_BYTES SZ_64K

struct sieve_hit {
	struct tl_context *context;
	const struct tl_event_site *site;
	const u64 *words;
};

struct tl_detour *tl_detours;
static char *sieve_strings; /* room for one string for each context */

/* A string that filled all of it would count as running out of scratch space. */
static size_t sieve_string_room(void)
{
	return ALIGN(tl_limits.string_bytes + 1, SMP_CACHE_BYTES);
}

static size_t sieve_strings_bytes(void)
{
	return sieve_string_room() * nr_cpu_ids * TL_DEPTHS;
}

int tl_filter_strings_create(void)
{
	if (!sieve_strings)
		sieve_strings = tl_memory_alloc(sieve_strings_bytes(), NUMA_NO_NODE);
	return sieve_strings ? 0 : -ENOMEM;
}

void tl_filter_strings_destroy(void)
{
	tl_memory_free(sieve_strings, sieve_strings_bytes());
	sieve_strings = NULL;
}

/* The commonest sizes take one instruction. */
static bool sieve_kernel_load(struct tl_context *c, u64 address, s64 size, s64 *value)
{
	switch (size) {
	case 4:
		return tl_load_u32(c, address, value);
	case 8:
		return tl_load_u64(c, address, value);
	default:
		*value = tl_kernel_number(c, (s64)address, size);
		return !c->error;
	}
}

/* These readers return false if the event has no such value, and may have raised an error then. */
static bool sieve_load(const struct sieve_hit *hit, u64 *value, s64 size)
{
	struct tl_context *c = hit->context;

	if (*value < SIEVE_NULL_BYTES)
		return false;
	if (!hit->site->in_user_space)
		return sieve_kernel_load(c, *value, size, (s64 *)value);
	*value = tl_user_number(c, (s64)*value, size);
	return !c->error;
}

static u64 sieve_calculate(const struct tl_step *step, u64 value)
{
	switch (step->kind) {
	case TL_STEP_ADD:
		return value + step->operand;
	case TL_STEP_MULTIPLY:
		return value * step->operand;
	case TL_STEP_AND:
		return value & step->operand;
	case TL_STEP_SHIFT_LEFT:
		return value << step->operand;
	case TL_STEP_SHIFT_RIGHT:
		return (s64)value >> step->operand;
	case TL_STEP_SHIFT_RIGHT_UNSIGNED:
		return value >> step->operand;
	default:
		return step->operand;
	}
}

static bool sieve_group_read(const struct sieve_hit *hit, u32 group, u64 *value)
{
	const struct tl_step *step =
		group < hit->site->group_count ? hit->site->readers[group] : NULL;
	u64 kept = 0;

	for (*value = 0; step && step->kind != TL_STEP_END; step++) {
		switch (step->kind) {
		case TL_STEP_WORD:
			*value = hit->words[step->operand];
			break;
		case TL_STEP_FRAME:
			sieve_kernel_load(hit->context, *value, step->operand, (s64 *)value);
			break;
		case TL_STEP_LOAD:
			if (!sieve_load(hit, value, step->operand))
				return false;
			break;
		case TL_STEP_KEEP:
			kept = *value;
			break;
		case TL_STEP_ADD_KEPT:
			*value += kept;
			break;
		default:
			*value = sieve_calculate(step, *value);
		}
	}
	return step;
}

/* An array of characters gives its address. */
static bool sieve_member_read(const struct sieve_hit *hit, const struct tl_member *member,
			      u64 *value)
{
	u32 end = member->bit_offset % 8 + member->bits;

	*value += member->bit_offset / 8;
	if (!member->bits || member->type == TL_FIELD_CHARACTERS)
		return true;
	if (!sieve_load(hit, value, DIV_ROUND_UP(end, 8)))
		return false;
	*value <<= 64 - end;
	*value = member->type == TL_FIELD_SIGNED ? (s64)*value >> (64 - member->bits)
						 : *value >> (64 - member->bits);
	return true;
}

/* The script may have no scratch space, so ours is lent to the context. */
static bool sieve_string_read(const struct sieve_hit *hit, const struct tl_member *member,
			      u64 address, struct tl_str *string)
{
	struct tl_context *c = hit->context;
	u64 number = c->cpu * TL_DEPTHS + (tl_lane_of(c) - tl_cpus[c->cpu]->lanes);
	bool is_bounded = member->type == TL_FIELD_CHARACTERS && member->bits;
	s64 most = is_bounded ? member->bits / 8 : TL_S64_MAX;
	char *top = c->top, *limit = c->limit;

	if (address < SIEVE_NULL_BYTES)
		return false;
	c->top = sieve_strings + number * sieve_string_room();
	c->limit = c->top + sieve_string_room();
	*string = hit->site->in_user_space ? tl_user_text(c, (s64)address, most)
					   : tl_kernel_text(c, (s64)address, most);
	c->top = top;
	c->limit = limit;
	return !c->error;
}

static bool sieve_filter_accepts(const struct sieve_hit *hit, const struct tl_field_filter *filter)
{
	const struct tl_member *member = filter->field.member;
	struct tl_str string = TL_STR("");
	u64 value;

	return sieve_group_read(hit, filter->field.group, &value) &&
	       sieve_member_read(hit, member, &value) &&
	       (!tl_member_is_text(member) || sieve_string_read(hit, member, value, &string)) &&
	       tl_filter_accepts(&filter->filter, value, string);
}

/* An absent page may make the provider try again. Otherwise a bad address loses the event. */
static void sieve_error_count(struct tl_context *c, const struct tl_probe *probe)
{
	c->position = probe->position;
	if (c->error != TL_ERROR_RETRY)
		tl_lose(c, c->error == TL_ERROR_ABSENT ? TL_LOST_UNTRIED : TL_LOST_UNFILTERED, 1);
	c->error = TL_OK;
	c->position = 0;
}

/* A hit that is filtered out has still fired. */
static struct tl_context *sieve_enter(const struct tl_probe *probe)
{
	return likely(tl_fired[probe->debut]) ? tl_enter(probe, 0) : tl_enter_slow(probe);
}

static noinline bool sieve_accepts(const struct tl_detour *detour, const u64 *words)
{
	const struct tl_event_site *site = detour->site;
	struct tl_context *c = sieve_enter(site->probe);
	const struct sieve_hit hit = { c, site, words };
	const struct tl_field_filter *filter;
	bool accepted = true;

	if (!c)
		return false;
	if (site->attempt_word >= 0)
		c->attempt = (struct tl_attempt *)words[site->attempt_word];
	list_for_each_entry_lockless(filter, detour->filters, link) accepted =
		accepted && sieve_filter_accepts(&hit, filter);
	if (c->error)
		sieve_error_count(c, site->probe);
	c->attempt = NULL;
	tl_leave(c);
	return accepted;
}

/* The words beyond those that were passed are what the caller's stack held, and nobody uses them.
 */
void tl_filter_sieve(const struct tl_probe *probe, u64 w0, u64 w1, u64 w2, u64 w3, u64 w4, u64 w5,
		     u64 w6, u64 w7, u64 w8, u64 w9, u64 w10, u64 w11)
{
	const struct tl_detour *detour = &tl_detours[probe->number];
	const u64 w[TL_EVENT_WORDS] = { w0, w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11 };
	bool accepted;

	preempt_disable_notrace();
	accepted = sieve_accepts(detour, w);
	preempt_enable_notrace();
	if (accepted)
		((tl_sieve_fn *)detour->twin.handler)(&detour->twin, w[0], w[1], w[2], w[3], w[4],
						      w[5], w[6], w[7], w[8], w[9], w[10], w[11]);
}
