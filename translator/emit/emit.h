/* The module's back end, which prints the IR's kernel half as C over runtime/abi. */
#ifndef TRANSLATOR_EMIT_EMIT_H
#define TRANSLATOR_EMIT_EMIT_H

#include "translator/emit/attach.h"
#include "translator/ir/ir.h"

struct printer {
	struct unit *u;
	const struct ir_program *program;
	GString *out;
	int indent;
	const struct ir_routine *routine; /* that is being printed */
	struct range line;		  /* of the script, as the compiler was last told */
	size_t counted, lines;		  /* so many bytes of `out` have so many lines */
	unsigned *handlers;		  /* the number of each probe's function */
};

/* text.c: lines, literals and names. */
#define put(p, ...) g_string_append_printf((p)->out, __VA_ARGS__)
#define c_text(p, ...) arena_printf((p)->u->arena, __VA_ARGS__)
void line(struct printer *p, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A line that ends in an opening brace, and the closing one. */
void line_open(struct printer *p, const char *head);
void line_close(struct printer *p);
/* Tells the compiler that what follows is from the script, or is ours again. */
void line_from_script(struct printer *p, struct range range);
void line_resume(struct printer *p);

/* Adds text as it is spelt inside a literal. */
void c_escape(GString *out, const char *text);
const char *c_string(struct printer *p, const char *text);
const char *c_number(struct printer *p, int64_t number);
const char *c_type(enum tl_kind kind);
const char *c_slot(struct printer *p, const struct ir_slot *slot);
const char *c_value(struct printer *p, struct ir_value v);
const char *c_store(struct printer *p, const struct variable *global);
const char *c_description(struct printer *p, const struct variable *global);
const char *c_function(struct printer *p, const struct ir_routine *function);

/* code.c */
void emit_block(struct printer *p, const struct ir_block *block);
/* The instruction's way out, if it has one and the context has an error. */
void emit_check(struct printer *p, const struct ir *in);

/* embedded.c */
void emit_embedded_prelude(struct printer *p);
void emit_embedded_function(struct printer *p, const struct ir *in);
void emit_embedded_expr(struct printer *p, const struct ir *in);

/* routine.c. The first fills in p->handlers, and returns how many instructions there are to print.
 */
size_t routines_plan(struct printer *p);
void emit_routines(struct printer *p);

/* tables.c, probes.c and filters.c: the data by which the runtime knows the script. */
void emit_globals(struct printer *p);
void emit_module(struct printer *p);
void emit_probes(struct printer *p);
void emit_filters(struct printer *p);

#endif
