#include "core/unicode.h"

#include "core/put.h"

static void character_put(struct tl_text *t, u32 character)
{
	u32 tail = 1 + (character >= 0x800) + (character >= 0x10000);

	if (character < 0x80 || (character >= 0xdc80 && character <= 0xdcff)) {
		tl_put_char(t, (char)character);
		return;
	}
	tl_put_char(t, (char)(0xff80 >> tail | character >> 6 * tail));
	while (tail--)
		tl_put_char(t, (char)(0x80 | (character >> 6 * tail & 0x3f)));
}

/* And has no NUL. */
static bool word_is_ascii(const u8 *bytes)
{
	u64 word;

	__builtin_memcpy(&word, bytes, sizeof(word));
	return !((word | (word - 0x0101010101010101ULL)) & 0x8080808080808080ULL);
}

bool tl_put_characters(struct tl_text *t, const void *characters, u64 bytes, u32 width)
{
	const u8 *start = characters;
	u64 at = 0;

	/* Whole words of ASCII, and then its bytes. */
	while (width == 1 && at + sizeof(u64) <= bytes && word_is_ascii(start + at))
		at += sizeof(u64);
	while (width == 1 && at < bytes && (s8)start[at] > 0)
		at++;
	tl_put_bytes(t, characters, at);
	for (; width && at + width <= bytes; at += width) {
		const void *place = start + at;
		u32 character = width == sizeof(u32)   ? *(const u32 *)place
				: width == sizeof(u16) ? *(const u16 *)place
						       : start[at];

		if (!character)
			return false;
		character_put(t, character);
	}
	return true;
}
