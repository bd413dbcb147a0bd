/* Moving and searching bytes by the word. The kernel's own functions go by the byte. */
#include "core/bytes.h"

void tl_bytes_move(void *to, const void *from, u64 length)
{
	tl_bytes_move_inline(to, from, length);
}

u64 tl_str_find_by_words(struct tl_str s, char byte)
{
	const u64 wanted = TL_EACH_BYTE(byte), whole = s.length / sizeof(u64) * sizeof(u64);
	u64 mark;

	for (u64 at = 0; at < whole; at += sizeof(u64))
		if ((mark = tl_nul_mark(tl_word_read(s.bytes + at) ^ wanted)))
			return at + tl_mark_index(mark);
	mark = tl_nul_mark(tl_word_last(s) ^ wanted);
	return mark ? whole + tl_mark_index(mark) : s.length;
}

u64 tl_plain_length(struct tl_str s)
{
	const u64 whole = s.length / sizeof(u64) * sizeof(u64);
	u64 mark;

	for (u64 at = 0; at < whole; at += sizeof(u64))
		if ((mark = tl_escape_mark(tl_word_read(s.bytes + at))))
			return at + tl_mark_index(mark);
	return whole + tl_mark_index(tl_escape_mark(tl_word_last(s)));
}
