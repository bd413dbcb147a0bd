/* The index of tracepoints: lines of "MODULE SYSTEM NAME", made once for each kernel. */
#include "translator/image/tracepoints.h"

#include "translator/cache/cache.h"
#include "translator/image/image_debug.h"
#include "translator/image/module_index.h"
#include "translator/os/files.h"

#include <string.h>

/* Each tracepoint has a function of this name, which calls what is attached to it. */
#define ITERATOR "__traceiter_"

/* Where the kernel keeps a tracepoint's system: event_NAME.class->system. */
struct event_layout {
	bool known;
	uint64_t class, system;
};

static const void *layout_find(struct unit *u)
{
	struct event_layout *layout = arena_new(u->arena, struct event_layout);
	struct ctype_source *types = image_types(u, image_kernel(u));
	const struct ctype *call = types ? ctype_find(types, "struct trace_event_call") : NULL;
	struct ctype_part class, system;

	if (call && ctype_member(call, "class", &class) &&
	    ctype_member(class.type->target, "system", &system))
		*layout =
			(struct event_layout){ true, class.bit_offset / 8, system.bit_offset / 8 };
	return layout;
}

static const char *system_read(const struct binary *binary, const struct symbols *symbols,
			       const struct event_layout *layout, const char *name)
{
	g_autofree char *event_name = g_strconcat("event_", name, NULL);
	const struct symbol *event = symbols_find(symbols, event_name, NULL);
	const char *system;
	struct spot spot;

	if (!binary || !layout->known || !event)
		return "";
	spot = symbol_spot(binary, event);
	spot.offset += layout->class;
	spot = binary_follow(binary, spot);
	spot.offset += layout->system;
	system = binary_string(binary, binary_follow(binary, spot));
	return system && !strpbrk(system, " \n") ? system : "";
}

static void symbols_scan(const char *module, const struct binary *binary,
			 const struct symbols *symbols, GString *lines,
			 const struct event_layout *layout)
{
	size_t count;
	const struct symbol *iterators = symbols_starting(symbols, ITERATOR, &count);

	for (size_t i = 0; i < count; i++) {
		const char *name = symbol_name(symbols, &iterators[i]) + strlen(ITERATOR);

		if (!strchr(name, '.'))
			g_string_append_printf(lines, "%s %s %s\n", module,
					       system_read(binary, symbols, layout, name), name);
	}
}

static void module_scan(const char *module, const struct binary *binary, GString *lines,
			const void *layout)
{
	struct symbols symbols = { 0 };

	if (section_find(binary->elf, "__tracepoints_ptrs", NULL) &&
	    symbols_open(&symbols, symbols_from_binary(binary)))
		symbols_scan(module, binary, &symbols, lines, layout);
	symbols_close(&symbols);
}

static GArray *index_parse(struct unit *u, const char *text)
{
	GArray *index = arena_vector(u->arena, sizeof(struct tracepoint));
	char *rest = arena_strdup(u->arena, text), *line;

	while ((line = strsep(&rest, "\n"))) {
		struct tracepoint tracepoint;

		tracepoint.module = strsep(&line, " ");
		tracepoint.system = strsep(&line, " ");
		tracepoint.name = line;
		if (tracepoint.name)
			g_array_append_val(index, tracepoint);
	}
	return index;
}

static const char *kernel_index(struct unit *u)
{
	struct image *image = image_kernel(u);
	const char *cached = image_note_name(u, image, "tracepoints");
	const char *text = cache_note_text(u, cached);
	GString *lines;

	if (text || !image_symbols(u, image))
		return text ? text : "";
	lines = g_string_new(NULL);
	symbols_scan("", image_binary(u, image), &image->symbols, lines, layout_find(u));
	text = string_adopt(u, g_string_free(lines, false));
	if (image->binary)
		cache_note_keep(u, cached, text, strlen(text));
	return text;
}

const GArray *tracepoints_of_kernel(struct unit *u)
{
	if (!u->images->kernel_tracepoints)
		u->images->kernel_tracepoints = index_parse(u, kernel_index(u));
	return u->images->kernel_tracepoints;
}

const GArray *tracepoints_of_modules(struct unit *u)
{
	static const struct module_index index = { "tracepoints", module_scan, layout_find };

	if (!u->images->module_tracepoints)
		u->images->module_tracepoints = index_parse(u, module_index_text(u, &index));
	return u->images->module_tracepoints;
}

const struct ctype *tracepoint_prototype(struct unit *u, struct image *image, const char *name)
{
	struct btf_source *btf = image_btf(u, image);

	return btf ? btf_source_function(btf, arena_printf(u->arena, ITERATOR "%s", name)) : NULL;
}
