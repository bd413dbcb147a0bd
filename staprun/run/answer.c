#include "staprun/run/answer.h"

#include <stdlib.h>
#include <string.h>

#include "abi/primitives.h"
#include "abi/session.h"
#include "abi/strings.h"
#include "core/put.h"
#include "staprun/base/buffer.h"
#include "staprun/run/events.h"
#include "staprun/run/report.h"

void tl_answer_put(struct tl_context *c, struct tl_str text)
{
	struct tl_text *answer = &run_of(c)->answer;

	if (answer->grow)
		tl_put_bytes(answer, text.bytes, text.length);
}

struct tl_str answer_begin(struct run *run, struct tl_str earlier)
{
	buffer_free(&run->answer);
	if (earlier.length <= tl_limits.string_bytes)
		return earlier;
	tl_put_bytes(&run->answer, earlier.bytes, earlier.length);
	return TL_STR("");
}

struct tl_str answer_finish(struct run *run, const struct tl_report *report)
{
	static struct tl_text kept;
	struct tl_context *c = &run->context;
	const struct tl_probe *probe = report_probe(run->script, report);
	struct tl_str named = tl_expand(c, c->value);
	char *value = strndup(named.bytes, named.length);
	u64 length, most = probe->parameters[1] > 0 ? (u64)probe->parameters[1] : ~0ULL;

	/* In the kernel, a handler puts its parts as it prints. */
	if (report->moved)
		events_print_queued(run);
	tl_put_c_string(&run->answer, value ?: "");
	length = run->answer.next - run->answer.start;
	if (!value || run->answer.cut || length > most) {
		c->lost[TL_LOST_STRING_ENDS]++;
		c->lost_position[TL_LOST_STRING_ENDS] = probe->position;
	}
	free(value);
	buffer_free(&kept);
	kept = run->answer;
	run->answer = (struct tl_text){ 0 };
	return length ? (struct tl_str){ kept.start, length < most ? length : most } : TL_STR("");
}
