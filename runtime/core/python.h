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
#define PYTHON_STATE_BYTES 280 /* in 3.10 */
#define PYTHON_OWNED_BY_C 3
#define PYTHON_POINTER_TAGS 3ULL
#define PYTHON_THREAD_WORDS 288 /* of the C library's block for a thread, which has its keys */
#define PYTHON_NO_SLOT 1
#define PYTHON_KNOWN_SETS 512

#define PYTHON_WORD(address) TL_USER_LOAD(u64, address, fault)
#define PYTHON_OBJECT(address) TL_USER_OBJECT(PYTHON_WORD(address))

/* The numbers of the code that has been sent, with `salt` added. */
struct python_known {
	u64 sets[PYTHON_KNOWN_SETS][2];
};

struct python_walk {
	const struct tl_python *py;
	u64 state, frame, cframe;
	u64 code_type; /* has been checked */
};

/* A string, or a table of lines. */
struct python_text {
	u64 start;
	struct tl_part part;
};

/* False unless the state is that of this thread. Then the walk starts at its frame, if it has one.
 */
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
TL_INLINE u64 python_threads_search(struct python_walk *w, u64 interpreter, u64 self, u32 most)
{
	u64 state = PYTHON_WORD(TL_USER_OBJECT(interpreter + w->py->interpreter_threads));

	for (; state && most; most--) {
		if (python_thread_enter(w, state, self) && w->frame)
			return state;
		state = PYTHON_WORD(TL_USER_OBJECT(state) + w->py->thread_next);
	}
fault:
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
	u32 most = PYTHON_MOST_THREADS;
	u64 next, state;

	for (u32 i = 0; interpreter && i < PYTHON_MOST_INTERPRETERS; i++, interpreter = next) {
		next = PYTHON_WORD(TL_USER_OBJECT(interpreter + w->py->interpreter_next));
		if (!i && !next && known > PYTHON_NO_SLOT) {
			state = PYTHON_WORD(TL_USER_OBJECT(self) + known);
			if (state && python_thread_enter(w, state, self))
				return w->frame;
			/* It is no thread of Python's, unless the key has changed. */
			most = PYTHON_FEW_THREADS;
		}
		state = python_threads_search(w, interpreter, self, most);
		if (state && !i && !next && known != PYTHON_NO_SLOT)
			tl_once(*slot) = python_slot_find(self, state);
		if (state)
			return true;
		most = most / 2 ?: 1;
	}
fault:
	return false;
}

/* The frame's code; or 1 if it is no frame of the program's, and 0 if it is no frame at all. */
TL_INLINE u64 python_frame_code(struct python_walk *w, u64 frame)
{
	const struct tl_python *py = w->py;
	u64 code, type;

	if (py->frame_owner &&
	    TL_USER_LOAD(u8, frame + py->frame_owner, fault) >= PYTHON_OWNED_BY_C)
		return 1;
	code = TL_USER_OBJECT(PYTHON_WORD(frame + py->frame_code) & ~PYTHON_POINTER_TAGS);
	type = PYTHON_WORD(code + py->object_type);
	if (tl_likely(type == w->code_type))
		return code;
	/* A type's size comes after its name. */
	if (PYTHON_WORD(TL_USER_OBJECT(type) + py->object_size + 2 * sizeof(u64)) != py->code_bytes)
		return 0;
	w->code_type = type;
	return code;
fault:
	return 0;
}

/* It has no bytes if it cannot be read, or is of a subclass, which keeps them elsewhere. */
TL_INLINE struct python_text python_string(const struct tl_python *py, u64 string)
{
	const u64 head = TL_USER_OBJECT(string) + py->object_size;
	u64 bits = PYTHON_WORD(head + 2 * sizeof(u64)) >> py->text_kind_shift, bytes;
	const u32 width = bits & 7, compact = 1 << 3, ascii = 1 << 4;

	if (!(bits & compact))
		goto fault;
	bytes = PYTHON_WORD(head) * width;
	return (struct python_text){
		head - py->object_size + (bits & ascii ? py->ascii_bytes : py->text_bytes),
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
	return (hash + word) * 0x9e3779b97f4a7c15ULL;
}

/* Python's own hash if it has made one, or else one of all the characters. */
TL_INLINE u64 python_string_hash(const struct tl_python *py, u64 string)
{
	u64 hash = PYTHON_WORD(TL_USER_OBJECT(string) + py->object_size + sizeof(u64));
	struct python_text text;

	if (hash != ~0ULL)
		return hash;
	text = python_string(py, string);
	hash = text.part.bytes;
	for (u64 at = text.start; at < text.start + text.part.bytes; at += sizeof(u64))
		hash = python_mix(hash, PYTHON_WORD(at));
	return hash;
fault:
	return 0;
}

TL_INLINE u64 python_lines_hash(const struct tl_python *py, u64 lines)
{
	const u64 head = TL_USER_OBJECT(lines) + py->object_size, bytes = PYTHON_WORD(head);
	const u64 start = head + 2 * sizeof(u64);

	return python_mix(python_mix(python_mix(lines, bytes), PYTHON_WORD(start)),
			  PYTHON_WORD(TL_USER_OBJECT(start + (bytes & -sizeof(u64)))));
fault:
	return 0;
}

/* Returns the end of the copy. */
TL_INLINE u64 *python_text_copy(u64 *to, struct tl_part *part, struct python_text text)
{
	u64 *next = to;

	*part = (struct tl_part){ 0 };
	for (u64 at = text.start; at < text.start + text.part.bytes; at += sizeof(u64))
		*next++ = PYTHON_WORD(TL_USER_OBJECT(at));
	*part = text.part;
	return next;
fault:
	return to;
}

/* Returns where the next item goes, or NULL if there is no room. */
TL_INLINE struct tl_item *python_code_put(const struct tl_python *py, u64 object,
					  struct tl_item *item, const struct tl_item *end)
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
		if ((char *)(to + 1) + texts[i].part.bytes > (const char *)end)
			return NULL;
		to = python_text_copy(to, &code->parts[i], texts[i]);
	}
	code->first_line = TL_USER_LOAD(u32, object + py->code_first_line, fault);
	code->unused = 0;
	*item = (struct tl_item){ TL_ITEM_CODE, (char *)to - (char *)code };
	return (struct tl_item *)to;
fault:
	return NULL;
}

/* Neighbouring frames often have the same file, or the same code. */
struct python_last {
	u64 code, number;
	u64 file, file_hash;
};

/*
 * Code is freed, and other code made at its address, with its strings at theirs. So its number
 * comes from what those say. It is 0 for the shim that calls __init__, which Python hides too.
 */
TL_INLINE bool python_code_number(const struct tl_python *py, u64 code, struct python_last *last)
{
	const u64 name = PYTHON_WORD(code + py->code_name),
		  file = PYTHON_WORD(code + py->code_file);
	const u64 line = TL_USER_LOAD(u32, code + py->code_first_line, fault);
	u64 hash = python_lines_hash(py, PYTHON_WORD(code + py->code_lines)) + line;

	if (file != last->file) {
		last->file = file;
		last->file_hash = python_string_hash(py, file);
	}
	hash = python_mix(python_mix(hash, last->file_hash), python_string_hash(py, name));
	last->code = code;
	last->number = tl_unlikely(!line && name == file) ? 0 : hash | TL_CODE_MARK;
	return true;
fault:
	return false;
}

TL_INLINE s64 python_frame_offset(const struct tl_python *py, u64 frame, u64 code)
{
	u64 start = code + py->code_bytes, copy;

	if (py->form == TL_PYTHON_PAIRED)
		return 2 * (s64)(s32)TL_USER_LOAD(u32, frame + py->frame_place, fault);
	if (py->frame_copy && (copy = TL_USER_LOAD(u32, frame + py->frame_copy, fault)))
		start = PYTHON_WORD(TL_USER_OBJECT(PYTHON_WORD(code + py->code_copies) +
						   (1 + copy) * sizeof(u64)));
	return (s64)(PYTHON_WORD(frame + py->frame_place) - start);
fault:
	return -1;
}

/* Moves on to the next C frame. `outer` is the first frame beyond those that it runs. */
TL_INLINE bool python_cframe_leave(struct python_walk *w, struct tl_item **to, u64 *outer)
{
	const struct tl_python *py = w->py;
	u64 previous = PYTHON_WORD(w->cframe + py->cframe_previous);

	/* The last is in the thread's state, and no call of the loop has it. 3.10 leaves it unset.
	 */
	if (!previous || w->cframe - w->state < PYTHON_STATE_BYTES)
		return true;
	*(*to)++ = (struct tl_item){ TL_ITEM_ANCHOR, (s64)w->cframe };
	w->cframe = TL_USER_OBJECT(previous);
	if (py->form == TL_PYTHON_GROUPED) {
		previous = PYTHON_WORD(w->cframe + py->cframe_previous);
		*outer = previous ? PYTHON_WORD(TL_USER_OBJECT(previous) + py->cframe_frame) : 0;
	}
	return true;
fault:
	return false;
}

/* A turn of the walk makes up to this many items, besides code, and then there may be a cut. */
#define PYTHON_SPARE_ITEMS 8

/* Puts the items before `end`, and returns where they stop. `full` is set if room was short. */
TL_INLINE struct tl_item *python_walk_put(struct python_walk *w, struct python_known *known,
					  u64 salt, struct tl_item *to, const struct tl_item *end,
					  bool *full)
{
	const struct tl_python *py = w->py;
	struct python_last last = { 0 };
	u64 outer = 0;

	end -= PYTHON_SPARE_ITEMS;
	if (py->form == TL_PYTHON_GROUPED && (outer = PYTHON_WORD(w->cframe + py->cframe_previous)))
		outer = PYTHON_WORD(TL_USER_OBJECT(outer) + py->cframe_frame);
	for (u32 left = TL_MOST_FRAMES; w->frame; left--) {
		const u64 frame = TL_USER_OBJECT(w->frame), code = python_frame_code(w, frame);

		if (tl_unlikely(to > end))
			goto short_of_room;
		if (tl_unlikely(!code || !left))
			goto fault;
		if (code == 1) {
			*to++ = (struct tl_item){ TL_ITEM_ANCHOR, (s64)frame };
		} else if (code != last.code) {
			u64 *set;

			if (!python_code_number(py, code, &last))
				goto fault;
			set = known->sets[last.number >> 54 & (PYTHON_KNOWN_SETS - 1)];
			if (tl_unlikely(set[0] != last.number + salt) &&
			    set[1] != last.number + salt && last.number) {
				struct tl_item *next = python_code_put(py, code, to, end);

				if (!next)
					goto short_of_room;
				to = next;
				set[1] = set[0];
				set[0] = last.number + salt;
			}
		}
		if (code != 1 && last.number)
			*to++ = (struct tl_item){ last.number,
						  python_frame_offset(py, frame, code) };
		w->frame = PYTHON_WORD(frame + py->frame_previous);
		if ((py->form == TL_PYTHON_PAIRED ||
		     (py->form == TL_PYTHON_GROUPED && w->frame == outer)) &&
		    !python_cframe_leave(w, &to, &outer))
			goto fault;
	}
	/* A call of the loop that is just beginning has no frame yet. */
	if (py->form != TL_PYTHON_PAIRED || python_cframe_leave(w, &to, &outer))
		return to;
	goto fault;
short_of_room:
	*full = true;
fault:
	*to++ = (struct tl_item){ .what = TL_ITEM_CUT };
	return to;
}

/* The name of the innermost function. */
TL_INLINE struct python_text python_walk_name(struct python_walk *w)
{
	for (u32 left = PYTHON_FEW_FRAMES; w->frame && left; left--) {
		const u64 frame = TL_USER_OBJECT(w->frame), code = python_frame_code(w, frame);

		if (!code)
			break;
		if (code != 1)
			return python_string(w->py, PYTHON_WORD(code + w->py->code_name));
		w->frame = PYTHON_WORD(frame + w->py->frame_previous);
	}
fault:
	return (struct python_text){ 0 };
}

#endif
