#include "staprun/symbols/unwind/weave.h"

#include <string.h>

#include "staprun/symbols/unwind/codes.h"

static struct {
	u64 snapshot;
	bool is_kept, is_cut;
	struct user_frame frames[TL_MOST_ITEMS];
	size_t count;
	struct anchor {
		u64 address;
		size_t end; /* of the frames that are its own or further in */
	} anchors[TL_MOST_ITEMS];
	size_t anchor_count;
} kept;

/* Without a spot, it is no more than a gap in the stack. */
static void frame_keep(const struct tl_item *item)
{
	struct binary *binary = codes_find(item->what);
	struct spot *spot;

	if (binary && binary->code.language->hides(&binary->code))
		return;
	spot = binary ? spot_of_code(binary, item->detail) : NULL;
	if (!spot) {
		quota_lose(SHORTAGE_RECORDS);
		kept.is_cut = true;
	}
	if (!kept.is_cut)
		kept.frames[kept.count++] = (struct user_frame){ spot->label, spot, 0 };
}

/* The two lists are in step but while a call begins or ends, and that is at their inner ends. */
static void anchors_pair(void)
{
	for (size_t i = 0, outer = kept.anchor_count - 1; i < kept.anchor_count; i++, outer--)
		kept.anchors[i].end = kept.count > outer ? kept.count - outer : 0;
}

bool weave_take(const struct tl_record *record)
{
	const struct tl_frames *frames = (const void *)record->words;
	const char *end = (const char *)record + record->bytes;

	if (record->bytes < sizeof(*record) + sizeof(*frames))
		return false;
	kept.snapshot = frames->snapshot;
	kept.count = kept.anchor_count = kept.is_cut = kept.is_kept = 0;
	for (const struct tl_item *item = frames->items; (const char *)(item + 1) <= end; item++) {
		const char *code = (const char *)(item + 1);

		if (item->what == TL_ITEM_CODE) {
			const struct tl_item *next = (const void *)(code + item->detail);

			if (item->detail % sizeof(u64) || item->detail < 0 ||
			    item->detail + sizeof(*next) > (u64)(end - code) ||
			    !codes_define(next->what, frames, (const void *)code, item->detail))
				return false;
			item = next - 1;
		} else if (item->what == TL_ITEM_CUT) {
			kept.is_cut = true;
		} else if (kept.count == TL_MOST_ITEMS && item->what != TL_ITEM_ANCHOR) {
			return false;
		} else if (item->what != TL_ITEM_ANCHOR) {
			frame_keep(item);
		} else if (!kept.is_cut && kept.anchor_count < TL_MOST_ITEMS) {
			kept.anchors[kept.anchor_count++] =
				(struct anchor){ item->detail, kept.count };
		}
	}
	if (frames->form == TL_PYTHON_PAIRED && !kept.is_cut)
		anchors_pair();
	return kept.is_kept = true;
}

bool weave_awaits(u64 snapshot)
{
	return kept.is_kept && kept.snapshot == snapshot;
}

static bool frame_is_loop(const struct user_frame *frame)
{
	const struct language *language = frame->spot ? frame->spot->binary->engine.language : NULL;

	if (!language || !language->loop)
		return false;
	spot_name(frame->spot, false);
	return frame->spot->function.name &&
	       !strncmp(frame->spot->function.name, language->loop, strlen(language->loop));
}

struct loom {
	const struct unwound *native;
	struct user_frame *next;
	size_t natives_done, frames_done;
};

static void loom_advance(struct loom *l, size_t natives, size_t frames)
{
	l->next = mempcpy(l->next, l->native->frames + l->natives_done,
			  (natives - l->natives_done) * sizeof(*l->next));
	l->next = mempcpy(l->next, kept.frames + l->frames_done,
			  (frames - l->frames_done) * sizeof(*l->next));
	l->natives_done = natives;
	l->frames_done = frames;
}

size_t weave(const struct unwound *native, struct user_frame *frames)
{
	const bool native_is_cut = native->frames[native->count - 1].address == TL_STACK_CUT;
	const size_t count = native->count - native_is_cut;
	struct loom l = { .native = native, .next = frames };
	size_t place;

	for (size_t i = 0, first = 0; i + 1 < count; i++)
		for (size_t a = first;
		     a < kept.anchor_count && kept.anchors[a].address < native->bottoms[i + 1]; a++)
			if (kept.anchors[a].address >= native->bottoms[i]) {
				loom_advance(&l, i + 1, kept.anchors[a].end);
				first = a + 1;
			}
	/* Those whose anchor was not reached or not read belong to the next call of the loop. */
	if (l.frames_done < kept.count || kept.is_cut) {
		for (place = l.natives_done;
		     place < count && !frame_is_loop(&native->frames[place]);)
			place++;
		loom_advance(&l, place + (place < count), kept.count);
	}
	if (!kept.is_cut)
		loom_advance(&l, count, kept.count);
	if (kept.is_cut || native_is_cut)
		*l.next++ = (struct user_frame){ .address = TL_STACK_CUT };
	kept.is_kept = false;
	return l.next - frames;
}
