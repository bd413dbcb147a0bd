#include "staprun/symbols/kallsyms.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "staprun/message.h"
#include "staprun/symbols/array.h"
#include "staprun/symbols/lexicon.h"
#include "user/clock.h"

/* The list gives no sizes, and a gap larger than this is taken to lie between two images. */
#define LARGEST_SYMBOL (1 << 22)
#define PAGE_BYTES 4096
#define RECHECK_NS (100 * NS_PER_MS)

static const char kernel[] = "kernel";

static struct {
	bool loaded;
	char *text;
	struct symbol *symbols;
	size_t count;
	u64 modules; /* a hash of those loaded */
} list;

static _Atomic u64 modules_checked; /* when that was taken, or 0 for a list that is not ours */

/* A line is "ADDRESS TYPE NAME", and for a module's symbol "\t[MODULE]" after that. */
static bool line_parse(char *line, struct symbol *symbol)
{
	char *at, *tab;

	*symbol = (struct symbol){ .address = strtoull(line, &at, 16), .module = kernel };
	if (!symbol->address || strnlen(at, 4) < 4 || at[1] == 'A' || at[1] == 'a')
		return false;
	symbol->name = at + 3;
	tab = strchr(at, '\t');
	if (tab && tab[1] == '[') {
		*tab = '\0';
		symbol->module = tab + 2;
		*strchrnul(tab + 2, ']') = '\0';
	}
	return true;
}

/* Of several names for one address, the one listed first sorts last, where a search ends. */
static int symbol_compare(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return (a->name < b->name) - (a->name > b->name);
}

static void list_parse(void)
{
	size_t lines = 1;
	char *rest = list.text;

	for (const char *at = list.text; (at = strchr(at, '\n')); at++)
		lines++;
	list.symbols = calloc(lines, sizeof(*list.symbols));
	if (!list.symbols)
		return;
	while (rest)
		list.count += line_parse(strsep(&rest, "\n"), &list.symbols[list.count]);
	qsort(list.symbols, list.count, sizeof(*list.symbols), symbol_compare);
	for (size_t i = 0; i + 1 < list.count; i++) {
		struct symbol *symbol = &list.symbols[i];
		u64 gap = symbol[1].address - symbol->address;

		/* Between two modules may lie one that has gone, or code that has no names. */
		if (gap <= LARGEST_SYMBOL && !strcmp(symbol->module, symbol[1].module))
			symbol->size = gap;
	}
}

void kallsyms_load(const char *path)
{
	FILE *file = fopen(path, "re");
	size_t room = 0;

	lexicon_clear();
	modules_checked = 0;
	free(list.text);
	free(list.symbols);
	list = (__typeof__(list)){ .loaded = true };
	if (file && getdelim(&list.text, &room, '\0', file) > 0)
		list_parse();
	if (file)
		fclose(file);
	if (!list.count)
		message_warning("%s gives no addresses, so the kernel's are shown as "
				"numbers; set the sysctl kernel.kptr_restrict to 1",
				path);
}

/* The last symbol of an image may run into the next page, which is otherwise a guard. */
static u64 symbol_reach(const struct symbol *symbol)
{
	return symbol->size ?: 2ULL * PAGE_BYTES - symbol->address % PAGE_BYTES;
}

static const struct symbol *list_search(u64 address)
{
	size_t rank = array_rank(list.symbols, list.count, address, address);
	const struct symbol *symbol = rank ? &list.symbols[rank - 1] : NULL;

	return symbol && address - symbol->address < symbol_reach(symbol) ? symbol : NULL;
}

/* Of each module's name and address, and not of its count of users. */
static u64 modules_hash(void)
{
	FILE *file = fopen("/proc/modules", "re");
	char name[64], address[32];
	u64 hash = 0;

	if (!file)
		return 0;
	while (fscanf(file, "%63s %*s %*s %*s %*s %31s%*[^\n]", name, address) == 2) {
		hash += strtoull(address, NULL, 16);
		for (const char *at = name; *at; at++)
			hash = hash * 31 + *at;
	}
	fclose(file);
	return hash;
}

bool kallsyms_is_current(void)
{
	u64 checked = modules_checked;

	return checked && clock_monotonic_ns() - checked < RECHECK_NS;
}

void kallsyms_refresh(void)
{
	u64 now, modules;

	if (list.loaded && (!modules_checked || kallsyms_is_current()))
		return;
	now = clock_monotonic_ns();
	modules = modules_hash();
	if (!list.loaded || (list.count && modules != list.modules))
		kallsyms_load("/proc/kallsyms");
	list.modules = modules;
	modules_checked = now;
}

const struct symbol *kallsyms_find(u64 address)
{
	const struct symbol *symbol = list_search(address);

	if (symbol && symbol->module == kernel)
		return symbol;
	lexicon_limit(LIFETIME_MODULES);
	kallsyms_refresh();
	return list_search(address);
}
