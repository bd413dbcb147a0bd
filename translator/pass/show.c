#include "translator/pass/show.h"

#include "translator/provider/site.h"
#include "translator/tree/print.h"

static void probe_print(GString *out, const struct probe *probe)
{
	g_string_append_printf(out, "probe %s ", probe->site->point);
	if (!g_str_equal(probe->name, probe->site->point))
		g_string_append_printf(out, "/* %s */ ", probe->name);
	handler_print(out, probe);
}

static bool is_shown(const struct unit *u, struct range range)
{
	return u->options->verbosity || !range.source || !range.source->trusted;
}

void program_print(const struct unit *u, FILE *stream)
{
	g_autoptr(GString) out = g_string_new(NULL);

	list_each(code, &u->embedded)
		g_string_append_printf(out, "%%{%s%%}\n", code->text);
	list_each(global, &u->globals)
		global_print(out, global);
	list_each(function, &u->functions)
		if (is_shown(u, function->range))
			function_print(out, function);
	list_each(probe, &u->probes)
		probe_print(out, probe);
	fputs(out->str, stream);
}
