/* The layout of Go's runtime, from the descriptions of types that even a stripped program has. */
#include "translator/program/program.h"

#include <string.h>

/* A struct's description has one of these for each member, in order. */
struct go_member {
	uint64_t name, type, offset;
};

/* Each name is a byte of flags, its length and its letters. */
static const char number_name[] = "\0\4goid", lock_name[] = "\0\11stackLock";

enum {
	LOCK_BYTES = 4
};

static bool name_is(const struct binary *binary, uint64_t address, const char *name, size_t length)
{
	size_t size;
	const char *bytes = binary_bytes(binary, binary_spot(binary, address), &size);

	return size >= length && !memcmp(bytes, name, length);
}

/* Other structs have a member of that name, but not after that lock. Go 1.18 doubles offsets. */
static int section_search(const struct binary *binary, const Elf_Data *data)
{
	struct go_member pair[2];

	for (size_t at = 0; data && data->d_buf && at + sizeof(pair) <= data->d_size;
	     at += sizeof(uint64_t)) {
		uint64_t gap;

		memcpy(pair, (const char *)data->d_buf + at, sizeof(pair));
		gap = pair[1].offset - pair[0].offset;
		if ((gap == LOCK_BYTES || gap == 2 * LOCK_BYTES) && pair[1].offset <= UINT16_MAX &&
		    name_is(binary, pair[1].name, number_name, sizeof(number_name) - 1) &&
		    name_is(binary, pair[0].name, lock_name, sizeof(lock_name) - 1))
			return (int)(pair[1].offset / (gap / LOCK_BYTES));
	}
	return 0;
}

int go_number_offset(struct program *program)
{
	const struct binary *binary = program->binary;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; program->is_go && !program->is_32_bit &&
				      !program->go_number_at &&
				      (section = elf_nextscn(binary->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_PROGBITS &&
		    (header.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC)
			program->go_number_at = section_search(binary, elf_getdata(section, NULL));
	return program->go_number_at;
}
