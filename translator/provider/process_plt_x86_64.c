/*
 * process.plt: the stubs through which a file calls other files' functions. Linkers lay them out in
 * many ways, but each jumps through a slot whose relocation names the function.
 */
#include "translator/provider/process.h"
#include "translator/types/image.h"
#include "translator/types/linkage.h"

#include <string.h>

enum {
	STUB_BYTES = 16,
	SHORT_STUB_BYTES = 8,
	ENDBR_BYTES = 4,
	BOUND_PREFIX = 0xf2,
	JUMP = 0xff,
	JUMP_ABSOLUTE = 0x25, /* in 64-bit code, from the next instruction */
	JUMP_FROM_EBX = 0xa3,
	JUMP_BYTES = 6,
};

static bool stub_has_endbr(const uint8_t *stub)
{
	return !memcmp(stub, "\xf3\x0f\x1e", ENDBR_BYTES - 1);
}

/* The slot that the stub at `address` jumps through, or 0. */
static uint64_t stub_slot(const struct program *program, const uint8_t *stub, uint64_t address)
{
	const uint8_t *jump = stub + (stub_has_endbr(stub) ? ENDBR_BYTES : 0);
	GElf_Shdr table;
	int32_t operand;

	jump += *jump == BOUND_PREFIX;
	memcpy(&operand, jump + 2, sizeof(operand));
	if (jump[0] == JUMP && jump[1] == JUMP_ABSOLUTE)
		return program->is_32_bit ? (uint32_t)operand
					  : address + (jump - stub) + JUMP_BYTES + operand;
	if (jump[0] == JUMP && jump[1] == JUMP_FROM_EBX &&
	    (binary_section(program->binary, ".got.plt", &table) ||
	     binary_section(program->binary, ".got", &table)))
		return table.sh_addr + operand;
	return 0;
}

/* From each slot's address to the name of what goes in it. */
static GHashTable *slots_read(struct program *program)
{
	const GArray *slots = linkage_slots(program);
	GHashTable *names = g_hash_table_new(NULL, NULL);

	for (unsigned i = 0; i < slots->len; i++) {
		const struct slot *slot = &g_array_index(slots, struct slot, i);

		if (*slot->name)
			g_hash_table_insert(names, GSIZE_TO_POINTER(slot->address),
					    (char *)slot->name);
	}
	return names;
}

static const char *stub_add(struct unit *u, const struct subject *subject, const char *name,
			    uint64_t address, struct resolution *out)
{
	const struct expr *pattern = point_find(subject->point, "plt")->parameter;
	struct user_place place = { .name = name,
				    .address = address,
				    .returns = point_find(subject->point, "return"),
				    .is_plt = true };
	const char *danger;

	if (!name || (pattern && !pattern_matches(pattern->text, name)))
		return NULL;
	danger = place.returns ? user_return_refusal(u, subject->file, name, address) : NULL;
	if (!danger)
		user_site_add(u, out, subject_point_text(u, subject, name, NULL), subject, &place);
	return danger;
}

static const char *stubs_search(struct unit *u, const struct subject *subject,
				struct resolution *out)
{
	static const char *const sections[] = { ".plt", ".plt.sec", ".plt.got" };
	const struct program *program = subject->file;
	g_autoptr(GHashTable) slots = slots_read(subject->file);
	const char *failure = arena_printf(
		u->arena, "%s makes no such call through its linkage table", program->path);

	for (unsigned i = 0; i < G_N_ELEMENTS(sections); i++) {
		GElf_Shdr header;
		Elf_Data *data =
			elf_getdata(binary_section(program->binary, sections[i], &header), NULL);
		size_t step;

		if (!data || !data->d_buf || data->d_size < SHORT_STUB_BYTES)
			continue;
		step = i < 2 || stub_has_endbr(data->d_buf) ? STUB_BYTES : SHORT_STUB_BYTES;
		for (size_t at = 0; at + step <= data->d_size; at += step) {
			uint8_t stub[STUB_BYTES] = { 0 };
			uint64_t address = header.sh_addr + at, slot;
			const char *danger;

			memcpy(stub, (const uint8_t *)data->d_buf + at, step);
			slot = stub_slot(program, stub, address);
			danger = stub_add(u, subject,
					  g_hash_table_lookup(slots, GSIZE_TO_POINTER(slot)),
					  address, out);
			failure = danger ? danger : failure;
		}
	}
	return failure;
}

static void plt_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	subjects_search(u, point, stubs_search, out);
}

const struct provider process_plt_providers[] = {
	PROCESS_ROWS("[.library(STR)].plt[.return]", plt_resolve),
	PROCESS_ROWS("[.library(STR)].plt(STR)[.return]", plt_resolve),
	{ 0 },
};
