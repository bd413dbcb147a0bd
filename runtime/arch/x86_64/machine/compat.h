/* kernel/compat.h, for x86-64. */

/* Linux 6.2, e57ef2ed97c1, gathered the hottest per-CPU variables, and 6.15 parted them again. */
#ifdef HAVE_EXPORT_pcpu_hot
#define TL_HOT_SYMBOL(own) "pcpu_hot"
#define TL_HOT_OFFSET(member) offsetof(struct pcpu_hot, member)
#else
#define TL_HOT_SYMBOL(own) own
#define TL_HOT_OFFSET(member) 0
#endif

/* Linux 6.16 put a task's FPU state after it. Not every kernel lets a module use x86_task_fpu(). */
#ifdef HAVE_THREAD_FPU
#define tl_task_fpu(task) (&(task)->thread.fpu)
#else
#define tl_task_fpu(task) ((struct fpu *)((task) + 1))
#endif
