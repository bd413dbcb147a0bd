/* Reading and writing memory that may not be there. Nothing is paged in. */
#include "kernel/context/lane.h"

#include "abi/memory.h"
#include "abi/primitives.h"
#include "abi/strings.h"
#include "abi/task.h"
#include "abi/text.h"
#include "core/put.h"
#include "kernel/arch.h"
#include "kernel/primitive/access.h"
#include "kernel/probe/paging.h"

/* Most strings are short, so they are read in pieces. A power of two never straddles a page. */
#define TEXT_PIECE_BYTES 64

typedef bool access_reader_fn(struct tl_context *c, void *to, u64 address, u64 size);

TL_ASIDE u64 tl_load_failed(struct tl_context *c, u64 address)
{
	tl_raise_at(c, TL_ERROR_FAULT, "cannot read kernel address", address);
	return 0;
}

/* Until the page has been asked for, an address that is plausible is taken to be absent. */
static void user_access_failed(struct tl_context *c, u64 address, bool written)
{
	u64 page = (address & PAGE_MASK) | (written ? TL_PAGE_WRITTEN : 0);

	if (address < PAGE_SIZE || address >= TASK_SIZE_MAX || !current->mm ||
	    tl_page_is_bad(c->attempt, page)) {
		tl_raise_at(c, TL_ERROR_FAULT, "cannot reach user address", address);
	} else if (c->attempt && c->attempt->may_retry) {
		c->attempt->absent = page;
		tl_raise(c, TL_ERROR_RETRY, TL_STR(""));
	} else {
		tl_raise_at(c, TL_ERROR_ABSENT, "no page in memory at user address", address);
	}
}

bool tl_user_fetch(struct tl_context *c, void *to, u64 address, u64 size)
{
	unsigned long left = tl_user_copy(to, (const void __user *)address, size);

	if (left)
		user_access_failed(c, address + size - left, false);
	return !left;
}

static bool kernel_fetch(struct tl_context *c, void *to, u64 address, u64 size)
{
	if (tl_is_kernel_address(address) && !copy_from_kernel_nofault(to, (void *)address, size))
		return true;
	tl_load_failed(c, address);
	return false;
}

/* A probe that can wait for a page is in its task's own address space. */
static __always_inline bool user_space_is_own(const struct tl_context *c)
{
	return likely(c->attempt && current->mm);
}

static __always_inline bool user_number_read(const void __user *from, u32 size, u64 *value)
{
	if (!user_read_access_begin(from, size))
		return false;
	if (size == sizeof(u64))
		unsafe_get_user(*value, (const u64 __user *)from, fault);
	else if (size == sizeof(u32))
		unsafe_get_user(*value, (const u32 __user *)from, fault);
	else if (size == sizeof(u16))
		unsafe_get_user(*value, (const u16 __user *)from, fault);
	else if (size == sizeof(u8))
		unsafe_get_user(*value, (const u8 __user *)from, fault);
	else
		goto fault;
	user_read_access_end();
	return true;
fault:
	user_read_access_end();
	return false;
}

static noinline u64 number_fetch(struct tl_context *c, u64 address, u64 size,
				 access_reader_fn *read)
{
	u64 value = 0;

	return read(c, &value, address, min_t(u64, size, sizeof(value))) ? value : 0;
}

u64 tl_load_user(struct tl_context *c, u64 address, u32 size)
{
	bool is_read = false;
	u64 value = 0;

	if (user_space_is_own(c) && address < TASK_SIZE_MAX) {
		pagefault_disable();
		is_read = user_number_read((const void __user *)address, size, &value);
		pagefault_enable();
	}
	return is_read ? value : number_fetch(c, address, size, tl_user_fetch);
}

s64 tl_user_number(struct tl_context *c, s64 address, s64 size)
{
	return tl_load_user(c, address, size);
}

s64 tl_kernel_number(struct tl_context *c, s64 address, s64 size)
{
	s64 value = 0;

	if (size == sizeof(u64))
		tl_load_u64(c, address, &value);
	else if (size == sizeof(u32))
		tl_load_u32(c, address, &value);
	else
		value = number_fetch(c, address, size, kernel_fetch);
	return value;
}

enum glance_kind {
	GLANCE_KERNEL,
	GLANCE_USER,
	GLANCE_USER_PLAIN,
};

/*
 * Aligned words never straddle a page, so no page is touched that the string is not in. It may go
 * up to a word past `most`. A user's memory has to be open.
 */
static __always_inline struct tl_glance words_read(char *to, u64 address, u64 most,
						   enum glance_kind kind)
{
	const u64 skipped = address % sizeof(u64), start = address - skipped;
	u64 word, mark, length = 0;

	if (kind == GLANCE_KERNEL)
		TL_TRY_LOAD(u64, word, start, fault);
	else
		unsafe_get_user(word, (const u64 __user *)start, fault);
	if (kind != GLANCE_KERNEL || unlikely(skipped))
		word = word >> 8 * skipped | (TL_EACH_BYTE('x') & ~(~0ULL >> 8 * skipped));
	tl_word_write(to, word);
	mark = kind == GLANCE_USER_PLAIN ? tl_escape_mark(word) : tl_nul_mark(word);
	if (!mark) {
		for (length = sizeof(u64) - skipped;; length += sizeof(u64)) {
			if (length >= most)
				goto fault;
			if (kind == GLANCE_KERNEL)
				TL_TRY_LOAD(u64, word, address + length, fault);
			else
				unsafe_get_user(word, (const u64 __user *)(address + length),
						fault);
			tl_word_write(to + length, word);
			mark = kind == GLANCE_USER_PLAIN ? tl_escape_mark(word) : tl_nul_mark(word);
			if (mark)
				break;
		}
	}
	length += tl_mark_index(mark);
	return (struct tl_glance){ length, kind != GLANCE_USER_PLAIN || !to[length] };
fault:
	return (struct tl_glance){ length, false };
}

static noinline bool user_byte_is_readable(u64 address)
{
	char byte;

	return !tl_user_copy(&byte, (const void __user *)address, sizeof(byte));
}

static __always_inline bool user_space_is_loaded(const struct tl_context *c, u64 address)
{
	return user_space_is_own(c) || user_byte_is_readable(address);
}

static __always_inline struct tl_glance glance_take(const struct tl_text *t, u64 address, u64 most,
						    enum glance_kind kind)
{
	struct tl_glance glance = { 0, false };

	if (unlikely(tl_text_room(t) <= 2 * sizeof(u64)))
		return glance;
	most = min(most, tl_text_room(t) - sizeof(u64));
	if (kind == GLANCE_KERNEL) {
		if (likely(tl_is_kernel_address(address) && tl_is_kernel_address(address + most)))
			glance = words_read(t->next, address, most, kind);
	} else if (likely(address < TASK_SIZE_MAX) && user_space_is_loaded(t->context, address)) {
		most = min_t(u64, most, TASK_SIZE_MAX - address);
		pagefault_disable();
		if (user_read_access_begin((const void __user *)address, most)) {
			glance = words_read(t->next, address, most, kind);
			user_read_access_end();
		}
		pagefault_enable();
	}
	return glance;
}

struct tl_glance tl_user_glance_plain(const struct tl_text *t, u64 address)
{
	return glance_take(t, address, U64_MAX, GLANCE_USER_PLAIN);
}

/* This finds out what stopped a glance: a fault, or the limit on strings. */
static noinline struct tl_str text_finish_slowly(struct tl_context *c, u64 done, u64 address,
						 s64 most, access_reader_fn *read)
{
	char piece[TEXT_PIECE_BYTES];
	struct tl_text t TL_UNFILLED;

	tl_text_begin(c, &t);
	t.next += done;
	while (most > 0 && !t.cut) {
		u64 size = min_t(u64, most, sizeof(piece) - address % sizeof(piece)), length;

		if (!read(c, piece, address, size))
			break;
		length = strnlen(piece, size);
		tl_put_bytes(&t, piece, length);
		if (length < size)
			break;
		address += size;
		most -= size;
	}
	return tl_text_finish(&t);
}

static __always_inline struct tl_str text_read(struct tl_context *c, u64 address, s64 most,
					       bool is_user)
{
	struct tl_glance glance;
	struct tl_text t TL_UNFILLED;

	if (unlikely(most <= 0))
		return TL_STR("");
	tl_text_begin(c, &t);
	glance = glance_take(&t, address, most, is_user ? GLANCE_USER : GLANCE_KERNEL);
	if (unlikely(!glance.is_whole && glance.length < most))
		return text_finish_slowly(c, glance.length, address + glance.length,
					  most - glance.length,
					  is_user ? tl_user_fetch : kernel_fetch);
	t.next += min_t(u64, glance.length, most);
	return tl_text_finish(&t);
}

struct tl_str tl_kernel_text(struct tl_context *c, s64 address, s64 most)
{
	return text_read(c, address, most, false);
}

struct tl_str tl_user_text(struct tl_context *c, s64 address, s64 most)
{
	return text_read(c, address, most, true);
}

static noinline struct tl_str path_prepend_slowly(struct tl_context *c, u64 name,
						  struct tl_str path)
{
	struct tl_str slash = tl_copy(c, TL_STR("/"));

	return tl_concat(c, tl_concat(c, slash, tl_kernel_text(c, name, S64_MAX)), path);
}

struct tl_str tl_path_prepend(struct tl_context *c, s64 name, struct tl_str path)
{
	char *start = c->top;
	/* A word is kept for the slash, and one for reading past the end. */
	s64 most =
		tl_least(c->limit - start, tl_limits.string_bytes) - path.length - 2 * sizeof(u64);
	struct tl_glance glance;

	if (unlikely(most <= 0 || !tl_is_kernel_address(name) ||
		     !tl_is_kernel_address(name + most)))
		return path_prepend_slowly(c, name, path);
	glance = words_read(start + 1, name, most, GLANCE_KERNEL);
	if (unlikely(!glance.is_whole))
		return path_prepend_slowly(c, name, path);
	*start = '/';
	c->top = start + 1 + glance.length + path.length;
	tl_bytes_move_inline(start + 1 + glance.length, path.bytes, path.length);
	return (struct tl_str){ start, 1 + glance.length + path.length };
}

struct tl_str tl_memory_bytes(struct tl_context *c, s64 address, s64 size)
{
	u64 length = clamp_t(s64, size, 0, tl_limits.string_bytes);
	char *bytes = (char *)tl_scratch_words(c, DIV_ROUND_UP(length, sizeof(u64)));

	if (!bytes || !length ||
	    !(address < 0 ? kernel_fetch : tl_user_fetch)(c, bytes, address, length))
		return TL_STR("");
	if (length < size)
		tl_lose(c, TL_LOST_STRING_ENDS, 1);
	return (struct tl_str){ bytes, length };
}

/* A NUL would start a token, and to stop there would make different strings equal. */
static struct tl_str nuls_escape(struct tl_context *c, struct tl_str raw, bool cut)
{
	struct tl_text t TL_UNFILLED;

	tl_text_begin(c, &t);
	for (u64 i = 0; i < raw.length && !t.cut; i++) {
		struct tl_str piece =
			raw.bytes[i] ? (struct tl_str){ raw.bytes + i, 1 } : TL_STR("\\000");

		tl_put_bytes(&t, piece.bytes, piece.length);
	}
	t.cut |= cut;
	return tl_text_finish(&t);
}

struct tl_str tl_user_counted(struct tl_context *c, s64 address, s64 length, s64 quoted)
{
	struct tl_str raw = { "", min_t(u64, length, tl_limits.string_bytes) };

	if (length) {
		char *bytes;

		if ((u64)address < TASK_SIZE_MAX && (u64)length > TASK_SIZE_MAX - address) {
			tl_raise_at(c, TL_ERROR_FAULT,
				    "impossible length for the string at user address", address);
			return TL_STR("");
		}
		bytes = (char *)tl_scratch_words(c, DIV_ROUND_UP(raw.length, sizeof(u64)));
		if (!bytes || !tl_user_fetch(c, bytes, address, raw.length))
			return TL_STR("");
		raw.bytes = bytes;
	}
	if (quoted)
		return tl_text_strn(c, raw, 0, true);
	if (tl_str_find(raw, 0) < raw.length)
		return nuls_escape(c, raw, raw.length < length);
	if (raw.length < length)
		tl_lose(c, TL_LOST_STRING_ENDS, 1);
	return raw;
}

void tl_store_user(struct tl_context *c, u64 address, u32 size, u64 value)
{
	void __user *to = (void __user *)address;
	unsigned long left = size = min_t(u32, size, sizeof(value));

	pagefault_disable();
	if (access_ok(to, size))
		left = __copy_to_user_inatomic(to, &value, size);
	pagefault_enable();
	if (left)
		user_access_failed(c, address + size - left, true);
}

static bool kernel_store(void *to, u32 size, u64 value)
{
	switch (size) {
	case 1:
		__put_kernel_nofault(to, &value, u8, fault);
		return true;
	case 2:
		__put_kernel_nofault(to, &value, u16, fault);
		return true;
	case 4:
		__put_kernel_nofault(to, &value, u32, fault);
		return true;
	case 8:
		__put_kernel_nofault(to, &value, u64, fault);
		return true;
	}
fault:
	return false;
}

void tl_store_kernel(struct tl_context *c, u64 address, u32 size, u64 value)
{
	bool written;

	pagefault_disable();
	written = tl_is_kernel_address(address) && kernel_store((void *)address, size, value);
	pagefault_enable();
	if (!written)
		tl_raise_at(c, TL_ERROR_FAULT, "cannot write kernel address", address);
}

void tl_set_kernel_number(struct tl_context *c, s64 address, s64 size, s64 value)
{
	tl_store_kernel(c, address, size, value);
}

void tl_set_user_number(struct tl_context *c, s64 address, s64 size, s64 value)
{
	tl_store_user(c, address, size, value);
}
