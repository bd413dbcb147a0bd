#include "translator/front/library.h"
#include "translator/front/parser.h"
#include "translator/front/search.h"
#include "translator/front/skim.h"

struct library_file {
	struct library *library;
	const char *path;
	bool trusted;
	struct source *source; /* once it has been read */
	const char *record;    /* of its names, once it has been skimmed */
	bool parsed;
	struct file *file;  /* NULL if it is broken */
	GHashTable *macros; /* of a .stpm file, once parsed */
};

/* The files that may define one name. */
struct entry {
	const char *name;
	LIST(struct library_file) files;
};

struct index {
	GHashTable *by_name;
	LIST(struct entry) entries;
};

struct library {
	struct unit *u;
	LIST(struct library_file) own; /* Tapline's, which are in one of the next two as well */
	LIST(struct library_file) scripts, macro_files;
	struct index indexes[LIBRARY_MACRO + 1];
	bool searched, indexed;
	bool in_trial;
};

struct library *library_open(struct unit *u)
{
	struct library *library = arena_make(u->arena, struct library, .u = u);

	for (size_t i = 0; i < G_N_ELEMENTS(library->indexes); i++)
		library->indexes[i].by_name = arena_text_table(u->arena);
	return library;
}

static void index_add(enum library_kind kind, const char *name, void *data)
{
	struct library_file *file = data;
	struct arena *arena = file->library->u->arena;
	struct index *index = &file->library->indexes[kind];
	struct entry *entry = g_hash_table_lookup(index->by_name, name);

	if (!entry) {
		entry = arena_make(arena, struct entry, .name = arena_strdup(arena, name));
		g_hash_table_insert(index->by_name, (void *)entry->name, entry);
		list_add(arena, &index->entries, entry);
	}
	if (!entry->files.count || entry->files.items[entry->files.count - 1] != file)
		list_add(arena, &entry->files, file);
}

/* Brackets work on a file that may never be used, and whose faults must not stop the script. */
static unsigned trial_begin(struct unit *u)
{
	u->library->in_trial = true;
	diag_mute(u, true);
	return u->errors;
}

static void trial_end(struct unit *u, unsigned errors)
{
	u->library->in_trial = false;
	diag_mute(u, false);
	u->errors = errors;
}

/* NULL after an error. */
static struct source *file_source(struct unit *u, struct library_file *file)
{
	if (!file->source && (file->source = source_read(u, file->path))) {
		file->source->library = true;
		file->source->trusted = file->trusted;
	}
	return file->source;
}

static bool file_is_readable(struct unit *u, struct library_file *file)
{
	unsigned errors = trial_begin(u);

	file_source(u, file);
	trial_end(u, errors);
	if (!file->source)
		diag_warning(u, (struct range){ 0 },
			     "skipping '%s', which cannot be read as a script", file->path);
	return file->source;
}

static void file_add(const char *path, bool trusted, void *data)
{
	struct library *library = data;
	struct unit *u = library->u;
	struct library_file *file = arena_make(u->arena, struct library_file, library,
					       arena_strdup(u->arena, path), .trusted = trusted);

	if (trusted)
		list_add(u->arena, &library->own, file);
	else if (!file_is_readable(u, file))
		return;
	if (g_str_has_suffix(path, ".stp"))
		list_add(u->arena, &library->scripts, file);
	else
		list_add(u->arena, &library->macro_files, file);
}

static const char **own_files_skim(struct library *library, const char *name)
{
	struct unit *u = library->u;
	const char **records = arena_array(u->arena, const char *, library->own.count + 1);
	bool whole = true;
	unsigned errors;

	for (int i = 0; i < library->own.count; i++) {
		struct library_file *file = library->own.items[i];

		records[i] = file_is_readable(u, file) ? skim_record(u, file->source) : "";
		whole &= file->source != NULL;
	}
	errors = trial_begin(u);
	if (whole)
		skims_keep(u, name, records, library->own.count);
	trial_end(u, errors);
	return records;
}

/* Our own files are many and seldom change, so most runs read only those that they use. */
static void own_records_get(struct library *library)
{
	g_autoptr(GPtrArray) paths = g_ptr_array_new();
	const char **records, *name;

	list_each(file, &library->own)
		g_ptr_array_add(paths, (void *)file->path);
	name = skims_name(library->u, paths);
	records = skims_find(library->u, name, paths->len);
	if (!records)
		records = own_files_skim(library, name);
	list_each(file, &library->own)
		file->record = *records++;
}

/* False if it may define more. */
static bool file_index(struct unit *u, struct library_file *file)
{
	return skim_replay(file->record ? file->record : skim_record(u, file->source), index_add,
			   file);
}

static struct file *file_parse(struct unit *u, struct library_file *file)
{
	return file_source(u, file) ? source_parse(u, file->source) : NULL;
}

static void alias_index(struct library_file *file, const struct point *name)
{
	g_autoptr(GString) text = g_string_new(NULL);

	list_each(component, &name->components)
		g_string_append_printf(text, "%s%s", text->len ? "." : "", component->name);
	index_add(LIBRARY_ALIAS, text->str, file);
}

/* The tree is thrown away, so that the file's messages are shown if it is ever used. */
static void file_index_by_parsing(struct unit *u, struct library_file *file)
{
	unsigned errors = trial_begin(u);
	struct file *tree = file_parse(u, file);

	trial_end(u, errors);
	if (!tree)
		return;
	list_each(function, &tree->functions)
		if (!function->is_private)
			index_add(LIBRARY_FUNCTION, function->name, file);
	list_each(global, &tree->globals)
		if (!global->is_private)
			index_add(LIBRARY_GLOBAL, global->name, file);
	list_each(alias, &tree->aliases)
		list_each(name, &alias->names)
			alias_index(file, name);
}

/* Macros are indexed first and alone, since indexing the rest may need them. */
static const struct index *index_get(struct unit *u, enum library_kind kind)
{
	struct library *library = u->library;

	if (!library->searched) {
		library->searched = true;
		library_search(u, file_add, library);
		own_records_get(library);
		list_each(file, &library->macro_files)
			file_index(u, file);
	}
	if (kind != LIBRARY_MACRO && !library->indexed) {
		library->indexed = true;
		list_each(file, &library->scripts) {
			if (file_index(u, file))
				continue;
			diag_verbose(u, 3, "parsing '%s' to index it", file->path);
			file_index_by_parsing(u, file);
		}
	}
	return &library->indexes[kind];
}

void library_find(struct unit *u, enum library_kind kind, const char *name,
		  void (*found)(struct file *file, void *data), void *data)
{
	const struct entry *entry = g_hash_table_lookup(index_get(u, kind)->by_name, name);

	if (!entry || kind == LIBRARY_MACRO)
		return;
	list_each(file, &entry->files) {
		if (!file->parsed) {
			diag_verbose(u, 2, "parsing '%s' for '%s'", file->path, name);
			file->parsed = true;
			file->file = file_parse(u, file);
		}
		if (file->file)
			found(file->file, data);
	}
}

void library_names(struct unit *u, enum library_kind kind,
		   void (*each)(const char *name, void *data), void *data)
{
	const struct index *index = index_get(u, kind);

	list_each(entry, &index->entries)
		each(entry->name, data);
}

static void macro_file_load(struct unit *u, struct library_file *file)
{
	unsigned errors = u->errors;

	file->parsed = true;
	file->macros = file_source(u, file) ? macro_file_read(u, file->source) : NULL;
	/* The errors that a trial kept quiet are still owed to the file's first real user. */
	if (u->errors != errors && u->library->in_trial) {
		file->macros = NULL;
		file->parsed = false;
	}
}

const struct macro *library_macro(struct unit *u, const char *name)
{
	const struct index *index = index_get(u, LIBRARY_MACRO);
	const struct entry *entry = g_hash_table_lookup(index->by_name, name + 1);

	if (!entry)
		return NULL;
	list_each(file, &entry->files) {
		const struct macro *macro;

		if (!file->parsed)
			macro_file_load(u, file);
		if (file->macros && (macro = g_hash_table_lookup(file->macros, name)))
			return macro;
	}
	return NULL;
}
