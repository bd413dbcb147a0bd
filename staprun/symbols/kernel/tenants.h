/*
 * Who has had the kernel's memory for code outside its image: modules, BPF programs, trampolines
 * and kprobes' slots. The same address goes to one after another, and a token does not say when it
 * was made. So an address has a name only if one tenant had it for all the time that it may be
 * from.
 */
#ifndef STAPRUN_SYMBOLS_KERNEL_TENANTS_H
#define STAPRUN_SYMBOLS_KERNEL_TENANTS_H

#include "staprun/symbols/kernel/kallsyms.h"

/* A tenant is given as a symbol. That of a module has no name, since the kernel lists its own. */
void tenants_add(const struct symbol *tenant);
void tenants_remove(const struct symbol *tenant);
/* Corrects a size that was only an upper bound. */
void tenants_resize(u64 address, u64 size);

/* A census shows each that is there now. If news was missed, others may have come before it. */
void tenants_show(const struct symbol *tenant, bool missed_news);
/* Ends a census of the modules or of the rest. If it is complete, those not shown have left. */
void tenants_end_census(bool of_modules, bool is_complete);

/* `listed` is the module's symbol that has the address now, or NULL. It may be the result. */
const struct symbol *tenants_find(u64 address, enum age age, const struct symbol *listed);

/* How many have left while tokens of theirs may still be pending. */
size_t tenants_count_leaving(void);
/* The first so many of those have none any more. */
void tenants_settle(size_t count);

#endif
