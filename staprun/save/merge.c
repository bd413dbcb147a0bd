#include "staprun/save/merge.h"

#include <stdlib.h>
#include <string.h>

#include "staprun/base/message.h"
#include "staprun/output/display.h"
#include "staprun/output/exports.h"
#include "staprun/output/json.h"
#include "staprun/output/output.h"
#include "staprun/save/reader.h"
#include "user/context.h"

/* Nothing tells a file that lost its end from that of a run which has not written it. */
static void ending_tell(const char *path, struct saved_result result)
{
	if (result.state == SAVED_CUT)
		message_error(
			"%s is cut short, or its run was killed or is still going: the tables "
			"have only its whole records, to byte %llu",
			path, result.bytes);
	else
		message_error("%s is damaged at byte %llu: the tables have only what comes before",
			      path, result.bytes);
}

static bool file_merge(struct totals *totals, const char *path, struct saved_result *result)
{
	FILE *file = strcmp(path, "-") ? fopen(path, "rbe") : stdin;

	if (!file)
		return message_error("cannot open %s: %m", path);
	*result = saved_read(totals, file, path);
	if (file != stdin)
		fclose(file);
	if (result->state == SAVED_CUT || result->state == SAVED_DAMAGED)
		ending_tell(path, *result);
	return result->state != SAVED_REFUSED;
}

static void shortfalls_tell(const struct options *options, const struct totals *totals,
			    const struct saved_result *results)
{
	bool json = options->format == FORMAT_JSON;

	for (u32 i = 0; json && i < options->saved_count; i++)
		if (results[i].state != SAVED_WHOLE)
			json_put_incomplete(output_structured(), options->saved[i],
					    results[i].bytes);
	output_flush();
	for (u32 i = 0; i < totals->loss_count; i++) {
		loss_tell(&totals->losses[i]);
		if (json)
			json_put_loss(output_structured(), &totals->losses[i]);
	}
}

/* Nothing is opened for writing until every file has been accepted. */
static bool totals_print(const struct options *options, const struct totals *totals,
			 const struct saved_result *results)
{
	const struct tl_script tables = { .stores = totals->stores,
					  .store_count = totals->store_count };
	struct tl_context *c = totals->context;
	bool ok;

	if (!exports_open(options) || !output_open(options))
		return false;
	display_unread(c, &tables, DISPLAY_AGGREGATIONS | DISPLAY_GLOBALS);
	ok = !c->error || message_error("%.*s", (int)c->message.length, c->message.bytes);
	shortfalls_tell(options, totals, results);
	ok = exports_write(c, &tables) && ok;
	output_close();
	return output_check() && ok;
}

int merge_run(const struct options *options)
{
	static struct tl_context context;
	struct saved_result *results = calloc(options->saved_count, sizeof(*results));
	struct totals totals = { .context = &context };
	bool ok = results && !context_create(&context, &(struct tl_script){ 0 });

	if (!ok)
		message_error("out of memory");
	for (u32 i = 0; ok && i < options->saved_count; i++)
		ok = file_merge(&totals, options->saved[i], &results[i]);
	ok = ok && totals_print(options, &totals, results);
	for (u32 i = 0; ok && i < options->saved_count; i++)
		ok = results[i].state == SAVED_WHOLE;
	totals_clear(&totals);
	free(results);
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
