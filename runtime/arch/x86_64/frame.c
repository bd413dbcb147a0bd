/* The kernel's own page tables. */
#include "kernel/runtime.h"

unsigned long tl_kernel_frame(unsigned long address)
{
	unsigned int level;
	const pte_t *entry = lookup_address(address, &level);

	if (!entry || !pte_present(*entry))
		return TL_NO_FRAME;
	if (level == PG_LEVEL_4K)
		return pte_pfn(*entry);
	if (level == PG_LEVEL_2M)
		return pmd_pfn(*(const pmd_t *)entry) + PHYS_PFN(address & ~PMD_MASK);
	return pud_pfn(*(const pud_t *)entry) + PHYS_PFN(address & ~PUD_MASK);
}
