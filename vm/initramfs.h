/* The guest's first file system: busybox, our init script, and the drivers that reach the host. */
#ifndef VM_INITRAMFS_H
#define VM_INITRAMFS_H

#include "translator/tree/unit.h"

const char *initramfs_init_path(struct unit *u);
bool initramfs_write(struct unit *u, const char *path);

#endif
