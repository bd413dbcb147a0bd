/* The few primitives under the libraries of tasks, containers and guru functions. */
#ifndef TL_ABI_PROCESS_H
#define TL_ABI_PROCESS_H

#include "abi/context.h"

#ifdef TL_KERNEL
s64 tl_task_find(struct tl_context *c, s64 number, s64 as_seen);
s64 tl_task_from(struct tl_context *c, s64 number);
s64 tl_process_thread(struct tl_context *c, s64 pid);
s64 tl_bits_set(struct tl_context *c, s64 address, s64 bits);
s64 tl_counter_parts(struct tl_context *c, s64 counters);
s64 tl_block_status_errno(struct tl_context *c, s64 status);
s64 tl_addr_to_node(struct tl_context *c, s64 address);
s64 tl_load_average(struct tl_context *c, s64 index);

struct tl_str tl_command_line(struct tl_context *c, s64 first, s64 last, struct tl_str delimiter);
struct tl_str tl_environment_value(struct tl_context *c, struct tl_str name);

struct tl_name tl_container_id(struct tl_context *c);

void tl_signal_self(struct tl_context *c, s64 signal);
void tl_kernel_log(struct tl_context *c, s64 level, struct tl_str message);
void tl_busy_wait(struct tl_context *c, s64 microseconds);
void tl_kernel_panic(struct tl_context *c, struct tl_str message);
#endif

#endif
