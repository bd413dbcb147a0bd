/* The names of system calls, and of the constants that they take. */
#include "core/syscall_names.h"

#include "abi/primitives.h"
#include "abi/strings.h"
#include "abi/syscall.h"
#include "core/put.h"

#define SPELLING_BITS 9

/* Texts are packed in structs, not pointed to, which spares the module a thousand relocations. */
static const struct call_names {
	char none;
#define SYSCALL(name, native, compat, aliases, arguments) char of_##name[sizeof(#name)];
#include "machine/syscall_table.h"
} call_names = {
	0,
#define SYSCALL(name, native, compat, aliases, arguments) #name,
#include "machine/syscall_table.h"
};

struct span {
	u16 offset, length;
};

#define SPAN_OF(name)                                                               \
	{                                                                           \
		__builtin_offsetof(struct call_names, of_##name), sizeof(#name) - 1 \
	}

/* Every call that one kind of task lacks lands on TL_SYSCALL_NONE, which is never read. */
#pragma GCC diagnostic ignored "-Woverride-init"
static const struct span call_spans[2][TL_SYSCALL_NUMBERS] = {
#define SYSCALL(name, native, compat, aliases, arguments) \
	[0][native] = SPAN_OF(name), [1][compat] = SPAN_OF(name),
#include "machine/syscall_table.h"
};

struct tl_str tl_syscall_table_name(struct tl_context *c __attribute__((__unused__)), s64 number,
				    s64 is_compat)
{
	struct span span = { 0, 0 };

	if (number >= 0 && number < TL_SYSCALL_NONE)
		span = call_spans[!!is_compat][number & (TL_SYSCALL_NUMBERS - 1)];
	return (struct tl_str){ (const char *)&call_names + span.offset, span.length };
}

s64 tl_syscall_table_number(struct tl_context *c, struct tl_str name, s64 is_compat)
{
	for (s64 number = 0; name.length && number < TL_SYSCALL_NONE; number++)
		if (call_spans[!!is_compat][number].length == name.length &&
		    tl_equal(name, tl_syscall_table_name(c, number, is_compat)))
			return number;
	return -1;
}

static const struct format_name {
	u8 length;
	char text[31];
} format_names[TL_ARGUMENT_FORMATS] = {
	{ 0 },
#define SIMPLE(name, type, shape) { sizeof(#name) - 1, #name },
#define RECORD(name, pattern) { sizeof(#name) - 1, #name },
#define NAMED(name, prefix, mask, values, flags) { sizeof(#name) - 1, #name },
#include "abi/syscall_formats.h"
};

s64 tl_argument_format(struct tl_context *c __attribute__((__unused__)), struct tl_str name)
{
	for (s64 format = 1; format < TL_ARGUMENT_FORMATS; format++) {
		const struct format_name *known = &format_names[format];

		if (known->length == name.length && known->text[0] == name.bytes[0] &&
		    tl_equal(name, (struct tl_str){ known->text, name.length }))
			return format;
	}
	return TL_ARGUMENT_NONE;
}

static const struct constants {
	const char *prefix, *values, *flags;
	u32 mask;
} constants[TL_ARGUMENT_FORMATS] = {
#define SIMPLE(name, type, shape)
#define RECORD(name, pattern)
#define NAMED(name, prefix, mask, values, flags) \
	[TL_ARGUMENT_##name] = { prefix, values, flags, mask },
#include "abi/syscall_formats.h"
};

/* A walk along a list of names. The caller moves `value` on between two of them. */
struct cursor {
	const char *name, *end;
	u32 value;
};

static bool cursor_next(struct cursor *at)
{
	at->name = at->end + (*at->end == ' ');
	for (at->end = at->name; *at->end && *at->end != ' '; at->end++) {
		if (*at->end != '=')
			continue;
		for (at->value = 0; at->name < at->end; at->name++)
			at->value = at->value * 16 + *at->name - (*at->name > '9' ? 'a' - 10 : '0');
		at->name++;
	}
	return at->name < at->end;
}

static void name_put(struct tl_text *t, const struct constants *set, const struct cursor *at)
{
	const char *name = at->name + (*at->name == '.');

	if (name == at->name)
		tl_put_c_string(t, set->prefix);
	tl_put_bytes(t, name, at->end - name);
}

static bool value_put(struct tl_text *t, const struct constants *set, u32 value)
{
	for (struct cursor at = { .end = set->values }; cursor_next(&at); at.value++) {
		if (at.value == value && *at.name != '-') {
			name_put(t, set, &at);
			return true;
		}
	}
	return false;
}

void tl_put_hexadecimal(struct tl_text *t, u64 value)
{
	tl_put_c_string(t, "0x");
	tl_put_number(t, (s64)value, (struct tl_field){ .precision = -1, .conversion = 'x' });
}

static __attribute__((__noinline__)) void constant_spell(struct tl_text *t, u32 format, u32 value)
{
	const struct constants *set = &constants[format < TL_ARGUMENT_FORMATS ? format : 0];
	bool named;

	if (!set->values)
		set = &constants[TL_ARGUMENT_mask];
	named = (set->mask || !value) && value_put(t, set, value & set->mask);
	if (named) {
		value &= ~set->mask;
	} else if (set->mask == ~0U) {
		tl_put_decimal(t, (s32)value);
		return;
	}
	for (struct cursor at = { .end = set->flags, .value = 1 }; value && cursor_next(&at);
	     at.value *= 2) {
		if ((value & at.value) != at.value || *at.name == '-')
			continue;
		tl_put_bytes(t, "|", named);
		name_put(t, set, &at);
		value &= ~at.value;
		named = true;
	}
	if (value || !named) {
		tl_put_bytes(t, "|", named);
		tl_put_hexadecimal(t, value);
	}
}

/*
 * A program passes the same few constants again and again, and to spell one takes a walk along its
 * list. A slot is written once, by whoever claims it, so CPUs share the table without a lock.
 */
static struct spelling {
	u64 key;
	u64 length; /* 0 until it is written */
	char text[48];
} spellings[1 << SPELLING_BITS];

static __attribute__((__noinline__)) void constant_learn(struct tl_text *t, u32 format, u32 value,
							 struct spelling *slot, u64 key)
{
	const u64 start = t->next - t->start;
	u64 length, vacant = 0;

	constant_spell(t, format, value);
	length = t->next - t->start - start;
	if (t->cut || t->ended || length > sizeof(slot->text) || tl_once(slot->key) ||
	    !__atomic_compare_exchange_n(&slot->key, &vacant, key, false, __ATOMIC_RELAXED,
					 __ATOMIC_RELAXED))
		return;
	tl_bytes_move(slot->text, t->start + start, length);
	/* Pairs with the acquire in tl_put_constant(). */
	__atomic_store_n(&slot->length, length, __ATOMIC_RELEASE);
}

void tl_put_constant(struct tl_text *t, u32 format, u32 value)
{
	const u64 key = (format + 1ULL) << 32 | value;
	struct spelling *slot = &spellings[key * 0x9e3779b97f4a7c15ULL >> (64 - SPELLING_BITS)];
	const u64 length = __atomic_load_n(&slot->length, __ATOMIC_ACQUIRE);

	if (tl_likely(length && slot->key == key))
		tl_put_bytes(t, slot->text, length);
	else
		constant_learn(t, format, value, slot, key);
}

struct tl_str tl_constant_text(struct tl_context *c, s64 format, s64 value)
{
	struct tl_text t TL_UNFILLED;

	tl_text_begin(c, &t);
	tl_put_constant(&t, format, value);
	return tl_text_finish(&t);
}
