#include "translator/build/objfile.h"

#include "translator/arch/arch.h"
#include "translator/elf/binary.h"
#include "translator/tree/unit.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static bool objfile_fail(struct unit *u, const struct objfile *objfile, const char *reason)
{
	return diag_fail(u, "%s: %s", objfile->path, reason);
}

static bool objfile_begin(struct unit *u, struct objfile *objfile, const char *path, int flags,
			  Elf_Cmd mode)
{
	*objfile = (struct objfile){ .path = path, .fd = open(path, flags | O_CLOEXEC, 0666) };
	if (objfile->fd < 0)
		return objfile_fail(u, objfile, strerror(errno));
	elf_version(EV_CURRENT);
	objfile->elf = elf_begin(objfile->fd, mode, NULL);
	return objfile->elf || objfile_fail(u, objfile, elf_errmsg(-1));
}

bool objfile_open(struct unit *u, struct objfile *objfile, const char *path, bool writable)
{
	if (!objfile_begin(u, objfile, path, writable ? O_RDWR : O_RDONLY,
			   writable ? ELF_C_RDWR : ELF_C_READ_MMAP))
		return false;
	if (!elf64_getehdr(objfile->elf))
		return objfile_fail(u, objfile, "not a 64-bit ELF file");

	/* Saving may move any section, so each must be in memory by then. */
	for (Elf_Scn *section = NULL; writable && (section = elf_nextscn(objfile->elf, section));)
		elf_getdata(section, NULL);
	return true;
}

static void section_append(Elf_Scn *section, const void *bytes, size_t size, size_t alignment)
{
	*elf_newdata(section) = (Elf_Data){ .d_buf = (void *)bytes,
					    .d_size = size,
					    .d_type = ELF_T_BYTE,
					    .d_align = alignment,
					    .d_version = EV_CURRENT };
	elf64_getshdr(section)->sh_size += size;
}

bool objfile_create(struct unit *u, struct objfile *objfile, const char *path)
{
	static const char first_names[] = "\0.shstrtab";
	Elf64_Ehdr *header;
	Elf_Scn *names;

	if (!objfile_begin(u, objfile, path, O_WRONLY | O_CREAT | O_TRUNC, ELF_C_WRITE))
		return false;
	header = elf64_newehdr(objfile->elf);
	names = elf_newscn(objfile->elf);
	if (!header || !names)
		return objfile_fail(u, objfile, elf_errmsg(-1));
	header->e_ident[EI_DATA] = ELFDATA2LSB;
	header->e_type = ET_REL;
	header->e_machine = u->arch->linkage->machines[0];
	header->e_version = EV_CURRENT;
	header->e_shstrndx = elf_ndxscn(names);
	*elf64_getshdr(names) = (Elf64_Shdr){ .sh_name = 1, .sh_type = SHT_STRTAB };
	section_append(names, first_names, sizeof(first_names), 1);
	return true;
}

bool objfile_save(struct unit *u, struct objfile *objfile)
{
	elf_flagelf(objfile->elf, ELF_C_SET, ELF_F_DIRTY);
	return elf_update(objfile->elf, ELF_C_WRITE) >= 0 ||
	       objfile_fail(u, objfile, elf_errmsg(-1));
}

void objfile_close(struct objfile *objfile)
{
	elf_end(objfile->elf);
	if (objfile->fd >= 0)
		close(objfile->fd);
}

Elf_Data *objfile_section(struct objfile *objfile, const char *name)
{
	return elf_getdata(section_find(objfile->elf, name, NULL), NULL);
}

GPtrArray *objfile_section_names(struct objfile *objfile)
{
	GPtrArray *names = g_ptr_array_new();

	for (Elf_Scn *section = NULL; (section = elf_nextscn(objfile->elf, section));) {
		const Elf64_Shdr *header = elf64_getshdr(section);

		if (header->sh_type == SHT_PROGBITS || (header->sh_flags & SHF_ALLOC))
			g_ptr_array_add(names,
					(char *)section_name(objfile->elf, elf_ndxscn(section)));
	}
	return names;
}

void objfile_add_section(struct objfile *objfile, const char *name, const void *bytes, size_t size)
{
	Elf_Scn *section = elf_newscn(objfile->elf), *names;
	size_t index = 0;

	elf_getshdrstrndx(objfile->elf, &index);
	names = elf_getscn(objfile->elf, index);
	*elf64_getshdr(section) =
		(Elf64_Shdr){ .sh_name = elf64_getshdr(names)->sh_size, .sh_type = SHT_PROGBITS };
	section_append(names, name, strlen(name) + 1, 1);
	section_append(section, bytes, size, 8);
}

GHashTable *objfile_imports(struct objfile *objfile, bool weak)
{
	GHashTable *imports = g_hash_table_new(g_str_hash, g_str_equal);
	Elf_Scn *section = section_find(objfile->elf, ".symtab", NULL);
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Sym symbol;

	for (int i = 1; gelf_getsym(data, i, &symbol); i++)
		if (symbol.st_shndx == SHN_UNDEF && symbol.st_name &&
		    (weak || GELF_ST_BIND(symbol.st_info) != STB_WEAK))
			g_hash_table_add(imports,
					 elf_strptr(objfile->elf, elf64_getshdr(section)->sh_link,
						    symbol.st_name));
	return imports;
}
