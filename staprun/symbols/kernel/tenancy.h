/* The news of code that comes and goes in the kernel, which is passed on to the tenants. */
#ifndef STAPRUN_SYMBOLS_KERNEL_TENANCY_H
#define STAPRUN_SYMBOLS_KERNEL_TENANCY_H

#include "abi/base.h"

/* Before this, or if it fails, all news is missed, and only a census tells of changes. */
void tenancy_follow(void);
/* Readable when there is news, or -1. */
int tenancy_fd(void);

/* Of all but modules. It makes no system call. */
void tenancy_read_code(void);
/* Of modules too, of which it takes a census if there is any or if `thorough`. */
void tenancy_read(bool thorough);

/* It changes when the modules do, and when news is missed. */
u64 tenancy_edition(void);
bool tenancy_is_followed(void);
/* Whether any news of code has been missed since this was last asked. */
bool tenancy_take_missed(void);
/* The kernel's list gives no sizes, and code with no name lies between BPF programs. */
void tenancy_measure_programs(void);

/* If the list's module is no real one, the same name in lasting memory. Otherwise NULL. */
const char *tenancy_pseudo_module(const char *module);

#endif
