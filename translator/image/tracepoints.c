/* The index of tracepoints: lines of "MODULE SYSTEM NAME", made once for each kernel. */
#include "translator/image/tracepoints.h"

#include "translator/cache/cache.h"
#include "translator/image/image_debug.h"
#include "translator/kernel/kernel.h"
#include "translator/os/files.h"

#include <string.h>

/* Each tracepoint has a function of this name, which calls what is attached to it. */
#define ITERATOR "__traceiter_"

/* Where the kernel keeps a tracepoint's system: event_NAME.class->system. */
struct event_layout {
	bool known;
	uint64_t class, system;
};

struct scan {
	const struct arch *arch;
	const struct image *image;
	GString *lines;
};

static struct event_layout layout_find(struct unit *u)
{
	struct ctype_source *types = image_types(u, image_kernel(u));
	const struct ctype *call = types ? ctype_find(types, "struct trace_event_call") : NULL;
	struct ctype_part class, system;

	if (!call || !ctype_member(call, "class", &class) ||
	    !ctype_member(class.type->target, "system", &system))
		return (struct event_layout){ 0 };
	return (struct event_layout){ true, class.bit_offset / 8, system.bit_offset / 8 };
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

static void scan_symbols(struct scan *scan, const struct binary *binary,
			 const struct symbols *symbols, const struct event_layout *layout)
{
	size_t count;
	const struct symbol *iterators = symbols_starting(symbols, ITERATOR, &count);

	for (size_t i = 0; i < count; i++) {
		const char *name = symbol_name(symbols, &iterators[i]) + strlen(ITERATOR);

		if (!strchr(name, '.'))
			g_string_append_printf(scan->lines, "%s %s %s\n", scan->image->module,
					       system_read(binary, symbols, layout, name), name);
	}
}

/* Runs in a pool of threads, since there may be thousands of modules to unpack. */
static void scan_module(void *job, void *layout)
{
	struct scan *scan = job;
	struct binary *binary = binary_open(scan->arch, scan->image->path, NULL);
	struct symbols symbols = { 0 };

	if (binary && section_find(binary->elf, "__tracepoints_ptrs", NULL) &&
	    symbols_open(&symbols, symbols_from_binary(binary)))
		scan_symbols(scan, binary, &symbols, layout);
	symbols_close(&symbols);
	binary_close(binary);
}

static const char *modules_scan(struct unit *u, const struct image_list *list)
{
	struct event_layout layout = layout_find(u);
	struct scan *scans = arena_array(u->arena, struct scan, list->images.count);
	GThreadPool *pool =
		g_thread_pool_new(scan_module, &layout, (int)g_get_num_processors(), false, NULL);
	GString *lines = g_string_new(NULL);

	diag_verbose(u, 1, "indexing the tracepoints of %d modules", list->images.count);
	for (int i = 0; i < list->images.count; i++) {
		scans[i] = (struct scan){ u->arch, list->images.items[i], g_string_new(NULL) };
		g_thread_pool_push(pool, &scans[i], NULL);
	}
	g_thread_pool_free(pool, false, true);
	for (int i = 0; i < list->images.count; i++) {
		g_string_append(lines, scans[i].lines->str);
		g_string_free(scans[i].lines, true);
	}
	return string_adopt(u, g_string_free(lines, false));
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
	struct event_layout layout;
	struct scan scan;

	if (text || !image_symbols(u, image))
		return text ? text : "";
	layout = layout_find(u);
	scan = (struct scan){ u->arch, image, g_string_new(NULL) };
	scan_symbols(&scan, image_binary(u, image), &image->symbols, &layout);
	text = string_adopt(u, g_string_free(scan.lines, false));
	if (image->binary)
		cache_note_keep(u, cached, text, strlen(text));
	return text;
}

static const char *modules_index(struct unit *u)
{
	const char *cached, *text;
	struct image_list list = { 0 };
	GChecksum *key;

	if (images_match(u, "*", &list))
		return "";
	key = cache_key_new();
	list_each(image, &list.images)
		cache_key_add_file(key, image->path);
	cached = kernel_note_name(u, cache_key_finish(u, key, "tracepoints"));
	text = cache_note_text(u, cached);
	if (!text) {
		text = modules_scan(u, &list);
		cache_note_keep(u, cached, text, strlen(text));
	}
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
	if (!u->images->module_tracepoints)
		u->images->module_tracepoints = index_parse(u, modules_index(u));
	return u->images->module_tracepoints;
}

const struct ctype *tracepoint_prototype(struct unit *u, struct image *image, const char *name)
{
	struct btf_source *btf = image_btf(u, image);

	return btf ? btf_source_function(btf, arena_printf(u->arena, ITERATOR "%s", name)) : NULL;
}
