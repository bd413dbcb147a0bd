/* What kernel/facts.c records for machine/cpu.h. */

/* The kernel's own entry in the exception table: its size, its type and its section's flags. */
FACT_MACRO(TL_LOAD_FIXUP);
FACT_MACRO(TL_CPU_SEGMENT);

#define FACT_HOT(name, own, member) \
	FACT_TEXT("#define " #name " \\\"" TL_HOT_SYMBOL(own) "+%c0\\\"", TL_HOT_OFFSET(member))

static __always_inline void machine_facts(void)
{
	FACT_HOT(TL_CURRENT, "current_task", current_task);
	FACT_HOT(TL_PREEMPT_COUNT, "__preempt_count", preempt_count);
	FACT(TL_PREEMPT_COUNT_BYTES, PREEMPT_NEED_RESCHED > U32_MAX ? 8 : 4);
}
