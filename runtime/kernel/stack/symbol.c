/* Making the tokens of symbols and stacks, and naming them for a handler that looks inside. */
#include "kernel/compat.h"

#include <linux/kallsyms.h>

#include "abi/primitives.h"
#include "abi/strings.h"
#include "abi/task.h"
#include "core/frame.h"
#include "core/put.h"
#include "core/token.h"
#include "kernel/base/visit.h"
#include "kernel/probe/subject.h"
#include "kernel/stack/space.h"
#include "kernel/stack/symbol.h"

DEFINE_PER_CPU(const struct tl_callee *, tl_callee);

/* Takes apart "name+0x10/0x80 [module]". An address with no name has no plus sign. */
static void symbol_parse(char *text, struct tl_frame *frame)
{
	char *rest = text, *name = strsep(&rest, "+");

	if (!rest || kstrtou64(strsep(&rest, "/"), 16, &frame->offset) || !rest ||
	    kstrtou64(strsep(&rest, " "), 16, &frame->size))
		return;
	frame->name = name;
	frame->module = rest ? strsep(&rest, "]") + 1 : "kernel";
}

/* A return address is named by the call before it, which may have been its function's last. */
static void symbol_write(struct tl_text *t, enum tl_token_kind kind, u64 address, u8 flags,
			 bool returns)
{
	struct tl_frame frame = { .address = address };
	char text[KSYM_SYMBOL_LEN];

	if (flags && sprint_symbol(text, address - returns))
		symbol_parse(text, &frame);
	frame.offset += returns;
	if (kind == TL_TOKEN_KERNEL_STACK)
		tl_put_stack_frame(t, &frame, flags, !returns);
	else
		tl_put_frame(t, &frame, flags);
}

/* A user address stays a number. */
static void token_name(struct tl_text *t, enum tl_token_kind kind, struct tl_str payload)
{
	u64 at = 1, address;

	if (kind == TL_TOKEN_USER_SYMBOL)
		at += sizeof(struct tl_space);
	else if (kind != TL_TOKEN_KERNEL_SYMBOL && kind != TL_TOKEN_KERNEL_STACK)
		return;
	for (bool returns = false; at + sizeof(address) <= payload.length; returns = true) {
		memcpy(&address, payload.bytes + at, sizeof(address));
		symbol_write(t, kind, address, payload.bytes[0], returns);
		if (kind == TL_TOKEN_USER_SYMBOL)
			break;
		at += sizeof(address);
	}
}

struct tl_str tl_expand(struct tl_context *c, struct tl_str s)
{
	return tl_tokens_expand(c, s, token_name);
}

/* Returns where the addresses go, or NULL. */
static char *token_begin(struct tl_text *t, enum tl_token_kind kind, u8 flags, u64 count)
{
	bool user = kind == TL_TOKEN_USER_SYMBOL || kind == TL_TOKEN_USER_STACK;
	u64 space_bytes = user ? sizeof(struct tl_space) : 0;
	char *at = tl_put_token(t, kind, 1 + space_bytes + count * sizeof(u64));

	if (!at)
		return NULL;
	*at++ = flags;
	if (user)
		*(struct tl_space *)at = tl_space_current(t->context);
	return at + space_bytes;
}

static struct tl_str token_of_address(struct tl_context *c, enum tl_token_kind kind, u64 address,
				      u8 flags)
{
	struct tl_text t TL_UNFILLED;
	char *at;

	tl_text_begin(c, &t);
	at = token_begin(&t, kind, flags, 1);
	if (at)
		memcpy(at, &address, sizeof(address));
	return tl_text_finish(&t);
}

struct tl_str tl_symbol_text(struct tl_context *c, s64 address, s64 flags)
{
	return token_of_address(c, TL_TOKEN_KERNEL_SYMBOL, address, flags);
}

static noinline struct tl_str token_of_data(struct tl_context *c, u64 address, u8 flags)
{
	u64 words[2] = { address };
	struct tl_text t TL_UNFILLED;
	char *at;

	if (address == instruction_pointer(tl_task_regs()) ||
	    !tl_data_anchor(c, address, &words[1]))
		return token_of_address(c, TL_TOKEN_USER_SYMBOL, address, flags);
	tl_text_begin(c, &t);
	at = token_begin(&t, TL_TOKEN_USER_SYMBOL, flags, ARRAY_SIZE(words));
	if (at)
		memcpy(at, words, sizeof(words));
	return tl_text_finish(&t);
}

struct tl_str tl_user_symbol_text(struct tl_context *c, s64 address, s64 flags)
{
	return token_of_address(c, TL_TOKEN_USER_SYMBOL, address, flags);
}

/* A profile's samples come with interrupts off, and are spared the look. */
struct tl_str tl_user_address_text(struct tl_context *c, s64 address, s64 flags)
{
	return irqs_disabled_flags(c->interrupts) ? tl_user_symbol_text(c, address, flags)
						  : token_of_data(c, address, flags);
}

struct tl_str tl_sampled_function(struct tl_context *c)
{
	return token_of_address(c, tl_user_mode(c) ? TL_TOKEN_USER_SYMBOL : TL_TOKEN_KERNEL_SYMBOL,
				tl_addr(c), TL_SYMBOL_NAME);
}

s64 tl_callee_addr(struct tl_context *c)
{
	const struct tl_callee *callee = this_cpu_read(tl_callee);

	return callee && callee->regs == c->regs ? callee->function : 0;
}

void tl_callees_ignore(struct tl_context *c)
{
	if (tl_callee_addr(c))
		*this_cpu_read(tl_callee)->is_ignored = true;
}

/* As at a probe that names it, a clone goes by its function's name. */
struct tl_str tl_callee_name(struct tl_context *c)
{
	char name[KSYM_SYMBOL_LEN];

	sprint_symbol(name, tl_callee_addr(c));
	return tl_copy(c, (struct tl_str){ name, strcspn(name, ".+") });
}

/* Copies a string that has tokens, with other flags in those of stacks. */
static void stacks_restyle(struct tl_text *t, struct tl_str s, u8 flags)
{
	tl_put_string(t, s);
	for (char *at = t->start; at < t->next;) {
		const struct tl_token *token = (const void *)at;

		if (*at++ || t->next - (char *)token <= sizeof(*token))
			continue;
		at = (char *)(token + 1);
		if (token->kind == TL_TOKEN_KERNEL_STACK || token->kind == TL_TOKEN_USER_STACK ||
		    token->kind == TL_TOKEN_USER_SNAPSHOT)
			*at = flags;
		at += token->length;
	}
}

static struct tl_str stack_text(struct tl_context *c, enum tl_token_kind kind, struct tl_str s,
				u8 flags)
{
	u64 count = tl_address_count(s), address;
	struct tl_text t TL_UNFILLED;
	char *at = NULL;

	tl_text_begin(c, &t);
	if (count)
		at = token_begin(&t, kind, flags, count);
	else
		stacks_restyle(&t, s, flags);
	for (; at && tl_address_take(&s, &address); at += sizeof(address))
		memcpy(at, &address, sizeof(address));
	return tl_text_finish(&t);
}

struct tl_str tl_stack_text(struct tl_context *c, struct tl_str stack, s64 flags)
{
	return stack_text(c, TL_TOKEN_KERNEL_STACK, stack, flags);
}

struct tl_str tl_user_stack_text(struct tl_context *c, struct tl_str stack, s64 flags)
{
	return stack_text(c, TL_TOKEN_USER_STACK, stack, flags);
}
