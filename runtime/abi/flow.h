/* Arithmetic, limits, errors and values, as generated code uses them in both halves. */
#ifndef TL_ABI_FLOW_H
#define TL_ABI_FLOW_H

#include "abi/store.h"
#include "abi/strings.h"
#ifdef TL_KERNEL
#include "abi/handler.h"
#endif

#define TL_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

TL_INLINE bool tl_is_divisor(struct tl_context *c, s64 divisor)
{
	if (tl_likely(divisor))
		return true;
	tl_raise(c, TL_ERROR_SCRIPT, TL_STR("division by 0"));
	return false;
}

/* The divisor is not 0. The least number divided by -1 wraps, where the processor would trap. */
TL_INLINE s64 tl_divide(s64 a, s64 b)
{
	return b == -1 ? (s64) - (u64)a : a / b;
}

TL_INLINE s64 tl_remainder(s64 a, s64 b)
{
	return b == -1 ? 0 : a % b;
}

/* Only the low six bits of a distance count. */
TL_INLINE s64 tl_shift_left(s64 a, s64 distance)
{
	return (s64)((u64)a << (distance & 63));
}

TL_INLINE s64 tl_shift_right(s64 a, s64 distance)
{
	return a >> (distance & 63);
}

TL_INLINE s64 tl_shift_right_unsigned(s64 a, s64 distance)
{
	return (s64)((u64)a >> (distance & 63));
}

/* Counts a loop's turn or a call. False, with an error raised, when the handler has had too many.
 */
TL_INLINE bool tl_act(struct tl_context *c)
{
#ifndef TL_KERNEL
	if (tl_unlikely(tl_once(c->attention))) {
		tl_raise(c, TL_ERROR_LIMIT, TL_STR("the handler was interrupted"));
		return false;
	}
#endif
	if (tl_likely(--c->actions >= 0))
		return true;
	tl_raise(
		c, TL_ERROR_LIMIT,
		TL_STR("too many loop turns and calls in one handler (-DMAXACTION=N allows more)"));
	return false;
}

#ifdef TL_KERNEL
/* Likewise in a report's step, which gets its actions a few at a time. */
TL_INLINE bool tl_step_act(struct tl_context *c)
{
	return tl_likely(--c->actions >= 0) || tl_stay_extend(c);
}
#endif

TL_INLINE bool tl_stack_is_spent(struct tl_context *c, u64 here)
{
#ifdef TL_KERNEL
	return tl_unlikely(here < c->stack_floor) && here < tl_call_aside(tl_stack_extend, c, 0);
#else
	return tl_unlikely(here < c->stack_floor);
#endif
}

/* Likewise for the stack. A recursive function has added itself to the depth. */
TL_INLINE bool tl_descend(struct tl_context *c, u32 max_depth)
{
	char here;

	if (tl_unlikely(c->depth > max_depth))
		tl_raise(c, TL_ERROR_LIMIT,
			 TL_STR("calls are nested too deeply (-DMAXNESTING=N allows more)"));
	else if (tl_stack_is_spent(c, (u64)&here))
		tl_raise(c, TL_ERROR_LIMIT,
			 TL_STR("calls are nested too deeply for the stack (use a loop)"));
	else
		return true;
	return false;
}

/* An error passes a place in the user's script. The first such place is the one to report. */
TL_INLINE void tl_blame(struct tl_context *c, u32 position)
{
	if (position && !c->position)
		c->position = position;
}

#define TL_REQUIRE(success, position, label)   \
	do {                                   \
		if (tl_unlikely(!(success))) { \
			tl_blame(c, position); \
			goto label;            \
		}                              \
	} while (0)

#define TL_CHECK(position, label) TL_REQUIRE(!c->error, position, label)

/* Ends the unwinding, if this error is one that a script may catch. */
TL_INLINE bool tl_catch(struct tl_context *c)
{
	if (c->error > TL_ERROR_LAST_CATCHABLE)
		return false;
	c->error = TL_OK;
	c->position = 0;
	return true;
}

TL_INLINE s64 tl_value_number(const u64 *value)
{
	return value ? value[0] : 0;
}

TL_INLINE char *tl_mark(const struct tl_context *c)
{
	return c->top;
}

TL_INLINE void tl_release(struct tl_context *c, char *mark)
{
	c->top = mark;
}

/* These free the scratch space that a call used, unless the message of an error is in it. */
TL_INLINE void tl_tidy(struct tl_context *c, char *mark)
{
	if (!c->error)
		tl_release(c, mark);
}

TL_INLINE struct tl_str tl_tidy_but(struct tl_context *c, char *mark, struct tl_str result)
{
	if (!tl_crowded(c, mark) || c->error)
		return result;

	struct tl_str live = result;

	tl_compact(c, mark, &live, 1);
	return live;
}

/* A printed histogram may be longer than a string may. May fail. */
TL_INLINE struct tl_str tl_histogram_text(struct tl_context *c, const struct tl_global *g,
					  const u64 *value, u32 histogram)
{
	struct tl_text t;

	tl_text_begin(c, &t);
	t.end = c->limit;
	tl_put_histogram(&t, g, value, histogram);
	return tl_text_finish(&t);
}

#endif
