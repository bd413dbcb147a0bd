/* What the providers of user-space probes share: whom a probe is for, and its file. */
#ifndef TL_KERNEL_PROBE_SUBJECT_H
#define TL_KERNEL_PROBE_SUBJECT_H

#include "kernel/probe/provider.h"

#include <linux/fs.h>
#include <linux/sched/signal.h>

#include "abi/user_probe.h"
#include "kernel/probe/paging.h"

/* lineage.c: the target and its descendants. Each start, even a failed one, needs its stop. */
int tl_lineage_start(void);
void tl_lineage_stop(void);
/* This stands for the stop of one start that was to last as long as the session. */
void tl_lineage_destroy(void);
/* Whether the task is one of them. With no target, any task is. */
bool tl_lineage_has(const struct task_struct *task);
/* Likewise, if there is a target, for one who has read those two from a task. */
bool tl_lineage_has_process(pid_t pid, unsigned int leader_flags);
/* One of the kernel's own, or NULL. */
struct tracepoint *tl_tracepoint_find(const char *name);

/* subject.c */
/* A path means what it does to this process, unless it is 0 or the probe names another. */
extern pid_t tl_root_pid;

struct tl_subject {
	pid_t pid;	      /* or 0 */
	struct file *program; /* or NULL */
	struct file *file;    /* the one to patch, or NULL */
};

/*
 * Fails with -ESTALE if the file is not the one that was translated. `previous` may be a hook whose
 * state starts with an open subject, which spares checking one file for each of its functions.
 */
int tl_subject_open(struct tl_subject *subject, const struct tl_probe *probe,
		    const struct tl_hook *previous);
void tl_subject_close(struct tl_subject *subject);
/* `mm` is the task's, and may be NULL. */
bool tl_subject_has(const struct tl_subject *subject, const struct task_struct *task,
		    struct mm_struct *mm);
/* Whether a process of the subject has this address space. */
bool tl_subject_has_memory(const struct tl_subject *subject, struct mm_struct *mm);
/* False if the running process has code there, or it cannot be told now. See abi/symbol.h. */
bool tl_data_anchor(struct tl_context *c, u64 address, u64 *anchor);

/* The files are the kernel's to patch, beneath any overlay. */
static inline struct inode *tl_subject_inode(const struct tl_subject *subject)
{
	return d_real_inode(subject->file->f_path.dentry);
}

static inline void tl_user_probe_call(const struct tl_probe *probe, struct pt_regs *regs,
				      struct tl_attempt *attempt, u64 place, void *data)
{
	typedef void handler(const struct tl_probe *, u64, u64, u64, u64);

	((handler *)probe->handler)(probe, (u64)regs, (u64)attempt, place, (u64)data);
}

/* Likewise, and again for each absent page. tl_paging_fetch() explains the last three. */
static __always_inline void tl_user_probe_call_paging(const struct tl_probe *probe,
						      struct pt_regs *regs, u64 place, void *data,
						      struct tl_paging *paging,
						      struct tl_attempt *attempt,
						      struct tracepoint *tracepoint)
{
	attempt->may_retry = true;
	tl_user_probe_call(probe, regs, attempt, place, data);
	while (unlikely(attempt->absent)) {
		tl_paging_fetch(paging, attempt, tracepoint);
		tl_user_probe_call(probe, regs, attempt, place, data);
	}
}

#endif
