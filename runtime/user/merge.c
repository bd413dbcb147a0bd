/*
 * Partials are merged in batches, each in passes: ask for the buckets, ask for their first rows,
 * and update. In a table beyond the cache, a batch's misses then overlap.
 */
#include "user/merge.h"
#include "core/bytes.h"
#include "core/key.h"
#include "core/scan.h"
#include "core/setup.h"
#include "core/stat.h"
#include "core/value.h"

#define BATCH 64
#define FORMS 8
#define MOST_VALUE_WORDS (TL_TALLY_WORDS(2 * TL_TALLY_SQUARES - 1) + 1)
#define SHARED_SCRATCH_WORDS 4096

/* What a global's description says about its partials, worked out once for a buffer. */
struct form {
	struct tl_store *store;
	u16 tag;
	u16 sure_words; /* a length that needs no more checking, or 0 if the words need it */
	u32 tally_words;
	u32 sum_at;    /* in the tally */
	bool is_sum;   /* an array of numbers that are added to */
	bool rewrites; /* its keys have another form in the table */
	bool is_left;  /* for one thread, which names tokens and has the scalars */
	bool may_hold;
};

/* A partial that has been checked. */
struct update {
	struct tl_store *store;
	const u64 *tally;
	const u64 *key;
	const u64 *rest;	      /* buckets, or a stored string */
	const u64 *sum;		      /* what to add, if that is all there is to do to its row */
	struct tl_shard *shard;	      /* NULL for a scalar */
	struct tl_row *const *bucket; /* until the batch is applied */
	u32 hash;
	u32 key_words;
};

static bool rest_check(const struct tl_global *g, const u64 *rest, u64 count)
{
	if (g->type == TL_STRING)
		return tl_string_measure(rest, count, g->name_columns & TL_VALUE_COLUMN) == count;
	if (count != g->histogram_count)
		return false;
	for (u32 i = 0; i < count; i++)
		if (rest[i] >= (u64)tl_histogram_size(&g->histograms[i]))
			return false;
	return true;
}

static TL_COLD bool form_fill(const struct tl_merge *m, struct form *form, u16 tag)
{
	const struct tl_global *g;

	if (tag >= m->store_count || !m->stores[tag] || m->stores[tag]->global->place != TL_FLUSHED)
		return false;
	g = m->stores[tag]->global;
	*form = (struct form){
		.store = m->stores[tag],
		.tag = tag,
		.tally_words = g->fields ? TL_TALLY_WORDS(g->fields) : 1,
		.sum_at = g->fields & TL_TALLY_SUM ? 1 : 0,
		.is_sum = g->key_count && g->type == TL_LONG && !(g->fields & TL_TALLY_STAMP),
		.rewrites = g->string_columns && (g->name_columns || g->flags & TL_GLOBAL_TOKENS),
		.is_left = m->context->in_company && (g->flags & TL_GLOBAL_TOKENS || !g->key_count),
		.may_hold = m->hold && g->flags & TL_GLOBAL_TOKENS,
	};
	if (!g->string_columns && g->type != TL_STRING && !g->histogram_count)
		form->sure_words = 1 + form->tally_words + g->key_count;
	return true;
}

/* Finds where the key ends, among the `left` words from its start. */
static bool update_measure(struct update *u, u64 left)
{
	const struct tl_global *g = u->store->global;
	u64 key_words =
		g->string_columns ? tl_key_measure(g, g->name_columns, u->key, left) : g->key_count;

	if (key_words > left)
		return false;
	u->key_words = key_words;
	u->rest = u->key + key_words;
	return rest_check(g, u->rest, left - key_words);
}

static bool update_parse(const struct tl_merge *m, struct form *form,
			 const struct tl_partial *partial, struct update *u)
{
	u32 left = partial->words - 1;

	if (tl_unlikely(form->tag != partial->tag || !form->store) &&
	    !form_fill(m, form, partial->tag))
		return false;
	if (left < form->tally_words)
		return false;
	left -= form->tally_words;
	u->store = form->store;
	u->tally = partial->tally;
	u->key = u->tally + form->tally_words;
	u->key_words = left;
	u->sum = form->is_sum ? u->tally + form->sum_at : NULL;
	return partial->words == form->sure_words || update_measure(u, left);
}

/* Accounts for an update that has raised an error. */
static TL_COLD void update_fail(struct tl_merge *m, const struct update *u)
{
	if (m->context->error == TL_ERROR_SCRIPT) {
		m->refused += u->tally[0];
		if (!m->overfull)
			m->overfull = u->store->global;
	} else {
		m->lost += u->tally[0];
	}
	m->context->error = TL_OK;
}

/* Gives the key the form that the table has, and asks for its bucket. May fail. */
static bool update_locate(struct tl_context *c, const struct form *form, struct update *u)
{
	static struct tl_row *const no_row;
	const struct tl_global *g = u->store->global;
	u64 hash;

	if (!u->key_words) {
		u->shard = NULL;
		u->bucket = &no_row;
		return true;
	}
	if (form->rewrites) {
		u->key = tl_key_receive(c, g, g->name_columns, u->key, &u->key_words);
		if (!u->key)
			return false;
	}
	u->hash = hash = tl_table_hash(u->key, u->key_words);
	u->shard = tl_shard_of(g, u->store, u->key, hash);
	u->bucket = &tl_once(u->shard->buckets)[hash & tl_once(u->shard->mask)];
	__builtin_prefetch((const void *)u->bucket);
	return true;
}

/* The word that follows a stored value's stamp. */
struct store_order {
	u32 turn;
	u32 cpu : 24, epoch : 8;
};

/*
 * Epochs are merged in order, and a handler of a later one is later whatever its stamp. If their
 * low bits are equal and they are not, they are far enough apart for the stamps to tell. A store
 * that was held is out of that order, and has only its stamp.
 */
static bool store_is_older(u64 stamp, struct store_order order, const u64 *value, bool was_held)
{
	struct store_order other;

	memcpy(&other, &value[2], sizeof(other));
	if (!value[1] || (order.epoch != other.epoch && !was_held))
		return false;
	if (stamp != value[1])
		return stamp < value[1];
	return order.cpu != other.cpu ? order.cpu < other.cpu : (s32)(order.turn - other.turn) < 0;
}

static void store_merge(struct tl_context *c, const struct update *u, u64 *value, u32 cpu)
{
	const struct tl_global *g = u->store->global;
	u64 stamp = u->tally[TL_TALLY_AT(g->fields, TL_TALLY_STAMP)];
	struct store_order order = { .cpu = cpu, .epoch = c->epoch };
	const u64 *rest = u->rest;

	if (g->fields & TL_TALLY_TURN)
		order.turn = u->tally[TL_TALLY_AT(g->fields, TL_TALLY_TURN)];
	if (store_is_older(stamp, order, value, c->merges_held))
		return;
	if (g->type == TL_STRING) {
		struct tl_str s = tl_string_receive(c, g, &rest, g->name_columns & TL_VALUE_COLUMN);

		if (!c->error)
			tl_value_set_string(c, value, s);
		if (c->error)
			return;
	} else {
		value[0] = u->tally[TL_TALLY_AT(g->fields, TL_TALLY_STORED)];
	}
	value[1] = stamp;
	memcpy(&value[2], &order, sizeof(order));
}

static void stat_merge(struct tl_context *c, const struct update *u, u64 *value)
{
	const struct tl_global *g = u->store->global;

	if (g->histogram_count && !tl_buckets_reserve(c, g, value, g->histogram_count))
		return;
	for (u32 i = 0; i < g->histogram_count; i++)
		tl_buckets_add(g, value, tl_bucket_id(i, u->rest[i]), u->tally[0]);
	tl_tally_merge(g->fields, value, u->tally);
}

static void value_merge(struct tl_context *c, const struct update *u, u64 *value, u32 cpu)
{
	const struct tl_global *g = u->store->global;

	if (g->type == TL_STAT)
		stat_merge(c, u, value);
	else if (g->fields & TL_TALLY_STAMP)
		store_merge(c, u, value, cpu);
	else if (g->type == TL_LONG)
		value[0] += u->tally[g->fields & TL_TALLY_SUM ? 1 : 0];
}

/* A value that may fail to get its memory is made first, so that no row has to be taken out. */
static void row_add_with_memory(struct tl_context *c, const struct update *u, u32 cpu)
{
	const struct tl_global *g = u->store->global;
	u64 made[MOST_VALUE_WORDS] = { 0 }, *value = NULL;

	value_merge(c, u, made, cpu);
	if (!c->error)
		value = tl_shard_add(c, g, u->store, u->shard, u->hash, u->key, u->key_words);
	if (value)
		tl_bytes_move(value, made, tl_value_words(g) * sizeof(u64));
	else
		tl_value_clear(c, g, made);
}

static void update_apply(struct tl_context *c, const struct update *u, u32 cpu)
{
	const struct tl_global *g = u->store->global;
	u64 *value = u->store->value;

	if (u->shard) {
		struct tl_row *row =
			tl_shard_search(g, u->shard, u->hash, u->key, u->key_words).row;

		if (!row && tl_value_owns_memory(g))
			return row_add_with_memory(c, u, cpu);
		value = row ? row->words
			    : tl_shard_add(c, g, u->store, u->shard, u->hash, u->key, u->key_words);
	}
	if (value)
		value_merge(c, u, value, cpu);
}

/* The buckets have been asked for. Few chains have the row further down than second. */
static void batch_prefetch(const struct update *batch, u32 count)
{
	const struct tl_row *heads[BATCH];

	for (u32 i = 0; i < count; i++) {
		heads[i] = *batch[i].bucket;
		tl_row_prefetch(heads[i], batch);
	}
	for (u32 i = 0; i < count; i++)
		if (heads[i])
			tl_row_prefetch(heads[i]->next, batch);
}

/* Most updates add to a row that is there. All arrays of sums lay theirs out like this one. */
static bool sum_apply(const struct update *u)
{
	static const struct tl_global layout = { .type = TL_LONG, .string_columns = 1 };
	struct tl_row *row = tl_shard_search(&layout, u->shard, u->hash, u->key, u->key_words).row;

	if (row)
		row->words[0] += *u->sum;
	return row;
}

static void batch_apply(struct tl_merge *m, const struct update *batch, u32 count, u32 cpu)
{
	for (const struct update *u = batch; u < batch + count; u++) {
		if (!u->sum || !sum_apply(u))
			update_apply(m->context, u, cpu);
		if (tl_unlikely(m->context->error))
			update_fail(m, u);
		else
			m->updates += u->tally[0];
	}
}

/* Rows that count towards a declared size are added by one thread, which may refuse or evict. */
static bool update_may_share(const struct update *u)
{
	const struct tl_global *g = u->store->global;

	return !g->size || tl_shard_search(g, u->shard, u->hash, u->key, u->key_words).row;
}

/* Zeroes the counts of those that it takes. A shard that another thread has is not waited for. */
static __attribute__((__noinline__)) void
batch_share(struct tl_context *c, const struct update *batch, u32 count, u32 cpu)
{
	for (const struct update *u = batch; u < batch + count; u++) {
		if (__atomic_exchange_n(&u->shard->lock, 1, __ATOMIC_ACQUIRE))
			continue;
		if (update_may_share(u)) {
			if (!u->sum || !sum_apply(u))
				update_apply(c, u, cpu);
			if (!c->error)
				*(u64 *)u->tally = 0;
			c->error = TL_OK;
		}
		__atomic_store_n(&u->shard->lock, 0, __ATOMIC_RELEASE);
	}
}

/* Returns where the next batch starts, or NULL at a malformed partial. */
static const u64 *batch_merge(struct tl_merge *m, struct form *forms, const u64 *at, const u64 *end,
			      u32 cpu)
{
	struct update batch[BATCH];
	u32 count = 0;

	while (at < end && count < BATCH) {
		const struct tl_partial *partial = (const struct tl_partial *)at;
		struct form *form = &forms[partial->tag % FORMS];
		u64 words = partial->words;

		if (words < 2 || words > (u64)(end - at) ||
		    (partial->tally[0] && !update_parse(m, form, partial, &batch[count]))) {
			at = NULL;
			break;
		}
		at += words;
		if (!partial->tally[0] || tl_unlikely(form->is_left))
			continue;
		if (tl_unlikely(form->may_hold) &&
		    m->hold(m->context, form->store->global, partial, cpu)) {
			*(u64 *)partial->tally = 0;
			continue;
		}
		m->records++;
		if (update_locate(m->context, form, &batch[count]))
			count++;
		else
			update_fail(m, &batch[count]);
	}
	if (tl_unlikely(m->context->in_company)) {
		batch_share(m->context, batch, count, cpu);
		return at;
	}
	batch_prefetch(batch, count);
	batch_apply(m, batch, count, cpu);
	return at;
}

bool tl_merge_partials(struct tl_merge *m, const u64 *words, u64 count, u32 cpu)
{
	struct tl_context *c = m->context;
	const u64 *end = words + count;
	const u32 error = c->error;
	struct form forms[FORMS] = { 0 };
	char *top = c->top;

	c->error = TL_OK;
	while (words && words < end) {
		words = batch_merge(m, forms, words, end, cpu);
		c->top = top;
	}
	c->error = error;
	return words || !count;
}

/* Closes up the partials that still say something. What follows a malformed one stays. */
static u64 partials_compact(u64 *words, u64 count)
{
	u64 kept = 0;

	for (u64 at = 0, length; at < count; at += length) {
		const struct tl_partial *partial = (const struct tl_partial *)(words + at);

		length = partial->words;
		if (length < 2 || length > count - at)
			length = count - at;
		else if (!partial->tally[0])
			continue;
		tl_bytes_move(words + kept, words + at, length * sizeof(u64));
		kept += length;
	}
	return kept;
}

u64 tl_merge_shared(const struct tl_merge *m, u64 *words, u64 count, u32 cpu)
{
	u64 scratch[SHARED_SCRATCH_WORDS], before;
	struct tl_context context = { 0 };
	struct tl_merge own = { .context = &context,
				.stores = m->stores,
				.store_count = m->store_count };

	tl_context_init(&context, scratch, sizeof(scratch), NULL, 0);
	context.in_company = true;
	context.epoch = m->context->epoch;
	do {
		before = count;
		tl_merge_partials(&own, words, count, cpu);
		count = partials_compact(words, count);
	} while (count && count <= before / 2);
	return count;
}
