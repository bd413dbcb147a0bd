#include "staprun/run/answer.h"

#include <stdlib.h>
#include <string.h>

#include "abi/session.h"
#include "abi/strings.h"
#include "core/put.h"
#include "staprun/base/buffer.h"
#include "staprun/run/events.h"
#include "staprun/run/report.h"

static struct tl_text parts;

void tl_answer_put(struct tl_context *c, struct tl_str text)
{
	(void)c;
	if (parts.grow)
		tl_put_bytes(&parts, text.bytes, text.length);
}

struct tl_str answer_begin(struct tl_str earlier)
{
	buffer_free(&parts);
	if (earlier.length <= tl_limits.string_bytes)
		return earlier;
	tl_put_bytes(&parts, earlier.bytes, earlier.length);
	return TL_STR("");
}

struct tl_str answer_finish(struct tl_context *c, const struct tl_report *report)
{
	static struct tl_text kept;
	const struct tl_probe *probe = report_probe(report);
	struct tl_str named = tl_expand(c, c->value);
	char *value = strndup(named.bytes, named.length);
	u64 length, most = probe->parameters[1] > 0 ? (u64)probe->parameters[1] : ~0ULL;

	/* In the kernel, a handler puts its parts as it prints. */
	if (report->moved)
		events_print_queued(c);
	tl_put_c_string(&parts, value ?: "");
	length = parts.next - parts.start;
	if (!value || parts.cut || length > most) {
		c->lost[TL_LOST_STRING_ENDS]++;
		c->lost_site[TL_LOST_STRING_ENDS] = probe->site;
	}
	free(value);
	buffer_free(&kept);
	kept = parts;
	parts = (struct tl_text){ 0 };
	return length ? (struct tl_str){ kept.start, length < most ? length : most } : TL_STR("");
}
