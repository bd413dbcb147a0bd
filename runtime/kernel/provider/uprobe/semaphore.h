/* Raising a marker's semaphore where the kernel raises the wrong one: see TL_SEMAPHORE_START. */
#ifndef TL_KERNEL_PROVIDER_UPROBE_SEMAPHORE_H
#define TL_KERNEL_PROVIDER_UPROBE_SEMAPHORE_H

#include "kernel/probe/subject.h"

struct tl_semaphore {
	const struct tl_subject *subject;
	const struct tl_probe *probe;
	/* How often the kernel is going to lower it in the running process. */
	u16 (*count)(const struct tl_semaphore *semaphore);

	struct uprobe_consumer consumer;
	struct uprobe *uprobe;
	bool is_registered;
};

/* The first three members have been set. These do nothing for a probe that needs no help. */
int tl_semaphore_register(struct tl_semaphore *semaphore);
void tl_semaphore_unregister(struct tl_semaphore *semaphore);

#endif
