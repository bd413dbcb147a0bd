/* staprun's tl_expand(), and its half of the primitives, which give text at once. */
#include <string.h>

#include "abi/primitives.h"
#include "abi/strings.h"
#include "core/token.h"
#include "staprun/container/container.h"
#include "staprun/symbols/common/lexicon.h"
#include "staprun/symbols/names.h"
#include "staprun/symbols/process/tracker.h"
#include "staprun/symbols/sweep.h"
#include "staprun/symbols/unwind/snapshots.h"

/* Takes a part off the front of a payload. False if that is too short. */
static bool payload_take(struct tl_str *payload, void *part, size_t bytes)
{
	if (payload->length < bytes)
		return false;
	memcpy(part, payload->bytes, bytes);
	*payload = (struct tl_str){ payload->bytes + bytes, payload->length - bytes };
	return true;
}

/* An aggregation is there to be printed, so its stacks go by function and not by number. */
static u8 stack_flags(const struct tl_text *t, u8 flags)
{
	return !flags && t->context->for_table ? BY_FUNCTION : flags;
}

static void addresses_name(struct tl_text *t, struct tl_str payload, bool user, bool is_stack)
{
	enum position position = is_stack ? POSITION_FIRST : POSITION_ALONE;
	struct tl_space space;
	u64 address, anchor;
	u8 flags;

	if (!payload_take(&payload, &flags, sizeof(flags)) ||
	    (user && !payload_take(&payload, &space, sizeof(space))))
		return;
	if (is_stack)
		flags = stack_flags(t, flags);
	for (; payload_take(&payload, &address, sizeof(address)); position = POSITION_CALLER) {
		if (user && !is_stack && payload_take(&payload, &anchor, sizeof(anchor)))
			user_data_put(t, &space, address, &anchor, flags);
		else if (user)
			user_address_put(t, &space, address, flags, position);
		else
			kernel_address_put(t, address, token_age, flags, position);
	}
}

static void token_name(struct tl_text *t, enum tl_token_kind kind, struct tl_str payload)
{
	struct tl_snapshot_token token;

	if (kind == TL_TOKEN_CONTAINER) {
		container_token_put(t, payload);
	} else if (kind != TL_TOKEN_USER_SNAPSHOT) {
		addresses_name(t, payload,
			       kind == TL_TOKEN_USER_SYMBOL || kind == TL_TOKEN_USER_STACK,
			       kind == TL_TOKEN_KERNEL_STACK || kind == TL_TOKEN_USER_STACK);
	} else if (payload_take(&payload, &token, sizeof(token))) {
		token.flags = stack_flags(t, token.flags);
		snapshot_put(t, &token);
	}
}

/* No two snapshots have the same token, and a table's keys have another text than printed ones. */
static void token_put(struct tl_text *t, enum tl_token_kind kind, struct tl_str payload)
{
	if (kind == TL_TOKEN_USER_SNAPSHOT || t->context->for_table)
		token_name(t, kind, payload);
	else
		lexicon_name(t, kind, payload, token_name);
}

struct tl_str tl_expand(struct tl_context *c, struct tl_str s)
{
	return tl_tokens_expand(c, s, c->in_company ? lexicon_recall : token_put);
}

/* To look for a mapping is to need it. A return address is named by the byte before it. */
static void address_keep(struct tl_space space, u64 address)
{
	struct code_mapping mapping;

	if (number_is_frame_mark(address))
		snapshots_keep(address);
	else if (!tracker_find(space, address, SOUGHT_CODE, &mapping) || mapping.start == address)
		tracker_find(space, address - 1, SOUGHT_CODE, &mapping);
}

static void token_keep(struct tl_text *t, enum tl_token_kind kind, struct tl_str payload)
{
	struct tl_snapshot_token token;
	u64 address;

	(void)t;
	if (kind == TL_TOKEN_USER_SNAPSHOT) {
		if (payload_take(&payload, &token, sizeof(token)) && !snapshots_keep(token.id))
			address_keep(token.space, token.ip);
	} else if ((kind == TL_TOKEN_USER_SYMBOL || kind == TL_TOKEN_USER_STACK) &&
		   payload_take(&payload, &token.flags, sizeof(token.flags)) &&
		   payload_take(&payload, &token.space, sizeof(token.space))) {
		while (payload_take(&payload, &address, sizeof(address))) {
			address_keep(token.space, address);
			if (kind == TL_TOKEN_USER_SYMBOL) {
				tracker_find(token.space, address, SOUGHT_DATA,
					     &(struct code_mapping){ 0 });
				break;
			}
		}
	}
}

void sweep_keep_tokens(struct tl_context *c, struct tl_str s)
{
	tl_tokens_visit(c, s, token_keep);
}

/* Like expanded tokens, these are not cut at the string limit. */
static void text_begin_whole(struct tl_context *c, struct tl_text *t)
{
	tl_text_begin(c, t);
	t->end = c->limit;
}

struct tl_str tl_symbol_text(struct tl_context *c, s64 address, s64 flags)
{
	struct tl_text t;

	text_begin_whole(c, &t);
	kernel_address_put(&t, address, AGE_NONE, flags, POSITION_ALONE);
	return tl_text_finish(&t);
}

struct tl_str tl_user_symbol_text(struct tl_context *c, s64 address, s64 flags)
{
	struct tl_text t;

	text_begin_whole(c, &t);
	user_address_put(&t, NULL, address, flags, POSITION_ALONE);
	return tl_text_finish(&t);
}

struct tl_str tl_user_address_text(struct tl_context *c, s64 address, s64 flags)
{
	return tl_user_symbol_text(c, address, flags);
}

static struct tl_str list_text(struct tl_context *c, struct tl_str list, u8 flags, bool user)
{
	struct tl_text t;

	text_begin_whole(c, &t);
	address_list_put(&t, list, flags, user);
	return tl_text_finish(&t);
}

struct tl_str tl_stack_text(struct tl_context *c, struct tl_str stack, s64 flags)
{
	return list_text(c, stack, flags, false);
}

struct tl_str tl_user_stack_text(struct tl_context *c, struct tl_str stack, s64 flags)
{
	return list_text(c, stack, flags, true);
}

/* A report interrupts no program. */
struct tl_str tl_user_stack(struct tl_context *c, s64 most, s64 flags)
{
	(void)c;
	(void)most;
	(void)flags;
	return TL_STR("");
}

s64 tl_user_frame(struct tl_context *c, s64 depth)
{
	(void)c;
	(void)depth;
	return 0;
}
