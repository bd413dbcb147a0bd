#include "staprun/symbols/binary/symtab.h"

#include <libiberty/demangle.h>
#include <string.h>

#include "staprun/base/array.h"
#include "user/go_table.h"

void symtab_destroy(struct symtab *table)
{
	if (table)
		free(table->functions);
	free(table);
}

bool symtab_add(struct symtab *table, u64 start, u64 size, const char *name, u32 rank)
{
	if (!array_grow(table->functions, table->count))
		return false;
	table->functions[table->count++] = (struct function){ start, size, name, rank };
	return true;
}

static int function_compare(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
	return strcmp(b->name, a->name);
}

void symtab_sort(struct symtab *table)
{
	if (table->count)
		qsort(table->functions, table->count, sizeof(*table->functions), function_compare);
}

struct function *symtab_nearest(const struct symtab *table, u64 address)
{
	size_t rank = array_rank(table->functions, table->count, start, address);

	return rank ? &table->functions[rank - 1] : NULL;
}

char *name_make_readable(const char *name)
{
	char *bare = strndup(name, strcspn(name, "@"));
	char *demangled = bare ? cplus_demangle(bare, DMGL_AUTO) : NULL;

	if (!demangled)
		return bare;
	free(bare);
	return demangled;
}

/* Of malloc, __libc_malloc and __GI___libc_malloc, people know the first, and free before cfree. */
static u32 symbol_rank(const GElf_Sym *symbol, const char *name)
{
	u32 flaws = strspn(name, "_") << 24 | (GELF_ST_BIND(symbol->st_info) == STB_LOCAL) << 23;

	return symbol->st_size ? ~(flaws | strcspn(name, "@")) : 0;
}

/* A label inside a function would hide the rest of it. */
static void symtab_drop_labels(struct symtab *table)
{
	size_t kept = 0;
	u64 covered = 0;

	for (size_t i = 0; i < table->count; i++) {
		const struct function *f = &table->functions[i];

		if (f->size)
			covered = f->start + f->size;
		if (f->size || f->start >= covered)
			table->functions[kept++] = *f;
	}
	table->count = kept;
}

static void go_function_add(const struct go_function *function, void *table)
{
	symtab_add(table, function->start, function->size, function->name, UINT32_MAX);
}

static bool symbol_is_code(const GElf_Sym *symbol)
{
	int type = GELF_ST_TYPE(symbol->st_info);

	return type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE;
}

static bool symbol_is_variable(const GElf_Sym *symbol)
{
	return GELF_ST_TYPE(symbol->st_info) == STT_OBJECT && symbol->st_size;
}

/* NULL if memory is short. */
static struct symtab *symtab_load(const struct object *object, bool (*is_wanted)(const GElf_Sym *))
{
	struct symtab *table = calloc(1, sizeof(*table));
	int count = dwfl_module_getsymtab(object->module);

	if (!table)
		return NULL;
	for (int i = 1; i < count; i++) {
		GElf_Addr address;
		GElf_Word section;
		GElf_Sym symbol;
		const char *name = dwfl_module_getsym_info(object->module, i, &symbol, &address,
							   &section, NULL, NULL);

		if (name && *name && is_wanted(&symbol) && section != SHN_UNDEF &&
		    section != SHN_ABS)
			symtab_add(table, address, symbol.st_size, name,
				   symbol_rank(&symbol, name));
	}
	if (is_wanted == symbol_is_code)
		go_table_read(object->elf, go_function_add, table);
	if (!binary_confirm(object->binary, object->fd))
		table->count = 0;
	symtab_sort(table);
	symtab_drop_labels(table);
	return table;
}

/* Assembly often gives no size, and is then taken to go on until something else starts. */
static bool function_holds(const struct object *object, const struct function *f, u64 address)
{
	return f->size ? address - f->start < f->size
		       : object_function_start(object, address) <= f->start;
}

static bool stub_find(const struct object *object, u64 address, struct function *function)
{
	if (!plt_function(object, address, function))
		return false;
	if (binary_confirm(object->binary, object->fd))
		return true;
	free((char *)function->name);
	return false;
}

static bool symbol_take(const struct function *found, struct function *out)
{
	*out = *found;
	out->name = name_make_readable(found->name);
	return out->name;
}

bool object_variable(struct object *object, u64 address, struct function *variable)
{
	const struct function *nearest;

	object->variables = object->variables ?: symtab_load(object, symbol_is_variable);
	nearest = object->variables ? symtab_nearest(object->variables, address) : NULL;
	return nearest && address - nearest->start < nearest->size &&
	       symbol_take(nearest, variable);
}

/* Some linkers put constants in the segment that has the code. */
bool object_function(struct object *object, u64 address, struct function *function)
{
	const struct function *nearest;

	object->symbols = object->symbols ?: symtab_load(object, symbol_is_code);
	if (!object->symbols)
		return false;
	nearest = symtab_nearest(object->symbols, address);
	if (nearest && !function_holds(object, nearest, address))
		nearest = NULL;
	if (nearest && nearest->size)
		return symbol_take(nearest, function);
	if (object_variable(object, address, function))
		return true;
	return nearest ? symbol_take(nearest, function) : stub_find(object, address, function);
}
