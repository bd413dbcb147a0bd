/* What goes by the word, against libc. Strings end at a page that cannot be read, or start at one.
 */
#include "abi/primitives.h"
#include "abi/strings.h"
#include "core/put.h"
#include "testsuite/lib/core_support.h"

#include <sys/mman.h>

#define PAGE 4096L

static char *page_make(void)
{
	char *three = mmap(NULL, 3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	CHECK(three != MAP_FAILED && !mprotect(three + PAGE, PAGE, PROT_READ | PROT_WRITE));
	return three + PAGE;
}

static char byte_make(void)
{
	static const char few[] = "aaaaaaaaaaabbbb`\x01\x00\x1f !\"#[\\]~\x7f\x80\xff";

	return few[random_below(random_below(8) ? 16 : sizeof(few) - 1)];
}

static struct tl_str string_make(char *page, u64 length)
{
	char *at = random_below(2) ? page : page + PAGE - length;

	for (u64 i = 0; i < length; i++)
		at[i] = byte_make();
	return (struct tl_str){ at, length };
}

static void test_searches(struct tl_str s, struct tl_str part)
{
	const char byte = byte_make(), *first = memchr(s.bytes, byte, s.length);
	const char *found = memmem(s.bytes, s.length, part.bytes, part.length);
	char space[TL_ESCAPE_BYTES];
	u64 plain = 0;

	CHECK(tl_str_find_by_words(s, byte) == (first ? (u64)(first - s.bytes) : s.length));
	CHECK(tl_strpos(NULL, s, part) == (found ? found - s.bytes : -1));
	while (plain < s.length && tl_escape(space, s.bytes[plain], '"') == 1)
		plain++;
	CHECK(tl_plain_length(s) == plain);
}

static void test_copy(struct tl_str s, char *page)
{
	char *copy = page + PAGE - s.length;
	u64 words[16], wanted[16] = { s.length };

	tl_bytes_move(copy, s.bytes, s.length);
	CHECK(!memcmp(copy, s.bytes, s.length) && tl_equal(s, (struct tl_str){ copy, s.length }));
	if (s.length) {
		copy[random_below(s.length)] ^= 1 << random_below(7);
		CHECK(!tl_equal(s, (struct tl_str){ copy, s.length }));
	}
	memset(words, 0xff, sizeof(words));
	memcpy(wanted + 1, s.bytes, s.length);
	CHECK(tl_pack_string(words, s) == words + tl_string_words(s));
	CHECK(!memcmp(words, wanted, tl_string_words(s) * sizeof(u64)));
}

static void test_overlap(void)
{
	char ours[400], theirs[sizeof(ours)];
	u64 from = random_below(40), to = random_below(40);
	u64 length = random_below(random_below(4) ? 40 : 360);

	for (size_t i = 0; i < sizeof(ours); i++)
		ours[i] = theirs[i] = (char)i;
	tl_bytes_move(ours + to, ours + from, length);
	memmove(theirs + to, theirs + from, length);
	CHECK(!memcmp(ours, theirs, sizeof(ours)));
}

int main(void)
{
	char *first = page_make(), *second = page_make();

	for (int i = 0; i < 200000; i++) {
		struct tl_str s = string_make(first, random_below(50));

		test_searches(s, string_make(second, random_below(random_below(4) ? 4 : 12)));
		test_copy(s, second);
		test_overlap();
	}
	return 0;
}
