/*
 * The translator lists the calls that lie between a caller and its callee, with the shape of the
 * frame at each. So the stack is walked only while it is on the way to that caller, which needs no
 * probe of its own and may have begun before the script.
 *
 * A function that ends by jumping leaves no trace on the stack. Such a caller has its calls
 * followed, as for a return probe with no handler, and that is its mark.
 */
#include "kernel/provider/uprobe/ancestry.h"

#include <linux/bsearch.h>

#include "kernel/arch.h"

bool tl_frame_is_marked(const struct tl_user_frame *frame, u64 function)
{
	for (const struct tl_user_call *call = frame ? frame->calls : NULL; call; call = call->next)
		if (!call->owner->probe && call->function == function)
			return true;
	return false;
}

static bool slot_is_marked(u64 address, u64 function)
{
	struct tl_user_slot slot = tl_user_slot_of(current, address);
	struct tl_user_frame *frame = tl_user_frame_take(&slot);
	bool is_marked = tl_frame_is_marked(frame, function);

	if (frame)
		tl_user_frame_put(frame);
	return is_marked;
}

static int hop_compare(const void *address, const void *hop)
{
	s64 a = *(const s64 *)address, b = ((const struct tl_hop *)hop)->address;

	return (a > b) - (a < b);
}

bool tl_ancestry_matches(const struct tl_probe *probe, struct pt_regs *regs, u64 place,
			 const struct tl_user_frame *taken)
{
	const struct tl_hop *first = (const struct tl_hop *)probe->table, *hop = first;
	u64 word = tl_regs_are_compat(regs) ? sizeof(u32) : sizeof(u64);
	u64 slot = user_stack_pointer(regs), base = frame_pointer(regs);
	u64 caller = place + first->address;
	u32 most = first->distance, depth = 0;

	while (depth < most) {
		s64 address;

		if (depth + hop->jumps <= most &&
		    (hop == first && taken ? tl_frame_is_marked(taken, caller)
					   : slot_is_marked(slot, caller)))
			return true;
		address = tl_user_word_read(regs, slot) - place;
		hop = bsearch(&address, first + 1, tl_hop_count(probe) - 1, sizeof(*hop),
			      hop_compare);
		if (!hop)
			return false;
		/* Jumps are not on the stack, but the distance counts them. */
		depth = max_t(u32, depth + !(hop->flags & TL_HOP_TO_PIECE), hop->distance);
		if (!hop->jumps)
			return depth <= most;
		address = (hop->flags & TL_HOP_FROM_BASE ? base : slot + word) + hop->frame_bytes;
		if (address - word <= slot)
			return false;
		slot = address - word;
		if (hop->flags & TL_HOP_SAVES_BASE)
			base = tl_user_word_read(regs, address - hop->base_words * word);
	}
	return false;
}
