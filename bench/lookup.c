/*
 * usage: lookup fold|table|glib KEYS UPDATES
 * Fills a table with that many keys like pointers, adds 1 to as many of them at random, and prints
 * the nanoseconds that each addition took. A fold is what a kernel handler does for a flushed
 * array, here in a buffer that holds every key. The table is that of resident arrays and of
 * staprun.
 */
#include <err.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>

/* Of the kernel half, only the way to call a slow path is wanted. */
#define TL_KERNEL
#include "abi/cpu.h"
#undef TL_KERNEL

#include "abi/fold.h"
#include "abi/table.h"
#include "bench/host.h"

#define PARTIAL_BYTES 24
#define MOST_KEYS 100000000

static const struct tl_global counter = {
	.name = "counter", .place = TL_FLUSHED, .flags = TL_GLOBAL_BY_KEY, .key_count = 1
};

static struct tl_context *context;
static struct tl_store store;
static GHashTable *glib_table;

__attribute__((target("general-regs-only"))) TL_ASIDE u64
tl_buffer_replace(struct tl_context *c G_GNUC_UNUSED, u64 bytes G_GNUC_UNUSED)
{
	abort();
}

/* It has the kernel's proportions: an index slot for each 16 bytes, down to a power of two. */
static struct tl_buffer *buffer_create(u64 keys)
{
	u64 room = keys * PARTIAL_BYTES, bits = g_bit_storage(room / 16) - 1;
	struct tl_buffer *b = g_malloc0(sizeof(*b) + room);

	b->shift = 64 - bits;
	b->next = sizeof(*b);
	b->end = b->next + room;
	b->index = g_new0(u32, 1ULL << bits);
	return b;
}

/* Each of these returns the key's new count. */
TL_INLINE u64 fold_add(u64 key)
{
	return ++*tl_fold(context, &counter, 0, 1, &key, 1);
}

TL_INLINE u64 table_add(u64 key)
{
	return ++*tl_table_insert(context, &counter, &store, &key, 1);
}

/* Its fastest use for this: one look-up, with the key in the table and the count behind it. */
TL_INLINE u64 glib_add(u64 key)
{
	u64 *count = g_hash_table_lookup(glib_table, (gpointer)key);

	if (G_UNLIKELY(!count))
		g_hash_table_insert(glib_table, (gpointer)key, count = g_new0(u64, 1));
	return ++*count;
}

static u64 key_make(u64 number)
{
	return 0xffff888000000000 + (u32)(number * 2654435761) * 64ULL;
}

/* Returns the time, or exits if the counts do not add up. */
TL_INLINE double keys_add(u64 (*add)(u64 key), u64 keys, u64 updates)
{
	u64 random = 1, total = 0;
	double took;

	for (u64 i = 0; i < keys; i++)
		add(key_make(i));
	took = -seconds();
	for (u64 i = 0; i < updates; i++) {
		random = random * 6364136223846793005 + 1;
		add(key_make((random >> 32) * keys >> 32));
	}
	took += seconds();
	for (u64 i = 0; i < keys; i++)
		total += add(key_make(i));
	if (total != 2 * keys + updates)
		errx(1, "the counts are wrong");
	return took;
}

int main(int argc, char **argv)
{
	u64 keys = argc == 4 ? strtoull(argv[2], NULL, 10) : 0;
	u64 updates = argc == 4 ? strtoull(argv[3], NULL, 10) : 0;
	double took;

	if (keys < 2 || keys > MOST_KEYS || !updates)
		errx(2, "usage: lookup fold|table|glib KEYS UPDATES");
	context = store_start(&store, &counter);
	if (g_str_equal(argv[1], "fold")) {
		context->buffer = buffer_create(keys);
		took = keys_add(fold_add, keys, updates);
	} else if (g_str_equal(argv[1], "table")) {
		took = keys_add(table_add, keys, updates);
	} else {
		glib_table = g_hash_table_new(NULL, NULL);
		took = keys_add(glib_add, keys, updates);
	}
	printf("%.1f\n", took * 1e9 / (double)updates);
	return 0;
}
