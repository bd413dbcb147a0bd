/* A name may have newlines, so a listing is hashed by its last line, where a search meets it. */
#include "staprun/symbols/catalog.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/bytes.h"
#include "staprun/symbols/common/quota.h"

#define FEW_LISTINGS 4096 /* take less memory than a sweep is worth */

static struct {
	struct listing **buckets;
	size_t bucket_count; /* a power of two, or 0 */
	size_t count, kept_count;
	u64 longest;
	bool is_open;
} catalog;

void catalog_open(void)
{
	catalog.is_open = true;
}

bool catalog_is_open(void)
{
	return catalog.is_open;
}

static struct tl_str text_last_line(struct tl_str text)
{
	const char *newline = memrchr(text.bytes, '\n', text.length);

	return tl_str_from(text, newline ? newline + 1 - text.bytes : 0);
}

static struct listing **bucket_of(struct tl_str line)
{
	return &catalog.buckets[XXH3_64bits(line.bytes, line.length) & (catalog.bucket_count - 1)];
}

/* Of those in the bucket of `line`, the longest that has all of it and that `text` ends in. */
static struct listing *listing_find(struct tl_str text, struct tl_str line)
{
	struct listing *found = NULL;

	for (struct listing *l = catalog.count ? *bucket_of(line) : NULL; l; l = l->next) {
		u64 length = l->text.length;

		if (length >= (found ? found->text.length : line.length) && length <= text.length &&
		    !memcmp(text.bytes + text.length - length, l->text.bytes, length))
			found = l;
	}
	return found;
}

bool catalog_has(struct tl_str text)
{
	const struct listing *l = listing_find(text, text_last_line(text));

	return l && l->text.length == text.length;
}

static void listing_link(struct listing *l)
{
	struct listing **bucket = bucket_of(text_last_line(l->text));

	l->next = *bucket;
	*bucket = l;
}

static bool buckets_grow(void)
{
	size_t old_count = catalog.bucket_count, count = 2 * old_count ?: FEW_LISTINGS;
	struct listing **old = catalog.buckets, **buckets = quota_alloc(count * sizeof(void *));

	if (!buckets)
		return false;
	catalog.buckets = buckets;
	catalog.bucket_count = count;
	for (size_t i = 0; i < old_count; i++) {
		for (struct listing *l = old[i], *next; l; l = next) {
			next = l->next;
			listing_link(l);
		}
	}
	quota_free((void *)old, old_count * sizeof(void *));
	return true;
}

static size_t listing_bytes(struct tl_str text, const struct frame *frame)
{
	return sizeof(struct listing) + text.length + frame->function.length + frame->file.length +
	       frame->module.length;
}

static char *string_move(struct tl_str *s, char *room)
{
	tl_bytes_move(room, s->bytes, s->length);
	s->bytes = room;
	return room + s->length;
}

bool catalog_add(struct tl_str text, const struct frame *frame)
{
	struct listing *l;
	char *room;

	if (!text.length || catalog_has(text))
		return true;
	if (catalog.count == catalog.bucket_count && !buckets_grow())
		return false;
	l = quota_alloc(listing_bytes(text, frame));
	if (!l)
		return false;
	*l = (struct listing){ .text = text, .frame = *frame };
	room = string_move(&l->text, (char *)(l + 1));
	room = string_move(&l->frame.function, room);
	room = string_move(&l->frame.file, room);
	string_move(&l->frame.module, room);
	listing_link(l);
	catalog.count++;
	if (catalog.longest < text.length)
		catalog.longest = text.length;
	return true;
}

struct listing *catalog_take_line(struct tl_str *s, struct tl_str *rest)
{
	struct listing *found = NULL;
	struct tl_str line;

	s->length -= s->length && s->bytes[s->length - 1] == '\n';
	line = text_last_line(*s);
	/* A script may have put other text in front of a stack. */
	for (u64 length = tl_least(line.length, catalog.longest); length && !found; length--)
		found = listing_find(*s, tl_str_from(line, line.length - length));
	s->length -= found ? found->text.length : 0;
	*rest = text_last_line(*s);
	s->length -= rest->length;
	return found;
}

bool catalog_has_doubled(void)
{
	return catalog.count >= 2 * catalog.kept_count + FEW_LISTINGS;
}

void catalog_keep(struct tl_str s)
{
	for (struct tl_str rest; s.length;) {
		struct listing *l = catalog_take_line(&s, &rest);

		if (l)
			l->is_needed = true;
	}
}

void catalog_sweep(void)
{
	for (size_t i = 0; i < catalog.bucket_count; i++) {
		for (struct listing **link = &catalog.buckets[i], *l; (l = *link);) {
			if (l->is_needed) {
				l->is_needed = false;
				link = &l->next;
			} else {
				*link = l->next;
				quota_free(l, listing_bytes(l->text, &l->frame));
				catalog.count--;
			}
		}
	}
	catalog.kept_count = catalog.count;
}
