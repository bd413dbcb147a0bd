/* The module's memory, which all comes from one budget. None of this is for probe context. */
#ifndef TL_KERNEL_BASE_MEMORY_H
#define TL_KERNEL_BASE_MEMORY_H

#include "kernel/compat.h"

#include <linux/mm.h>
#include <linux/uaccess.h>

/* Counts what the kernel allocates for us against the script's budget. */
bool tl_memory_charge(size_t bytes);
void tl_memory_refund(size_t bytes);
/* The most that could be charged now. */
u64 tl_memory_room(void);
/* Zeroed memory from the budget, or NULL. */
void *tl_memory_alloc(size_t bytes, int node);
void tl_memory_free(void *memory, size_t bytes);

void tl_memory_set_budget(u64 bytes);
u64 tl_memory_budget(void);
u64 tl_memory_used(void);
/* The end of the budget, which nothing may keep, so that reports can run when the rest is full. */
u64 tl_memory_float(void);
/* Zeroed memory that may come from there, if `leaving` bytes of it are left. */
void *tl_memory_borrow(size_t bytes, size_t leaving);
/* Likewise, filled from user space. It gives an ERR_PTR() on failure. */
void *tl_memory_borrow_copy(const void __user *from, size_t bytes, size_t leaving);
/* Whole zeroed pages that can be mapped. tl_memory_free() takes them back. */
void *tl_memory_alloc_pages(size_t bytes, int node);

#endif
