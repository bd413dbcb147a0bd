/*
 * Linux 6.18, 4363264111e1, skips the probed instruction if a handler has changed the program's
 * place. Stable kernels have that too, and no header shows it. Without it a shortcut would return
 * twice, so a harmless jump is first rehearsed in staprun.
 */
#include "kernel/probe/provider.h"

#include <linux/file.h>
#include <linux/mm.h>
#include <linux/uaccess.h>

#include "kernel/arch.h"
#include "kernel/provider/uprobe/shortcut.h"

#ifdef CONFIG_UPROBES

static struct {
	struct uprobe_consumer consumer;
	struct uprobe *uprobe;
	const struct mm_struct *memory;
	struct file *file;
	loff_t offset;
	bool is_registered;
} stage;

static bool jumps_work;

static bool memory_is_stages(struct uprobe_consumer *consumer,
			     TL_UPROBE_FILTER_CONTEXT struct mm_struct *mm)
{
	return mm == stage.memory;
}

static int rehearsal_hit(struct uprobe_consumer *consumer, struct pt_regs *regs TL_UPROBE_DATA)
{
	if (current->mm != stage.memory)
		return 0;
	if (regs_get_kernel_argument(regs, 0))
		WRITE_ONCE(jumps_work, true);
	else
		instruction_pointer_set(regs, regs_get_kernel_argument(regs, 1));
	return 0;
}

void tl_shortcuts_start(u64 rehearsal)
{
	const struct vm_area_struct *vma;

	mmap_read_lock(current->mm);
	vma = vma_lookup(current->mm, rehearsal);
	if (vma && vma->vm_file) {
		stage.file = get_file(vma->vm_file);
		stage.offset = ((loff_t)vma->vm_pgoff << PAGE_SHIFT) + (rehearsal - vma->vm_start);
	}
	mmap_read_unlock(current->mm);
	if (!stage.file)
		return;
	stage.memory = current->mm;
	stage.consumer.handler = rehearsal_hit;
	stage.consumer.filter = memory_is_stages;
	stage.uprobe = tl_uprobe_register(file_inode(stage.file), stage.offset, 0, &stage.consumer);
	stage.is_registered = !IS_ERR(stage.uprobe);
}

void tl_shortcuts_stop(void)
{
	if (stage.is_registered)
		tl_uprobe_unregister(stage.uprobe, file_inode(stage.file), stage.offset,
				     &stage.consumer);
}

void tl_shortcuts_destroy(void)
{
	if (stage.file)
		fput(stage.file);
}

/* A later tracer needs the instruction too. */
void tl_shortcut_take(const struct uprobe_consumer *consumer, struct pt_regs *regs, u32 popped)
{
	u64 caller;

	if (!READ_ONCE(jumps_work) || tl_return_is_observed(regs) ||
	    !tl_uprobe_consumer_is_last(consumer))
		return;
	caller = tl_return_address_read(regs);
	if (caller && caller < TASK_SIZE_MAX && caller != instruction_pointer(regs))
		tl_return_perform(regs, caller, popped);
}

#endif
