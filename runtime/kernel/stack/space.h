/* Which process a user address is of, and when. */
#ifndef TL_KERNEL_STACK_SPACE_H
#define TL_KERNEL_STACK_SPACE_H

#include <linux/pid.h>

#include "abi/symbol.h"

extern struct pid_namespace *tl_pid_namespace; /* staprun's */

struct tl_space tl_space_current(struct tl_context *c);

#endif
