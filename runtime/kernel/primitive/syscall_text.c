/* The arguments of system calls as text, by the formats of abi/syscall_formats.h. */
#include "kernel/compat.h"

#include <linux/compat.h>
#include <linux/fcntl.h>
#include <linux/in.h>
#include <linux/in6.h>
#include <linux/ptrace.h>
#include <linux/socket.h>
#include <linux/un.h>

#include "abi/memory.h"
#include "abi/primitives.h"
#include "abi/syscall.h"
#include "abi/task.h"
#include "core/put.h"
#include "core/syscall_names.h"
#include "kernel/primitive/access.h"

#define SHOWN_BYTES 50	     /* of a buffer */
#define COUNTED_STRINGS 1000 /* of an environment */
#define SHOWN_PIECE_BYTES 64 /* a power of two never straddles a page */

struct shown {
	struct tl_text *text;
	u64 value;
	u64 before, after; /* the arguments on either side */
	u32 format;
	u32 long_bytes;
};

static void escaped_put(struct tl_text *t, const void *bytes, u64 length)
{
	tl_put_escaped(t, (struct tl_str){ bytes, length });
}

static noinline void string_show_rest(struct tl_text *t, u64 address)
{
	char piece[SHOWN_PIECE_BYTES];
	u64 size = 0, length = 0;

	for (; length == size && !t->cut; address += size) {
		size = sizeof(piece) - address % sizeof(piece);
		if (!tl_user_fetch(t->context, piece, address, size))
			return;
		length = strnlen(piece, size);
		escaped_put(t, piece, length);
	}
}

/* Nearly every string is read straight into place, since it has nothing to escape. */
static __always_inline void string_show(struct tl_text *t, u64 address)
{
	struct tl_glance glance;

	tl_put_char(t, '"');
	glance = tl_user_glance_plain(t, address);
	t->next += glance.length;
	if (unlikely(!glance.is_whole))
		string_show_rest(t, address + glance.length);
	tl_put_char(t, '"');
}

static void bytes_show(const struct shown *s)
{
	u8 bytes[SHOWN_BYTES];
	u64 length = min_t(u64, s->after, sizeof(bytes));

	if (!tl_user_fetch(s->text->context, bytes, s->value, length))
		return;
	tl_put_char(s->text, '"');
	escaped_put(s->text, bytes, length);
	tl_put_c_string(s->text, length < s->after ? "\"..." : "\"");
}

/* 0 at the end of the vector, and after a fault. */
static u64 vector_element(const struct shown *s, u64 index)
{
	struct tl_context *c = s->text->context;

	return c->error ? 0 : tl_load_user(c, s->value + index * s->long_bytes, s->long_bytes);
}

static void argv_show(const struct shown *s)
{
	u64 string;

	tl_put_char(s->text, '[');
	for (u64 i = 0; !s->text->cut && (string = vector_element(s, i)); i++) {
		tl_put_c_string(s->text, i ? ", " : "");
		string_show(s->text, string);
	}
	tl_put_char(s->text, ']');
}

static void envp_show(const struct shown *s)
{
	u64 count = 0;

	while (count < COUNTED_STRINGS && vector_element(s, count))
		count++;
	tl_put_c_string(s->text, "[/* ");
	tl_put_decimal(s->text, count);
	tl_put_c_string(s->text, count == COUNTED_STRINGS ? "+ vars */]" : " vars */]");
}

union shown_address {
	sa_family_t family;
	struct sockaddr_in in;
	struct sockaddr_in6 in6;
	struct sockaddr_un un;
};

/* A part that this family lacks is empty. */
static void address_part_put(struct tl_text *t, const union shown_address *a, u32 format)
{
	bool is_6 = a->family == AF_INET6, is_ip = is_6 || a->family == AF_INET;
	char ip[sizeof("ffff:ffff:ffff:ffff:ffff:ffff:255.255.255.255")];

	if (format == TL_ARGUMENT_sockaddr_af)
		tl_put_constant(t, TL_ARGUMENT_family, a->family);
	else if (format == TL_ARGUMENT_sockaddr_ip && is_6)
		tl_put_bytes(t, ip, scnprintf(ip, sizeof(ip), "%pI6c", &a->in6.sin6_addr));
	else if (format == TL_ARGUMENT_sockaddr_ip && is_ip)
		tl_put_bytes(t, ip, scnprintf(ip, sizeof(ip), "%pI4", &a->in.sin_addr));
	else if (format == TL_ARGUMENT_sockaddr_ip_port && is_ip)
		tl_put_decimal(t, ntohs(a->in.sin_port));
	else if (format == TL_ARGUMENT_sockaddr_ipv6_flowinfo && is_6)
		tl_put_hexadecimal(t, ntohl(a->in6.sin6_flowinfo));
	else if (format == TL_ARGUMENT_sockaddr_ipv6_scope_id && is_6)
		tl_put_decimal(t, a->in6.sin6_scope_id);
}

static void address_put(struct tl_text *t, const union shown_address *a, u32 length)
{
	u32 last = a->family == AF_INET6  ? TL_ARGUMENT_sockaddr_ipv6_scope_id
		   : a->family == AF_INET ? TL_ARGUMENT_sockaddr_ip_port
					  : TL_ARGUMENT_sockaddr_af;

	for (u32 part = TL_ARGUMENT_sockaddr_af; part <= last; part++) {
		tl_put_c_string(t, part == TL_ARGUMENT_sockaddr_af ? "{" : ", ");
		address_part_put(t, a, part);
	}
	if (a->family == AF_UNIX && length > sizeof(a->family)) {
		const char *path = a->un.sun_path;

		/* An abstract name starts with a NUL, and is as long as the address. */
		length -= sizeof(a->family);
		tl_put_c_string(t, *path ? ", " : ", @");
		escaped_put(t, path + !*path, *path ? strnlen(path, length) : length - 1);
	}
	tl_put_char(t, '}');
}

static void address_show(const struct shown *s)
{
	union shown_address address;
	u32 length = min_t(u32, s->after, sizeof(address));

	memset(&address, 0, sizeof(address));
	if (!tl_user_fetch(s->text->context, &address, s->value, length))
		return;
	if (s->format == TL_ARGUMENT_sockaddr)
		address_put(s->text, &address, length);
	else
		address_part_put(s->text, &address, s->format);
}

static void signals_put(struct tl_text *t, u64 set)
{
	tl_put_char(t, '[');
	for (; set; set &= set - 1) {
		tl_put_constant(t, TL_ARGUMENT_signal, __ffs64(set) + 1);
		tl_put_c_string(t, set & (set - 1) ? "|" : "");
	}
	tl_put_char(t, ']');
}

static void field_put(struct tl_text *t, char conversion, u64 value, u32 size)
{
	s64 number = sign_extend64(value, size * BITS_PER_BYTE - 1);

	if (conversion == 'x')
		tl_put_hexadecimal(t, value);
	else if (conversion == 'S')
		tl_put_constant(t, TL_ARGUMENT_signal, value);
	else if (conversion == 'm')
		signals_put(t, value);
	else if (conversion == '6' || conversion == '9')
		tl_put_number(t, number,
			      (struct tl_field){ conversion - '0', -1, TL_FORMAT_ZERO, 'd' });
	else
		tl_put_decimal(t, number);
}

static void record_show(const struct shown *s, const char *pattern)
{
	struct tl_context *c = s->text->context;
	u32 offset = 0, size;

	for (; *pattern && !c->error; pattern++) {
		if (*pattern != '%') {
			tl_put_char(s->text, *pattern);
			continue;
		}
		pattern++;
		size = *pattern == 'd' || *pattern == 'S' ? sizeof(u32)
		       : *pattern == 'm'		  ? sizeof(u64)
							  : s->long_bytes;
		offset = ALIGN(offset, min(size, s->long_bytes));
		field_put(s->text, *pattern, tl_load_user(c, s->value + offset, size), size);
		offset += size;
	}
}

static const char *const record_patterns[TL_ARGUMENT_FORMATS] = {
#define SIMPLE(name, type, shape)
#define RECORD(name, pattern) [TL_ARGUMENT_##name] = pattern,
#define NAMED(name, prefix, mask, values, flags)
#include "abi/syscall_formats.h"
};

static const bool format_is_named[TL_ARGUMENT_NARROW] = {
#define SIMPLE(name, type, shape)
#define RECORD(name, pattern)
#define NAMED(name, prefix, mask, values, flags) [TL_ARGUMENT_##name] = true,
#include "abi/syscall_formats.h"
};

bool tl_format_is_pointer(u32 format)
{
	return (format >= TL_ARGUMENT_s && format <= TL_ARGUMENT_sockaddr_ipv6_scope_id) ||
	       record_patterns[format];
}

/* A pointer to nothing is the program's own mistake, and its call will fail. That is no error. */
static bool fault_forgive(struct tl_context *c)
{
	if (c->error != TL_ERROR_FAULT)
		return false;
	c->error = TL_OK;
	return true;
}

static noinline void pointer_show(const struct shown *s)
{
	struct tl_text *t = s->text, before = *t;
	struct tl_context *c = t->context;

	if (s->format == TL_ARGUMENT_s)
		string_show(t, s->value);
	else if (s->format == TL_ARGUMENT_bytes)
		bytes_show(s);
	else if (s->format == TL_ARGUMENT_argv)
		argv_show(s);
	else if (s->format == TL_ARGUMENT_envp)
		envp_show(s);
	else if (record_patterns[s->format])
		record_show(s, record_patterns[s->format]);
	else
		address_show(s);
	if (!fault_forgive(c))
		return;
	*t = before;
	tl_put_hexadecimal(t, s->value);
}

static void number_show(const struct shown *s)
{
	struct tl_field field = { .precision = -1, .conversion = 'u' };

	switch (s->format) {
	case TL_ARGUMENT_d:
		return tl_put_decimal(s->text, (s32)s->value);
	case TL_ARGUMENT_u:
		return tl_put_decimal(s->text, (u32)s->value);
	case TL_ARGUMENT_l:
	case TL_ARGUMENT_q:
		return tl_put_decimal(s->text, s->value);
	case TL_ARGUMENT_z:
		return tl_put_number(s->text, s->value, field);
	case TL_ARGUMENT_x:
	case TL_ARGUMENT_xq:
	case TL_ARGUMENT_p:
		return tl_put_hexadecimal(s->text, s->value);
	case TL_ARGUMENT_o:
	case TL_ARGUMENT_creation:
		field.conversion = 'o';
		field.flags = TL_FORMAT_ALTERNATE;
		return tl_put_number(s->text, (u32)s->value, field);
	case TL_ARGUMENT_sockopt:
		if ((u32)s->before != SOL_SOCKET)
			return tl_put_decimal(s->text, (s32)s->value);
		fallthrough;
	default:
		return tl_put_constant(s->text, s->format, s->value);
	}
}

static __always_inline void argument_show(struct shown *s)
{
	s->long_bytes = s->format & TL_ARGUMENT_NARROW ? sizeof(u32) : sizeof(u64);
	s->format &= TL_ARGUMENT_NARROW - 1;
	if (s->format >= TL_ARGUMENT_FORMATS)
		s->format = TL_ARGUMENT_x;
	if (!tl_format_is_pointer(s->format))
		number_show(s);
	else if (s->value)
		pointer_show(s);
	else
		tl_put_c_string(s->text, "NULL");
}

static noinline struct tl_str argument_text(struct tl_context *c, struct shown s)
{
	struct tl_text t TL_UNFILLED;

	s.text = &t;
	tl_text_begin(c, &t);
	argument_show(&s);
	return tl_text_finish(&t);
}

struct tl_str tl_argument_text(struct tl_context *c, s64 format, s64 value, s64 size)
{
	return argument_text(c, (struct shown){ .value = value, .after = size, .format = format });
}

struct tl_str tl_syscall_string(struct tl_context *c, s64 address)
{
	struct tl_str string = address ? tl_user_text(c, address, S64_MAX) : TL_STR("");

	return fault_forgive(c) ? tl_argument_text(c, TL_ARGUMENT_p, address, 0) : string;
}

s64 tl_syscall_number(struct tl_context *c, s64 address, s64 size)
{
	u64 value = tl_load_user(c, address, size);

	return fault_forgive(c) ? 0 : sign_extend64(value, size * BITS_PER_BYTE - 1);
}

static __always_inline struct shown syscall_argument(const struct tl_context *c, u32 index)
{
	const u64 *arguments = c->attempt->arguments;

	return (struct shown){
		.value = arguments[index],
		.before = index ? arguments[index - 1] : 0,
		.after = index + 1 < TL_SYSCALL_ARGUMENTS ? arguments[index + 1] : 0,
		.format = (u8)(c->probe->parameters[TL_SYSCALL_FORMATS] >> index * BITS_PER_BYTE),
	};
}

static bool syscall_is_probed(struct tl_context *c)
{
	if (tl_in_syscall_probe(c))
		return true;
	tl_raise(c, TL_ERROR_SCRIPT, TL_STR("this probe is not on a system call"));
	return false;
}

static noinline struct tl_str syscall_argument_text(struct tl_context *c, u32 index)
{
	return syscall_is_probed(c) ? argument_text(c, syscall_argument(c, index)) : TL_STR("");
}

/* Most strings are plain paths, which need none of the general way's care. It puts all or nothing.
 */
static __always_inline bool plain_string_show(struct tl_text *t, u64 address)
{
	struct tl_glance glance;

	if (unlikely(!tl_text_room(t)))
		return false;
	*t->next++ = '"';
	glance = tl_user_glance_plain(t, address);
	if (unlikely(!glance.is_whole)) {
		t->next--;
		return false;
	}
	t->next += glance.length;
	tl_put_char(t, '"');
	return true;
}

struct tl_str tl_syscall_argument_text(struct tl_context *c, s64 index)
{
	struct tl_text *t = &c->text;
	struct shown s;

	if (unlikely((u64)index >= TL_SYSCALL_ARGUMENTS || !tl_in_syscall_probe(c)))
		return syscall_argument_text(c, (u64)index % TL_SYSCALL_ARGUMENTS);
	s = syscall_argument(c, index);
	if ((s.format & (TL_ARGUMENT_NARROW - 1)) != TL_ARGUMENT_s || !s.value)
		return syscall_argument_text(c, index);
	tl_text_begin(c, t);
	return likely(plain_string_show(t, s.value)) ? tl_text_finish(t)
						     : syscall_argument_text(c, index);
}

static bool argument_matters(u32 format, const u64 *argument)
{
	if (format == TL_ARGUMENT_creation)
		return argument[-1] & (O_CREAT | __O_TMPFILE);
	return format != TL_ARGUMENT_NONE && format != TL_ARGUMENT_unused;
}

static noinline void syscall_argument_show(struct tl_context *c, u32 index)
{
	struct shown s = syscall_argument(c, index);

	s.text = &c->text;
	argument_show(&s);
}

/* Most arguments are small numbers, paths and constants. Returns false for any other. */
static __always_inline bool usual_argument_show(struct tl_text *t, u32 format, u64 value)
{
	if (format == TL_ARGUMENT_d || format == TL_ARGUMENT_u)
		tl_put_decimal(t, format == TL_ARGUMENT_d ? (s64)(s32)value : (s64)(u32)value);
	else if (format == TL_ARGUMENT_s)
		return value && plain_string_show(t, value);
	else if (format_is_named[format] && format != TL_ARGUMENT_sockopt)
		tl_put_constant(t, format, value);
	else
		return false;
	return true;
}

struct tl_str tl_syscall_argstr(struct tl_context *c)
{
	struct tl_text *t = &c->text;
	const u64 *arguments;
	u64 formats;

	if (!syscall_is_probed(c))
		return TL_STR("");
	arguments = c->attempt->arguments;
	formats = c->probe->parameters[TL_SYSCALL_FORMATS] &
		  (BIT_ULL(TL_SYSCALL_ARGUMENTS * BITS_PER_BYTE) - 1);
	tl_text_begin(c, t);
	for (u32 i = 0; formats && !c->error; i++, formats >>= BITS_PER_BYTE) {
		u32 format = formats & (TL_ARGUMENT_NARROW - 1);

		if (!argument_matters(format, arguments + i))
			continue;
		if (t->next > t->start)
			tl_put_c_string(t, ", ");
		if (!usual_argument_show(t, format, arguments[i]))
			syscall_argument_show(c, i);
	}
	return tl_text_finish(t);
}

s64 tl_in_syscall_probe(struct tl_context *c)
{
	return c->attempt && c->attempt->arguments;
}

s64 tl_syscalls_are_compat(struct tl_context *c)
{
	return in_compat_syscall() || tl_task_is_compat(c);
}
