/* Network addresses as text. */
#include "kernel/compat.h"

#include <linux/inet.h>

#include "abi/primitives.h"
#include "core/put.h"

/* The halves are as they lie in memory. */
struct tl_str tl_ipv6_text(struct tl_context *c, s64 first, s64 second)
{
	const s64 address[] = { first, second };
	char text[INET6_ADDRSTRLEN];
	struct tl_text t;

	tl_text_begin(c, &t);
	tl_put_bytes(&t, text, scnprintf(text, sizeof(text), "%pI6c", address));
	return tl_text_finish(&t);
}
