/*
 * A hash table whose entries are only added, until all go at once and the edition changes. A reader
 * may meet entries that are being overwritten, so it trusts no length, and checks the edition last.
 */
#include "staprun/symbols/common/lexicon.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "user/clock.h"

#define ROOM_BYTES (8 << 20)
#define LARGEST_ENTRY (64 << 10)
#define BUCKET_BITS 16
#define GOLDEN_RATIO 0x9e3779b97f4a7c15ULL

/* It follows its payload and its text, and is known by where it ends, which is never 0. */
struct entry {
	u32 older; /* in its bucket */
	u32 payload_bytes, text_bytes;
	u8 kind, lifetime;
};

static atomic_bool wanted;
static atomic_uint edition;
static _Atomic u64 modules_due;
static atomic_uint buckets[1 << BUCKET_BITS];
/* Among the other variables it would make room for a huge page, which any of them would fill. */
static char *room;
static u32 used;
static enum lifetime lifetime; /* of the text that is being made */

static atomic_uint *bucket_of(struct tl_str payload)
{
	u64 hash = 0, word;

	/* The words end with the payload, as its addresses do. */
	for (u64 at = payload.length; at >= sizeof(word); at -= sizeof(word)) {
		memcpy(&word, payload.bytes + at - sizeof(word), sizeof(word));
		hash = (hash ^ hash >> 32 ^ word) * GOLDEN_RATIO;
	}
	return &buckets[hash >> (64 - BUCKET_BITS)];
}

static u64 entry_bytes(u64 payload_bytes, u64 text_bytes)
{
	return payload_bytes + text_bytes + sizeof(struct entry);
}

/* Returns its text, or NULL. */
static const char *entry_find(enum tl_token_kind kind, struct tl_str payload, struct entry *entry)
{
	for (u32 end = atomic_load(bucket_of(payload)); end >= sizeof(*entry); end = entry->older) {
		u64 bytes;

		memcpy(entry, room + end - sizeof(*entry), sizeof(*entry));
		atomic_signal_fence(memory_order_seq_cst); /* what is checked is the copy */
		bytes = entry_bytes(entry->payload_bytes, entry->text_bytes);
		if (bytes > end || entry->older >= end)
			break;
		if (entry->kind == kind && entry->payload_bytes == payload.length &&
		    !memcmp(room + end - bytes, payload.bytes, payload.length))
			return room + end - bytes + payload.length;
	}
	return NULL;
}

/* It can fail after it has put something only if the main thread is another. */
static bool entry_put(struct tl_text *t, enum tl_token_kind kind, struct tl_str payload)
{
	unsigned before = atomic_load(&edition);
	struct entry entry;
	const char *text = atomic_load(&wanted) ? entry_find(kind, payload, &entry) : NULL;

	if (!text || (entry.lifetime == LIFETIME_MODULES && clock_monotonic_ns() >= modules_due))
		return false;
	tl_put_bytes(t, text, entry.text_bytes);
	atomic_thread_fence(memory_order_acquire);
	return atomic_load(&edition) == before;
}

void lexicon_recall(struct tl_text *t, enum tl_token_kind kind, struct tl_str payload)
{
	if (entry_put(t, kind, payload))
		return;
	atomic_store(&wanted, true);
	tl_raise(t->context, TL_ERROR_RETRY, TL_STR(""));
}

static void entry_add(enum tl_token_kind kind, struct tl_str payload, struct tl_str text)
{
	u64 bytes = entry_bytes(payload.length, text.length);
	atomic_uint *bucket;
	struct entry entry;

	if (bytes > LARGEST_ENTRY || entry_find(kind, payload, &entry))
		return;
	if (!room && !(room = malloc(ROOM_BYTES)))
		return;
	if (bytes > ROOM_BYTES - used) {
		lexicon_clear();
		return;
	}
	bucket = bucket_of(payload);
	entry = (struct entry){ atomic_load(bucket), payload.length, text.length, kind, lifetime };
	memcpy(room + used, payload.bytes, payload.length);
	memcpy(room + used + payload.length, text.bytes, text.length);
	used += bytes;
	memcpy(room + used - sizeof(entry), &entry, sizeof(entry));
	atomic_store(bucket, used);
}

void lexicon_name(struct tl_text *t, enum tl_token_kind kind, struct tl_str payload,
		  tl_namer_fn *namer)
{
	const char *start = t->next;

	if (entry_put(t, kind, payload))
		return;
	lifetime = LIFETIME_LONG;
	namer(t, kind, payload);
	if (atomic_load(&wanted) && lifetime != LIFETIME_NONE && !t->cut && !t->ended)
		entry_add(kind, payload, (struct tl_str){ start, t->next - start });
}

void lexicon_limit(enum lifetime most)
{
	if (most > lifetime)
		lifetime = most;
}

void lexicon_trust_modules(u64 until)
{
	modules_due = until;
}

void lexicon_clear(void)
{
	lexicon_limit(LIFETIME_NONE);
	if (!used)
		return;
	atomic_store(&wanted, false);
	for (size_t i = 0; i < 1 << BUCKET_BITS; i++)
		atomic_store_explicit(&buckets[i], 0, memory_order_relaxed);
	atomic_fetch_add(&edition, 1);
	atomic_thread_fence(memory_order_release);
	used = 0;
}
