/* An ELF file's sections, by name. */
#ifndef TL_USER_SECTION_H
#define TL_USER_SECTION_H

#include <gelf.h>
#include <string.h>

/* "" if it has none. */
static inline const char *section_name(Elf *elf, size_t section)
{
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names) || !gelf_getshdr(elf_getscn(elf, section), &header))
		return "";
	return elf_strptr(elf, names, header.sh_name) ?: "";
}

/* NULL if there is no such section. `header` may be NULL. */
static inline Elf_Scn *section_find(Elf *elf, const char *name, GElf_Shdr *header)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (!strcmp(section_name(elf, elf_ndxscn(section)), name))
			return !header || gelf_getshdr(section, header) ? section : NULL;
	return NULL;
}

#endif
