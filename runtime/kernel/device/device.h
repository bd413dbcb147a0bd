/* What the module offers beside its device. */
#ifndef TL_KERNEL_DEVICE_DEVICE_H
#define TL_KERNEL_DEVICE_DEVICE_H

#include "protocol/device.h"

/* orphan.c. Loading must not fail after the first has succeeded. */
int tl_orphan_init(void);
void tl_orphan_exit(void);

/* procfs.c */
int tl_procfs_add(struct tl_procfs_file *file);
bool tl_procfs_pending(void);
int tl_procfs_take(struct tl_procfs_message *message);
int tl_procfs_answer(const struct tl_procfs_message *message);
void tl_procfs_destroy(void);

#endif
