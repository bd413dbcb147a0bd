/* A user program or a shared library. Addresses are the file's own, as it was linked. */
#ifndef TRANSLATOR_PROGRAM_PROGRAM_H
#define TRANSLATOR_PROGRAM_PROGRAM_H

#include "translator/elf/binary.h"
#include "translator/tree/unit.h"

struct program_symbol {
	const char *name;	/* without a version */
	uint64_t address, size; /* a thread-local variable has an offset instead */
	int type;		/* STT_FUNC, STT_GNU_IFUNC or STT_OBJECT */
	unsigned file;		/* the same for the static symbols of one source file, or else 0 */
	bool exported;
	bool is_wrapper; /* Go's compiler made it, mostly to pass a call on */
	bool is_gos;	 /* Go's table of functions lists it, with these: */
	bool is_assembly;
	uint32_t argument_bytes;
};

/* Where to look for programs: in a running process's root, or with pid 0 in the sysroot. */
struct program_root {
	int pid;
	const char *folder; /* "" for our own root */
};

struct program {
	struct arena *arena;
	const struct arch *arch;
	struct program_root root;
	const char *path;  /* as the traced process sees it, with no symbolic link */
	const char *local; /* as we can open it */
	const char *name;  /* of the file, even if it has been deleted */
	struct binary *binary;
	bool is_32_bit, is_go;
	uint64_t entry;
	uint64_t first, code; /* where its first page and its first code are */
	/* Found on first use. */
	GArray *symbols, *thread_symbols, *slots;
	const char *debug_failure; /* why DWARF that it has cannot be read, wholly or in part */
	bool lacks_debug;
	const char *identity;
	int go_number_at;      /* go_layout.c */
	struct routes *routes; /* route.h */
};

/* program.c */
struct program_root program_root(struct unit *u, int pid);
/* The unit owns the result. NULL, with *failure set, if it is not an ELF file for this machine. */
struct program *program_open(struct unit *u, struct program_root root, const char *path,
			     const char **failure);
/* What a link in /proc/PID leads to, even if it has been deleted. */
struct program *program_mapped(struct unit *u, int pid, const char *link, const char **failure);
/* The same for its executable. */
struct program *program_running(struct unit *u, int pid, const char **failure);
/* Of struct program_symbol, from the fullest table that there is. */
const GArray *program_symbols(struct unit *u, struct program *program);
const struct program_symbol *program_symbol(struct unit *u, struct program *program,
					    const char *name);
/* The same for its thread-local variables. */
const GArray *program_thread_symbols(struct unit *u, struct program *program);
/* Where an address is in the file, or 0 unless a segment with these PF_ flags holds it. */
uint64_t program_offset(const struct program *program, uint64_t address, unsigned flags);
/* In hexadecimal, or "". */
const char *program_build_id(struct unit *u, const struct program *program);
/* "START LENGTH HASH", as abi/user_probe.h has it. */
const char *program_identity(struct unit *u, struct program *program);

/* search.c. Each returns why it found nothing, or NULL. */
struct programs {
	LIST(struct program) list;
};

/* Unless it is NULL or there already. */
void programs_add(struct unit *u, struct programs *out, struct program *program);
/*
 * By a path, a wildcard, a name in $PATH, a library's name or a build id. A script stands for its
 * interpreter.
 */
const char *programs_find(struct unit *u, struct program_root root, const char *name,
			  struct programs *out);
/* The first of those in the target's root, or NULL with *failure set. It may be a `local`. */
struct program *program_named(struct unit *u, const char *name, const char **failure);
/* What -c or -x names. */
const char *programs_of_target(struct unit *u, struct programs *out);
/* The libraries that match, of those that the root's process has or that `program` needs. */
const char *programs_of_libraries(struct unit *u, struct program_root root,
				  const struct program *program, const char *pattern,
				  struct programs *out);

/* libraries.c. These add what matches. "libc" and "libc.so" both mean libc.so.6. */
void libraries_mapped(struct unit *u, int pid, const char *pattern, struct programs *out);
void libraries_needed(struct unit *u, struct program_root root, const struct program *program,
		      const char *pattern, struct programs *out);
/* Unless `out` has some: every version, from the first place in which the loader would find one. */
void libraries_installed(struct unit *u, struct program_root root, const char *name,
			 struct programs *out);

/* go_layout.c */
/* Where a goroutine's number is in its struct, or 0 if the program does not say. */
int go_number_offset(struct program *program);

#endif
