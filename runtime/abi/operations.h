/* The rows of abi/operations.def that have no other home: each is a line or two over the rest. */
#ifndef TL_ABI_OPERATIONS_H
#define TL_ABI_OPERATIONS_H

#include "abi/flow.h"
#include "abi/name.h"
#include "abi/primitives.h"
#include "abi/tally.h"

TL_INLINE s64 tl_unpack_number(const u64 **at)
{
	return *(*at)++;
}

TL_INLINE void tl_put_text(struct tl_text *t, struct tl_str s)
{
	if (__builtin_constant_p(s.length))
		tl_put_bytes(t, s.bytes, s.length);
	else
		tl_put_string(t, s);
}

TL_INLINE void tl_put_name_field(struct tl_text *t, struct tl_name name, struct tl_field field)
{
	tl_put_field(t, tl_name_view(&name), field);
}

TL_INLINE struct tl_text *tl_text_open(struct tl_context *c)
{
	tl_text_begin(c, &c->text);
	return &c->text;
}

TL_INLINE struct tl_str tl_text_close(struct tl_context *c)
{
	return tl_text_finish(&c->text);
}

TL_INLINE u64 *tl_scalar(struct tl_store *s)
{
	return s->value;
}

TL_INLINE s64 tl_value_exists(const u64 *value)
{
	return value != NULL;
}

TL_INLINE void tl_value_set_number(u64 *value, s64 number)
{
	value[0] = number;
}

TL_INLINE void tl_value_unstamp(u64 *value)
{
	value[1] = 0;
}

TL_INLINE void tl_value_add(const struct tl_global *g, u64 *value, s64 sample)
{
	tl_tally_add(g->fields, value, sample);
}

TL_INLINE s64 tl_sample_bucket(const struct tl_global *g, u32 histogram, s64 sample)
{
	return tl_bucket_of(&g->histograms[histogram], sample);
}

TL_INLINE s64 tl_bucket_count(const struct tl_global *g, u32 histogram)
{
	return tl_histogram_size(&g->histograms[histogram]);
}

TL_INLINE s64 tl_has_bucket(const struct tl_global *g, u32 histogram, s64 bucket)
{
	return bucket >= 0 && bucket < tl_bucket_count(g, histogram);
}

TL_INLINE struct tl_slice tl_slice_of(u32 columns, const u64 *key,
				      u64 words __attribute__((__unused__)))
{
	return (struct tl_slice){ columns, key };
}

TL_INLINE struct tl_order tl_order_of(s8 column, bool descending, u8 extractor)
{
	return (struct tl_order){ column, descending, extractor };
}

TL_INLINE s64 tl_walk_count(const struct tl_walk *walk)
{
	return walk->count;
}

TL_INLINE const u64 *tl_walk_key(const struct tl_global *g, const struct tl_walk *walk, u64 i)
{
	return tl_row_key(g, walk->rows[i]);
}

TL_INLINE u64 *tl_walk_value(const struct tl_walk *walk, u64 i)
{
	return tl_row_value(walk->rows[i]);
}

TL_INLINE struct tl_str tl_message(const struct tl_context *c)
{
	return c->message;
}

TL_INLINE void tl_depth_add(struct tl_context *c, s32 calls)
{
	c->depth += calls;
}

TL_INLINE struct tl_str tl_report_value(const struct tl_context *c)
{
	return c->value;
}

TL_INLINE void tl_report_set_value(struct tl_context *c, struct tl_str value)
{
	c->value = value;
}

#ifdef TL_KERNEL
TL_INLINE void tl_reset_actions(struct tl_context *c, s64 actions)
{
	c->actions = actions;
}

TL_INLINE void tl_reset_stamp(struct tl_context *c)
{
	c->stamp = 0;
}

/* For a handler that has just taken its locks. False if it is to end at once. */
TL_INLINE bool tl_take_place(struct tl_context *c, bool prints, bool is_event)
{
	return !tl_unlikely(c->attention || (prints && c->stamp)) ||
	       tl_call_aside(tl_handler_locked, c, is_event);
}

TL_INLINE void tl_event_failed(struct tl_context *c)
{
	tl_call_aside(tl_handler_failed, c, 0);
}
#else
TL_INLINE s64 tl_ask_number(struct tl_context *c, u32 call, const u64 *words, u32 count)
{
	s64 number = 0;

	tl_call_kernel(c, call, words, count, &number, NULL);
	return number;
}

TL_INLINE struct tl_str tl_ask_string(struct tl_context *c, u32 call, const u64 *words, u32 count)
{
	struct tl_str string = TL_STR("");

	tl_call_kernel(c, call, words, count, NULL, &string);
	return string;
}

TL_INLINE s64 tl_recall_number(struct tl_context *c)
{
	s64 number = 0;

	tl_recall(c, &number, NULL);
	return number;
}

TL_INLINE struct tl_str tl_recall_string(struct tl_context *c)
{
	struct tl_str string = TL_STR("");

	tl_recall(c, NULL, &string);
	return string;
}
#endif

#endif
