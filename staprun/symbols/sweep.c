#include "staprun/symbols/sweep.h"

#include <string.h>

#include "core/bytes.h"
#include "staprun/symbols/advice.h"
#include "staprun/symbols/binary/download.h"
#include "staprun/symbols/binary/jit.h"
#include "staprun/symbols/catalog.h"
#include "staprun/symbols/common/lexicon.h"
#include "staprun/symbols/pending.h"
#include "staprun/symbols/process/heap.h"
#include "staprun/symbols/process/numbers.h"
#include "staprun/symbols/process/tracker.h"
#include "staprun/symbols/unwind/codes.h"
#include "staprun/symbols/unwind/snapshots.h"
#include "user/clock.h"
#include "user/task.h"

#define RETRY_NS (10 * NS_PER_SECOND)

unsigned sweep_find_ended(void)
{
	unsigned kinds = (tracker_audit() ? SWEEP_MAPPINGS : 0) |
			 (snapshots_have_piled_up() ? SWEEP_SNAPSHOTS : 0);

	for (const struct binary *binary = tracker_binaries(); binary; binary = binary->next)
		if (binary_is_unmapped(binary) || spots_have_doubled(binary))
			return kinds | SWEEP_BINARIES;
	return kinds;
}

void sweep_begin(void)
{
	tracker_begin_round();
}

void sweep_keep_number(u64 number)
{
	if (number_is_frame_mark(number))
		snapshots_keep(number);
	else
		numbers_add(number);
}

/* What follows a plus is an offset. */
void sweep_keep_text(struct tl_str s)
{
	const char *end = s.bytes + s.length;

	for (const char *at = s.bytes; at < end && (at = memmem(at, end - at, "0x", 2));) {
		bool is_offset = at > s.bytes && at[-1] == '+';
		u64 number = 0;

		for (at += 2; at < end && tl_digit_value(*at) < 16; at++)
			number = number << 4 | tl_digit_value(*at);
		if (!is_offset)
			sweep_keep_number(number);
	}
}

static void binary_sweep(struct binary *binary, bool pressed)
{
	bool unmapped = binary_is_unmapped(binary);

	advice_give(binary);
	if (unmapped || pressed || spots_have_doubled(binary))
		spots_trim(binary);
	if (pressed)
		object_unload(binary);
	if (!unmapped || binary->claims || !tracker_remove(binary))
		return;
	object_unload(binary);
	jit_unload(binary);
	binary_destroy(binary);
}

void sweep_finish(unsigned kinds)
{
	struct binary *binary = kinds & SWEEP_BINARIES ? tracker_binaries() : NULL;

	numbers_sort();
	codes_sweep();
	if (kinds & SWEEP_SNAPSHOTS)
		snapshots_sweep();
	if (kinds & SWEEP_MAPPINGS)
		tracker_sweep(tl_local_target());
	for (struct binary *next; binary; binary = next) {
		next = binary->next;
		binary_sweep(binary, kinds & SWEEP_CACHES);
	}
	numbers_clear();
	heap_empty_cache();
}

/* Text that is kept to be written again would not be listed again. */
void sweep_frames(void)
{
	catalog_sweep();
	lexicon_clear();
	spots_edition++;
}

void sweep_refresh(void)
{
	u64 now = clock_monotonic_ns();

	downloads_tend();
	pending_refresh();
	advice_give_all();
	for (struct binary *binary = tracker_binaries(); binary; binary = binary->next) {
		if ((binary->download && !download_is_pending(binary->download)) ||
		    (binary->shortage && binary->shortage != SHORTAGE_OVERWRITTEN &&
		     now - binary->shortage_time > RETRY_NS)) {
			object_unload(binary);
			jit_unload(binary);
			spots_forget(binary);
			binary->download = 0;
			binary->shortage = SHORTAGE_NONE;
			binary->is_unreadable = false;
		}
	}
}
