/* in_target(): the tasks that the user selected with -c or -x, and with a control group. */
#include "kernel/probe/selection.h"

#include <linux/cgroup.h>
#include <linux/file.h>
#include <linux/magic.h>

#include "abi/memory.h"
#include "abi/task.h"
#include "kernel/probe/subject.h"

bool tl_selects __read_mostly;

/* A script may give any number for a task. After a fault, which is raised, this gives 0. */
#define PEEK(field)                                               \
	({                                                        \
		s64 value_ = 0;                                   \
		if (sizeof(field) == sizeof(u64))                 \
			tl_load_u64(c, (u64)(&(field)), &value_); \
		else if (sizeof(field) == sizeof(u32))            \
			tl_load_u32(c, (u64)(&(field)), &value_); \
		else                                              \
			tl_load_u8(c, (u64)(&(field)), &value_);  \
		(typeof(field))value_;                            \
	})

#ifdef CONFIG_CGROUPS
/*
 * A service or a container that restarts gets a new group in the place of the old. So the group is
 * also known by its parent and its name, and no reference to it is held.
 */
static struct {
	int level;	/* 0 for the root, which has every task */
	int controller; /* one that its hierarchy has, or -1 for the unified one */
	u64 id, parent_id;
	char name[NAME_MAX + 1];
} selected __read_mostly;

static int group_note(struct cgroup *group)
{
	if (!group)
		return -ENOENT;
	if (!group->level)
		return 0;
	/* A task has no short way to its group in a hierarchy with no controller. */
	if (group->root->hierarchy_id && !group->root->subsys_mask)
		return -EMEDIUMTYPE;
	selected.level = group->level;
	selected.controller = group->root->hierarchy_id ? __ffs(group->root->subsys_mask) : -1;
	selected.id = cgroup_id(group);
	selected.parent_id = cgroup_id(cgroup_parent(group));
	strscpy(selected.name, rcu_dereference_raw(group->kn->name), sizeof(selected.name));
	return 0;
}

/* cgroup_get_from_fd() would refuse the hierarchies of version 1. */
static int group_select(int descriptor)
{
	struct file *file = fget(descriptor);
	const struct inode *inode = file ? file_inode(file) : NULL;
	int err = -EBADF;

	if (!file)
		return err;
	if (S_ISDIR(inode->i_mode) && (inode->i_sb->s_magic == CGROUP2_SUPER_MAGIC ||
				       inode->i_sb->s_magic == CGROUP_SUPER_MAGIC)) {
		const struct kernfs_node *node = inode->i_private;

		rcu_read_lock();
		err = group_note(READ_ONCE(node->priv));
		rcu_read_unlock();
	}
	fput(file);
	return err;
}

static bool name_is_selected(struct tl_context *c, const char *name)
{
	for (int i = 0; PEEK(name[i]) == selected.name[i]; i++)
		if (!selected.name[i])
			return true;
	return false;
}

static bool group_has(struct tl_context *c, const struct task_struct *task)
{
	const struct css_set *groups = PEEK(task->cgroups);
	const struct cgroup *group =
		selected.controller < 0 ? PEEK(groups->dfl_cgrp)
					: PEEK(PEEK(groups->subsys[selected.controller])->cgroup);
	const struct kernfs_node *node;

	if (PEEK(group->level) < selected.level)
		return false;
	node = PEEK(PEEK(group->ancestors[selected.level])->kn);
	return PEEK(node->id) == selected.id ||
	       (PEEK(PEEK(PEEK(group->ancestors[selected.level - 1])->kn)->id) ==
			selected.parent_id &&
		name_is_selected(c, PEEK(node->name)));
}
#else
static const struct {
	int level;
} selected;

static int group_select(int descriptor)
{
	return -EBADF;
}

static bool group_has(struct tl_context *c, const struct task_struct *task)
{
	return true;
}
#endif

int tl_selection_start(int group)
{
	int err = tl_lineage_start() ?: group < 0 ? 0 : group_select(group);

	tl_selects = tl_target_pid || selected.level;
	return err;
}

TL_ASIDE u64 tl_task_is_selected(struct tl_context *c, const struct task_struct *task)
{
	if (tl_target_pid &&
	    !tl_lineage_has_process(PEEK(task->tgid), PEEK(PEEK(task->group_leader)->flags)))
		return false;
	return !selected.level || group_has(c, task);
}
