/* The processes in which staprun has found an interpreter. */
#ifndef TL_KERNEL_STACK_INTERPRETER_H
#define TL_KERNEL_STACK_INTERPRETER_H

#include "kernel/context/lane.h"

#include "protocol/interpreter.h"

#define TL_FAMILY_BUCKETS 1024

/*
 * The processes that come from one exec, and so have the interpreter at the same place. Nothing has
 * to be done at a fork, since a child's memory has these two from its parent's.
 */
struct tl_family {
	struct tl_family *next;
	const struct file *program; /* only compared */
	unsigned long mapping_base;
	u32 slot; /* core/python.h */
	bool is_alive;
	struct tl_interpreter interpreter;
	struct rcu_head rcu;
};

extern struct tl_family *tl_families[TL_FAMILY_BUCKETS];
extern u64 tl_user_limit; /* TASK_SIZE_MAX, once there is a family */

static __always_inline struct tl_family **tl_family_bucket(const struct mm_struct *mm)
{
	return &tl_families[(unsigned long)rcu_access_pointer(mm->exe_file) / 256 %
			    TL_FAMILY_BUCKETS];
}

/* All that a process with no interpreter pays, as a rule. */
static __always_inline bool tl_may_interpret(const struct mm_struct *mm)
{
	return unlikely(READ_ONCE(*tl_family_bucket(mm)));
}

/* In a handler, or under the lock: the next of the memory's after `last`, or after NULL the first.
 */
static __always_inline struct tl_family *tl_family_next(const struct mm_struct *mm,
							struct tl_family *last)
{
	struct tl_family *f = READ_ONCE(*(last ? &last->next : tl_family_bucket(mm)));

	while (f &&
	       (f->program != rcu_access_pointer(mm->exe_file) || f->mapping_base != mm->mmap_base))
		f = READ_ONCE(f->next);
	return f;
}

int tl_interpreter_add(const void __user *from);
void tl_interpreters_destroy(void);

/* user/python.c. Sends the running thread's frames, if it has any, ahead of that snapshot. */
void tl_python_send(struct tl_context *c, u64 snapshot);

#endif
