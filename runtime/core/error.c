/* Starting to unwind a handler. */
#include "core/error.h"
#include "core/put.h"

void tl_raise(struct tl_context *c, enum tl_error error, struct tl_str message)
{
	/* What goes wrong after the first error is only its consequence. */
	if (c->error)
		return;
	c->error = error;
	c->message = message;
	c->position = 0;
}

struct tl_text tl_message_begin(struct tl_context *c)
{
	char *start = c->message_space;
	u64 room = c->error ? 0 : sizeof(c->message_space);

	return (struct tl_text){ .start = start, .next = start, .end = start + room };
}

void tl_message_raise(struct tl_context *c, enum tl_error error, const struct tl_text *t)
{
	tl_raise(c, error, (struct tl_str){ t->start, t->next - t->start });
}

void tl_raise_at(struct tl_context *c, enum tl_error error, const char *text, u64 address)
{
	struct tl_text t = tl_message_begin(c);

	tl_put_c_string(&t, text);
	tl_put_char(&t, ' ');
	tl_put_number(&t, address, (struct tl_field){ .precision = -1, .conversion = 'p' });
	tl_message_raise(c, error, &t);
}

void tl_raise_number(struct tl_context *c, const char *before, s64 number, const char *after)
{
	struct tl_text t = tl_message_begin(c);

	tl_put_c_string(&t, before);
	tl_put_decimal(&t, number);
	tl_put_c_string(&t, after);
	tl_message_raise(c, TL_ERROR_SCRIPT, &t);
}

void tl_raise_scratch(struct tl_context *c)
{
	tl_raise(c, TL_ERROR_LIMIT,
		 TL_STR("out of scratch space for strings and foreach; raise -DMAXSCRATCH"));
}

void tl_raise_memory(struct tl_context *c)
{
#ifdef TL_KERNEL
	tl_raise(c, TL_ERROR_MEMORY, TL_STR("out of memory for globals; raise -DMAXMEMORY"));
#else
	tl_raise(c, TL_ERROR_MEMORY, TL_STR("out of memory for globals; raise -DMAXUSERMEMORY"));
#endif
}

void tl_raise_actions(struct tl_context *c)
{
	tl_raise(c, TL_ERROR_LIMIT, TL_STR("too much work for one event; raise -DMAXACTION"));
}

void tl_raise_empty(struct tl_context *c)
{
	tl_raise(c, TL_ERROR_SCRIPT, TL_STR("the statistic is empty; test its @count first"));
}
