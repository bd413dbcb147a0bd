/* The names of the running kernel's addresses. */
#ifndef STAPRUN_SYMBOLS_KERNEL_KALLSYMS_H
#define STAPRUN_SYMBOLS_KERNEL_KALLSYMS_H

#include "abi/base.h"

struct symbol {
	u64 address;
	u64 size;
	const char *name;
	const char *module;
	bool is_code;
};

/* How long ago an address may have been taken. */
enum age {
	AGE_NONE,    /* it is a number, and means whatever is there now */
	AGE_PENDING, /* since the last time that all tokens were named */
	AGE_ANY,
};

/* Reads a list in the form of /proc/kallsyms, which is the one read if this is never called. */
void kallsyms_load(const char *path);
/* The symbol that holds `address`, or NULL. It lasts until the next call. */
const struct symbol *kallsyms_find(u64 address, enum age age);
/* Reads the list if it is missing or the modules have changed. Finding does so by itself. */
void kallsyms_refresh(void);
/* For when tenancy_fd() is readable. */
void kallsyms_take_news(void);

#endif
