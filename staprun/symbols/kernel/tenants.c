#include "staprun/symbols/kernel/tenants.h"

#include "core/bytes.h"
#include "staprun/base/array.h"

#define ANYONE 0 /* the identity of several tenants, or of one that was never seen */

struct tenant {
	u64 start, end;
	u64 identity;
	char *name;	    /* NULL for a module, and once it has settled */
	const char *module; /* of one with a name; never freed */
	bool is_module, is_shown;
};

struct roll {
	struct tenant *items;
	size_t count;
};

/* Those that are leaving are in the order that they left, and the others in order of address. */
static struct roll present, leaving, former;
static bool has_forgotten; /* for want of memory */

static u64 symbol_identity(const struct symbol *symbol)
{
	u64 hash = symbol->address + (symbol->name ? 0 : symbol->size << 32);

	for (const char *at = symbol->name ?: symbol->module; *at; at++)
		hash = hash * 31 + *at;
	return hash | 1;
}

static struct tenant tenant_make(const struct symbol *symbol)
{
	return (struct tenant){ .start = symbol->address,
				.end = symbol->address + symbol->size,
				.identity = symbol_identity(symbol),
				.name = symbol->name ? strdup(symbol->name) : NULL,
				.module = symbol->name ? symbol->module : NULL,
				.is_module = !symbol->name };
}

static size_t roll_rank(const struct roll *roll, u64 address)
{
	return array_rank(roll->items, roll->count, start, address);
}

static void roll_insert(struct roll *roll, size_t at, struct tenant tenant)
{
	if (!array_grow(roll->items, roll->count)) {
		free(tenant.name);
		has_forgotten = true;
		return;
	}
	memmove(roll->items + at + 1, roll->items + at, (roll->count++ - at) * sizeof(tenant));
	roll->items[at] = tenant;
}

static struct tenant roll_take(struct roll *roll, size_t at)
{
	struct tenant tenant = roll->items[at];

	memmove(roll->items + at, roll->items + at + 1, (--roll->count - at) * sizeof(tenant));
	return tenant;
}

static struct tenant *roll_find(const struct roll *roll, u64 address)
{
	size_t rank = roll_rank(roll, address);

	return rank && address < roll->items[rank - 1].end ? &roll->items[rank - 1] : NULL;
}

static struct tenant *present_at(u64 start)
{
	size_t rank = roll_rank(&present, start);

	return rank && present.items[rank - 1].start == start ? &present.items[rank - 1] : NULL;
}

/* The kernel overstates the sizes of BPF's trampolines, and adds a module's data to its code. */
static void leaving_add(struct tenant tenant)
{
	size_t next = roll_rank(&present, tenant.start);

	if (next < present.count)
		tenant.end = tl_least(tenant.end, present.items[next].start);
	roll_insert(&leaving, leaving.count, tenant);
}

static void present_remove(const struct tenant *tenant)
{
	leaving_add(roll_take(&present, tenant - present.items));
}

/* Returns whether it is new. */
static bool present_add(const struct symbol *symbol)
{
	const struct tenant *known = present_at(symbol->address);

	if (known && known->identity == symbol_identity(symbol))
		return false;
	if (known)
		present_remove(known);
	roll_insert(&present, roll_rank(&present, symbol->address), tenant_make(symbol));
	return true;
}

void tenants_add(const struct symbol *tenant)
{
	if (!present_add(tenant))
		tenants_resize(tenant->address, tenant->size);
}

void tenants_remove(const struct symbol *tenant)
{
	const struct tenant *known = present_at(tenant->address);

	if (known && known->identity == symbol_identity(tenant))
		free(roll_take(&present, known - present.items).name);
	leaving_add(tenant_make(tenant));
}

void tenants_resize(u64 address, u64 size)
{
	struct tenant *known = present_at(address);

	if (known && size)
		known->end = address + size;
}

/* Whether another may have had the address. If `*tenant` is NULL, one that is leaving fills it. */
static bool address_is_disputed(u64 address, enum age age, const struct tenant **tenant)
{
	const struct tenant *old = age == AGE_ANY ? roll_find(&former, address) : NULL;

	for (size_t i = 0; age != AGE_NONE && i < leaving.count; i++) {
		const struct tenant *other = &leaving.items[i];

		if (address < other->start || address >= other->end)
			continue;
		/* A module's names went with it. */
		if (!*tenant && other->name)
			*tenant = other;
		if (!*tenant || (*tenant)->identity != other->identity)
			return true;
	}
	return has_forgotten || (old && (!*tenant || old->identity != (*tenant)->identity));
}

static bool address_was_left(u64 address)
{
	const struct tenant *nobody = NULL;

	return address_is_disputed(address, AGE_ANY, &nobody) || nobody;
}

void tenants_show(const struct symbol *tenant, bool missed_news)
{
	struct tenant *known;

	/* The kernel lists code for a while after it has told of its end. */
	if (tenant->name && !missed_news && address_was_left(tenant->address))
		return;
	if (present_add(tenant) && missed_news)
		leaving_add((struct tenant){ .start = tenant->address,
					     .end = tenant->address + tenant->size,
					     .identity = ANYONE });
	known = present_at(tenant->address);
	if (known)
		known->is_shown = true;
}

void tenants_end_census(bool of_modules, bool is_complete)
{
	for (size_t i = 0; i < present.count;) {
		struct tenant *tenant = &present.items[i];

		if (is_complete && tenant->is_module == of_modules && !tenant->is_shown) {
			present_remove(tenant);
		} else {
			tenant->is_shown = false;
			i++;
		}
	}
}

const struct symbol *tenants_find(u64 address, enum age age, const struct symbol *listed)
{
	static struct symbol symbol;
	const struct tenant *tenant = roll_find(&present, address);

	if (tenant && tenant->is_module && !(listed && listed->is_code))
		tenant = NULL;
	if (address_is_disputed(address, age, &tenant))
		return NULL;
	if (!tenant || !tenant->name)
		return listed;
	symbol = (struct symbol){ tenant->start, tenant->end - tenant->start, tenant->name,
				  tenant->module, true };
	return &symbol;
}

size_t tenants_count_leaving(void)
{
	return leaving.count;
}

/* Ranges that overlap become one, so there are never more than the memory has room for. */
static void former_add(struct tenant tenant)
{
	size_t at = roll_rank(&former, tenant.end - 1);

	free(tenant.name);
	tenant.name = NULL;
	for (; at && former.items[at - 1].end > tenant.start; at--) {
		struct tenant other = roll_take(&former, at - 1);

		tenant.start = tl_least(tenant.start, other.start);
		tenant.end = tenant.end > other.end ? tenant.end : other.end;
		if (other.identity != tenant.identity)
			tenant.identity = ANYONE;
	}
	roll_insert(&former, at, tenant);
}

void tenants_settle(size_t count)
{
	for (size_t i = 0; i < count; i++)
		former_add(leaving.items[i]);
	leaving.count -= count;
	if (count)
		memmove(leaving.items, leaving.items + count,
			leaving.count * sizeof(*leaving.items));
}
