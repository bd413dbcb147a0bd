#include "kernel/provider/process/census.h"

#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/pid_namespace.h>
#include <linux/sched/mm.h>

#include "kernel/arch.h"

#define CLAIMS_BYTES (PID_MAX_LIMIT / BITS_PER_BYTE)
#define EXEC_PATIENCE HZ

struct call_on {
	struct work_struct work;
	struct tl_visit visit;
	struct mm_struct *mm;
	void (*greet)(struct tl_visit *visit);
};

bool tl_census_is_on;

/* A bit for each process id. Only the old have one, so no id can have been used twice. */
static unsigned long *claims;
static u64 census_time;			  /* 0 until it starts */
static struct task_struct *being_greeted; /* by a worker that cannot be preempted */

int tl_census_prepare(void)
{
	claims = tl_memory_alloc(CLAIMS_BYTES, NUMA_NO_NODE);
	tl_census_is_on = true;
	return claims ? 0 : -ENOMEM;
}

void tl_census_destroy(void)
{
	tl_memory_free(claims, CLAIMS_BYTES);
}

bool tl_census_has_started(void)
{
	/* Pairs with the barrier in tl_census_take(). */
	smp_mb();
	return READ_ONCE(census_time);
}

bool tl_process_is_old(const struct task_struct *task)
{
	return task->group_leader->start_time <= READ_ONCE(census_time);
}

bool tl_process_claim(const struct task_struct *task)
{
	return tl_process_is_old(task) && !test_and_set_bit(task->tgid, claims);
}

void tl_greeting_begin(struct tl_visit *visit)
{
	preempt_disable_notrace();
	WRITE_ONCE(being_greeted, visit->task);
	this_cpu_write(tl_visit, visit);
}

void tl_greeting_end(void)
{
	this_cpu_write(tl_visit, NULL);
	/* Pairs with tl_greeting_await(). */
	smp_store_release(&being_greeted, NULL);
	preempt_enable_notrace();
}

void tl_greeting_await(void)
{
	smp_cond_load_acquire(&being_greeted, VAL != current);
}

static void call_on_run(struct work_struct *work)
{
	struct call_on *call = container_of(work, struct call_on, work);

	kthread_use_mm(call->mm);
	tl_greeting_begin(&call->visit);
	if (atomic_read(&call->visit.task->signal->live) && tl_process_claim(call->visit.task))
		call->greet(&call->visit);
	tl_greeting_end();
	kthread_unuse_mm(call->mm);
}

/* Its main thread may have exited. */
static struct mm_struct *process_memory_get(struct task_struct *process)
{
	struct task_struct *thread;
	struct mm_struct *mm = NULL;

	rcu_read_lock();
	if (pid_alive(process))
		for_each_thread(process, thread)
			mm = mm ?: get_task_mm(thread);
	rcu_read_unlock();
	return mm;
}

static bool process_is_execing(struct task_struct *process)
{
	const struct task_struct *thread;
	bool execing = false;

	rcu_read_lock();
	if (pid_alive(process))
		for_each_thread(process, thread)
			execing |= thread->in_execve;
	rcu_read_unlock();
	return execing;
}

/*
 * Holds off the process's next exec. One that is under way is waited for, since it begins the new
 * program by itself. If it is stuck before it has changed anything, the old program is still there.
 */
static bool process_hold(struct task_struct *process)
{
	unsigned long deadline = jiffies + EXEC_PATIENCE;

	for (;; msleep(1)) {
		bool late = time_after(jiffies, deadline) || tl_stop_is_due();

		if (down_read_trylock(&process->signal->exec_update_lock)) {
			if (late || !process_is_execing(process))
				return true;
			up_read(&process->signal->exec_update_lock);
		} else if (late) {
			return false;
		}
	}
}

static void process_call_on(struct task_struct *process, void (*greet)(struct tl_visit *visit))
{
	struct call_on call = { .visit.task = process, .greet = greet };

	if (!process_hold(process))
		return;
	call.mm = process_memory_get(process);
	if (call.mm) {
		/* A task that has exited has no stack. */
		if (copy_from_kernel_nofault(&call.visit.regs, task_pt_regs(process),
					     sizeof(call.visit.regs)))
			call.visit.regs = TL_BLANK_USER_REGS;
		INIT_WORK_ONSTACK(&call.work, call_on_run);
		queue_work(tl_unbound_queue, &call.work);
		flush_work(&call.work);
		destroy_work_on_stack(&call.work);
	}
	up_read(&process->signal->exec_update_lock);
	if (call.mm)
		mmput(call.mm);
}

/* The process with the least id from *id on, with a reference, or NULL. */
static struct task_struct *process_next(pid_t *id)
{
	struct task_struct *process = NULL;
	struct pid *pid;

	rcu_read_lock();
	while (!process && (pid = find_ge_pid(*id, &init_pid_ns))) {
		process = get_pid_task(pid, PIDTYPE_TGID);
		*id = pid_nr(pid) + 1;
	}
	rcu_read_unlock();
	return process;
}

void tl_census_take(void (*greet)(struct tl_visit *visit))
{
	struct task_struct *process;
	pid_t id = 1;

	/* So that no process starts between the reading and the store, to be missed both ways. */
	WRITE_ONCE(census_time, U64_MAX);
	smp_mb();
	WRITE_ONCE(census_time, ktime_get_ns());
	while (!tl_stop_is_due() && (process = process_next(&id))) {
		if (!(process->flags & PF_KTHREAD) && tl_process_is_old(process) &&
		    tl_lineage_has(process))
			process_call_on(process, greet);
		put_task_struct(process);
	}
	WRITE_ONCE(tl_census_is_on, false);
}
