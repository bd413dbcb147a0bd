/*
 * Seeing to it that the module goes when its run has. The process that loads it for staprun gets a
 * descriptor that holds it, so there is no moment of a run at which it is unused, and whoever finds
 * it unused may remove it. That is normally the same process.
 *
 * But that one can be killed with staprun, and must be if their container is. A module cannot
 * remove itself, so it then has the kernel run rmmod, outside every container and control group.
 */
#include "kernel/compat.h"

#include <linux/anon_inodes.h>
#include <linux/fs.h>
#include <linux/moduleparam.h>
#include <linux/umh.h>

#include "kernel/device/device.h"

#define ORPHAN_PAUSE (HZ / 2)
#define ORPHAN_TRIES 3

static bool hold;
module_param(hold, bool, 0);
MODULE_PARM_DESC(hold, "Give the loader a descriptor, and leave after that is closed");

/* The module's exit waits for the caller, so this waits only for the program to start. */
static void remover_start(void)
{
	static const char *const paths[] = { "/sbin/rmmod", "/usr/sbin/rmmod", "/usr/bin/rmmod",
					     "/run/current-system/sw/bin/rmmod" };
	char *words[] = { "rmmod", THIS_MODULE->name, NULL }, *environment[] = { NULL };

	for (u32 i = 0; i < ARRAY_SIZE(paths); i++)
		if (call_usermodehelper(paths[i], words, environment, UMH_WAIT_EXEC) != -ENOENT)
			return;
}

/* staprun may still be running, or somebody may have one of the script's files open. */
static void orphan_check(struct work_struct *work)
{
	static u32 tries;

	if (module_refcount(THIS_MODULE) == 0) {
		remover_start();
		tries++;
	}
	if (tries < ORPHAN_TRIES)
		schedule_delayed_work(to_delayed_work(work), ORPHAN_PAUSE << tries);
}

static DECLARE_DELAYED_WORK(orphan_work, orphan_check);

static int hold_release(struct inode *inode, struct file *file)
{
	schedule_delayed_work(&orphan_work, ORPHAN_PAUSE);
	return 0;
}

static const struct file_operations hold_operations = {
	.owner = THIS_MODULE,
	.release = hold_release,
};

int tl_orphan_init(void)
{
	int fd = hold ? anon_inode_getfd("[tapline]", &hold_operations, NULL, O_CLOEXEC) : 0;

	return min(fd, 0);
}

void tl_orphan_exit(void)
{
	cancel_delayed_work_sync(&orphan_work);
}
