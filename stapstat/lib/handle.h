#ifndef STAPSTAT_LIB_HANDLE_H
#define STAPSTAT_LIB_HANDLE_H

#include "include/stapstat.h"
#include "stapstat/lib/script.h"

struct stapstat {
	struct script *bulk, *objects, *caches; /* each may be NULL */
	GPtrArray *definitions;			/* of the tags that tapsets have added to `bulk` */
};

#endif
