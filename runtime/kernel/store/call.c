/* Script code that runs in the kernel because staprun asks: calls and moved reports. */
#include "kernel/store/stay.h"
#include "kernel/store/tray.h"

#include <linux/sizes.h>

#define CALL_MAX_BYTES SZ_64M

/* Runs script code on what staprun passed, and makes a note of its result. */
typedef void body_fn(struct tl_context *c, const struct tl_run *run, const void *arguments);

static int run_in_context(struct tl_run *run, body_fn *body)
{
	struct tl_stay stay = {};
	void *arguments;
	int err;

	if (run->bytes > CALL_MAX_BYTES)
		return -EINVAL;
	arguments = tl_memory_borrow_copy(u64_to_user_ptr(run->arguments), run->bytes, 0);
	if (IS_ERR(arguments))
		return PTR_ERR(arguments);
	tl_pool_refill(0);
	err = tl_tray_begin() ?: tl_stay_begin(&stay);
	if (!err) {
		body(stay.context, run, arguments);
		tl_stay_end(&stay);
	}
	tl_memory_free(arguments, run->bytes);
	return err ?: tl_tray_answer(&run->answer);
}

static void call_body(struct tl_context *c, const struct tl_run *run, const void *words)
{
	struct tl_str string = TL_STR("");
	s64 number = 0;

	tl_module.calls[run->index](c, words, &number, &string);
	tl_note(c, number, string);
}

int tl_run_call(struct tl_run *run)
{
	return run->index < tl_module.call_count ? run_in_context(run, call_body) : -EINVAL;
}

const struct tl_probe *tl_report_find(u64 index)
{
	const struct tl_probe *probe =
		index < tl_module.probe_count ? &tl_module.probes[index] : NULL;

	return probe && !probe->provider && probe->handler ? probe : NULL;
}

void tl_report_run(struct tl_context *c, const struct tl_probe *probe, struct tl_str value)
{
	c->probe = probe;
	c->value = value;
	((tl_report_fn *)probe->handler)(c);
}

static void report_body(struct tl_context *c, const struct tl_run *run, const void *value)
{
	tl_report_run(c, tl_report_find(run->index), (struct tl_str){ value, run->bytes });
	tl_note(c, 0, c->value);
}

int tl_run_report(struct tl_run *run)
{
	return tl_report_find(run->index) ? run_in_context(run, report_body) : -EINVAL;
}
