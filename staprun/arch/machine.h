/* The state of a thread that is being unwound, and DWARF's expressions over it. */
#ifndef STAPRUN_ARCH_MACHINE_H
#define STAPRUN_ARCH_MACHINE_H

#include <elfutils/libdw.h>
#include <string.h>

#include "protocol/snapshot.h"

struct machine {
	u64 registers[TL_SNAPSHOT_REGISTERS];
	u8 sp, bp, ip; /* their numbers */
	u8 word_bytes;
	const u8 *stack;
	u64 stack_start, stack_bytes;	/* of the first piece */
	const struct tl_stack_map *map; /* or NULL */
	struct tl_goroutine goroutine;
};

/* Where a word is in the snapshot's other pieces, or NULL. */
const u8 *machine_locate(const struct machine *m, u64 address);

/* False if the word is not in the snapshot. */
static inline bool machine_read(const struct machine *m, u64 address, u64 *word)
{
	u64 at = address - m->stack_start;
	const u8 *copy = m->stack + at;
	u32 half;

	if ((at >= m->stack_bytes || m->stack_bytes - at < m->word_bytes) &&
	    !(m->map && (copy = machine_locate(m, address))))
		return false;
	if (m->word_bytes == sizeof(*word)) {
		memcpy(word, copy, sizeof(*word));
	} else {
		memcpy(&half, copy, sizeof(half));
		*word = half;
	}
	return true;
}

void machine_init(struct machine *m, const struct tl_snapshot *snapshot, size_t stack_bytes);
/* Knows the operations that compilers, linkers and libc use to describe frames. */
bool machine_evaluate(const struct machine *m, const Dwarf_Op *ops, size_t count, u64 frame,
		      u64 *result);

#endif
