/*
 * The HTTP side of --metrics. A thread of its own deals with the clients, however slow, and asks
 * the main thread for one page at a time.
 */
#ifndef STAPRUN_METRICS_SERVER_H
#define STAPRUN_METRICS_SERVER_H

#include "abi/text.h"

enum dialect {
	DIALECT_PROMETHEUS,
	DIALECT_OPENMETRICS,
};

struct page {
	enum dialect dialect;
	struct tl_text text; /* of base/buffer.h */
};

/* These two say why if they fail. Clients wait from the first until the second. */
bool server_open(const char *address);
bool server_start(void);
void server_close(void);

/* Readable when a page is wanted, or -1. */
int server_fd(void);
/* Returns an empty page in the dialect that the client prefers, to fill and to give back. */
struct page *server_take(void);
void server_give(void);

#endif
