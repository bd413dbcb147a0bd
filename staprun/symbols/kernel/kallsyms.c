#include "staprun/symbols/kernel/kallsyms.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/bytes.h"
#include "staprun/base/array.h"
#include "staprun/base/message.h"
#include "staprun/symbols/common/lexicon.h"
#include "staprun/symbols/kernel/tenancy.h"
#include "staprun/symbols/kernel/tenants.h"
#include "user/clock.h"

/* The list gives no sizes, and a gap larger than this is taken to lie between two images. */
#define LARGEST_SYMBOL (1 << 22)
#define PAGE_BYTES ((u64)getpagesize())
#define RECHECK_NS (100 * NS_PER_MS)
#define LONG_AGO 1
#define HINTS 4096

static const char kernel[] = "kernel";

static struct {
	bool loaded;
	char *text;
	struct symbol *symbols;
	size_t count;
	u64 image_end; /* the kernel's last symbol; all other code is above it */
	u64 edition;   /* of the tenancy */
	u64 time;
} list;

/* When the edition was last compared, or 0 for a list that is not ours. */
static u64 modules_checked;

static void modules_set_checked(u64 time)
{
	modules_checked = time;
	lexicon_trust_modules(time ? time + RECHECK_NS : 0);
}

/* A line is "ADDRESS TYPE NAME", and for a module's symbol "\t[MODULE]" after that. */
static bool line_parse(char *line, struct symbol *symbol)
{
	char *at, *tab;

	*symbol = (struct symbol){ .address = strtoull(line, &at, 16), .module = kernel };
	if (!symbol->address || strnlen(at, 4) < 4 || at[1] == 'A' || at[1] == 'a')
		return false;
	symbol->name = at + 3;
	symbol->is_code = strchr("tTwW", at[1]);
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

/*
 * Between two modules may lie one that has gone, or code that has no names. From Linux 6.4 that is
 * also so between one module's code and its data.
 */
static bool symbols_adjoin(const struct symbol *a, const struct symbol *b)
{
	return !strcmp(a->module, b->module) && (a->module == kernel || !a->is_code || b->is_code ||
						 b->address - a->address <= 2ULL * PAGE_BYTES);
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

		if (gap <= LARGEST_SYMBOL && symbols_adjoin(symbol, symbol + 1))
			symbol->size = gap;
		if (symbol->module == kernel)
			list.image_end = symbol->address;
	}
}

void kallsyms_load(const char *path)
{
	FILE *file = fopen(path, "re");
	size_t room = 0;

	lexicon_clear();
	modules_set_checked(0);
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

/* Stacks have the same few addresses over and over. A hint is checked, so none has to be dropped.
 */
static size_t list_rank(u64 address)
{
	static u32 hints[HINTS];
	u32 *hint = &hints[address % HINTS];

	if (!*hint || *hint >= list.count || list.symbols[*hint - 1].address > address ||
	    list.symbols[*hint].address <= address)
		*hint = array_rank(list.symbols, list.count, address, address);
	return *hint;
}

static const struct symbol *list_search(u64 address)
{
	size_t rank = list_rank(address);
	const struct symbol *symbol = rank ? &list.symbols[rank - 1] : NULL;

	return symbol && address - symbol->address < symbol_reach(symbol) ? symbol : NULL;
}

/* The list may leave out BPF programs, so it is taken to be complete only for want of news. */
static void code_take_census(void)
{
	bool missed_news = tenancy_take_missed(), any = false;

	for (size_t i = 0; i < list.count; i++) {
		struct symbol tenant = list.symbols[i];

		tenant.module = tenancy_pseudo_module(tenant.module);
		if (!tenant.module)
			continue;
		/* Only a BPF program may be larger, and that is measured. */
		tenant.size = tl_least(tenant.size ?: PAGE_BYTES, PAGE_BYTES);
		tenants_show(&tenant, missed_news);
		any = true;
	}
	tenants_end_census(false, missed_news);
	if (any)
		tenancy_measure_programs();
}

static void list_reload(void)
{
	u64 edition = tenancy_edition();

	kallsyms_load("/proc/kallsyms");
	code_take_census();
	list.edition = edition;
	list.time = clock_monotonic_ns();
	modules_set_checked(list.time);
	tenancy_read(true);
}

static bool list_is_current(void)
{
	return !modules_checked || clock_monotonic_ns() - modules_checked < RECHECK_NS;
}

static bool list_is_renewable(void)
{
	return modules_checked && list.count;
}

static bool list_is_outdated(void)
{
	return list_is_renewable() && list.edition != tenancy_edition();
}

void kallsyms_refresh(void)
{
	if (list.loaded && !list_is_outdated() && list_is_current())
		return;
	modules_set_checked(clock_monotonic_ns());
	tenancy_read(true);
	if (!list.loaded || list_is_outdated())
		list_reload();
}

void kallsyms_take_news(void)
{
	tenancy_read(false);
	if (list_is_outdated())
		modules_set_checked(LONG_AGO);
}

static const struct symbol *module_search(u64 address)
{
	const struct symbol *symbol = list_search(address);

	return symbol && !tenancy_pseudo_module(symbol->module) ? symbol : NULL;
}

const struct symbol *kallsyms_find(u64 address, enum age age)
{
	const struct symbol *symbol = list_search(address), *listed;

	if (symbol && symbol->module == kernel)
		return symbol;
	lexicon_limit(LIFETIME_MODULES);
	tenancy_read_code();
	kallsyms_refresh();
	if (address < list.image_end)
		return list_search(address);
	if (!tenancy_is_followed() && list_is_renewable() && !module_search(address) &&
	    clock_monotonic_ns() - list.time >= RECHECK_NS)
		list_reload();
	listed = module_search(address);
	symbol = tenants_find(address, age, listed);
	if (!symbol || symbol != listed)
		lexicon_limit(LIFETIME_NONE);
	return symbol;
}
