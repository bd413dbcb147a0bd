/* The only file outside an architecture's folder that names it. */
#include "translator/arch/x86_64/x86_64.h"
#include "translator/setup/setup.h"

const struct arch *const architectures[] = { &arch_x86_64, NULL };

const struct arch *arch_find(const char *name)
{
	const struct arch *const *arch = architectures;

	while (*arch && name && !g_str_equal((*arch)->name, name))
		arch++;
	return *arch;
}
