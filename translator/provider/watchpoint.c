/* kernel.data(ADDRESS) and kernel.data("VARIABLE"): accesses that a debug register catches. */
#include "translator/image/image.h"
#include "translator/provider/provider.h"

#include <inttypes.h>

enum {
	MOST_BYTES = 8
};

static const char *variable_hint(struct unit *u, const struct symbols *symbols, const char *name)
{
	struct suggestion nearest = { .wanted = name };

	for (size_t i = 0; i < symbols->count; i++)
		if (symbols->items[i].kind == SYMBOL_DATA)
			suggestion_offer(&nearest, symbol_name(symbols, &symbols->items[i]));
	return suggestion_hint(u, &nearest, "");
}

/* NULL after saying why it cannot be watched. */
static const struct symbol *variable_find(struct unit *u, const char *name, struct resolution *out)
{
	struct image *kernel = image_kernel(u);
	const struct symbols *symbols = image_symbols(u, kernel);
	size_t count = 0;
	const struct symbol *symbol = symbols ? symbols_find(symbols, name, &count) : NULL;

	if (!symbols)
		out->failure = kernel->symbols_failure;
	else if (!symbol)
		out->failure = arena_printf(u->arena, "the kernel has no variable '%s'%s", name,
					    variable_hint(u, symbols, name));
	else if (count > 1)
		out->failure = "several variables have that name; give the address of one";
	else if (symbol->kind == SYMBOL_PER_CPU)
		out->failure = "each CPU has its own copy of it; give the address of one";
	else if (symbol->kind != SYMBOL_DATA)
		out->failure = "it is not a variable of the running kernel; for code, use "
			       "kernel.function";
	return out->failure ? NULL : symbol;
}

/* Returns why a debug register cannot watch that, or NULL. */
static const char *watchpoint_add(struct unit *u, const struct point *point,
				  const struct symbol *symbol, struct resolution *out)
{
	int64_t length = point_number(point, "length", 1), bytes = 1;
	uint64_t address = symbol ? symbol->address : (uint64_t)point_number(point, "data", 0);

	while (bytes < length && bytes < MOST_BYTES)
		bytes *= 2;
	if (!symbol && (int64_t)address >= 0)
		return "that is not an address in the kernel; /proc/kallsyms shows the real "
		       "ones only to root";
	if (length < 1 || length > MOST_BYTES)
		return "a watchpoint's length is from 1 to 8 bytes";
	if (address % bytes)
		return arena_printf(u->arena,
				    "the address is not a multiple of %" PRId64
				    "; give a shorter length",
				    bytes);
	if (point_find(point, "read"))
		return "the processor cannot watch for reads alone; use .rw";
	site_add(u, out, SITE_WATCHPOINT, point_text(u, point))->watchpoint =
		(struct watchpoint_site){ symbol, address, (int)bytes, point_find(point, "rw") };
	return NULL;
}

static void data_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	const char *name = point_string(point, "data");
	const struct symbol *symbol = name ? variable_find(u, name, out) : NULL;

	if (!out->failure)
		out->failure = watchpoint_add(u, point, symbol, out);
}

const struct provider watchpoint_providers[] = {
	{ "kernel.data(NUM)[.length(NUM)].write", data_resolve },
	{ "kernel.data(NUM)[.length(NUM)].rw", data_resolve },
	{ "kernel.data(NUM)[.length(NUM)].read", data_resolve },
	{ "kernel.data(STR)[.length(NUM)].write", data_resolve },
	{ "kernel.data(STR)[.length(NUM)].rw", data_resolve },
	{ "kernel.data(STR)[.length(NUM)].read", data_resolve },
	{ 0 },
};
