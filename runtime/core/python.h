/*
 * Reading a thread's frames from CPython's heap. Nothing that is read is trusted, every loop has a
 * bound, and nothing is called, so any runtime can include this. It first defines two macros:
 *
 * TL_USER_OBJECT(address) gives an address after which a page may be read safely, and is the same
 * one if that is the process's own.
 * TL_USER_LOAD(type, address, label) reads from such a page, or goes to the label.
 */
#ifndef TL_CORE_PYTHON_H
#define TL_CORE_PYTHON_H

#include "protocol/interpreter.h"

#define PYTHON_MOST_INTERPRETERS 64
#define PYTHON_MOST_THREADS 1024
#define PYTHON_FEW_THREADS 4
#define PYTHON_FEW_FRAMES 4
#define PYTHON_MOST_NAME_BYTES 2040 /* so that all of it is within a page of its string */
#define PYTHON_MOST_LINES_BYTES (32 << 10)
#define PYTHON_STATE_BYTES 280	   /* in 3.10 */
#define PYTHON_COMPACT (1ULL << 3) /* these two follow a string's width */
#define PYTHON_ASCII (1ULL << 4)
#define PYTHON_OWNED_BY_C 3
#define PYTHON_POINTER_TAGS 3ULL
#define PYTHON_THREAD_WORDS 288 /* of the C library's block for a thread, which has its keys */
#define PYTHON_MARK 1
#define PYTHON_NO_CODE (~0ULL)
#define PYTHON_NO_SLOT 1
#define PYTHON_KNOWN_SETS 512
/* Faults and long names count against the items of a walk, so that no heap makes it take long. */
#define PYTHON_FAULT_ITEMS 64
#define PYTHON_ITEM_BYTES 64
#define PYTHON_SHORT_NAME_BYTES 256

#define PYTHON_WORD(address) TL_USER_LOAD(u64, address, fault)
#define PYTHON_OBJECT(address) TL_USER_OBJECT(PYTHON_WORD(address))

/* The numbers of the code that has been sent. */
struct python_known {
	u64 sets[PYTHON_KNOWN_SETS][2];
};

struct python_walk {
	const struct tl_python *py;
	u64 state, frame, cframe;
};

struct python_output {
	struct tl_item *next;
	const struct tl_item *end;
	const struct tl_item *last; /* that the number of items allows, if room does */
	struct python_known *known;
	u64 salt;
	bool is_full;
};

/* A string, or a table of lines. */
struct python_text {
	u64 start;
	struct tl_part part;
};

/* False unless the state is this thread's. Then the walk starts at its frame, if it has one. */
TL_INLINE bool python_thread_enter(struct python_walk *w, u64 state, u64 self)
{
	const struct tl_python *py = w->py;

	state = TL_USER_OBJECT(state);
	if (PYTHON_WORD(state + py->thread_id) != self)
		return false;
	w->state = state;
	if (py->thread_cframe)
		w->cframe = PYTHON_OBJECT(state + py->thread_cframe);
	w->frame = PYTHON_WORD(py->thread_frame ? state + py->thread_frame
						: w->cframe + py->cframe_frame);
	return true;
fault:
	return false;
}

/* Returns the state that it has entered and that has a frame, or 0. */
TL_INLINE u64 python_threads_search(struct python_walk *w, u64 interpreter, u64 self, u32 *left)
{
	u64 state = PYTHON_WORD(TL_USER_OBJECT(interpreter + w->py->interpreter_threads));

	for (; state && *left; --*left) {
		state = TL_USER_OBJECT(state);
		if (PYTHON_WORD(state + w->py->thread_id) == self) {
			if (!python_thread_enter(w, state, self))
				goto fault;
			if (w->frame)
				return state;
		}
		state = PYTHON_WORD(state + w->py->thread_next);
	}
	return 0;
fault:
	*left = 0;
	return 0;
}

TL_INLINE u32 python_slot_find(u64 self, u64 state)
{
	for (u32 at = sizeof(u64); at < PYTHON_THREAD_WORDS * sizeof(u64); at += sizeof(u64))
		if (PYTHON_WORD(TL_USER_OBJECT(self) + at) == state)
			return at;
fault:
	return PYTHON_NO_SLOT;
}

/*
 * Starts at the innermost frame of the thread whose pthread_self() this is; false if it has none.
 * CPython keeps a thread's state under a key, which glibc has in its block for the thread. `slot`
 * learns where, and then spares a search of all threads. It starts as 0.
 */
TL_INLINE bool python_walk_begin(struct python_walk *w, u64 interpreter, u64 self, u32 *slot)
{
	const u32 known = tl_once(*slot);
	u32 left = PYTHON_MOST_THREADS;
	u64 next, state;

	for (u32 i = 0; interpreter && left && i < PYTHON_MOST_INTERPRETERS;
	     i++, interpreter = next) {
		next = PYTHON_WORD(TL_USER_OBJECT(interpreter + w->py->interpreter_next));
		if (!i && !next && known > PYTHON_NO_SLOT) {
			state = PYTHON_WORD(TL_USER_OBJECT(self) + known);
			if (state && python_thread_enter(w, state, self))
				return w->frame;
			/* It is no thread of Python's, unless the key has changed. */
			left = PYTHON_FEW_THREADS;
		}
		state = python_threads_search(w, interpreter, self, &left);
		if (state && !i && !next && known != PYTHON_NO_SLOT)
			tl_once(*slot) = python_slot_find(self, state);
		if (state)
			return true;
	}
fault:
	return false;
}

/* PYTHON_MARK for a frame that the loop has put on the C stack, and 0 if it cannot be read. */
TL_INLINE u64 python_frame_code(const struct tl_python *py, enum tl_python_form form, u64 frame)
{
	if (form != TL_PYTHON_MARKED)
		return PYTHON_OBJECT(frame + py->frame_code);
	if (TL_USER_LOAD(u8, frame + py->frame_owner, fault) >= PYTHON_OWNED_BY_C)
		return PYTHON_MARK;
	return TL_USER_OBJECT(PYTHON_WORD(frame + py->frame_code) & ~PYTHON_POINTER_TAGS);
fault:
	return 0;
}

/* A type's size comes after its name. */
TL_INLINE bool python_is_code(const struct tl_python *py, u64 object)
{
	return PYTHON_WORD(PYTHON_OBJECT(object + py->object_type) + py->object_size +
			   2 * sizeof(u64)) == py->code_bytes;
fault:
	return false;
}

/* It has no bytes if it cannot be read, or is of a subclass, which keeps them elsewhere. */
TL_INLINE struct python_text python_string(const struct tl_python *py, u64 string)
{
	const u64 head = TL_USER_OBJECT(string) + py->object_size;
	u64 bits = PYTHON_WORD(head + 2 * sizeof(u64)) >> py->text_kind_shift, bytes;
	const u32 width = bits & 7;

	if (!(bits & PYTHON_COMPACT))
		goto fault;
	bytes = PYTHON_WORD(head) * width;
	return (struct python_text){
		head - py->object_size + (bits & PYTHON_ASCII ? py->ascii_bytes : py->text_bytes),
		{ bytes < PYTHON_MOST_NAME_BYTES ? bytes : PYTHON_MOST_NAME_BYTES, width },
	};
fault:
	return (struct python_text){ 0 };
}

TL_INLINE struct python_text python_lines(const struct tl_python *py, u64 lines)
{
	const u64 head = TL_USER_OBJECT(lines) + py->object_size, bytes = PYTHON_WORD(head);

	return (struct python_text){
		head + 2 * sizeof(u64),
		{ bytes < PYTHON_MOST_LINES_BYTES ? bytes : PYTHON_MOST_LINES_BYTES, 1 },
	};
fault:
	return (struct python_text){ 0 };
}

TL_INLINE u64 python_mix(u64 hash, u64 word)
{
	return (hash + word) * 0x5bd1e995;
}

/*
 * Python's own hash if it has made one, or else one of all the characters. It takes them by the 16
 * bytes that Python allocates in, and what else those have does not change.
 */
TL_INLINE u64 python_string_hash(const struct tl_python *py, u64 string, struct python_output *out)
{
	const u64 object = TL_USER_OBJECT(string), head = object + py->object_size;
	u64 hash = PYTHON_WORD(head + sizeof(u64)), at = object + (py->ascii_bytes & -16), end;

	if (hash != ~0ULL)
		return hash;
	hash = PYTHON_WORD(head);
	end = object + py->ascii_bytes + hash;
	if (tl_unlikely(
		    !(PYTHON_WORD(head + 2 * sizeof(u64)) & PYTHON_ASCII << py->text_kind_shift) ||
		    hash > PYTHON_SHORT_NAME_BYTES)) {
		const struct python_text text = python_string(py, string);

		at = text.start & -16ULL;
		end = text.start + text.part.bytes;
		out->last -= text.part.bytes / PYTHON_ITEM_BYTES;
	}
	do {
		hash = python_mix(hash, PYTHON_WORD(at));
		hash = python_mix(hash, PYTHON_WORD(at + sizeof(u64)));
	} while ((at += 2 * sizeof(u64)) < end);
	return hash;
fault:
	out->last -= PYTHON_FAULT_ITEMS;
	return 0;
}

TL_INLINE u64 python_lines_hash(const struct tl_python *py, u64 lines, struct python_output *out)
{
	const u64 head = TL_USER_OBJECT(lines) + py->object_size;

	return python_mix(head, PYTHON_WORD(head) << 48) + PYTHON_WORD(head + 2 * sizeof(u64));
fault:
	out->last -= PYTHON_FAULT_ITEMS;
	return 0;
}

/* Returns the end of the copy. */
TL_INLINE u64 *python_text_copy(u64 *to, struct tl_part *part, struct python_text text,
				struct python_output *out)
{
	u64 *next = to;

	*part = (struct tl_part){ 0 };
	for (u64 at = text.start; at < text.start + text.part.bytes; at += sizeof(u64))
		*next++ = PYTHON_WORD(TL_USER_OBJECT(at));
	*part = text.part;
	return next;
fault:
	out->last -= PYTHON_FAULT_ITEMS;
	return to;
}

/* Returns where the next item goes, or NULL if there is no room. */
TL_INLINE struct tl_item *python_code_put(const struct tl_python *py, u64 object,
					  struct tl_item *item, struct python_output *out)
{
	struct tl_code *code = (struct tl_code *)(item + 1);
	u64 *to = code->data;
	const struct python_text texts[TL_CODE_PARTS] = {
		python_string(py, PYTHON_WORD(object + py->code_name)),
		python_string(py, PYTHON_WORD(object + py->code_file)),
		python_lines(py, PYTHON_WORD(object + py->code_lines)),
	};

#pragma GCC unroll 3
	for (u32 i = 0; i < TL_CODE_PARTS; i++) {
		if ((char *)(to + 1) + texts[i].part.bytes > (const char *)out->end)
			return NULL;
		to = python_text_copy(to, &code->parts[i], texts[i], out);
	}
	code->first_line = TL_USER_LOAD(u32, object + py->code_first_line, fault);
	code->unused = 0;
	*item = (struct tl_item){ TL_ITEM_CODE, (char *)to - (char *)code };
	return (struct tl_item *)to;
fault:
	return NULL;
}

/* Neighbouring frames often have the same file. */
struct python_file {
	u64 string, hash;
};

/*
 * Code is freed, and other code made at its address, with its strings at theirs. So its number
 * comes from what those say. It is 0 if the code cannot be read.
 */
TL_INLINE u64 python_code_number(const struct tl_python *py, u64 code, struct python_file *last,
				 struct python_output *out)
{
	const u64 file = PYTHON_WORD(code + py->code_file);
	u64 hash;

	if (file != last->string)
		*last = (struct python_file){ file, python_mix(out->salt,
							       python_string_hash(py, file, out)) };
	hash = python_mix(last->hash,
			  python_lines_hash(py, PYTHON_WORD(code + py->code_lines), out));
	hash = python_mix(hash, TL_USER_LOAD(u32, code + py->code_first_line, fault));
	return python_mix(hash, python_string_hash(py, PYTHON_WORD(code + py->code_name), out)) |
	       TL_CODE_MARK;
fault:
	return 0;
}

TL_INLINE s64 python_frame_offset(const struct tl_python *py, enum tl_python_form form, u64 frame,
				  u64 code, struct python_output *out)
{
	u64 start = code + py->code_bytes, copy;

	if (form == TL_PYTHON_PAIRED)
		return 2 * (s64)TL_USER_LOAD(s32, frame + py->frame_place, fault);
	if (form == TL_PYTHON_MARKED && tl_unlikely(py->frame_copy) &&
	    (copy = TL_USER_LOAD(u32, frame + py->frame_copy, fault)))
		start = PYTHON_WORD(TL_USER_OBJECT(PYTHON_WORD(code + py->code_copies) +
						   (1 + copy) * sizeof(u64)));
	return (s64)(PYTHON_WORD(frame + py->frame_place) - start);
fault:
	out->last -= PYTHON_FAULT_ITEMS;
	return -1;
}

/* Moves on to the next C frame. `outer` is the first frame beyond those that it runs. */
TL_INLINE bool python_cframe_leave(struct python_walk *w, enum tl_python_form form,
				   struct tl_item **to, u64 *outer)
{
	const struct tl_python *py = w->py;
	u64 previous = PYTHON_WORD(w->cframe + py->cframe_previous);

	/* The last is in the thread's state, where 3.10 leaves its link unset. */
	if (!previous || w->cframe - w->state < PYTHON_STATE_BYTES)
		return true;
	*(*to)++ = (struct tl_item){ TL_ITEM_ANCHOR, (s64)w->cframe };
	w->cframe = TL_USER_OBJECT(previous);
	if (form == TL_PYTHON_GROUPED) {
		previous = PYTHON_WORD(w->cframe + py->cframe_previous);
		*outer = previous ? PYTHON_WORD(TL_USER_OBJECT(previous) + py->cframe_frame) : 0;
	}
	return true;
fault:
	return false;
}

/* A turn of the walk makes up to this many items, besides code, and then there may be a cut. */
#define PYTHON_SPARE_ITEMS 8

TL_INLINE void python_output_limit(struct python_output *out, const void *last)
{
	out->last = last < (const void *)out->end ? last : out->end;
}

/* Puts the code, and returns where its frame goes. NULL if it is no code, or does not fit. */
TL_INLINE struct tl_item *python_code_tell(struct python_walk *w, u64 code, u64 number, u64 *set,
					   struct tl_item *to, struct python_output *out)
{
	struct tl_item *next;

	if (!number || !python_is_code(w->py, code))
		return NULL;
	next = python_code_put(w->py, code, to, out);
	out->is_full = !next;
	if (!next)
		return NULL;
	python_output_limit(out, (const char *)out->last + ((char *)next - (char *)to));
	set[1] = set[0];
	set[0] = number;
	return next;
}

/* The form is a constant. False if the frames go on beyond those that it has put. */
TL_INLINE bool python_frames_put(struct python_walk *w, enum tl_python_form form,
				 struct python_output *out)
{
	const struct tl_python *py = form == TL_PYTHON_MARKED ? w->py : &tl_python_fixed[form];
	u64 outer = 0, frame = w->frame, known_code = PYTHON_NO_CODE, number = 0;
	struct python_file file = { .string = PYTHON_NO_CODE };
	struct tl_item *to = out->next, *told;
	bool is_whole = false;

	if (form == TL_PYTHON_GROUPED && (outer = PYTHON_WORD(w->cframe + py->cframe_previous)))
		outer = PYTHON_WORD(TL_USER_OBJECT(outer) + py->cframe_frame);
	/* Each turn puts an item. */
	while (tl_likely(to <= out->last)) {
		u64 code;

		frame = TL_USER_OBJECT(frame);
		code = python_frame_code(py, form, frame);
		if (form == TL_PYTHON_MARKED && code == PYTHON_MARK) {
			*to++ = (struct tl_item){ TL_ITEM_ANCHOR, (s64)frame };
			goto next;
		}
		if (tl_likely(code != known_code)) {
			u64 *set;

			known_code = code;
			number = python_code_number(py, code, &file, out);
			set = out->known->sets[(number >> 32) % PYTHON_KNOWN_SETS];
			if (tl_unlikely(!number || (set[0] != number && set[1] != number))) {
				told = python_code_tell(w, code, number, set, to, out);
				if (!told)
					goto fault;
				to = told;
			}
		}
		*to++ = (struct tl_item){ number, python_frame_offset(py, form, frame, code, out) };
	next:
		frame = PYTHON_WORD(frame + py->frame_previous);
		if ((form == TL_PYTHON_PAIRED || (form == TL_PYTHON_GROUPED && frame == outer)) &&
		    !python_cframe_leave(w, form, &to, &outer))
			goto fault;
		if (tl_unlikely(!frame)) {
			/* A call of the loop that is just beginning has no frame yet. */
			is_whole = form != TL_PYTHON_PAIRED ||
				   python_cframe_leave(w, form, &to, &outer);
			break;
		}
	}
	out->is_full = !is_whole && to > out->end;
fault:
	out->next = to;
	return is_whole;
}

/* The output's `end` is PYTHON_SPARE_ITEMS before that of its room. */
TL_INLINE void python_walk_put(struct python_walk *w, struct python_output *out)
{
	bool is_whole;

	python_output_limit(out, out->next + TL_MOST_ITEMS - PYTHON_SPARE_ITEMS);
	if (w->py->form == TL_PYTHON_PAIRED)
		is_whole = python_frames_put(w, TL_PYTHON_PAIRED, out);
	else if (w->py->form == TL_PYTHON_GROUPED)
		is_whole = python_frames_put(w, TL_PYTHON_GROUPED, out);
	else
		is_whole = python_frames_put(w, TL_PYTHON_MARKED, out);
	if (!is_whole)
		*out->next++ = (struct tl_item){ .what = TL_ITEM_CUT };
}

/* The name of the innermost function. */
TL_INLINE struct python_text python_walk_name(struct python_walk *w)
{
	const struct tl_python *py = w->py;

	for (u32 left = PYTHON_FEW_FRAMES; w->frame && left; left--) {
		const u64 frame = TL_USER_OBJECT(w->frame),
			  code = python_frame_code(py, py->form, frame);

		if (code != PYTHON_MARK && !python_is_code(py, code))
			break;
		if (code != PYTHON_MARK)
			return python_string(py, PYTHON_WORD(code + py->code_name));
		w->frame = PYTHON_WORD(frame + py->frame_previous);
	}
fault:
	return (struct python_text){ 0 };
}

#endif
