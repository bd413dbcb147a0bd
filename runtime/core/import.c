/* Checking entries, and putting them into a store. */
#include "abi/table.h"
#include "core/key.h"
#include "core/rows.h"
#include "core/stat.h"
#include "core/value.h"

static u64 entry_value_words(const struct tl_entry *entry)
{
	return entry->words - 1 - entry->key_words;
}

static struct tl_bucket_list entry_buckets(const struct tl_global *g, const struct tl_entry *entry)
{
	u64 tally_words = TL_TALLY_WORDS(g->fields);

	return (struct tl_bucket_list){ (const struct tl_bucket *)(entry->data + entry->key_words +
								   tally_words),
					(entry_value_words(entry) - tally_words) / 2 };
}

static bool buckets_check(const struct tl_global *g, struct tl_bucket_list list)
{
	for (u64 i = 0; i < list.count; i++) {
		u64 id = list.items[i].id, histogram = id >> TL_BUCKET_BITS;

		if (histogram >= g->histogram_count || (i && id <= list.items[i - 1].id) ||
		    tl_bucket_number(id) >= (u64)tl_histogram_size(&g->histograms[histogram]))
			return false;
	}
	return true;
}

static bool value_check(const struct tl_global *g, const struct tl_entry *entry)
{
	u64 count = entry_value_words(entry), tally_words = TL_TALLY_WORDS(g->fields);

	if (g->type == TL_LONG)
		return count == 1;
	if (g->type == TL_STRING)
		return tl_string_measure(entry->data + entry->key_words, count, false) == count;
	return count >= tally_words && (count - tally_words) % 2 == 0 &&
	       buckets_check(g, entry_buckets(g, entry));
}

const struct tl_entry *tl_entry_check(const struct tl_global *g, const u64 *words, u64 count)
{
	const struct tl_entry *entry = (const struct tl_entry *)words;

	if (!count || entry->words > count || entry->key_words >= entry->words ||
	    tl_key_measure(g, 0, entry->data, entry->key_words) != entry->key_words)
		return NULL;
	return value_check(g, entry) ? entry : NULL;
}

void tl_entry_combine(struct tl_context *c, const struct tl_global *g, u64 *value,
		      const struct tl_entry *entry)
{
	const u64 *words = entry->data + entry->key_words;

	if (g->type == TL_LONG)
		value[0] += words[0];
	else if (g->type == TL_STAT)
		tl_stat_combine(c, g, value, words, entry_buckets(g, entry));
	else
		tl_value_set_string(c, value, tl_unpack_string(&words));
}

void tl_entry_put(struct tl_context *c, struct tl_store *s, const struct tl_entry *entry,
		  unsigned how)
{
	const struct tl_global *g = s->global;
	const bool renames =
		how & TL_PUT_EXPANDING && g->string_columns && g->flags & TL_GLOBAL_TOKENS;
	char *top = c->top;
	u32 words = entry->key_words;
	const u64 *key = renames ? tl_key_receive(c, g, 0, entry->data, &words) : entry->data;
	const u64 *string = entry->data + entry->key_words;
	u64 *value = !key ? NULL : s->table ? tl_table_insert(c, g, s, key, words) : s->value;

	if (value && !renames && !(how & TL_PUT_ADDING) && g->type != TL_STRING)
		tl_value_clear(c, g, value);
	if (value && how & TL_PUT_EXPANDING && g->type == TL_STRING)
		tl_value_set_string(c, value, tl_string_receive(c, g, &string, false));
	else if (value)
		tl_entry_combine(c, g, value, entry);
	c->top = top;
}

bool tl_rows_put(struct tl_context *c, struct tl_store *s, const u64 *words, u64 count,
		 unsigned how)
{
	while (count && !c->error) {
		const struct tl_entry *entry = tl_entry_check(s->global, words, count);

		if (!entry) {
			tl_raise(c, TL_ERROR_LIMIT, TL_STR("a global's rows arrived malformed"));
			break;
		}
		tl_entry_put(c, s, entry, how);
		words += entry->words;
		count -= entry->words;
	}
	return !c->error;
}
