/*
 * process.plt: the stubs through which a file calls other files' functions. Linkers lay them out in
 * many ways, but each jumps through a slot whose relocation names the function.
 */
#include "translator/base/pattern.h"
#include "translator/program/linkage.h"
#include "translator/provider/process.h"

static const char *stub_add(struct unit *u, const struct subject *subject, const char *name,
			    uint64_t address, struct resolution *out)
{
	const char *pattern = point_string(subject->point, "plt");
	struct user_place place = { .name = name,
				    .address = address,
				    .returns = point_find(subject->point, "return"),
				    .is_plt = true };
	const char *danger;

	if (!name || (pattern && !pattern_matches(pattern, name)))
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
	g_autoptr(GHashTable) slots = linkage_slot_names(subject->file);
	const char *failure = arena_printf(
		u->arena, "%s makes no such call through its linkage table", program->path);

	for (unsigned i = 0; i < G_N_ELEMENTS(sections); i++) {
		GElf_Shdr header;
		Elf_Data *data =
			elf_getdata(section_find(program->binary->elf, sections[i], &header), NULL);
		size_t step;

		if (!data || !data->d_buf)
			continue;
		step = u->arch->linkage->stub_size(sections[i], data->d_buf, data->d_size);
		for (size_t at = 0; at + step <= data->d_size; at += step) {
			uint64_t address = header.sh_addr + at,
				 slot = u->arch->linkage->stub_slot(program, address);
			const char *danger;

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
