#include "kernel/store/tray.h"

#include <linux/sizes.h>

#include "abi/strings.h"
#include "kernel/store/stay.h"

#define SLICE_BYTES SZ_128K

struct tl_tray tl_tray;

u32 tl_tray_slice_words(void)
{
	return min_t(u64, SLICE_BYTES, tl_memory_float() / 4) / sizeof(u64);
}

/* Of the longest note that has no records. */
static u64 note_words(void)
{
	return sizeof(struct tl_note) / sizeof(u64) + 2 + DIV_ROUND_UP(tl_limits.string_bytes, 8);
}

static bool tray_has_room(u64 words)
{
	return tl_tray.used + words + note_words() <= tl_tray.room;
}

int tl_tray_reserve(u64 words)
{
	u64 room = 2 * tl_tray.used + words + note_words(), *larger;

	if (tray_has_room(words))
		return 0;
	larger = tl_memory_borrow(room * sizeof(u64), 0);
	if (!larger)
		return -ENOMEM;
	if (tl_tray.used)
		memcpy(larger, tl_tray.words, tl_tray.used * sizeof(u64));
	tl_memory_free(tl_tray.words, tl_tray.room * sizeof(u64));
	tl_tray.words = larger;
	tl_tray.room = room;
	return 0;
}

int tl_tray_begin(void)
{
	/* What one long answer took is neither kept, nor filled with interrupts off. */
	if (tl_tray.room > tl_tray_slice_words() + note_words())
		tl_tray_destroy();
	tl_tray.used = 0;
	tl_tray.overflowed = false;
	return tl_tray_reserve(tl_tray_slice_words());
}

bool tl_tray_make_room(struct tl_context *c, u64 words)
{
	if (c->stay && !tray_has_room(words) && !tl_tray.overflowed) {
		tl_stay_pause(c->stay);
		tl_tray.overflowed = tl_tray_reserve(words);
		tl_stay_resume(c->stay);
	}
	return !tl_tray.overflowed;
}

/* Records that do not fit go the way of an event's. */
static struct tl_str note_take_records(struct tl_context *c, u64 room_words)
{
	struct tl_str records = { c->ring + (*c->ring_head & c->ring_mask),
				  c->ring_next - *c->ring_head };

	if (!records.length || tl_string_words(records) > room_words)
		return TL_STR("");
	tl_ring_take_back(c);
	return records;
}

void tl_note(struct tl_context *c, s64 number, struct tl_str string)
{
	struct tl_note *note = (struct tl_note *)(tl_tray.words + tl_tray.used);
	u64 *end;

	if (tl_tray.overflowed)
		return;
	*note = (struct tl_note){ .error = c->error, .position = c->position, .number = number };
	if (c->error)
		string = c->message;
	if (string.length > tl_limits.string_bytes)
		tl_lose(c, TL_LOST_STRING_ENDS, 1);
	string.length = min(string.length, tl_limits.string_bytes);
	end = tl_pack_string(note->strings, string);
	end = tl_pack_string(end, note_take_records(c, tl_tray.words + tl_tray.room - end));
	tl_tray.used = end - tl_tray.words;
	tl_tray_make_room(c, tl_tray_slice_words() / 4);
}

int tl_tray_answer(struct tl_answer *answer)
{
	answer->words = tl_tray.used;
	if (tl_tray.overflowed)
		return -ENOMEM;
	if (tl_tray.used <= answer->room &&
	    copy_to_user(u64_to_user_ptr(answer->to), tl_tray.words, tl_tray.used * sizeof(u64)))
		return -EFAULT;
	return 0;
}

void tl_tray_destroy(void)
{
	tl_memory_free(tl_tray.words, tl_tray.room * sizeof(u64));
	tl_tray = (struct tl_tray){};
}
