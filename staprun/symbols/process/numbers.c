#include "staprun/symbols/process/numbers.h"

#include "staprun/base/array.h"

#define PAGE_BITS 12
#define FEWEST_PAGES 256

struct page {
	u64 number;
	struct {
		const struct binary *binary;
		u64 base;
	} wanted;
	bool disputed;
};

static struct {
	struct page *pages;
	size_t count, room;
	bool overflowed; /* so any page may be one of them */
} numbers;

static int page_compare(const void *left, const void *right)
{
	const struct page *a = left, *b = right;

	return (a->number > b->number) - (a->number < b->number);
}

void numbers_sort(void)
{
	size_t last = 0;

	if (!numbers.count)
		return;
	qsort(numbers.pages, numbers.count, sizeof(*numbers.pages), page_compare);
	for (size_t i = 1; i < numbers.count; i++)
		if (numbers.pages[i].number != numbers.pages[last].number)
			numbers.pages[++last] = numbers.pages[i];
	numbers.count = last + 1;
}

static bool pages_make_room(void)
{
	size_t more = numbers.room ?: FEWEST_PAGES;
	struct page *pages;

	numbers_sort();
	if (numbers.count < numbers.room / 2)
		return true;
	if (!quota_take(more * sizeof(*pages)))
		return false;
	pages = reallocarray(numbers.pages, numbers.room + more, sizeof(*pages));
	if (!pages) {
		quota_return(more * sizeof(*pages));
		return false;
	}
	numbers.pages = pages;
	numbers.room += more;
	return true;
}

static void page_add(u64 page)
{
	if (!page || numbers.overflowed ||
	    (numbers.count && numbers.pages[numbers.count - 1].number == page))
		return;
	numbers.overflowed = numbers.count == numbers.room && !pages_make_room();
	if (!numbers.overflowed)
		numbers.pages[numbers.count++] = (struct page){ .number = page };
}

/* A return address is named by the byte before it. */
void numbers_add(u64 number)
{
	if ((s64)number <= 0)
		return;
	page_add((number - 1) >> PAGE_BITS);
	page_add(number >> PAGE_BITS);
}

void numbers_clear(void)
{
	quota_return(numbers.room * sizeof(*numbers.pages));
	free(numbers.pages);
	numbers = (__typeof__(numbers)){ 0 };
}

static size_t pages_below(u64 address)
{
	return address ? array_rank(numbers.pages, numbers.count, number,
				    (address - 1) >> PAGE_BITS)
		       : 0;
}

bool numbers_fall_in(const struct code_mapping *mapping)
{
	struct tl_bounds reach = mapping_reach(mapping);

	return numbers.overflowed || pages_below(reach.low) != pages_below(reach.high);
}

/* One mapping names a page, and a second that disagrees shows that it has no name. */
bool numbers_want(const struct code_mapping *mapping)
{
	u64 base = mapping->start - mapping->offset;
	struct tl_bounds reach = mapping_reach(mapping);
	bool wanted = numbers.overflowed;

	for (size_t i = pages_below(reach.low), end = pages_below(reach.high); i < end; i++) {
		struct page *page = &numbers.pages[i];

		if (page->disputed ||
		    (page->wanted.binary == mapping->binary && page->wanted.base == base))
			continue;
		page->disputed = page->wanted.binary;
		page->wanted.binary = mapping->binary;
		page->wanted.base = base;
		wanted = true;
	}
	return wanted;
}
