/*
 * What the kernel offers for tracing is safe. What it withholds may run before a CPU can take a
 * breakpoint, or inside its own tracers, which a probe would send round for ever. But it also
 * withholds plain library code, which can still be named.
 */
#include "translator/provider/kernel_code.h"

#include "translator/base/pattern.h"

#include <string.h>

enum code_choice code_choice_of(const char *pattern)
{
	return pattern_is_wild(pattern) ? CHOSEN_BY_WILDCARD : CHOSEN_BY_NAME;
}

/* A fragment is as safe as its function, or the least safe of those with that name. */
static enum symbol_tracing tracing_of(struct unit *u, const struct image *image,
				      const struct symbol *symbol)
{
	const char *name = symbol_name(&image->symbols, symbol), *suffix = symbol_fragment(name);
	enum symbol_tracing worst = TRACING_UNKNOWN;
	size_t count = 0;
	const struct symbol *whole =
		suffix ? symbols_find(&image->symbols, arena_strndup(u->arena, name, suffix - name),
				      &count)
		       : NULL;

	for (size_t i = 0; i < count; i++)
		worst = MAX(worst, (enum symbol_tracing)whole[i].tracing);
	return whole ? worst : symbol->tracing;
}

/* Only a compiler makes names with a dot. BTF has assembly too, as `void NAME(void)`. */
static bool is_written_in_c(struct unit *u, struct image *image, const char *name)
{
	struct btf_source *btf = image_btf(u, image);
	const struct ctype *type = btf ? btf_source_function(btf, name) : NULL;

	return strchr(name, '.') ||
	       (type && (type->target->kind != CTYPE_VOID || ctype_parts(type)->parts.count));
}

static struct code_verdict refuse(struct unit *u, const char *name, const char *reason)
{
	return (struct code_verdict){ .refusal = arena_printf(u->arena, "'%s' %s", name, reason) };
}

struct code_verdict code_judge(struct unit *u, struct image *image, const struct symbol *symbol,
			       enum code_choice choice, bool returns)
{
	const char *name = symbol_name(&image->symbols, symbol);
	enum symbol_tracing tracing = tracing_of(u, image, symbol);
	bool in_c;

	if (returns && symbol_fragment(name))
		return refuse(u, name, "is jumped to, not called; probe its function's return");
	if (tracing == TRACING_OFFERED)
		return (struct code_verdict){ .known_safe = true };
	if (choice == CHOSEN_BY_WILDCARD && tracing == TRACING_UNKNOWN)
		return (struct code_verdict){ 0 };
	if (choice == CHOSEN_BY_WILDCARD)
		return (struct code_verdict){
			.refusal =
				"the kernel offers none of the functions that match for "
				"tracing; probe one that calls them, or name a C function among them in full"
		};
	if (tracing == TRACING_SPECIAL)
		return refuse(u, name,
			      "is code that the kernel patches or enters specially, where a probe "
			      "could crash it; probe a function that it leads to, or a tracepoint");
	in_c = is_written_in_c(u, image, name);
	if (choice == CHOSEN_BY_AUTHOR ||
	    (in_c && (u->options->guru || tracing == TRACING_LIBRARY)))
		return (struct code_verdict){ .known_safe = true };
	if (tracing == TRACING_UNKNOWN)
		return (struct code_verdict){ 0 };
	if (!in_c)
		return refuse(u, name,
			      "is not known to be a C function, so a probe there could crash the "
			      "kernel; probe a function that calls it");
	return refuse(
		u, name,
		"is kept from tracing by the kernel, which a probe there could crash; probe a "
		"function that calls it, or take the risk with -g");
}
