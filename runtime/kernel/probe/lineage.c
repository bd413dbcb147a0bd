/*
 * The target set: the process of -c or -x, and its descendants. It is a bit for each process id,
 * which is written whenever that id is given out. So a test takes no lock, and exits, execs and
 * orphans need no attention.
 */
#include "kernel/probe/provider.h"

#include "abi/primitives.h"
#include "abi/task.h"
#include "kernel/probe/subject.h"

#define LINEAGE_BYTES (PID_MAX_LIMIT / BITS_PER_BYTE)

s64 tl_target_pid __read_mostly;

static unsigned long *lineage_bits;
static struct tracepoint *lineage_births;
static pid_t lineage_launcher; /* the target, if it is a copy of staprun that has yet to exec */
static u32 lineage_users;

struct tracepoint_search {
	const char *name;
	struct tracepoint *found;
};

static void tracepoint_consider(struct tracepoint *tracepoint, void *data)
{
	struct tracepoint_search *search = data;

	if (!strcmp(tracepoint->name, search->name))
		search->found = tracepoint;
}

struct tracepoint *tl_tracepoint_find(const char *name)
{
	struct tracepoint_search search = { .name = name };

	for_each_kernel_tracepoint(tracepoint_consider, &search);
	return search.found;
}

static bool lineage_has_pid(u64 pid)
{
	const unsigned long *bits = READ_ONCE(lineage_bits);

	if (!bits)
		return pid && pid == tl_target_pid;
	return pid < PID_MAX_LIMIT && test_bit(pid, bits);
}

/* Every thread but the one that did the exec has that flag. */
static bool task_is_launcher(const struct task_struct *task)
{
	return task->tgid == lineage_launcher && task->group_leader->flags & PF_FORKNOEXEC;
}

bool tl_lineage_has(const struct task_struct *task)
{
	return !tl_target_pid || (lineage_has_pid(task->tgid) && !task_is_launcher(task));
}

bool tl_lineage_has_process(pid_t pid, unsigned int leader_flags)
{
	return lineage_has_pid(pid) && !(pid == lineage_launcher && leader_flags & PF_FORKNOEXEC);
}

static void lineage_note_birth(void *bits, struct task_struct *child, u64 flags)
{
	assign_bit(child->pid, bits, child->pid == child->tgid && lineage_has_pid(current->tgid));
}

/* Parents come before their children in the list. */
static void lineage_adopt_living(void)
{
	struct task_struct *task;

	rcu_read_lock();
	for_each_process(task) {
		const struct task_struct *parent = rcu_dereference(task->real_parent);

		if (task->tgid == tl_target_pid && parent->tgid == current->tgid &&
		    task->flags & PF_FORKNOEXEC)
			lineage_launcher = task->tgid;
		if (lineage_has_pid(parent->tgid))
			set_bit(task->tgid, lineage_bits);
	}
	rcu_read_unlock();
}

int tl_lineage_start(void)
{
	struct tracepoint *births;
	unsigned long *bits;
	int err;

	if (lineage_users++ || !tl_target_pid || tl_target_pid >= PID_MAX_LIMIT)
		return 0;
	births = tl_tracepoint_find("task_newtask");
	if (!births)
		return -ENOENT;
	bits = tl_memory_alloc(LINEAGE_BYTES, NUMA_NO_NODE);
	if (!bits)
		return -ENOMEM;
	set_bit(tl_target_pid, bits);
	/* Handlers of other providers may be running already. */
	smp_store_release(&lineage_bits, bits);
	err = tracepoint_probe_register(births, lineage_note_birth, bits);
	if (err)
		return err;
	lineage_births = births;
	lineage_adopt_living();
	return 0;
}

void tl_lineage_stop(void)
{
	if (--lineage_users || !lineage_births)
		return;
	tracepoint_probe_unregister(lineage_births, lineage_note_birth, lineage_bits);
	tracepoint_synchronize_unregister();
}

void tl_lineage_destroy(void)
{
	if (lineage_users)
		tl_lineage_stop();
	tl_memory_free(lineage_bits, LINEAGE_BYTES);
	lineage_bits = NULL;
}

s64 tl_target_set_has(struct tl_context *c, s64 pid)
{
	return lineage_has_pid(pid) && !(pid == current->tgid && task_is_launcher(current));
}

s64 tl_target_set_next(struct tl_context *c, s64 pid)
{
	if (!lineage_bits)
		return pid < tl_target_pid ? tl_target_pid : 0;
	pid = find_next_bit(lineage_bits, PID_MAX_LIMIT, pid + 1);
	return pid < PID_MAX_LIMIT ? pid : 0;
}

/* 0 once the process has gone. */
s64 tl_target_set_parent(struct tl_context *c, s64 pid)
{
	const struct task_struct *task;
	pid_t parent;

	rcu_read_lock();
	task = pid_task(find_pid_ns(pid, &init_pid_ns), PIDTYPE_TGID);
	parent = task ? rcu_dereference(task->real_parent)->tgid : 0;
	rcu_read_unlock();
	return parent;
}
