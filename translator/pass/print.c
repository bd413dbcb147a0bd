#include "translator/pass/print.h"
#include "abi/text.h"
#include "translator/pass/bind.h"
#include "translator/tree/known.h"
#include "translator/tree/tree.h"

#include <string.h>

enum {
	MAX_FIELD = 1 << 20
};

enum lead {
	LEAD_NONE,
	LEAD_FORMAT,
	LEAD_DELIMITER,
};

static const struct printer {
	const char *name;
	enum type type;
	enum lead lead; /* the literal that comes first */
	bool newline;
} printers[] = {
	{ "print", TYPE_VOID, LEAD_NONE, false },
	{ "println", TYPE_VOID, LEAD_NONE, true },
	{ "printf", TYPE_VOID, LEAD_FORMAT, false },
	{ "printd", TYPE_VOID, LEAD_DELIMITER, false },
	{ "printdln", TYPE_VOID, LEAD_DELIMITER, true },
	{ "sprint", TYPE_STRING, LEAD_NONE, false },
	{ "sprintln", TYPE_STRING, LEAD_NONE, true },
	{ "sprintf", TYPE_STRING, LEAD_FORMAT, false },
	{ "sprintd", TYPE_STRING, LEAD_DELIMITER, false },
	{ "sprintdln", TYPE_STRING, LEAD_DELIMITER, true },
};

struct print {
	struct unit *u;
	variable_list *locals; /* NULL if the call is only being checked */
	struct expr *e;
	const struct expr *lead;
};

static void text_add(struct print *p, const char *text)
{
	if (*text)
		format_piece_add(p->u, p->e, 0)->text = arena_strdup(p->u->arena, text);
}

static unsigned flags_parse(const char **at)
{
	static const char letters[] = "-0+ #";
	static const unsigned values[] = { TL_FORMAT_LEFT, TL_FORMAT_ZERO, TL_FORMAT_PLUS,
					   TL_FORMAT_SPACE, TL_FORMAT_ALTERNATE };
	unsigned flags = 0;

	for (const char *letter; **at && (letter = strchr(letters, **at)); ++*at)
		flags |= values[letter - letters];
	return flags;
}

static int field_parse(const char **at, int absent)
{
	int size = 0;

	if (**at == '*') {
		++*at;
		return FORMAT_STAR;
	}
	if (!g_ascii_isdigit(**at))
		return absent;
	for (; g_ascii_isdigit(**at); ++*at)
		size = MIN(size * 10 + **at - '0', MAX_FIELD + 1);
	return size;
}

static bool size_fits_binary(int size)
{
	return size < 0 || size == 1 || size == 2 || size == 4 || size == 8;
}

/* `start` is at a %. Returns what follows the conversion, or NULL after an error. */
static const char *conversion_parse(struct print *p, const char *start)
{
	struct format_piece *piece = format_piece_add(p->u, p->e, 0);
	const char *at = start + 1, *problem = NULL;

	piece->flags = flags_parse(&at);
	piece->width = field_parse(&at, FORMAT_ABSENT);
	if (*at == '.') {
		at++;
		piece->precision = field_parse(&at, 0);
	}
	at += strspn(at, "l");
	piece->conversion = (char)(*at == 'i' ? 'd' : *at);
	if (!*at || !strchr("diuxXopcsbmM", *at))
		problem = "is not a conversion; use one of d i u x X o p c s b m M, or %% for a %";
	else if (piece->width > MAX_FIELD || piece->precision > MAX_FIELD)
		problem = "is too wide; the most is 1048576";
	else if (*at == 'b' &&
		 !size_fits_binary(piece->precision == FORMAT_ABSENT ? piece->width
								     : piece->precision))
		problem = "must write 1, 2, 4 or 8 bytes";
	if (!problem)
		return at + 1;
	diag_error(p->u, p->lead->range, "'%.*s' %s", (int)(at - start) + !!g_ascii_isgraph(*at),
		   start, problem);
	return NULL;
}

static bool format_parse(struct print *p)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (const char *at = p->lead->text; *at;) {
		if (*at != '%' || at[1] == '%') {
			g_string_append_c(text, *at);
			at += 1 + (*at == '%');
			continue;
		}
		text_add(p, text->str);
		g_string_truncate(text, 0);
		at = conversion_parse(p, at);
		if (!at)
			return false;
	}
	text_add(p, text->str);
	return true;
}

static bool format_check_count(struct print *p)
{
	int wanted = 0, given = p->e->args.count;

	list_each(piece, &p->e->format->pieces)
		wanted += piece_argument_count(piece);
	if (wanted != given)
		diag_error(p->u, given > wanted ? p->e->args.items[wanted]->range : p->lead->range,
			   "the format takes %d argument%s, but is given %d", wanted,
			   wanted == 1 ? "" : "s", given);
	return wanted == given;
}

/* Keeps the value of an argument, and returns an expression that reads it again. */
static struct expr *argument_keep(struct print *p, struct expr **argument)
{
	struct unit *u = p->u;
	struct range range = (*argument)->range;
	struct variable *kept = local_add(
		u, p->locals, arena_printf(u->arena, "__size%d", p->locals->count), range);

	kept->is_synthetic = true;
	kept->type = TYPE_LONG;
	*argument =
		expr_make(u, EXPR_ASSIGN, range, expr_variable(u, range, kept), *argument, NULL);
	return expr_variable(u, range, kept);
}

/* %m and %M show as many bytes as the precision says, or else the width, or else one. */
static void memory_read(struct print *p, const struct format_piece *piece, struct expr **address)
{
	struct range range = (*address)->range;
	int size = piece->precision != FORMAT_ABSENT ? piece->precision : piece->width;
	struct expr *count = size == FORMAT_STAR ? argument_keep(p, address - 1)
						 : expr_number(p->u, range, size < 0 ? 1 : size);

	*address =
		call_bind(p->u, known_call(p->u, range, KNOWN_MEMORY_BYTES, *address, count, NULL));
}

static void format_reduce(struct print *p)
{
	int taken = 0;

	if (!format_parse(p) || !format_check_count(p) || !p->locals)
		return;
	list_each(piece, &p->e->format->pieces) {
		taken += piece_argument_count(piece);
		if (piece->conversion == 'm' || piece->conversion == 'M')
			memory_read(p, piece, &p->e->args.items[taken - 1]);
	}
}

static void values_reduce(struct print *p, const struct printer *printer)
{
	if (!p->e->args.count && (p->lead || !printer->newline))
		diag_error(p->u, p->e->range, "'%s' needs something to print", printer->name);
	for (int i = 0; i < p->e->args.count; i++) {
		if (i && p->lead)
			text_add(p, p->lead->text);
		format_piece_add(p->u, p->e, CONVERSION_BY_TYPE);
	}
	if (printer->newline)
		text_add(p, "\n");
}

static bool lead_take(struct print *p, const struct printer *printer)
{
	struct expr *e = p->e;

	if (!e->args.count || e->args.items[0]->kind != EXPR_STRING) {
		diag_error(p->u, e->args.count ? e->args.items[0]->range : e->range,
			   "the %s of '%s' must be a string literal",
			   printer->lead == LEAD_FORMAT ? "format" : "delimiter", printer->name);
		return false;
	}
	p->lead = e->args.items[0];
	memmove(e->args.items, e->args.items + 1, --e->args.count * sizeof(struct expr *));
	return true;
}

static const struct printer *printer_find(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(printers); i++)
		if (!strcmp(printers[i].name, name))
			return &printers[i];
	return NULL;
}

bool print_reduce(struct unit *u, variable_list *locals, struct expr *call)
{
	const struct printer *printer = printer_find(call->text);
	struct print p = { u, locals, call, NULL };

	if (!printer)
		return false;
	call->kind = EXPR_PRINT;
	call->type = printer->type;
	call->format = arena_new(u->arena, struct format);
	if (printer->lead != LEAD_NONE && !lead_take(&p, printer))
		return true;
	if (printer->lead == LEAD_FORMAT)
		format_reduce(&p);
	else
		values_reduce(&p, printer);
	return true;
}

bool print_call_check(struct unit *u, const struct expr *call)
{
	return printer_find(call->text) && print_reduce(u, NULL, expr_clone(u, call, NULL));
}

void print_names_offer(struct suggestion *suggestion)
{
	for (size_t i = 0; i < G_N_ELEMENTS(printers); i++)
		suggestion_offer(suggestion, printers[i].name);
}
