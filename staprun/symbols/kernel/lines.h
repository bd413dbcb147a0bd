/* The files and lines of the kernel's addresses, from its debug data. */
#ifndef STAPRUN_SYMBOLS_KERNEL_LINES_H
#define STAPRUN_SYMBOLS_KERNEL_LINES_H

#include "staprun/symbols/binary/source.h"

/* For the running kernel and its modules. The file lasts until the next call. */
struct source_line source_find_in_kernel(u64 address);

#endif
