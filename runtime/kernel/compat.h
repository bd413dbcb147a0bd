/*
 * The differences between the kernels that we support, but for an architecture's own, which are in
 * its machine/compat.h. All else uses the newest interface.
 */
#ifndef TL_KERNEL_COMPAT_H
#define TL_KERNEL_COMPAT_H

#include <linux/fs_struct.h>
#include <linux/hrtimer.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/tracepoint.h>
#include <linux/uprobes.h>
#include <linux/version.h>

#include "features.h"
#include "machine/compat.h"

/* Linux 6.13, 908a1d775422: hrtimer_setup() takes the callback, and replaces hrtimer_init(). */
#ifndef HAVE_EXPORT_hrtimer_setup
#define hrtimer_setup(timer, callback, clock, mode) \
	do {                                        \
		hrtimer_init(timer, clock, mode);   \
		(timer)->function = (callback);     \
	} while (0)
#endif

/*
 * Linux 6.13 made the system call tracepoints faultable, and since then their callbacks can be
 * preempted. Later kernels do the same for all. The macro catches backports.
 */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 13, 0) || defined(__DECLARE_TRACE_SYSCALL)
#define TL_CALLBACKS_PREEMPTIBLE 1
#else
#define TL_CALLBACKS_PREEMPTIBLE 0
#endif

/* Until then, the list of a tracepoint's callbacks outlasted the readers of this too. */
#if !TL_CALLBACKS_PREEMPTIBLE && defined(HAVE_EXPORT_tracepoint_srcu) && \
	defined(CONFIG_TASKS_TRACE_RCU)
#define TL_PAUSES_BY_SRCU 1
#else
#define TL_PAUSES_BY_SRCU 0
#endif

/*
 * Linux 6.12, 3c83a9ad0295 and 04b01625da13: a uprobe is known by a handle, and unregistering does
 * not wait for its handlers. Its filter lost an argument at the same time.
 */
#ifdef HAVE_EXPORT_uprobe_unregister_sync
#define tl_uprobe_register uprobe_register
#define tl_uprobe_unregister(uprobe, inode, offset, consumer) \
	uprobe_unregister_nosync(uprobe, consumer)
#define TL_UPROBE_FILTER_CONTEXT
/* The head of the list is hidden, so only a consumer that is alone is known to be the last. */
#define tl_uprobe_consumer_is_last(consumer) list_is_singular(&(consumer)->cons_node)
#else
#define tl_uprobe_register(...) ERR_PTR(uprobe_register_refctr(__VA_ARGS__))
#define tl_uprobe_unregister(uprobe, ...) uprobe_unregister(__VA_ARGS__)
#define uprobe_unregister_sync() ((void)0)
#define TL_UPROBE_FILTER_CONTEXT enum uprobe_filter_ctx context,
#define tl_uprobe_consumer_is_last(consumer) (!(consumer)->next)
#endif

/* Linux 6.4, ac3b43283923: a module has an area for each kind of memory, in place of a layout. */
static inline size_t tl_module_bytes(const struct module *module)
{
#ifdef for_each_mod_mem_type
	size_t bytes = 0;

	for_class_mod_mem_type(type, core) bytes += module->mem[type].size;
	return bytes;
#else
	return module->core_layout.size;
#endif
}

static __always_inline bool tl_module_has_text(const struct module *module, unsigned long address)
{
#ifdef for_each_mod_mem_type
	return address - (unsigned long)module->mem[MOD_TEXT].base < module->mem[MOD_TEXT].size;
#else
	return address - (unsigned long)module->core_layout.base < module->core_layout.text_size;
#endif
}

/*
 * By Linux 7.3 __trace_puts() has a header of its own, and measures the text itself. The kernel's
 * trace_puts() would make it log a warning about debugging code as the module loads.
 */
#ifndef CONFIG_TRACING
#define tl_trace_puts(text) ((void)0)
#elif __has_include(<linux/trace_printk.h>)
#define tl_trace_puts(text) __trace_puts(_THIS_IP_, text)
#else
#define tl_trace_puts(text) __trace_puts(_THIS_IP_, text, strlen(text))
#endif

/* Linux 6.17, 128ea9f6ccfb, gave the queue of unbound work a new name. */
#ifdef HAVE_EXPORT_system_dfl_wq
#define tl_unbound_queue system_dfl_wq
#else
#define tl_unbound_queue system_unbound_wq
#endif

/* Linux 6.7, 4bbd93455659: a return probe's instances are in an objpool, with a ring for each CPU.
 */
#ifdef OBJPOOL_NR_OBJECT_MAX
#define TL_RETURNS_HAVE_RINGS 1
#else
#define TL_RETURNS_HAVE_RINGS 0
#endif

/* By Linux 7.3 a task may borrow another's `fs` for a moment. */
#ifdef scoped_with_init_fs
#define tl_task_fs(task) ((task)->real_fs)
#else
#define tl_task_fs(task) ((task)->fs)
#endif

/* Linux 6.13, da09a9e0c3ea: a uprobe's handlers get a word for each call, too little for @entry. */
#ifdef UPROBE_HANDLER_IGNORE
#define TL_UPROBE_DATA , __u64 *cookie
#else
#define TL_UPROBE_DATA
#endif

#endif
