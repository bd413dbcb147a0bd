/* abi/cpu.h's counter, for x86-64. */

/* The fence keeps the reading after what precedes it, such as taking a lock. */
TL_INLINE u64 tl_cycles(void)
{
	u64 low, high;

	__asm__ volatile("lfence; rdtsc" : "=a"(low), "=d"(high));
	return high << 32 | low;
}
