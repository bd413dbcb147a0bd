/* The tasks that in_target() is true of. */
#ifndef TL_KERNEL_PROBE_SELECTION_H
#define TL_KERNEL_PROBE_SELECTION_H

#include "kernel/probe/provider.h"

/* `group` is a descriptor of a control group's directory, or -1. tl_lineage_destroy() ends it. */
int tl_selection_start(int group);
/* Generated code calls this, and only if tl_selects. It may fail. */
TL_ASIDE u64 tl_task_is_selected(struct tl_context *c, const struct task_struct *task);

#endif
