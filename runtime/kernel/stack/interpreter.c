#include "kernel/stack/interpreter.h"

#include <linux/sched/signal.h>
#include <linux/slab.h>

#define MOST_INTERPRETERS 8 /* for one exec, since a handler tries each */
#define FEW_FAMILIES 64	    /* are not worth a look at every process */

struct tl_family *tl_families[TL_FAMILY_BUCKETS];
u64 tl_user_limit __read_mostly;

static DEFINE_MUTEX(families_lock);
static u32 family_count, kept_count;

/* The memory of a process whose first thread has exited is that of any other. */
static void process_mark(struct task_struct *process)
{
	struct task_struct *thread;
	bool found = false;

	for_each_thread(process, thread) {
		task_lock(thread);
		found = thread->mm;
		for (struct tl_family *f = NULL; found && (f = tl_family_next(thread->mm, f));)
			f->is_alive = true;
		task_unlock(thread);
		if (found)
			break;
	}
}

/* Handlers run with preemption off, and so hold off its freeing. */
static void family_drop(struct tl_family **link)
{
	struct tl_family *family = *link;

	WRITE_ONCE(*link, family->next);
	kfree_rcu(family, rcu);
	tl_memory_refund(sizeof(*family));
	family_count--;
}

/* Drops those that are not marked. */
static void families_sweep(void)
{
	for (u32 i = 0; i < TL_FAMILY_BUCKETS; i++) {
		for (struct tl_family **link = &tl_families[i], *f; (f = *link);) {
			if (f->is_alive) {
				f->is_alive = false;
				link = &f->next;
				continue;
			}
			family_drop(link);
		}
	}
	kept_count = family_count;
}

/* A child is listed before its parent can exit, and at the end, so a family is never missed. */
static void families_collect(void)
{
	struct task_struct *process;

	rcu_read_lock();
	for_each_process(process)
		process_mark(process);
	rcu_read_unlock();
	families_sweep();
}

static int lanes_prepare(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct tl_lane *lane = tl_cpus[cpu]->lanes;

		if (!tl_module.prints || lane->known_code)
			continue;
		/* Zeroes before the pointer; pairs with the dependency in tl_python_send(). */
		smp_store_release(&lane->known_code,
				  tl_memory_alloc(TL_KNOWN_CODE_BYTES, cpu_to_node(cpu)));
		if (!lane->known_code)
			return -ENOMEM;
	}
	return 0;
}

/* Under the task's lock. False if it is not needed. */
static bool family_link(struct tl_family *family, const struct mm_struct *mm)
{
	struct tl_family *oldest = NULL, **link;
	u32 count = 0;

	if (!mm)
		return false;
	for (struct tl_family *f = NULL; (f = tl_family_next(mm, f)); oldest = f, count++)
		if (f->interpreter.runtime == family->interpreter.runtime &&
		    !memcmp(&f->interpreter.python, &family->interpreter.python,
			    sizeof(struct tl_python)))
			return false;
	for (link = tl_family_bucket(mm); *link != oldest;)
		link = &(*link)->next;
	if (count == MOST_INTERPRETERS)
		family_drop(link);
	family->program = rcu_access_pointer(mm->exe_file);
	family->mapping_base = mm->mmap_base;
	family->next = *tl_family_bucket(mm);
	/* Its fields before the pointer; pairs with the dependency in tl_family_next(). */
	smp_store_release(tl_family_bucket(mm), family);
	family_count++;
	return true;
}

static int family_add(const struct tl_interpreter *interpreter)
{
	struct tl_family *family = kzalloc(sizeof(*family), GFP_KERNEL);
	struct task_struct *task;
	bool linked = false;

	if (!family || !tl_memory_charge(sizeof(*family))) {
		kfree(family);
		return -ENOMEM;
	}
	family->interpreter = *interpreter;
	rcu_read_lock();
	task = pid_task(find_vpid(interpreter->pid), PIDTYPE_PID);
	if (task) {
		task_lock(task);
		linked = family_link(family, task->mm);
		task_unlock(task);
	}
	rcu_read_unlock();
	if (!linked) {
		kfree(family);
		tl_memory_refund(sizeof(*family));
	}
	return 0;
}

/* The walk adds these to addresses after it has checked those. */
static bool offsets_are_small(const struct tl_python *py)
{
	for (const u16 *offset = &py->thread_next; offset < (const u16 *)(py + 1); offset++)
		if (*offset >= TL_PYTHON_OFFSET_LIMIT)
			return false;
	return py->text_kind_shift < BITS_PER_TYPE(u32);
}

int tl_interpreter_add(const void __user *from)
{
	struct tl_interpreter interpreter;
	int err;

	if (copy_from_user(&interpreter, from, sizeof(interpreter)))
		return -EFAULT;
	if (!offsets_are_small(&interpreter.python))
		return -EINVAL;
	mutex_lock(&families_lock);
	tl_user_limit = TASK_SIZE_MAX;
	if (family_count >= 2 * kept_count + FEW_FAMILIES)
		families_collect();
	err = lanes_prepare() ?: family_add(&interpreter);
	mutex_unlock(&families_lock);
	return err;
}

void tl_interpreters_destroy(void)
{
	if (family_count)
		families_sweep();
}
