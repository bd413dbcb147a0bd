#include "staprun/symbols/binary/layout.h"

#include <gelf.h>
#include <unistd.h>

/* Closes the file. */
static struct layout layout_of(Elf *elf)
{
	const u64 within_page = getpagesize() - 1;
	struct layout layout = { 0 };
	GElf_Phdr segment;

	for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD)
			continue;
		if (!layout.high)
			layout.low = segment.p_vaddr & ~within_page;
		layout.high = segment.p_vaddr + segment.p_memsz;
		layout.code_bytes += segment.p_flags & PF_X ? segment.p_filesz : 0;
		if (layout.code_end || !(segment.p_flags & PF_X))
			continue;
		layout.code_offset = segment.p_offset & ~within_page;
		layout.code_end =
			(segment.p_offset + segment.p_filesz + within_page) & ~within_page;
		layout.code_address = segment.p_vaddr & ~within_page;
	}
	elf_end(elf);
	return layout;
}

struct layout layout_read(int fd, char *head, size_t head_bytes)
{
	struct layout layout;

	elf_version(EV_CURRENT);
	layout = layout_of(elf_memory(head, head_bytes));
	return layout.high ? layout : layout_of(elf_begin(fd, ELF_C_READ, NULL));
}
