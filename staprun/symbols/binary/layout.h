/* Where a file's data lies once it is loaded. Only the mappings of its code are ever recorded. */
#ifndef STAPRUN_SYMBOLS_BINARY_LAYOUT_H
#define STAPRUN_SYMBOLS_BINARY_LAYOUT_H

#include "abi/base.h"

/* Addresses are the file's own. It is all zeros for a file that could not be read. */
struct layout {
	u64 low, high;		   /* of all of its segments */
	u64 code_offset, code_end; /* the pages in the file of the first one that has code */
	u64 code_address;	   /* of the first of those */
	u64 code_bytes;		   /* in all segments */
};

/* The first bytes nearly always tell, and a short-lived process does not wait for more reading. */
struct layout layout_read(int fd, char *head, size_t head_bytes);

#endif
