/* Writing into ftrace's buffer, which takes no lock and is safe in any context. */
#include "kernel/context/lane.h"

#include <linux/kernel.h>

#include "abi/primitives.h"
#include "abi/text.h"
#include "kernel/compat.h"

void tl_ftrace_write(struct tl_context *c, struct tl_str message)
{
	struct tl_text t;
	struct tl_str line;

	/* The kernel wants a NUL at the end, which takes the place of the last byte that fits. */
	tl_text_begin(c, &t);
	tl_put_bytes(&t, message.bytes, message.length);
	tl_put_bytes(&t, "\n\n", 2);
	line = tl_text_finish(&t);
	if (line.length < 2)
		return;
	((char *)line.bytes)[line.length - 1] = '\0';
	tl_trace_puts(line.bytes);
}
