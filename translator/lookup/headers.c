/* The pieces of C that are compiled for their types. The builder caches each. */
#include "translator/lookup/headers.h"

#include "translator/dwarf/debug.h"
#include "translator/kernel/snippet.h"

#include <string.h>

static const char *const common_headers[] = {
	"blkdev", "errno", "fcntl",  "fs",	  "in",	     "jiffies",	     "kernel",
	"mm",	  "mman",  "module", "netdevice", "sched",   "sched/signal", "sched/task",
	"socket", "stat",  "swap",   "tcp",	  "utsname",
};

bool name_is_identifier(const char *name)
{
	return g_regex_match_simple("^[A-Za-z_]\\w*\\z", name, G_REGEX_RAW, 0);
}

static const char *complaint_find(struct unit *u, const char *log)
{
	const char *error = log ? strstr(log, "error: ") : NULL;

	if (!error)
		return "the compiler failed";
	error += strlen("error: ");
	return arena_strndup(u->arena, error, strcspn(error, "\n"));
}

static struct ctype_source *snippet_types(struct unit *u, const char *text, bool kernel,
					  const char **complaint)
{
	const char *log = NULL, *object = snippet_compile(u, text, kernel, &log);
	struct debug *debug =
		object ? debug_open(u, object, -1, kernel ? SPACE_KERNEL : SPACE_USER) : NULL;

	*complaint = object ? "it has no types" : complaint_find(u, log);
	return debug ? debug_types(debug) : NULL;
}

struct ctype_source *headers_types(struct unit *u, const char *headers, const char **failure)
{
	g_autoptr(GString) text = g_string_new(NULL);
	struct ctype_source *types;

	if (!g_regex_match_simple("^(kernel)?(<[\\w./+-]+>)+\\z", headers, G_REGEX_RAW, 0)) {
		*failure = "expected headers such as \"<sys/time.h>\" or \"kernel<linux/fs.h>\"";
		return NULL;
	}
	for (const char *at = headers; (at = strchr(at, '<')); at++)
		g_string_append_printf(text, "#include %.*s\n", (int)strcspn(at, ">") + 1, at);
	types = snippet_types(u, text->str, *headers != '<', failure);
	*failure = arena_printf(u->arena, "cannot compile %s: %s", headers, *failure);
	return types;
}

static GString *kernel_text_begin(const struct unit *u)
{
	GString *text = g_string_new(NULL);

	for (unsigned i = 0; i < G_N_ELEMENTS(common_headers); i++)
		g_string_append_printf(text, "#include <linux/%s.h>\n", common_headers[i]);
	/* The rest of embedded C may depend on the runtime, which is not here. */
	list_each(code, &u->embedded) {
		g_auto(GStrv) lines = g_strsplit(code->text, "\n", -1);
		bool continued = false;

		for (char **line = lines; *line; line++) {
			if (continued || *g_strstrip(*line) == '#') {
				g_string_append_printf(text, "%s\n", *line);
				continued = g_str_has_suffix(g_strchomp(*line), "\\");
			}
		}
	}
	return text;
}

const struct ctype *headers_variable(struct unit *u, const char *name)
{
	g_autoptr(GString) text = kernel_text_begin(u);
	struct ctype_source *types;
	const struct ctype *pointer;
	const char *complaint;

	if (!name_is_identifier(name))
		return NULL;
	g_string_append_printf(text, "typedef __typeof__(%s) *tapline_subject;\n", name);
	types = snippet_types(u, text->str, true, &complaint);
	pointer = types ? ctype_find(types, "tapline_subject") : NULL;
	return pointer ? pointer->target : NULL;
}

/* Each is an enum of its own, since one enum cannot have both signs at 64 bits. */
static bool constant_read(struct unit *u, const char *text, unsigned number, int64_t *value)
{
	const char *complaint;
	struct ctype_source *types = snippet_types(u, text, true, &complaint);
	const struct ctype *type =
		types ? ctype_find(types, arena_printf(u->arena, "enum tapline_%u", number)) : NULL;

	if (type)
		*value = ctype_parts(type)->parts.items[0]->value;
	return type;
}

static void constant_write(GString *text, unsigned number, const char *name)
{
	g_string_append_printf(text, "enum tapline_%u { TAPLINE_%u = (long long)(%s) };\n", number,
			       number, name);
}

bool headers_constant(struct unit *u, const char *name, const GPtrArray *others, int64_t *value)
{
	g_autoptr(GString) together = kernel_text_begin(u);
	g_autoptr(GString) alone = g_string_new(together->str);
	unsigned number;

	if (!g_regex_match_simple("^[\\w |&^~<>+*(),-]+\\z", name, G_REGEX_RAW, 0))
		return false;
	for (unsigned i = 0; i < others->len; i++) {
		g_string_append_printf(together, "#ifdef %s\n", (char *)others->pdata[i]);
		constant_write(together, i, others->pdata[i]);
		g_string_append(together, "#endif\n");
	}
	if (g_ptr_array_find_with_equal_func((GPtrArray *)others, name, g_str_equal, &number) &&
	    constant_read(u, together->str, number, value))
		return true;
	constant_write(alone, 0, name);
	return constant_read(u, alone->str, 0, value);
}
