/* Reading and writing memory that may not be there. Nothing is paged in. */
#include "kernel/context/lane.h"

#include "abi/memory.h"
#include "abi/primitives.h"
#include "abi/strings.h"
#include "abi/task.h"
#include "abi/text.h"
#include "core/bytes.h"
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

u64 tl_load_user(struct tl_context *c, u64 address, u32 size)
{
	u64 value = 0;

	return tl_user_fetch(c, &value, address, min_t(u32, size, sizeof(value))) ? value : 0;
}

s64 tl_user_number(struct tl_context *c, s64 address, s64 size)
{
	return tl_load_user(c, address, size);
}

s64 tl_kernel_number(struct tl_context *c, s64 address, s64 size)
{
	u64 value = 0;

	return kernel_fetch(c, &value, address, min_t(u64, size, sizeof(value))) ? value : 0;
}

static __always_inline struct tl_str text_read(struct tl_context *c, u64 address, s64 most,
					       access_reader_fn *read)
{
	char piece[TEXT_PIECE_BYTES];
	struct tl_text t;

	tl_text_begin(c, &t);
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

struct tl_str tl_kernel_text(struct tl_context *c, s64 address, s64 most)
{
	return text_read(c, address, most, kernel_fetch);
}

struct tl_str tl_user_text(struct tl_context *c, s64 address, s64 most)
{
	return text_read(c, address, most, tl_user_fetch);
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
	struct tl_text t;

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
