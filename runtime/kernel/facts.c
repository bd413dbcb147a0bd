/*
 * What generated code has to know about this kernel. This file is compiled but never linked: the
 * builder saves the text in its section as facts.h.
 */
#include "kernel/compat.h"

#include <linux/sched.h>

#include "abi/cpu.h"

#define FACTS_SECTION ".tapline.facts"
/* In the text, %c0 stands for the value. */
#define FACT_TEXT(text, value)                                               \
	asm volatile(".pushsection " FACTS_SECTION ", \"a\"\n.ascii \"" text \
		     "\\n\"\n.popsection" ::"i"(value))
#define FACT(name, value) FACT_TEXT("#define " #name " %c0", value)
/* A macro as it expands here, for code that has no kernel headers to expand it with. */
#define FACT_MACRO(name)                                                  \
	static const char fact_##name[] __used __section(FACTS_SECTION) = \
		"#ifndef __KERNEL__\n#define " #name " " __stringify(name) "\n#endif\n"

#include "machine/facts.h"

void tl_facts(void);

void tl_facts(void)
{
	machine_facts();
	/* Such a kernel runs handlers with a count of 0, which would not mark a context as busy. */
	FACT(TL_PREEMPTION_UNCOUNTED, !IS_ENABLED(CONFIG_PREEMPT_COUNT));
	FACT(TL_LOCKDEP, IS_ENABLED(CONFIG_PROVE_LOCKING));
	FACT(TL_TRACEPOINTS_PREEMPTIBLE, TL_CALLBACKS_PREEMPTIBLE);
	FACT(TL_TASK_TID, offsetof(struct task_struct, pid));
	FACT(TL_TASK_PID, offsetof(struct task_struct, tgid));
	FACT(TL_TASK_NAME, offsetof(struct task_struct, comm));
}
