/* The user half's back end, which writes the IR as data for staprun: abi/bytecode.h. */
#ifndef TRANSLATOR_BYTECODE_BYTECODE_H
#define TRANSLATOR_BYTECODE_BYTECODE_H

#include "abi/bytecode.h"
#include "translator/ir/ir.h"

/* Everything in it is known by its offset. The script is at 0, so that is no other's. */
struct writer {
	struct unit *u;
	const struct ir_program *program;
	GByteArray *data;
	GArray *pointers; /* the offsets of those in the data */
	size_t stores;
	size_t routines[IR_ROLES];
	size_t current; /* the routine that is being written */
};

/* data.c. Without bytes, it adds zeroes. */
size_t data_add(struct writer *w, const void *bytes, size_t size);
size_t data_add_text(struct writer *w, const char *text);
/* Makes the pointer at `offset` point to `target`, unless that is 0. */
void data_point(struct writer *w, size_t offset, size_t target);

/* It is good until something else is added. */
#define DATA(w, type, offset) ((type *)((w)->data->data + (offset)))
#define POINT(w, type, offset, member, target) \
	data_point(w, (offset) + offsetof(type, member), target)

static inline size_t routine_offset(const struct writer *w, const struct ir_routine *r)
{
	return w->routines[r->role] + r->number * sizeof(struct tl_routine);
}

static inline size_t store_offset(const struct writer *w, unsigned id)
{
	return w->stores + id * sizeof(struct tl_store);
}

/* routine.c */
void routine_write(struct writer *w, const struct ir_routine *r);
/* format.c: gives the struct tl_printer at this offset a format, if that can do all of its work. */
void format_write(struct writer *w, const struct ir_routine *printer, size_t at);

#endif
