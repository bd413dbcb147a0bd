/* The resident globals, and the requests by which staprun gets at them. */
#ifndef TL_KERNEL_STORE_STORE_H
#define TL_KERNEL_STORE_STORE_H

#include "kernel/context/lane.h"

/* pool.c */
int tl_pool_create(void);
void tl_pool_destroy(void);

/* pool_refill.c */
/* Tops the reserve up, with `extra` bytes to spare, as far as the budget goes. May sleep. */
void tl_pool_refill(size_t extra);

/* stores.c */
int tl_stores_create(void);
void tl_stores_destroy(void);
/* NULL if the kernel has no such global. */
struct tl_store *tl_store_find(u64 id);
int tl_store_pull(struct tl_pull *pull);
/* Ends any freeze, and frees the rows that were kept. */
int tl_store_thaw(struct tl_store *s);

/* commit.c */
int tl_store_push(struct tl_push *push);
int tl_stores_commit(struct tl_commit *commit);
void tl_standbys_destroy(void);

/* step.c */
int tl_step(struct tl_step_request *step);
int tl_step_thaw(const struct tl_commit *thaw);

/* call.c */
int tl_run_call(struct tl_run *run);
int tl_run_report(struct tl_run *run);
/* NULL unless the kernel half has a report's handler, or its step, under that number. */
const struct tl_probe *tl_report_find(u64 index);
/* Runs it on the bytes of its value, such as a procfs file's. */
void tl_report_run(struct tl_context *c, const struct tl_probe *probe, struct tl_str value);

#endif
