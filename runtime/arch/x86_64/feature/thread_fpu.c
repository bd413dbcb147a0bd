#include <linux/sched.h>

const unsigned long offset = offsetof(struct thread_struct, fpu);
