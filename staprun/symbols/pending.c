#include "staprun/symbols/pending.h"

#include <string.h>

#include "core/token.h"
#include "staprun/symbols/binary/jit.h"
#include "staprun/symbols/process/tracker.h"
#include "staprun/symbols/unwind/snapshots.h"
#include "user/clock.h"

/* Where records will come with their times, snapshots that are this close share one. */
#define MOMENT_NS (20 * NS_PER_MS)

static bool found;

bool pending_is_possible(void)
{
	return binaries_have_jit();
}

static struct jit_choice spot_choose(const struct spot *spot, u64 time)
{
	if (spot && spot->binary->kind == BINARY_JIT)
		return jit_choose(spot->binary, spot->offset, time);
	return (struct jit_choice){ .is_sole = true };
}

/* The answer holds for all times, until a JIT says more. */
static bool stack_is_pending(struct user_stack *stack, u64 time)
{
	if (!stack->jit)
		return false;
	jit_update(stack->jit, time);
	if (stack->judged != jit_edition + 1) {
		stack->is_pending = false;
		stack->is_timeless = true;
		for (size_t i = 0; i < stack->count; i++) {
			struct jit_choice choice = spot_choose(stack->frames[i].spot, time);

			stack->is_pending |= choice.may_improve;
			stack->is_timeless &= choice.is_sole;
		}
		stack->judged = jit_edition + 1;
	}
	return stack->is_pending || jit_is_behind(stack->jit, time);
}

/* NULL unless it is a token of a snapshot that has arrived. */
static const struct snapshot *token_read(enum tl_token_kind kind, struct tl_str payload,
					 struct tl_snapshot_token *token)
{
	if (kind != TL_TOKEN_USER_SNAPSHOT || payload.length < sizeof(*token))
		return NULL;
	memcpy(token, payload.bytes, sizeof(*token));
	return snapshots_find(token->id);
}

static void token_judge(struct tl_text *t, enum tl_token_kind kind, struct tl_str payload)
{
	struct tl_snapshot_token token;
	const struct snapshot *snapshot = token_read(kind, payload, &token);

	(void)t;
	if (snapshot) {
		found |= stack_is_pending(snapshot->stack, snapshot->time);
	} else if (kind == TL_TOKEN_USER_SYMBOL &&
		   payload.length == offsetof(struct tl_snapshot_token, id)) {
		/* One of code starts like a snapshot's. */
		memcpy(&token, payload.bytes, payload.length);
		if (!number_is_frame_mark(token.ip))
			found |= spot_choose(spot_find(token.space, token.ip), JIT_NOW).may_improve;
		else if ((snapshot = snapshots_find(token.ip)))
			found |= stack_is_pending(snapshot->stack, snapshot->time);
	}
}

bool pending_in(struct tl_context *c, struct tl_str s)
{
	found = false;
	tl_tokens_visit(c, s, token_judge);
	return found;
}

static bool snapshots_are_alike(const struct snapshot *a, const struct snapshot *b)
{
	u64 gap = a->time > b->time ? a->time - b->time : b->time - a->time;

	return a->stack == b->stack && (!a->stack->jit || gap < MOMENT_NS ||
					(a->stack->jit->jit.dump < 0 && a->stack->is_timeless));
}

static void token_unify(struct tl_text *t, enum tl_token_kind kind, struct tl_str payload)
{
	struct tl_snapshot_token token;
	const struct snapshot *own = token_read(kind, payload, &token), *other;

	(void)t;
	if (!own)
		return;
	other = own->stack->spokesman ? snapshots_find(own->stack->spokesman) : NULL;
	if (other && snapshots_are_alike(own, other))
		token.id = own->stack->spokesman;
	own->stack->spokesman = token.id;
	snapshots_keep(token.id);
	token.space = (struct tl_space){ 0 };
	memcpy((char *)payload.bytes, &token, sizeof(token));
}

bool pending_unify(struct tl_context *c, struct tl_str s)
{
	tl_tokens_visit(c, s, token_unify);
	return true;
}

void pending_refresh(void)
{
	const u64 now = clock_monotonic_ns();

	for (struct binary *binary = tracker_binaries(); binary; binary = binary->next)
		if (binary->jit.names)
			jit_update(binary, now);
}
