/* Where script text comes from: files, standard input, the command line and the passes. */
#include "translator/front/library.h"
#include "translator/front/parser.h"
#include "translator/passes.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define MAX_SCRIPT_BYTES ((size_t)MAX_SCRIPT_MEGABYTES << 20)

static struct source *source_new(struct unit *u, const char *path, const char *text)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";

	if (g_str_has_prefix(text, byte_order_mark))
		text += strlen(byte_order_mark);
	return arena_make(u->arena, struct source, arena_strdup(u->arena, path),
			  arena_strdup(u->arena, text), .length = strlen(text));
}

/* Stops early at what cannot be a script, since a pipe or a device may never end. */
static const char *text_read(int fd, GString *text)
{
	char buffer[64 * 1024];
	ssize_t count;

	while ((count = read(fd, buffer, sizeof(buffer))) > 0) {
		g_string_append_len(text, buffer, count);
		if (g_str_has_prefix(text->str, "\xff\xfe") ||
		    g_str_has_prefix(text->str, "\xfe\xff"))
			return "it is in UTF-16; save it as UTF-8";
		if (memchr(buffer, 0, count))
			return "it holds a NUL byte, so it is not a script in UTF-8";
		if (text->len > MAX_SCRIPT_BYTES)
			return "a script has at most " G_STRINGIFY(MAX_SCRIPT_MEGABYTES) " MiB";
	}
	return count ? g_strerror(errno) : NULL;
}

struct source *source_read(struct unit *u, const char *path)
{
	bool is_stdin = !strcmp(path, "-");
	int fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
	g_autoptr(GString) text = g_string_new(NULL);
	const char *problem = fd < 0 ? g_strerror(errno) : text_read(fd, text);

	if (is_stdin)
		path = "<input>";
	else if (fd >= 0)
		close(fd);
	if (problem) {
		diag_error(u, (struct range){ 0 }, "cannot read '%s': %s", path, problem);
		return NULL;
	}
	return source_new(u, path, text->str);
}

static void script_add(struct unit *u, struct source *source)
{
	struct file *file = source ? source_parse(u, source) : NULL;

	if (file)
		list_add(u->arena, &u->files, file);
}

bool parse_scripts(struct unit *u)
{
	const struct options *options = u->options;

	if (options->script_text)
		script_add(u, source_new(u, "<input>", options->script_text));
	else if (options->script_path)
		script_add(u, source_read(u, options->script_path));
	for (unsigned i = 0; i < options->extra_scripts->len; i++) {
		const char *name = arena_printf(u->arena, "<-E %u>", i + 1);

		script_add(u, source_new(u, name, options->extra_scripts->pdata[i]));
	}
	return !u->errors;
}

struct file *parse_generated(struct unit *u, const char *name, const char *text)
{
	struct source *source = source_new(u, name, text);

	source->library = true;
	source->trusted = true;
	return source_parse(u, source);
}

struct probe_decl *parse_point(struct unit *u, const char *point)
{
	const char *text = arena_printf(u->arena, "probe %s {}", point);
	struct file *file = source_parse(u, source_new(u, "<input>", text));

	if (!file)
		return NULL;
	if (file->probes.count == 1 && !file->aliases.count)
		return file->probes.items[0];
	diag_error(u, (struct range){ 0 }, "'%s' is not a probe point", point);
	return NULL;
}
