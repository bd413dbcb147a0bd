/* Opening a user program, and reading its segments, symbols and build id. */
#include "translator/program/program.h"

#include "abi/user_probe.h"
#include "translator/elf/debug_file.h"
#include "user/go_table.h"
#include "user/proc.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

struct program_root program_root(struct unit *u, int pid)
{
	const char *folder;
	struct statx ours, theirs;

	if (!pid)
		return (struct program_root){ 0, u->options->sysroot ? u->options->sysroot : "" };
	folder = arena_printf(u->arena, "/proc/%d/root", proc_living_thread(pid));
	/* Another mount namespace has other mounts, even of the same folder. */
	if (statx(AT_FDCWD, folder, 0, STATX_INO | STATX_MNT_ID, &theirs) ||
	    statx(AT_FDCWD, "/", 0, STATX_INO | STATX_MNT_ID, &ours) ||
	    (ours.stx_mnt_id == theirs.stx_mnt_id && ours.stx_ino == theirs.stx_ino))
		folder = "";
	return (struct program_root){ pid, folder };
}

/* Closes the descriptor. */
static char *descriptor_path(int fd)
{
	g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", fd);
	char *path = g_file_read_link(link, NULL);

	close(fd);
	return path;
}

/* Follows symbolic links without leaving the root. NULL, with errno set, if there is no file. */
static const char *path_resolve(struct unit *u, const char *root, const char *path)
{
	struct open_how how = { .flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT };
	g_autofree char *here = g_get_current_dir();
	g_autofree char *whole = g_build_filename(*path == '/' ? "/" : here, path, NULL);
	g_autofree char *top = NULL, *resolved = NULL;
	int folder, fd;

	if (!*root) {
		resolved = realpath(whole, NULL);
		return resolved ? arena_strdup(u->arena, resolved) : NULL;
	}
	folder = open(root, O_PATH | O_CLOEXEC);
	if (folder < 0)
		return NULL;
	fd = (int)syscall(SYS_openat2, folder, whole, &how, sizeof(how));
	top = descriptor_path(folder);
	resolved = fd < 0 ? NULL : descriptor_path(fd);
	if (!top || !resolved)
		return NULL;
	return arena_strdup(
		u->arena, resolved + (top[1] && g_str_has_prefix(resolved, top) ? strlen(top) : 0));
}

static void segments_read(struct program *program)
{
	GElf_Phdr segment;

	program->first = program->code = UINT64_MAX;
	for (int i = 0; gelf_getphdr(program->binary->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD)
			program->first = MIN(program->first, segment.p_vaddr - segment.p_offset);
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			program->code = MIN(program->code, segment.p_vaddr);
	}
}

static const char *header_read(struct program *program)
{
	GElf_Ehdr header;

	gelf_getehdr(program->binary->elf, &header);
	program->is_32_bit = header.e_ident[EI_CLASS] == ELFCLASS32;
	if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
		return "it is neither a program nor a shared library";
	if (header.e_machine != program->arch->linkage->machines[program->is_32_bit])
		return "it is for another kind of machine";
	program->entry = header.e_entry;
	program->is_go = section_find(program->binary->elf, ".go.buildinfo", NULL) ||
			 section_find(program->binary->elf, ".gopclntab", NULL);
	segments_read(program);
	return NULL;
}

/* binary_open() would also unpack a compressed file, which the kernel would not. */
static const char *file_check(const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	char magic[SELFMAG] = "";
	bool is_elf;

	if (fd < 0)
		return strerror(errno);
	is_elf = pread(fd, magic, SELFMAG, 0) == SELFMAG && !memcmp(magic, ELFMAG, SELFMAG);
	close(fd);
	return is_elf ? NULL : "it is not an ELF file";
}

static struct program *program_load(struct unit *u, struct program_root root, const char *path,
				    const char *local, const char **failure)
{
	struct program *program = g_hash_table_lookup(u->programs, local);
	g_autoptr(GError) error = NULL;
	const char *why;

	if (program)
		return program;
	program = arena_new(u->arena, struct program);
	*program = (struct program){ .arena = u->arena,
				     .arch = u->arch,
				     .root = root,
				     .path = path,
				     .local = local,
				     .name = strrchr(path, '/') + 1 };
	why = file_check(local);
	if (!why) {
		program->binary = binary_open(u->arch, local, &error);
		why = program->binary ? header_read(program) : error->message;
	}
	if (why) {
		*failure = arena_printf(u->arena, "cannot use %s: %s", path, why);
		binary_close(program->binary);
		return NULL;
	}
	arena_adopt(u->arena, program->binary, (GDestroyNotify)binary_close);
	g_hash_table_insert(u->programs, (char *)local, program);
	return program;
}

struct program *program_open(struct unit *u, struct program_root root, const char *path,
			     const char **failure)
{
	const char *resolved = path_resolve(u, root.folder, path);

	if (resolved)
		return program_load(u, root, resolved,
				    arena_printf(u->arena, "%s%s", root.folder, resolved), failure);
	*failure = arena_printf(u->arena, "cannot open %s%s%s: %s", path,
				*root.folder ? " under " : "", root.folder, strerror(errno));
	return NULL;
}

struct program *program_mapped(struct unit *u, int pid, const char *link, const char **failure)
{
	const char *local = arena_printf(u->arena, "/proc/%d/%s", proc_living_thread(pid), link);
	g_autofree char *path = g_file_read_link(local, NULL);
	struct program *program;
	struct stat named, mapped;
	const char *ignored;

	if (!path) {
		*failure = arena_printf(u->arena, "cannot tell what process %d runs: %s", pid,
					errno == ENOENT ? "there is no such user process"
							: strerror(errno));
		return NULL;
	}
	/*
	 * Its own name leads to its debug file, and keeps working after the process has gone. Only
	 * root may follow a link in map_files.
	 */
	program = program_open(u, program_root(u, pid), path, &ignored);
	if (program && (stat(local, &mapped) ||
			(!stat(program->local, &named) && named.st_dev == mapped.st_dev &&
			 named.st_ino == mapped.st_ino)))
		return program;
	program = program_load(u, program_root(u, pid),
			       arena_printf(u->arena, "/proc/%d/%s", pid, link), local, failure);
	if (g_str_has_suffix(path, PROC_DELETED))
		path[strlen(path) - strlen(PROC_DELETED)] = '\0';
	if (program)
		program->name = arena_strdup(u->arena, strrchr(path, '/') + 1);
	return program;
}

struct program *program_running(struct unit *u, int pid, const char **failure)
{
	return program_mapped(u, pid, "exe", failure);
}

struct go_reading {
	GArray *symbols;
	GHashTable *indexes; /* of the functions that have symbols, by address */
};

static void go_function_add(const struct go_function *function, void *data)
{
	const struct go_reading *reading = data;
	struct program_symbol symbol = { .name = function->name,
					 .address = function->start,
					 .size = function->size,
					 .type = STT_FUNC,
					 .exported = true };
	struct program_symbol *known;
	void *index;

	if (!g_hash_table_lookup_extended(reading->indexes, GSIZE_TO_POINTER(function->start), NULL,
					  &index)) {
		index = GUINT_TO_POINTER(reading->symbols->len);
		g_array_append_val(reading->symbols, symbol);
	}
	known = &g_array_index(reading->symbols, struct program_symbol, GPOINTER_TO_UINT(index));
	known->is_gos = true;
	known->is_wrapper = function->is_wrapper;
	known->is_assembly = function->is_assembly;
	known->argument_bytes = function->argument_bytes;
}

static void go_functions_add(struct program *program)
{
	g_autoptr(GHashTable) indexes = g_hash_table_new(NULL, NULL);

	for (unsigned i = 0; i < program->symbols->len; i++) {
		const struct program_symbol *symbol =
			&g_array_index(program->symbols, struct program_symbol, i);

		if (symbol->type == STT_FUNC && symbol->size)
			g_hash_table_insert(indexes, GSIZE_TO_POINTER(symbol->address),
					    GUINT_TO_POINTER(i));
	}
	go_table_read(program->binary->elf, go_function_add,
		      &(struct go_reading){ program->symbols, indexes });
}

const GArray *program_symbols(struct unit *u, struct program *program)
{
	unsigned files = 0, file = 0;
	Dwfl_Module *module;

	if (program->symbols)
		return program->symbols;
	program->symbols = arena_vector(u->arena, sizeof(struct program_symbol));
	program->thread_symbols = arena_vector(u->arena, sizeof(struct program_symbol));
	module = debug_file_open(u, program->local, -1);
	for (int i = 1, count = dwfl_module_getsymtab(module); i < count; i++) {
		GElf_Addr address, bias;
		GElf_Word section;
		GElf_Sym entry;
		const char *name =
			dwfl_module_getsym_info(module, i, &entry, &address, &section, NULL, NULL);
		int type = name ? GELF_ST_TYPE(entry.st_info) : STT_NOTYPE;
		struct program_symbol symbol;

		if (type == STT_FILE)
			file = *name ? ++files : 0;
		if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_OBJECT &&
		     type != STT_TLS) ||
		    section == SHN_UNDEF || !dwfl_module_getelf(module, &bias))
			continue;
		symbol = (struct program_symbol){
			.name = arena_strndup(u->arena, name, strcspn(name, "@")),
			.address = type == STT_TLS ? entry.st_value : address - bias,
			.size = entry.st_size,
			.type = type,
			.file = GELF_ST_BIND(entry.st_info) == STB_LOCAL &&
						GELF_ST_VISIBILITY(entry.st_other) == STV_DEFAULT
					? file
					: 0,
			.exported = GELF_ST_BIND(entry.st_info) != STB_LOCAL,
		};
		g_array_append_val(type == STT_TLS ? program->thread_symbols : program->symbols,
				   symbol);
	}
	if (program->is_go)
		go_functions_add(program);
	return program->symbols;
}

const GArray *program_thread_symbols(struct unit *u, struct program *program)
{
	program_symbols(u, program);
	return program->thread_symbols;
}

const struct program_symbol *program_symbol(struct unit *u, struct program *program,
					    const char *name)
{
	const GArray *symbols = program_symbols(u, program);

	for (unsigned i = symbols->len; i--;)
		if (!strcmp(g_array_index(symbols, struct program_symbol, i).name, name))
			return &g_array_index(symbols, struct program_symbol, i);
	return NULL;
}

uint64_t program_offset(const struct program *program, uint64_t address, unsigned flags)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(program->binary->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && (segment.p_flags & flags) == flags &&
		    address - segment.p_vaddr < segment.p_filesz)
			return address - segment.p_vaddr + segment.p_offset;
	return 0;
}

const char *program_build_id(struct unit *u, const struct program *program)
{
	g_autoptr(GString) text = g_string_new(NULL);
	const void *id;
	ssize_t length = dwelf_elf_gnu_build_id(program->binary->elf, &id);

	for (ssize_t i = 0; i < length; i++)
		g_string_append_printf(text, "%02x", ((const uint8_t *)id)[i]);
	return arena_strdup(u->arena, text->str);
}

/* The build id stands for the code. Without one, the whole file has to. */
const char *program_identity(struct unit *u, struct program *program)
{
	size_t size, length;
	const uint8_t *file = g_bytes_get_data(program->binary->bytes, &size), *start = NULL;
	const void *id;
	ssize_t id_length;

	if (program->identity)
		return program->identity;
	id_length = dwelf_elf_gnu_build_id(program->binary->elf, &id);
	if (id_length > 0)
		start = memmem(file, size, id, id_length);
	length = start ? (size_t)id_length : size;
	start = start ? start : file;
	program->identity = arena_printf(u->arena, "%tx %zx %llx", start - file, length,
					 tl_file_hash(TL_FILE_HASH_START, start, length));
	return program->identity;
}
