/* Reads and edits ELF files: objects that we compile, and the module that we hand over. */
#ifndef TRANSLATOR_BUILD_OBJFILE_H
#define TRANSLATOR_BUILD_OBJFILE_H

#include <gelf.h>
#include <glib.h>
#include <stdbool.h>

struct unit;

struct objfile {
	const char *path;
	Elf *elf;
	int fd;
};

/* These three report their errors. Whatever they return, call objfile_close(). */
bool objfile_open(struct unit *u, struct objfile *objfile, const char *path, bool writable);
/* A relocatable file with no code, to add sections to. */
bool objfile_create(struct unit *u, struct objfile *objfile, const char *path);
bool objfile_save(struct unit *u, struct objfile *objfile);
void objfile_close(struct objfile *objfile);

/* A section's contents, which may be changed or replaced before saving; or NULL. */
Elf_Data *objfile_section(struct objfile *objfile, const char *name);
/* The names of the sections that hold code or data. They last until the file is closed. */
GPtrArray *objfile_section_names(struct objfile *objfile);
/* Adds a section that the kernel does not load. The arguments must last until it is saved. */
void objfile_add_section(struct objfile *objfile, const char *name, const void *bytes, size_t size);
/* The undefined symbols, as a set of names that last until the file is closed. */
GHashTable *objfile_imports(struct objfile *objfile, bool weak);

#endif
