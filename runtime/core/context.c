/* Setting up a context's scratch space and state. */
#include "abi/strings.h"
#include "core/bytes.h"
#include "core/error.h"
#include "core/setup.h"
#include "core/state.h"

#define LEAST_KEPT_BYTES 64

void tl_context_init(struct tl_context *c, void *scratch, u64 scratch_bytes, void *state, u64 seed)
{
	c->scratch = scratch;
	c->scratch_end = scratch ? c->scratch + scratch_bytes / sizeof(u64) * sizeof(u64) : NULL;
	c->state = state;
	if (state) {
		memset(c->state, 0, sizeof(*c->state));
		c->state->random = seed;
	}
	tl_context_reset(c);
}

static void kept_release(struct tl_context *c, struct tl_kept *kept)
{
	if (kept->capacity)
		tl_free(c, kept->bytes, kept->capacity);
	*kept = (struct tl_kept){ NULL, 0, 0 };
}

void tl_context_deinit(struct tl_context *c)
{
	if (!c->state)
		return;
	kept_release(c, &c->state->match);
	kept_release(c, &c->state->input);
}

void tl_context_reset(struct tl_context *c)
{
	c->top = c->scratch;
	c->limit = c->scratch_end;
	c->error = TL_OK;
	c->position = 0;
	c->depth = 0;
	c->message = TL_STR("");
}

u64 tl_state_bytes(void)
{
	return sizeof(struct tl_state);
}

void tl_state_reset(struct tl_context *c)
{
	c->state->group_count = 0;
	c->state->input.length = 0;
}

bool tl_keep(struct tl_context *c, struct tl_kept *kept, struct tl_str s)
{
	if (s.length > kept->capacity) {
		u64 capacity = LEAST_KEPT_BYTES;
		char *bytes;

		while (capacity < s.length)
			capacity *= 2;
		bytes = tl_alloc(c, capacity);
		if (!bytes) {
			tl_raise_memory(c);
			return false;
		}
		kept_release(c, kept);
		kept->bytes = bytes;
		kept->capacity = capacity;
	}
	tl_bytes_move(kept->bytes, s.bytes, s.length);
	kept->length = s.length;
	return true;
}
