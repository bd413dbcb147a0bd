/*
 * The input is a saved file, whose checksums are put right so that changes get past them. It is
 * merged with itself, and whatever tables that gives are written in every form.
 */
#include "staprun/output/display.h"
#include "staprun/output/exports.h"
#include "staprun/output/output.h"
#include "staprun/save/format.h"
#include "staprun/save/reader.h"
#include "staprun/base/signals.h"
#include "staprun/symbols/catalog.h"
#include "testsuite/fuzz/fuzz.h"
#include "user/context.h"

#include <paths.h>
#include <stdlib.h>
#include <string.h>

bool signals_stop_asked(void)
{
	return false;
}

bool signals_insisted(void)
{
	return false;
}

static void checksums_mend(char *bytes, size_t size)
{
	for (size_t at = sizeof(struct saved_header); at + sizeof(struct saved_record) <= size;) {
		struct saved_record *record = (struct saved_record *)(bytes + at);

		at += sizeof(*record);
		if (record->words > (size - at) / sizeof(u64))
			return;
		record->checksum = saved_checksum(record);
		at += record->words * sizeof(u64);
	}
}

static void totals_write(const struct totals *totals)
{
	const struct tl_script tables = { .stores = totals->stores,
					  .store_count = totals->store_count };
	struct options options = { .flamegraph = _PATH_DEVNULL,
				   .pprof = _PATH_DEVNULL,
				   .remote_uri = "" };

	for (options.format = FORMAT_TEXT; options.format <= FORMAT_CSV; options.format++) {
		output_open(&options);
		display_unread(totals->context, &tables, DISPLAY_AGGREGATIONS | DISPLAY_GLOBALS);
		output_close();
	}
	if (exports_open(&options))
		exports_write(totals->context, &tables);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct tl_context context;
	struct totals totals = { .context = &context };
	char *bytes = malloc(size + 1);
	FILE *file;

	if (!bytes || (!context.scratch && context_create(&context, &(struct tl_script){ 0 })))
		abort();
	context_prepare(&context, NULL);
	checksums_mend(memcpy(bytes, data, size), size);
	file = fmemopen(bytes, size, "r");
	saved_read(&totals, file, "input");
	rewind(file);
	saved_read(&totals, file, "input");
	totals_write(&totals);
	totals_clear(&totals);
	catalog_sweep();
	fclose(file);
	free(bytes);
	return 0;
}
