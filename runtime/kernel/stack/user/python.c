/* The module's use of core/python.h: for user stacks, and python_function(). */
#include "kernel/stack/interpreter.h"

#include "abi/cpu.h"
#include "abi/primitives.h"
#include "core/unicode.h"
#include "kernel/arch.h"
#include "kernel/base/visit.h"

/* The page at the limit is never mapped. */
#define TL_USER_OBJECT(address) tl_address_clamp(address, &tl_user_limit)
#define TL_USER_LOAD(type, address, label)                      \
	({                                                      \
		u64 value_;                                     \
		TL_TRY_LOAD_USER(type, value_, address, label); \
		value_;                                         \
	})

#include "core/python.h"

#define ERA_SHIFT 11 /* of jiffies, for an era of seconds */
#define NAME_PIECE_BYTES 64
/* The snapshot and what the handler prints have to fit too. */
#define FRAMES_RING_SHARE 2

static_assert(sizeof(struct python_known) == TL_KNOWN_CODE_BYTES);

/* Reading the first word in the careful way shows that the memory may be read at all just now. */
static __always_inline bool walk_open(struct python_walk *w, struct tl_family *family)
{
	const struct tl_interpreter *in = &family->interpreter;
	const u64 self = tl_thread_base_saved(tl_task());
	const void __user *head = u64_to_user_ptr(in->runtime + in->python.runtime_interpreters);
	u64 interpreter;

	if (tl_user_copy(&interpreter, head, sizeof(interpreter)) || !interpreter)
		return false;
	*w = (struct python_walk){ .py = &in->python };
	pagefault_disable();
	if (user_read_access_begin(head, sizeof(interpreter))) {
		if (python_walk_begin(w, interpreter, self, &family->slot))
			return true;
		user_read_access_end();
	}
	pagefault_enable();
	return false;
}

static __always_inline void walk_close(void)
{
	user_read_access_end();
	pagefault_enable();
}

/* The items are written where the record will be, before its length is known. */
static noinline bool frames_send(struct tl_context *c, struct tl_family *family, u64 snapshot)
{
	struct tl_lane *lane = tl_lane_of(c), *first = tl_cpus[c->cpu]->lanes;
	struct tl_record *record = (void *)(c->ring + (c->ring_next & c->ring_mask));
	struct tl_frames *frames = (void *)record->words;
	const u32 era = jiffies >> ERA_SHIFT;
	struct python_output out = {
		.next = frames->items,
		.end = (struct tl_item *)((char *)record + tl_ring_room(c) / FRAMES_RING_SHARE) -
		       PYTHON_SPARE_ITEMS,
		.known = READ_ONCE(first->known_code),
		/* What another context has sent may come later, and what was taken back never does.
		 */
		.salt = python_mix(python_mix(era, (u64)lane->take_backs << 32), lane - first),
	};
	struct python_walk w;

	/* The snapshot will find no room either, and count the loss. */
	if (out.end < out.next || !out.known || !walk_open(&w, family))
		return false;
	python_walk_put(&w, &out);
	walk_close();
	*frames = (struct tl_frames){ snapshot, era, w.py->form };
	tl_record(c, TL_FRAMES_TAG, (u64 *)out.next - record->words);
	if (out.is_full)
		tl_lose(c, TL_LOST_STACKS, 1);
	return true;
}

void tl_python_send(struct tl_context *c, u64 snapshot)
{
	struct tl_family *family = NULL;

	do
		family = tl_family_next(current->mm, family);
	while (family && !frames_send(c, family, snapshot));
}

static struct tl_str name_read(struct tl_context *c, struct python_text name)
{
	u64 piece[NAME_PIECE_BYTES / sizeof(u64)] TL_UNFILLED;
	struct tl_text t TL_UNFILLED;

	tl_text_begin(c, &t);
	for (u64 at = 0, bytes; at < name.part.bytes; at += bytes) {
		bytes = min_t(u64, name.part.bytes - at, sizeof(piece));
		if (tl_user_copy(piece, u64_to_user_ptr(name.start + at),
				 round_up(bytes, sizeof(u64))))
			return TL_STR("");
		if (!tl_put_characters(&t, piece, bytes, name.part.width))
			break;
	}
	return tl_text_finish(&t);
}

struct tl_str tl_python_function(struct tl_context *c)
{
	struct mm_struct *mm = tl_task_memory();
	struct python_text name;
	struct python_walk w;

	for (struct tl_family *f = NULL; mm && (f = tl_family_next(mm, f));) {
		if (!walk_open(&w, f))
			continue;
		name = python_walk_name(&w);
		walk_close();
		return name_read(c, name);
	}
	return TL_STR("");
}
