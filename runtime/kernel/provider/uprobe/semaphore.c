#include "kernel/probe/provider.h"

#include <linux/uaccess.h>

#include "kernel/provider/uprobe/semaphore.h"

#ifdef CONFIG_UPROBES

static bool loading_is_wanted(struct uprobe_consumer *consumer,
			      TL_UPROBE_FILTER_CONTEXT struct mm_struct *mm)
{
	return tl_subject_has_memory(container_of(consumer, struct tl_semaphore, consumer)->subject,
				     mm);
}

static int file_loaded(struct uprobe_consumer *consumer, struct pt_regs *regs TL_UPROBE_DATA)
{
	const struct tl_semaphore *semaphore =
		container_of(consumer, struct tl_semaphore, consumer);
	u16 __user *word = (u16 __user *)(instruction_pointer(regs) +
					  semaphore->probe->table[TL_SEMAPHORE_DISTANCE]);
	u16 count = semaphore->count(semaphore), value;

	if (!get_user(value, word) && value < count)
		put_user(count, word);
	return 0;
}

int tl_semaphore_register(struct tl_semaphore *semaphore)
{
	const struct tl_probe *probe = semaphore->probe;

	if (!probe->parameters[TL_UPROBE_SEMAPHORE] || !probe->table)
		return 0;
	semaphore->consumer.handler = file_loaded;
	semaphore->consumer.filter = loading_is_wanted;
	semaphore->uprobe =
		tl_uprobe_register(tl_subject_inode(semaphore->subject),
				   probe->table[TL_SEMAPHORE_START], 0, &semaphore->consumer);
	semaphore->is_registered = !IS_ERR(semaphore->uprobe);
	return PTR_ERR_OR_ZERO(semaphore->uprobe);
}

void tl_semaphore_unregister(struct tl_semaphore *semaphore)
{
	if (semaphore->is_registered)
		tl_uprobe_unregister(semaphore->uprobe, tl_subject_inode(semaphore->subject),
				     semaphore->probe->table[TL_SEMAPHORE_START],
				     &semaphore->consumer);
}

#endif
