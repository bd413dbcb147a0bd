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

/* The bytes that a debug register will watch, or 0 after saying why it cannot. */
static int64_t bytes_choose(struct unit *u, const struct point *point, uint64_t address,
			    struct resolution *out)
{
	int64_t length = point_number(point, "length", 1), bytes = 1;

	while (bytes < length && bytes < MOST_BYTES)
		bytes *= 2;
	if (length < 1 || length > MOST_BYTES)
		out->failure = "a watchpoint's length is from 1 to 8 bytes";
	else if (address % bytes)
		out->failure = arena_printf(u->arena,
					    "the address is not a multiple of %" PRId64
					    "; give a shorter length",
					    bytes);
	else if (point_find(point, "read"))
		out->failure = "the processor cannot watch for reads alone; use .rw";
	return out->failure ? 0 : bytes;
}

static void watchpoint_add(struct unit *u, const struct point *point, const struct symbol *symbol,
			   struct resolution *out)
{
	int64_t address = symbol ? (int64_t)symbol->address : point_number(point, "data", 0);
	int64_t bytes = bytes_choose(u, point, address, out);
	struct site *site;

	if (!bytes)
		return;
	site = site_add(u, out, SITE_WATCHPOINT, point_text(u, point));
	site->watchpoint =
		(struct watchpoint_site){ symbol, address, (int)bytes, point_find(point, "rw") };
}

static void variable_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	const struct symbol *symbol =
		variable_find(u, point_find(point, "data")->parameter->text, out);

	if (symbol)
		watchpoint_add(u, point, symbol, out);
}

static void address_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	if (point_number(point, "data", 0) < 0)
		watchpoint_add(u, point, NULL, out);
	else
		out->failure =
			"that is not an address in the kernel; /proc/kallsyms shows the real "
			"ones only to root";
}

const struct provider watchpoint_providers[] = {
	{ "kernel.data(NUM)[.length(NUM)].write", address_resolve },
	{ "kernel.data(NUM)[.length(NUM)].rw", address_resolve },
	{ "kernel.data(NUM)[.length(NUM)].read", address_resolve },
	{ "kernel.data(STR)[.length(NUM)].write", variable_resolve },
	{ "kernel.data(STR)[.length(NUM)].rw", variable_resolve },
	{ "kernel.data(STR)[.length(NUM)].read", variable_resolve },
	{ 0 },
};
