#include "testsuite/lib/core_support.h"

#include "core/bytes.h"
#include "core/key.h"
#include "core/setup.h"
#include "core/stat.h"
#include "core/token.h"
#include "core/value.h"

#include <stdio.h>
#include <stdlib.h>

struct tl_limits tl_limits = { .string_bytes = 4096 };
u64 allocated, budget = ~0ULL;

void check_fail(const char *file, int line, const char *what)
{
	fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
	abort();
}

void check_text(const char *file, int line, struct tl_str s, const char *expected)
{
	if (tl_equal(s, tl_c_string(expected)))
		return;
	fprintf(stderr, "got '%.*s'\n", (int)s.length, s.bytes);
	check_fail(file, line, expected);
}

void *tl_alloc(struct tl_context *c __attribute__((unused)), u64 size)
{
	u64 *block;

	if (allocated + size > budget)
		return NULL;
	block = malloc(sizeof(*block) + size);
	CHECK(block);
	allocated += size;
	*block = size;
	return memset(block + 1, 0xa5, size);
}

void tl_free(struct tl_context *c __attribute__((unused)), void *block, u64 size)
{
	u64 *start = (u64 *)block - 1;

	CHECK(*start == size);
	allocated -= size;
	free(start);
}

#ifdef TL_KERNEL
/* A report's step, which here never pauses. */
void tl_stay_breathe(struct tl_context *c __attribute__((unused)))
{
}

void *tl_stay_borrow(struct tl_context *c, u64 bytes)
{
	return tl_alloc(c, bytes);
}

void tl_stay_return(struct tl_context *c, void *memory, u64 bytes)
{
	tl_free(c, memory, bytes);
}
#endif

static void token_name(struct tl_text *t, enum tl_token_kind kind, struct tl_str payload)
{
	u64 address = 0;

	if (kind == TL_TOKEN_KERNEL_SYMBOL && payload.length == sizeof(address))
		memcpy(&address, payload.bytes, sizeof(address));
	tl_put_string(t, TL_STR("<"));
	tl_put_decimal(t, address / 16);
	tl_put_string(t, TL_STR(">"));
}

struct tl_str tl_expand(struct tl_context *c, struct tl_str s)
{
	return tl_tokens_expand(c, s, token_name);
}

struct tl_str token_make(struct tl_context *c, u64 address)
{
	struct tl_text t;
	char *payload;

	tl_text_begin(c, &t);
	payload = tl_put_token(&t, TL_TOKEN_KERNEL_SYMBOL, sizeof(address));
	CHECK(payload);
	memcpy(payload, &address, sizeof(address));
	return tl_text_finish(&t);
}

struct tl_context *context_fresh(void)
{
	static u64 scratch[1 << 18], state[128];
	static struct tl_context context;

	CHECK(tl_state_bytes() <= sizeof(state));
	tl_context_deinit(&context);
	context = (struct tl_context){ .actions = TL_S64_MAX - 1 };
	tl_context_init(&context, scratch, sizeof(scratch), state, 1);
	return &context;
}

struct tl_store *store_create(struct tl_context *c, const struct tl_global *g)
{
	struct tl_store *s = aligned_alloc(__alignof__(*s), sizeof(*s) + tl_table_bytes(g));

	CHECK(s && tl_store_init(c, s, g, s + 1));
	return s;
}

void store_destroy(struct tl_context *c, struct tl_store *s)
{
	tl_store_deinit(c, s);
	free(s);
}

struct tl_walk store_walk(struct tl_context *c, struct tl_store *s)
{
	return tl_walk_begin(c, s, (struct tl_order){ 0 }, TL_S64_MAX, (struct tl_slice){ 0 });
}

static bool values_equal(const struct tl_global *g, const u64 *a, const u64 *b)
{
	struct tl_bucket_list in_a = tl_buckets_all(g, a), in_b = tl_buckets_all(g, b);

	if (g->type == TL_LONG)
		return *a == *b;
	if (g->type == TL_STRING)
		return tl_equal(tl_value_string(a), tl_value_string(b));
	return !memcmp(a, b, TL_TALLY_WORDS(g->fields) * sizeof(u64)) && in_a.count == in_b.count &&
	       (!in_a.count || !memcmp(in_a.items, in_b.items, in_a.count * sizeof(*in_a.items)));
}

bool stores_equal(struct tl_context *c, struct tl_store *a, struct tl_store *b)
{
	const struct tl_global *g = a->global;
	struct tl_walk in_a, in_b;
	bool equal;

	if (!g->key_count)
		return values_equal(g, a->value, b->value);
	in_a = store_walk(c, a);
	in_b = store_walk(c, b);
	equal = !c->error && in_a.count == in_b.count;
	for (u64 i = 0; equal && i < in_a.count; i++)
		equal = !tl_key_compare(g, tl_row_key(g, in_a.rows[i]),
					tl_row_key(g, in_b.rows[i])) &&
			values_equal(g, tl_row_value(in_a.rows[i]), tl_row_value(in_b.rows[i]));
	tl_walk_end(&in_a);
	return equal;
}

u64 random_word(void)
{
	static bool seeded;

	if (!seeded) {
		const char *seed = getenv("SEED");

		srand48(seed ? strtol(seed, NULL, 0) : 1);
	}
	seeded = true;
	return (u64)mrand48() << 32 | (u32)mrand48();
}

u64 random_below(u64 bound)
{
	return (random_word() >> 8) % bound;
}

s64 random_number(void)
{
	static const s64 extremes[] = { 0, 1, -1, TL_S64_MIN, TL_S64_MAX };

	if (!random_below(20))
		return extremes[random_below(TL_COUNT_OF(extremes))];
	return (s64)random_word() >> random_below(64);
}
