#include "staprun/symbols/unwind/spot.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "staprun/symbols/binary/jit.h"
#include "staprun/symbols/common/lexicon.h"
#include "staprun/symbols/process/numbers.h"
#include "staprun/symbols/process/tracker.h"
#include "staprun/symbols/unwind/unwind.h"

#define SPOT_SLACK 1024
#define TRAMPOLINE_MOST_BYTES 16
#define RECENT_BITS 12
#define GOLDEN_RATIO 0x9e3779b97f4a7c15ULL
/* Above any address that a process has. */
#define FIRST_SPARE_LABEL (1ULL << 57)
/* A spot that has no address of its own takes its label from a range of this many. */
#define APART_BYTES (1ULL << 24)
/* In a JIT's binary, an offset has the version of the code above the address. */
#define VERSION_SHIFT 48
#define ADDRESS_MASK ((1ULL << VERSION_SHIFT) - 1)

/* A range of labels, and the part of a binary that has them. */
struct claim {
	struct code_mapping mapping;
	struct claim *next;
	struct spot *spots;
	u32 needed;
};

/* An unwinder asks about the same few addresses over and over. */
static struct recent {
	struct tl_space space;
	u64 address;
	struct spot *spot;
} recents[1 << RECENT_BITS];

u32 spots_edition;

static bool recents_are_clear;
static void *claims; /* a tree */
static u64 spare_label = FIRST_SPARE_LABEL;

/* Ranges that overlap are equal. */
static int claim_compare(const void *left, const void *right)
{
	const struct code_mapping *a = left, *b = right;

	return (a->start >= b->end) - (a->end <= b->start);
}

static struct claim *claim_create(const struct code_mapping *mapping)
{
	struct claim *claim = quota_alloc(sizeof(*claim));

	if (!claim)
		return NULL;
	*claim = (struct claim){ *mapping, mapping->binary->claims, NULL, sweep_round };
	if (!mapping->start || tfind(claim, &claims, claim_compare)) {
		claim->mapping.start = spare_label;
		claim->mapping.end = spare_label += mapping->end - mapping->start;
	}
	if (!tsearch(claim, &claims, claim_compare)) {
		quota_free(claim, sizeof(*claim));
		return NULL;
	}
	return mapping->binary->claims = claim;
}

static struct claim *claim_get(const struct code_mapping *mapping, u64 offset)
{
	for (struct claim *claim = mapping->binary->claims; claim; claim = claim->next)
		if (offset - claim->mapping.offset < claim->mapping.end - claim->mapping.start)
			return claim;
	return claim_create(mapping);
}

static int spot_compare(const void *left, const void *right)
{
	const struct spot *a = left, *b = right;

	return (a->offset > b->offset) - (a->offset < b->offset);
}

static struct spot *spot_get(const struct code_mapping *mapping, u64 address)
{
	struct binary *binary = mapping->binary;
	struct spot wanted = { .binary = binary,
			       .offset = address - mapping->start + mapping->offset };
	void *node = tfind(&wanted, &binary->spots, spot_compare);
	struct claim *claim;
	struct spot *spot;

	if (node)
		return *(struct spot **)node;
	claim = claim_get(mapping, wanted.offset);
	spot = claim ? quota_alloc(sizeof(*spot)) : NULL;
	if (spot)
		*spot = wanted;
	if (!spot || !tsearch(spot, &binary->spots, spot_compare)) {
		quota_free(spot, sizeof(*spot));
		quota_lose(SHORTAGE_MEMORY);
		lexicon_limit(LIFETIME_NONE);
		return NULL;
	}
	spot->label = claim->mapping.start + wanted.offset - claim->mapping.offset;
	spot->next = claim->spots;
	binary->spot_count++;
	return claim->spots = spot;
}

struct spot *spot_find(struct tl_space space, u64 address)
{
	struct recent *recent =
		&recents[(address ^ space.time) * GOLDEN_RATIO >> (64 - RECENT_BITS)];
	struct code_mapping mapping;
	struct spot *spot = NULL;

	if (recent->address == address && recent->space.time == space.time &&
	    recent->space.pid == space.pid)
		return recent->spot;
	if (tracker_find(space, address, SOUGHT_CODE, &mapping) &&
	    !(spot = spot_get(&mapping, address)))
		return NULL;
	*recent = (struct recent){ space, address, spot };
	recents_are_clear = false;
	return spot;
}

struct spot *spot_guess(u64 address)
{
	struct code_mapping mapping = { .start = address, .end = address + 1 };
	void *node = mapping.end ? tfind(&mapping, &claims, claim_compare) : NULL;

	if (node)
		return spot_get(&(*(struct claim **)node)->mapping, address);
	return tracker_guess(address, &mapping) && mapping_holds(&mapping, address)
		       ? spot_get(&mapping, address)
		       : NULL;
}

static struct spot *spot_get_apart(struct binary *binary, u64 offset)
{
	const struct code_mapping mapping = { .end = APART_BYTES,
					      .offset = offset & -APART_BYTES,
					      .binary = binary };

	return spot_get(&mapping, offset % APART_BYTES);
}

/* The spot at 0 is for no instruction. */
struct spot *spot_of_code(struct binary *binary, s64 offset)
{
	return spot_get_apart(binary, (u64)offset < APART_BYTES - 1 ? offset + 1 : 0);
}

struct spot *spot_at_time(struct spot *spot, u64 time, bool *is_sole)
{
	struct jit_choice choice;

	if (spot->binary->kind != BINARY_JIT || spot->offset > ADDRESS_MASK)
		return spot;
	lexicon_limit(LIFETIME_NONE);
	choice = jit_choose(spot->binary, spot->offset, time);
	*is_sole &= choice.is_sole;
	if (!choice.version || choice.version >> (64 - VERSION_SHIFT))
		return spot;
	return spot_get_apart(spot->binary, (u64)choice.version << VERSION_SHIFT | spot->offset)
		       ?: spot;
}

static void spot_drop_names(struct spot *spot)
{
	lexicon_clear();
	free((char *)spot->function.name);
	spot->function = (struct function){ 0 };
	source_clear(&spot->source);
	quota_return(spot->name_bytes);
	spot->name_bytes = 0;
}

void spot_set_shortage(struct spot *spot)
{
	spot->shortage = SHORTAGE_MEMORY;
	binary_set_shortage(spot->binary, SHORTAGE_MEMORY);
}

static void spot_charge(struct spot *spot, size_t bytes)
{
	if (quota_take(bytes)) {
		spot->name_bytes += bytes;
	} else {
		spot_drop_names(spot);
		spot_set_shortage(spot);
	}
}

static void spot_name_jit(struct spot *spot)
{
	u64 address = spot->offset & ADDRESS_MASK;

	if (jit_function(spot->binary, address, spot->offset >> VERSION_SHIFT, &spot->function))
		spot->address = address;
}

static void spot_name_code(struct spot *spot)
{
	const struct code *code = &spot->binary->code;

	spot->function.name = *code->name ? strdup(code->name) : NULL;
}

static struct source source_of_code(const struct code *code, u64 offset)
{
	u32 line = offset ? code->language->line_find(code, offset - 1) : code->first_line;

	return (struct source){ .at = { *code->file ? strdup(code->file) : NULL, line } };
}

static void spot_name_file(struct spot *spot)
{
	struct object *object = object_get(spot->binary);

	spot->address = spot->offset;
	if (object && object_address(object, spot->offset, &spot->address) &&
	    !object_function(object, spot->address, &spot->function))
		spot->function =
			(struct function){ .start = object_function_start(object, spot->address) };
	/* In a stripped musl it follows assembly that gives no size, and is no part of that. */
	if (rule_is_trampoline(spot->rule) && !spot->function.size &&
	    spot->address - spot->function.start >= TRAMPOLINE_MOST_BYTES) {
		free((char *)spot->function.name);
		spot->function = (struct function){ 0 };
	}
}

static void spot_find_function(struct spot *spot)
{
	spot->is_named = true;
	if (spot->binary->kind == BINARY_JIT)
		spot_name_jit(spot);
	else if (spot->binary->kind == BINARY_CODE)
		spot_name_code(spot);
	else
		spot_name_file(spot);
	if (spot->function.name)
		spot_charge(spot, strlen(spot->function.name));
	else
		spot->shortage = spot->shortage ?: spot->binary->shortage;
}

static void spot_find_source(struct spot *spot)
{
	struct object *object = object_get(spot->binary);

	spot->has_source = true;
	if (object)
		spot->source = source_find(object, spot->address);
	else if (spot->binary->kind == BINARY_CODE)
		spot->source = source_of_code(&spot->binary->code, spot->offset);
	if (!spot->source.at.file && spot->binary->kind != BINARY_JIT)
		spot->shortage = spot->shortage ?: spot->binary->shortage;
	spot_charge(spot, source_weigh(&spot->source));
}

void spot_name(struct spot *spot, bool with_source)
{
	if (!spot->is_named)
		spot_find_function(spot);
	if (with_source && !spot->has_source)
		spot_find_source(spot);
}

void spots_leave_object(struct binary *binary)
{
	for (struct claim *claim = binary->claims; claim; claim = claim->next) {
		for (struct spot *spot = claim->spots; spot; spot = spot->next) {
			if (rule_needs_object(spot->rule)) {
				rule_destroy(spot->rule);
				spot->rule = NULL;
			}
		}
	}
}

static void spot_forget(struct spot *spot)
{
	spot_drop_names(spot);
	rule_destroy(spot->rule);
	spot->rule = NULL;
	spot->is_named = spot->has_source = false;
	spot->address = 0;
	spot->shortage = SHORTAGE_NONE;
}

void spots_forget(struct binary *binary)
{
	for (struct claim *claim = binary->claims; claim; claim = claim->next)
		for (struct spot *spot = claim->spots; spot; spot = spot->next)
			spot_forget(spot);
	spots_edition++;
}

static void spot_destroy(struct spot *spot)
{
	spot_forget(spot);
	tdelete(spot, &spot->binary->spots, spot_compare);
	spot->binary->spot_count--;
	quota_free(spot, sizeof(*spot));
}

static void claim_trim(struct claim *claim)
{
	for (struct spot **link = &claim->spots, *spot; (spot = *link);) {
		if (spot->users) {
			link = &spot->next;
		} else {
			*link = spot->next;
			spot_destroy(spot);
		}
	}
}

void spots_trim(struct binary *binary)
{
	size_t before = binary->spot_count;

	for (struct claim **link = &binary->claims, *claim; (claim = *link);) {
		if (numbers_fall_in(&claim->mapping))
			claim->needed = sweep_round;
		claim_trim(claim);
		if (claim->spots || !sweep_is_stale(claim->needed)) {
			link = &claim->next;
		} else {
			*link = claim->next;
			tdelete(claim, &claims, claim_compare);
			quota_free(claim, sizeof(*claim));
		}
	}
	binary->trimmed_count = binary->spot_count;
	if (binary->spot_count != before && !recents_are_clear) {
		memset(recents, 0, sizeof(recents));
		recents_are_clear = true;
	}
}

bool spots_have_doubled(const struct binary *binary)
{
	return binary->kind == BINARY_JIT &&
	       binary->spot_count > 2 * binary->trimmed_count + SPOT_SLACK;
}
