/* Doing a return instruction for a user program, which spares the trap of a single step. */
#ifndef TL_KERNEL_PROVIDER_UPROBE_SHORTCUT_H
#define TL_KERNEL_PROVIDER_UPROBE_SHORTCUT_H

#include "kernel/probe/provider.h"

/* Sets up the rehearsal of protocol/device.h, in staprun's task. If that fails there are no
 * shortcuts.
 */
void tl_shortcuts_start(u64 rehearsal);
/* These go before and after uprobe_unregister_sync(). */
void tl_shortcuts_stop(void);
void tl_shortcuts_destroy(void);

/* For the end of a handler on a return that pops so many more bytes. It may do nothing. */
void tl_shortcut_take(const struct uprobe_consumer *consumer, struct pt_regs *regs, u32 popped);

#endif
