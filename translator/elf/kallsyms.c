/*
 * The symbols of a stripped kernel. System.map may be a stub, and BTF leaves out data and the
 * compiler's clones, but the kernel's own table is in its read-only data.
 *
 * Nothing points to the table, and its arrays change places between releases, so each is known
 * by its contents. They are aligned to 4 or 8 bytes, and those that matter here are:
 *
 *     offsets   a word for each symbol, in order of address. Since Linux 6.4 it comes last.
 *     count     a word
 *     names     for each symbol, a length and that many token numbers
 *     markers   a word for each 256 symbols: where their names start
 *     tokens    256 strings, of which those for digits stand for themselves
 *     index     256 half words: where each token starts
 */
#include "translator/elf/symbols.h"

#include <string.h>

enum {
	TOKEN_COUNT = 256,
	MARKER_STEP = 256,
	WORD = 4,
	/* Room for padding, and for the base address that follows the offsets until Linux 7.0. */
	MAX_GAP = 16,
	FEWEST_SYMBOLS = 1000,
};

/* What an offset is counted from. */
enum encoding {
	ENCODING_DOWNWARDS, /* negative from a base, leaving the rest for per-CPU data */
	ENCODING_UPWARDS,   /* from a base, since Linux 6.15 */
	ENCODING_RELATIVE,  /* from its own place, since Linux 7.0 */
	ENCODING_COUNT,
};

/* Positions are offsets into `data`. */
struct table {
	const uint8_t *data;
	size_t size;
	size_t tokens, index, count_word, names, offsets;
	uint32_t count;
	enum encoding encoding;
};

static uint32_t word_at(const struct table *t, size_t at)
{
	uint32_t word = 0;

	if (at + sizeof(word) <= t->size)
		memcpy(&word, t->data + at, sizeof(word));
	return word;
}

static size_t token_start(const struct table *t, size_t token)
{
	return word_at(t, t->index + token * sizeof(uint16_t)) & UINT16_MAX;
}

static size_t word_align(size_t at)
{
	return (at + WORD - 1) & ~(size_t)(WORD - 1);
}

/* Whether the token for '0' is at `digits`, with an index after the tokens that agrees. */
static bool tokens_try(struct table *t, size_t digits)
{
	size_t at = digits, last = at;

	for (unsigned token = '0'; token < TOKEN_COUNT && at < t->size; token++) {
		last = at;
		at += strnlen((const char *)t->data + at, t->size - at) + 1;
	}
	for (t->index = word_align(at); t->index < at + MAX_GAP; t->index += WORD) {
		t->tokens = digits - token_start(t, '0');
		if (t->tokens < digits && !token_start(t, 0) &&
		    t->tokens + token_start(t, TOKEN_COUNT - 1) == last)
			return true;
	}
	return false;
}

static bool tokens_find(struct table *t)
{
	static const char digits[] = { '0', 0, '1', 0, '2', 0, '3', 0, '4', 0,
				       '5', 0, '6', 0, '7', 0, '8', 0, '9', 0 };
	const uint8_t *end = t->data + t->size;

	for (const uint8_t *at = t->data; (at = memmem(at, end - at, digits, sizeof(digits))); at++)
		if (tokens_try(t, at - t->data))
			return true;
	return false;
}

/* Moves past the length of a name, which takes a second byte if the first has its top bit. */
static size_t name_length(const struct table *t, size_t *at)
{
	size_t length = t->data[(*at)++];

	return length & 0x80 ? (length & 0x7f) | (size_t)t->data[(*at)++] << 7 : length;
}

/* Whether `count` names are at `names`, with markers after them that agree. */
static bool names_try(const struct table *t)
{
	size_t at = t->names, last_marker = 0;

	for (uint32_t i = 0; i < t->count; i++) {
		size_t length;

		if (i % MARKER_STEP == 0)
			last_marker = at - t->names;
		length = at < t->tokens ? name_length(t, &at) : 0;
		if (!length)
			return false;
		at += length;
	}
	for (size_t markers = word_align(at); markers < at + MAX_GAP; markers += WORD)
		if (!word_at(t, markers) &&
		    word_at(t, markers + (size_t)(t->count - 1) / MARKER_STEP * WORD) ==
			    last_marker)
			return true;
	return false;
}

static bool names_find(struct table *t)
{
	for (size_t at = t->tokens & ~(size_t)(WORD - 1); at >= WORD;) {
		t->count_word = at -= WORD;
		t->count = word_at(t, at);
		/* Names take several bytes each, which rules out nearly every word at once. */
		if (t->count < FEWEST_SYMBOLS || t->count > (t->tokens - at) / 8 ||
		    t->count < (t->tokens - at) / 64)
			continue;
		t->names = at + (word_at(t, at + WORD) ? WORD : 2 * WORD);
		if (names_try(t))
			return true;
	}
	return false;
}

/* The address of symbol `i`, less some base. */
static int64_t offset_at(const struct table *t, uint32_t i, bool *absolute)
{
	int64_t offset = (int32_t)word_at(t, t->offsets + (size_t)i * WORD);

	*absolute = t->encoding == ENCODING_DOWNWARDS && offset >= 0;
	if (t->encoding == ENCODING_DOWNWARDS)
		return *absolute ? offset : -1 - offset;
	return t->encoding == ENCODING_UPWARDS ? (uint32_t)offset : offset + (int64_t)i * WORD;
}

/* Whether the offsets rise, and span the kernel's text. */
static bool offsets_try(const struct table *t, uint32_t text_start, uint32_t text_end,
			uint64_t text_size)
{
	int64_t previous = INT64_MIN, span;
	bool absolute;

	span = offset_at(t, text_end, &absolute) - offset_at(t, text_start, &absolute);
	if (absolute || span <= 0 || (uint64_t)span > text_size || (uint64_t)span < text_size / 2)
		return false;
	for (uint32_t i = 0; i < t->count; i++) {
		int64_t offset = offset_at(t, i, &absolute);

		if (absolute ? i > text_start : offset < previous)
			return false;
		if (!absolute)
			previous = offset;
	}
	return true;
}

static bool offsets_find(struct table *t, uint32_t text_start, uint32_t text_end,
			 uint64_t text_size)
{
	size_t after = t->index + TOKEN_COUNT * sizeof(uint16_t);
	size_t before = t->count_word - sizeof(uint64_t) - (size_t)(t->count + t->count % 2) * WORD;
	const size_t places[] = { after, before };

	for (unsigned i = 0; i < G_N_ELEMENTS(places); i++) {
		t->offsets = places[i];
		for (t->encoding = 0; t->encoding < ENCODING_COUNT; t->encoding++)
			if (t->offsets < t->size && offsets_try(t, text_start, text_end, text_size))
				return true;
	}
	return false;
}

/* Each starts with the letter that nm would show. */
static GPtrArray *names_expand(const struct table *t)
{
	GPtrArray *names = g_ptr_array_new_full(t->count, g_free);
	g_autoptr(GString) name = g_string_new(NULL);
	size_t at = t->names;

	for (uint32_t i = 0; i < t->count; i++) {
		g_string_truncate(name, 0);
		for (size_t left = name_length(t, &at); left; left--)
			g_string_append(name, (const char *)t->data + t->tokens +
						      token_start(t, t->data[at++]));
		g_ptr_array_add(names, g_strdup(name->len ? name->str : "?"));
	}
	return names;
}

static gboolean name_equal(const void *lettered, const void *name)
{
	return !strcmp((const char *)lettered + 1, name);
}

bool kallsyms_decode(const struct binary *binary, struct symbol_list *list)
{
	GElf_Shdr text;
	Elf_Data *data = elf_getdata(section_find(binary->elf, ".rodata", NULL), NULL);
	g_autoptr(GPtrArray) names = NULL;
	struct table t = { 0 };
	unsigned start, end;
	uint64_t base;
	bool absolute;

	if (!data || !data->d_buf || !section_find(binary->elf, ".text", &text))
		return false;
	t.data = data->d_buf;
	t.size = data->d_size;
	if (!tokens_find(&t) || !names_find(&t))
		return false;
	names = names_expand(&t);
	if (!g_ptr_array_find_with_equal_func(names, "_stext", name_equal, &start) ||
	    !g_ptr_array_find_with_equal_func(names, "_etext", name_equal, &end) ||
	    !offsets_find(&t, start, end, text.sh_size))
		return false;
	base = text.sh_addr - offset_at(&t, start, &absolute);
	for (uint32_t i = 0; i < t.count; i++) {
		const char *name = names->pdata[i];
		struct symbol symbol = { .address = offset_at(&t, i, &absolute) };

		symbol.address += absolute ? 0 : base;
		/* Linux 7.3 gives the letters of code to much of its data too. */
		symbol.kind = i <= end && strchr("tTW", name[0]) ? SYMBOL_FUNCTION : SYMBOL_DATA;
		symbol_list_add(list, name + 1, symbol);
	}
	return true;
}
