/* The memory and the descriptors that naming may keep, and what was lost for lack of them. */
#ifndef STAPRUN_SYMBOLS_COMMON_QUOTA_H
#define STAPRUN_SYMBOLS_COMMON_QUOTA_H

#include <stddef.h>

#include "abi/base.h"

enum shortage {
	SHORTAGE_NONE,
	SHORTAGE_RECORDS, /* of memory, for a process, a mapping or a stack */
	SHORTAGE_MEMORY,  /* of memory, for a file's names */
	SHORTAGE_DESCRIPTORS,
	SHORTAGE_OVERWRITTEN, /* of the file itself, which will not pass */
	SHORTAGE_KINDS,
};

/* The memory is part of MAXUSERMEMORY. Any thread may call these. */
bool quota_take(size_t bytes);
/* For what could be read again later. It leaves room for what could not. */
bool quota_take_spare(size_t bytes);
void quota_return(size_t bytes);
/* Zeroed, or NULL. */
void *quota_alloc(size_t bytes);
void quota_free(void *memory, size_t bytes);

/* What a descriptor is kept for. The first is the first to be refused. */
enum keeping {
	KEEPING_HOLD, /* in case the file is needed and has gone */
	KEEPING_READ,
};

/* Closes the descriptor and returns -1 with errno EMFILE if the rest of staprun might need it. */
int quota_admit(int fd, enum keeping keeping);
bool quota_has_descriptor(enum keeping keeping);
void quota_raise_descriptors(void);

/* Whether memory has been refused since this was last asked. */
bool quota_take_pressure(void);

void quota_lose(enum shortage shortage);
u64 quota_lost(enum shortage shortage);

#endif
