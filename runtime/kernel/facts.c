/*
 * What generated code has to know about this kernel. This file is compiled but never linked: the
 * builder saves the text in its section as facts.h.
 */
#include "kernel/compat.h"

#include <linux/sched.h>

#define FACT_TEXT(text, value)                                     \
	asm volatile(".pushsection .tapline.facts\n.ascii \"" text \
		     "\\n\"\n.popsection" ::"i"(value))
#define FACT(name, value) FACT_TEXT("#define " #name " %c0", value)
#define FACT_OPERAND(name, symbol, offset) \
	FACT_TEXT("#define " #name " \\\"" symbol "+%c0\\\"", offset)

void tl_facts(void);

void tl_facts(void)
{
	FACT_OPERAND(TL_CURRENT, TL_CURRENT_SYMBOL, TL_CURRENT_OFFSET);
	FACT_OPERAND(TL_PREEMPT_COUNT, TL_PREEMPT_COUNT_SYMBOL, TL_PREEMPT_COUNT_OFFSET);
	/* Such a kernel runs handlers with a count of 0, which would not mark a context as busy. */
	FACT(TL_PREEMPTION_UNCOUNTED, !IS_ENABLED(CONFIG_PREEMPT_COUNT));
	FACT(TL_PREEMPT_COUNT_BYTES, PREEMPT_NEED_RESCHED > U32_MAX ? 8 : 4);
	FACT(TL_LOCKDEP, IS_ENABLED(CONFIG_PROVE_LOCKING));
	FACT(TL_TRACEPOINTS_PREEMPTIBLE, TL_CALLBACKS_PREEMPTIBLE);
	FACT(TL_TASK_TID, offsetof(struct task_struct, pid));
	FACT(TL_TASK_PID, offsetof(struct task_struct, tgid));
	FACT(TL_TASK_NAME, offsetof(struct task_struct, comm));
}
