/*
 * Thread-local variables. An executable's are at a fixed distance from the thread pointer. Where a
 * library's are is up to the loader, which tells the library's code through its slots.
 */
#include "translator/program/binding.h"
#include "translator/program/linkage.h"
#include "translator/tree/tree.h"

#include <string.h>

/* What tapset/values/linkage.stp takes in place of the address of glibc's list of files. */
enum {
	MODULES_OF_MUSL = 0,
	MODULES_UNKNOWN = -1,
};

/* The words of what glibc tells debuggers about a member of a struct. */
enum {
	DESCRIPTION_OFFSET = 2 * sizeof(uint32_t)
};

static struct expr *number(const struct binding *b, int64_t value)
{
	return expr_number(b->u, (struct range){ 0 }, value);
}

static struct expr *thread_address(const struct binding *b, int64_t offset)
{
	return expr_with(b->u, OP_ADD, binding_call(b->u, KNOWN_THREAD_POINTER, NULL), offset);
}

static struct location thread_location(const struct binding *b, struct expr *address, int64_t more)
{
	return location_memory(NULL, SPACE_USER, expr_with(b->u, OP_ADD, address, more));
}

static bool is_musls(const struct program *program)
{
	const char *loader = linkage_loader(program);

	return loader && strstr(loader, "ld-musl");
}

/* The file that has __errno_location(), or NULL. */
static struct program *libc_find(const struct binding *b)
{
	struct program *program = b->program;
	struct programs found = { 0 };
	const char *ignored;

	if (program_symbol(b->u, program, "__errno_location"))
		return program;
	if (is_musls(program))
		return program_open(b->u, program->root, linkage_loader(program), &ignored);
	if (linkage_is_executable(program) && !linkage_loader(program))
		return NULL;
	if (program->root.pid)
		libraries_mapped(b->u, program->root.pid, "libc", &found);
	if (!found.list.count)
		libraries_needed(b->u, program->root, program, "libc", &found);
	/* A library that calls nothing may not name it. */
	libraries_installed(b->u, program->root, "libc.so.6", &found);
	list_each(libc, &found.list)
		if (libc->is_32_bit == program->is_32_bit)
			return libc;
	return NULL;
}

/* Where the first word of its build id is loaded, or 0. */
static uint64_t build_id_address(const struct program *program)
{
	GElf_Shdr note;

	if (!section_find(program->binary->elf, ".note.gnu.build-id", &note))
		return 0;
	return note.sh_addr + sizeof(Elf64_Nhdr) + sizeof("GNU");
}

/*
 * A search of the mappings needs a lock, which another thread may have. So this starts from a
 * function whose address the loader has given to the file, and checks the build id there.
 */
static struct expr *libc_address(const struct binding *b, struct program *libc, uint64_t address)
{
	struct expr *bias = binding_bias(b->u, libc);
	uint64_t id = build_id_address(libc);

	if (libc == b->program)
		return binding_address(b, address);
	array_each(const struct slot, slot, linkage_slots(b->program)) {
		const struct program_symbol *known =
			slot->kind == SLOT_ADDRESS && (!strcmp(slot->name, "__cxa_finalize") ||
						       !strcmp(slot->name, "__libc_start_main"))
				? program_symbol(b->u, libc, slot->name)
				: NULL;

		if (!known || !id)
			continue;
		bias->text = known_name(KNOWN_USER_BIAS_NEAR);
		list_add(b->u->arena, &bias->args,
			 expr_with(b->u, OP_SUBTRACT,
				   binding_word(b, binding_address(b, slot->address)),
				   (int64_t)known->address));
		list_add(b->u->arena, &bias->args, number(b, (int64_t)id));
		list_add(b->u->arena, &bias->args,
			 number(b, (int64_t)linkage_number(libc, id, sizeof(uint64_t))));
		break;
	}
	return expr_with(b->u, OP_ADD, bias, (int64_t)address);
}

/* glibc has told debuggers where its list is since 2.34. */
static struct expr *modules_locate(const struct binding *b)
{
	struct program *libc = is_musls(b->program) ? NULL : libc_find(b);
	const struct program_symbol *loader, *member;

	if (!libc)
		return number(b, is_musls(b->program) ? MODULES_OF_MUSL : MODULES_UNKNOWN);
	loader = program_symbol(b->u, libc, "__nptl_rtld_global");
	member = program_symbol(b->u, libc, "_thread_db_rtld_global__dl_tls_dtv_slotinfo_list");
	if (!loader || !member)
		return number(b, MODULES_UNKNOWN);
	return binding_word(
		b, expr_with(b->u, OP_ADD, binding_word(b, libc_address(b, libc, loader->address)),
			     (int64_t)linkage_number(libc, member->address + DESCRIPTION_OFFSET,
						     sizeof(uint32_t))));
}

static struct expr *loader_ask(const struct binding *b, enum known function, struct expr *question)
{
	return binding_call(
		b->u, function, question,
		binding_word(b,
			     thread_address(
				     b, b->u->arch->linkage->thread_vector[b->program->is_32_bit])),
		modules_locate(b), NULL);
}

/* Its symbol, or with none the start of the file's block. */
static struct expr *slot_target(const struct binding *b, const struct slot *slot)
{
	struct expr *address = binding_address(b, slot->address);

	if (slot->kind == SLOT_THREAD_MODULE)
		return *slot->name ? loader_ask(b, KNOWN_THREAD_INDEXED, address)
				   : loader_ask(b, KNOWN_THREAD_BLOCK, binding_word(b, address));
	return expr_with(b->u, OP_SUBTRACT,
			 slot->kind == SLOT_THREAD_OFFSET
				 ? binding_call(b->u, KNOWN_THREAD_FIXED, address, NULL)
				 : loader_ask(b, KNOWN_THREAD_DESCRIBED, address),
			 slot->addend);
}

bool binding_thread_slot(const struct binding *b, const struct slot *slot, struct location *out)
{
	if (slot->kind < SLOT_THREAD_OFFSET)
		return false;
	*out = thread_location(b, slot_target(b, slot), 0);
	return true;
}

/* A slot that names the variable knows of any that stands in for it. The simplest kind is best. */
static const struct slot *slot_find(const struct binding *b, uint64_t offset, bool named)
{
	const struct slot *best = NULL;

	array_each(const struct slot, slot, linkage_slots(b->program))
		if (slot->kind >= SLOT_THREAD_OFFSET && (!best || slot->kind < best->kind) &&
		    (named ? slot->symbol.st_shndx != SHN_UNDEF && slot->symbol.st_value == offset
			   : !*slot->name))
			best = slot;
	return best;
}

struct location binding_thread_local(const struct binding *b, uint64_t offset)
{
	const struct slot *slot;
	GElf_Phdr segment;

	if (!linkage_segment(b->program, PT_TLS, &segment) || offset >= segment.p_memsz)
		return location_invalid(b->u, LINKER_REMOVED);
	if (linkage_is_executable(b->program))
		return thread_location(
			b, thread_address(b, b->u->arch->linkage->executable_block(&segment)),
			(int64_t)offset);
	if ((slot = slot_find(b, offset, true)))
		return thread_location(b, slot_target(b, slot), 0);
	if ((slot = slot_find(b, offset, false)))
		return thread_location(b, slot_target(b, slot), (int64_t)offset);
	if (is_musls(b->program))
		return location_invalid(b->u,
					"%s never uses it, so nothing there tells where a thread's "
					"copy is; read it in a file that does",
					b->program->path);
	return thread_location(b, loader_ask(b, KNOWN_THREAD_BLOCK_OF, binding_address(b, 0)),
			       (int64_t)offset);
}

static struct location errno_decode(const struct binding *b)
{
	struct program *libc = libc_find(b);
	const struct program_symbol *function =
		libc ? program_symbol(b->u, libc, "__errno_location") : NULL;
	g_autoptr(GArray) results =
		function ? libc->arch->code->results(libc, function->address, function->size)
			 : NULL;
	const struct result *result = results ? &g_array_index(results, struct result, 0) : NULL;

	if (!function)
		return location_invalid(b->u,
					"%s has no errno: it uses no C library, or has one linked "
					"in and has been stripped",
					b->program->path);
	if (!result || results->len > 1 || !result->from_thread_pointer)
		return location_invalid(b->u, "the code of %s does not show where it keeps errno",
					libc->path);
	return thread_location(b,
			       result->slot
				       ? binding_call(b->u, KNOWN_THREAD_FIXED,
						      libc_address(b, libc, result->slot), NULL)
				       : thread_address(b, 0),
			       (int32_t)result->constant);
}

/* A static link takes glibc's function only if the program itself uses errno. */
struct location binding_errno(const struct binding *b)
{
	struct ctype *type = ctype_new(&(struct ctype_source){ .unit = b->u, .space = SPACE_USER },
				       CTYPE_INTEGER, "int", sizeof(int32_t));
	struct location location;

	if (!binding_named(b, "__libc_errno", &location))
		location = errno_decode(b);
	type->is_signed = true;
	location.type = type;
	return location;
}
