/* The kernel's own clock, page tables and code. */
#include "kernel/arch.h"

#include <asm/tsc.h>

bool tl_cycles_are_stable(void)
{
	return boot_cpu_has(X86_FEATURE_TSC) && !check_tsc_unstable();
}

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

/*
 * To optimise a probe inside a function, the kernel decodes all of that function, and takes a
 * module's last one to reach the end of its page. The padding there decodes two zeroes at a time,
 * so with an odd number of them it reads the next page, and oopses if that is not mapped.
 */
bool tl_kprobe_would_fault(const u8 *start, unsigned long size)
{
	const u8 *end = start + size;
	unsigned long zeroes = 0;
	u8 byte;

	if (!copy_from_kernel_nofault(&byte, end, 1))
		return false;
	while (zeroes < size && !copy_from_kernel_nofault(&byte, end - zeroes - 1, 1) && !byte)
		zeroes++;
	return zeroes % 2;
}
