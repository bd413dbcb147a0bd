/* The dynamic symbols of a process's executable, as the loader finds them: in its memory. */
#include "kernel/compat.h"

#include <linux/elf.h>

#include "abi/memory.h"
#include "abi/primitives.h"
#include "abi/task.h"
#include "abi/user_probe.h"
#include "kernel/base/visit.h"

#define TAG_GNU_HASH 0x6ffffef5
#define MOST_ENTRIES 256 /* of any table that is walked, since the process can write them all */

struct executable {
	struct tl_context *c;
	u32 word;
	u64 bias, dynamic;
};

#define SIZE_OF(e, type) ((e)->word == sizeof(u32) ? sizeof(Elf32_##type) : sizeof(Elf64_##type))
#define MEMBER_OF(e, bits, type, address, member)                        \
	number_read(e, (address) + offsetof(Elf##bits##_##type, member), \
		    sizeof_field(Elf##bits##_##type, member))
#define MEMBER(e, type, address, member)                                    \
	((e)->word == sizeof(u32) ? MEMBER_OF(e, 32, type, address, member) \
				  : MEMBER_OF(e, 64, type, address, member))

static u64 number_read(const struct executable *e, u64 address, u32 size)
{
	return e->c->error ? 0 : tl_load_user(e->c, address, size);
}

static u32 table_read(const struct executable *e, u64 table, u64 index)
{
	return number_read(e, table + index * sizeof(u32), sizeof(u32));
}

static u64 auxiliary_value(const struct executable *e, const struct mm_struct *mm, u64 type)
{
	const u32 *narrow = (const u32 *)mm->saved_auxv;

	for (u32 i = 0; i + 1 < ARRAY_SIZE(mm->saved_auxv); i += 2)
		if ((e->word == sizeof(u32) ? narrow[i] : mm->saved_auxv[i]) == type)
			return e->word == sizeof(u32) ? narrow[i + 1] : mm->saved_auxv[i + 1];
	return 0;
}

/* Only a program that has a loader describes its own headers. */
static bool segments_read(struct executable *e, const struct mm_struct *mm)
{
	u64 first = auxiliary_value(e, mm, AT_PHDR), count = auxiliary_value(e, mm, AT_PHNUM);
	bool placed = false;

	for (u64 i = 0; i < min_t(u64, count, MOST_ENTRIES); i++) {
		u64 header = first + i * SIZE_OF(e, Phdr), type = MEMBER(e, Phdr, header, p_type);

		placed |= type == PT_PHDR;
		if (type == PT_PHDR)
			e->bias = first - MEMBER(e, Phdr, header, p_vaddr);
		if (type == PT_DYNAMIC)
			e->dynamic = e->bias + MEMBER(e, Phdr, header, p_vaddr);
	}
	return placed && e->dynamic;
}

/* glibc adds the bias to these where they are, and musl does not. */
static u64 table_find(const struct executable *e, u64 wanted)
{
	for (u64 i = 0, tag = !DT_NULL; tag != DT_NULL && i < MOST_ENTRIES; i++) {
		u64 entry = e->dynamic + i * SIZE_OF(e, Dyn), address;

		tag = MEMBER(e, Dyn, entry, d_tag);
		if (tag != wanted)
			continue;
		address = MEMBER(e, Dyn, entry, d_un.d_ptr);
		return address < e->bias ? address + e->bias : address;
	}
	return 0;
}

/* The symbol's address if it is a definition of this name, or 0. */
static u64 symbol_try(const struct executable *e, u64 symbols, u64 names, u32 index,
		      struct tl_str name)
{
	u64 symbol = symbols + index * SIZE_OF(e, Sym),
	    own = names + MEMBER(e, Sym, symbol, st_name);

	for (u32 i = 0; i <= name.length; i++)
		if (number_read(e, own + i, 1) != (i < name.length ? (u8)name.bytes[i] : 0))
			return 0;
	return MEMBER(e, Sym, symbol, st_shndx) == SHN_UNDEF
		       ? 0
		       : e->bias + MEMBER(e, Sym, symbol, st_value);
}

/* The header has the counts of buckets, of symbols that are left out, and of a filter's words. */
static u64 gnu_table_search(const struct executable *e, u64 table, struct tl_str name)
{
	u64 symbols = table_find(e, DT_SYMTAB), names = table_find(e, DT_STRTAB), found = 0;
	u64 buckets = table + 4 * sizeof(u32) + (u64)table_read(e, table, 2) * e->word;
	u32 count = table_read(e, table, 0), skipped = table_read(e, table, 1), hash = 5381, index;

	for (u32 i = 0; i < name.length; i++)
		hash = hash * 33 + (u8)name.bytes[i];
	index = count ? table_read(e, buckets, hash % count) : 0;
	for (u32 i = 0, link = 0; index && !found && !(link & 1) && i < MOST_ENTRIES; i++) {
		link = table_read(e, buckets, (u64)count + index + i - skipped);
		if ((link | 1) == (hash | 1))
			found = symbol_try(e, symbols, names, index + i, name);
	}
	return found;
}

static u64 old_table_search(const struct executable *e, u64 table, struct tl_str name)
{
	u64 symbols = table_find(e, DT_SYMTAB), names = table_find(e, DT_STRTAB), found = 0;
	u32 count = table ? table_read(e, table, 0) : 0, hash = 0, index;

	for (u32 i = 0; i < name.length; i++) {
		hash = (hash << 4) + (u8)name.bytes[i];
		hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
	}
	index = count ? table_read(e, table, 2 + (u64)(hash % count)) : 0;
	for (u32 i = 0; index && !found && i < MOST_ENTRIES; i++) {
		found = symbol_try(e, symbols, names, index, name);
		index = table_read(e, table, 2 + (u64)count + index);
	}
	return found;
}

s64 tl_executable_symbol(struct tl_context *c, struct tl_str name, s64 otherwise)
{
	struct executable e = { .c = c, .word = tl_task_is_compat(c) ? sizeof(u32) : sizeof(u64) };
	const struct mm_struct *mm = tl_task_memory();
	u64 table;

	if (!mm || !segments_read(&e, mm)) {
		if (!c->error)
			tl_raise(
				c, TL_ERROR_FAULT,
				TL_STR("cannot tell whether the program has a copy of this variable"));
		return 0;
	}
	table = table_find(&e, TAG_GNU_HASH);
	return (table ? gnu_table_search(&e, table, name)
		      : old_table_search(&e, table_find(&e, DT_HASH), name))
		       ?: otherwise;
}
