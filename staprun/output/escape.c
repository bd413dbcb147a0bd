#include "staprun/output/escape.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "core/bytes.h"
#include "staprun/base/buffer.h"

#define LAST_CHARACTER 0x10ffff
#define ESCAPE_BYTES 4

/* These take no room, but make a terminal reorder the rest of the line. */
static bool character_reorders(wchar_t wide)
{
	return (wide >= 0x202a && wide <= 0x202e) || (wide >= 0x2066 && wide <= 0x2069);
}

struct character {
	u64 length; /* 0 if the bytes are not UTF-8 */
	int width;  /* below 0 unless it is printable */
};

static struct character character_read(struct tl_str s)
{
	static locale_t utf8;
	struct character character = { .width = -1 };
	mbstate_t state = { 0 };
	locale_t usual;
	size_t length;
	wchar_t wide;

	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	usual = uselocale(utf8);
	length = mbrtowc(&wide, s.bytes, s.length, &state);
	if (utf8 && length <= s.length && wide <= LAST_CHARACTER)
		character =
			(struct character){ length, character_reorders(wide) ? -1 : wcwidth(wide) };
	uselocale(usual);
	return character;
}

static bool text_is(struct tl_str s, struct tl_str wanted)
{
	return s.length == wanted.length && !memcmp(s.bytes, wanted.bytes, s.length);
}

/* Whether \xNN, with `rest` after it, may stand for this byte. */
static bool byte_is_reserved(u8 byte, struct tl_str rest, unsigned flags)
{
	switch (byte) {
	case '\t':
	case '\n':
		return !(flags & (ESCAPE_LINES | ESCAPE_ONLY_UTF8));
	case ' ':
		return flags & ESCAPE_LAST_SPACE && !rest.length;
	case ';':
		return flags & ESCAPE_SEMICOLON;
	case ',':
		return flags & ESCAPE_COMMA && rest.length && rest.bytes[0] == ' ';
	case '"':
		return flags & ESCAPE_QUOTE && rest.length && rest.bytes[0] == ',' &&
		       (rest.length == 1 || rest.bytes[1] != ' ');
	case '[':
		return flags & ESCAPE_NO_NAME &&
		       text_is(rest, tl_str_from(TL_STR(ESCAPE_NO_NAME_TEXT), 1));
	default:
		return byte >= 0x80 || (!(flags & ESCAPE_ONLY_UTF8) && (byte < ' ' || byte > '~'));
	}
}

static bool backslash_is_ambiguous(struct tl_str s, unsigned flags)
{
	char digits[3] = { 0 };
	u8 byte;

	if (flags & ESCAPE_PROSE || s.length < ESCAPE_BYTES || s.bytes[1] != 'x')
		return false;
	memcpy(digits, s.bytes + 2, 2);
	if (strspn(digits, "0123456789abcdef") != 2)
		return false;
	byte = strtoul(digits, NULL, 16);
	return byte == '\\' || byte_is_reserved(byte, tl_str_from(s, ESCAPE_BYTES), flags);
}

/* The first character, with a length of 0 unless it can be put as it is. */
static struct character character_admit(struct tl_str s, unsigned flags)
{
	u8 byte = s.bytes[0];
	struct character character = { 1, 1 };

	if (byte >= 0x80)
		character = character_read(s);
	else if (byte == '\\' ? backslash_is_ambiguous(s, flags)
			      : byte_is_reserved(byte, tl_str_from(s, 1), flags))
		character.length = 0;
	if (character.width < 0 && !(flags & ESCAPE_ONLY_UTF8))
		character.length = 0;
	return character;
}

static u64 plain_measure(struct tl_str s, unsigned flags, u64 *columns)
{
	u64 at = 0;

	while (at < s.length) {
		struct character character = character_admit(tl_str_from(s, at), flags);

		if (!character.length)
			break;
		at += character.length;
		*columns += character.width > 0 ? character.width : 0;
	}
	return at;
}

/* There is no \n or \t, which would make ambiguous the backslashes in C:\new and in argstr. */
static u64 byte_escape(struct tl_text *t, u8 byte)
{
	char text[ESCAPE_BYTES + 1];

	if (t)
		tl_put_bytes(t, text, snprintf(text, sizeof(text), "\\x%02x", byte));
	return ESCAPE_BYTES;
}

u64 escape_put(struct tl_text *t, struct tl_str s, unsigned flags)
{
	u64 columns = 0;

	while (s.length) {
		u64 length = plain_measure(s, flags, &columns);

		if (t && length)
			tl_put_bytes(t, s.bytes, length);
		if (length < s.length)
			columns += byte_escape(t, s.bytes[length++]);
		s = tl_str_from(s, length);
	}
	return columns;
}

char *escape_message(struct tl_str s)
{
	struct tl_text t = buffer_new();

	if (s.length && s.bytes[s.length - 1] == '\n')
		s.length--;
	escape_put(&t, s, ESCAPE_LINES | ESCAPE_PROSE);
	tl_put_bytes(&t, "", 1);
	if (t.cut)
		buffer_free(&t);
	return t.start;
}
