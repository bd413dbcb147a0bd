/* Stubs have no symbols. Each jumps through a slot, whose relocation names the function. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "staprun/arch/arch.h"
#include "staprun/symbols/binary/symtab.h"
#include "user/section.h"

/* A function that has a version for each processor is known by the address of its chooser. */
static const char *relocation_name(const struct object *object, const GElf_Shdr *header,
				   const GElf_Rela *relocation)
{
	Elf_Scn *symbols = elf_getscn(object->elf, header->sh_link);
	const struct function *chooser;
	GElf_Shdr symbols_header;
	GElf_Sym symbol;

	if (arch_relocation_chooses(GELF_R_TYPE(relocation->r_info))) {
		chooser = symtab_nearest(object->symbols, relocation->r_addend);
		return chooser && chooser->start == (u64)relocation->r_addend ? chooser->name
									      : NULL;
	}
	if (!gelf_getshdr(symbols, &symbols_header) ||
	    !gelf_getsym(elf_getdata(symbols, NULL), (int)GELF_R_SYM(relocation->r_info), &symbol))
		return NULL;
	return elf_strptr(object->elf, symbols_header.sh_link, symbol.st_name);
}

static const char *relocations_search(const struct object *object, Elf_Scn *section,
				      const GElf_Shdr *header, u64 slot)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Rela relocation;

	for (int i = 0; gelf_getrela(data, i, &relocation); i++)
		if (relocation.r_offset == slot)
			return relocation_name(object, header, &relocation);
	return NULL;
}

static char *slot_name(const struct object *object, u64 slot)
{
	const char *name = NULL;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; !name && (section = elf_nextscn(object->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA)
			name = relocations_search(object, section, &header, slot);
	return name && *name ? name_make_readable(name) : NULL;
}

static bool stub_name(const struct object *object, const char *code, struct function *stub)
{
	u64 slot = arch_stub_slot(code, stub->size, stub->start);
	char *target = slot ? slot_name(object, slot) : NULL, *name;

	stub->name = asprintf(&name, "%s@plt", target ?: "") < 0 ? NULL : name;
	free(target);
	return stub->name;
}

bool plt_function(const struct object *object, u64 address, struct function *function)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(object->elf, section));) {
		const Elf_Data *data;
		u64 size, at;

		if (strncmp(section_name(object->elf, elf_ndxscn(section)), ".plt",
			    strlen(".plt")) ||
		    !gelf_getshdr(section, &header) || address - header.sh_addr >= header.sh_size)
			continue;
		size = header.sh_addralign ?: 1;
		at = (address - header.sh_addr) / size * size;
		data = elf_getdata(section, NULL);
		*function = (struct function){ .start = header.sh_addr + at, .size = size };
		return data && data->d_buf && at + size <= data->d_size &&
		       stub_name(object, (const char *)data->d_buf + at, function);
	}
	return false;
}
