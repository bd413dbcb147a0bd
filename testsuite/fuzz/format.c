/* The input is a format. It is parsed, given operands to suit, and written as the runtime would. */
#include "abi/text.h"
#include "core/bytes.h"
#include "testsuite/fuzz/fuzz.h"
#include "testsuite/lib/core_support.h"
#include "translator/tree/tree.h"
#include "translator/tree/unit.h"

static s32 field_size(int size, s32 absent)
{
	if (size == FORMAT_STAR)
		return tl_field_size(random_number());
	return size == FORMAT_ABSENT ? absent : size;
}

static void piece_put(struct tl_text *t, const struct format_piece *piece, struct tl_str string)
{
	struct tl_field field = { field_size(piece->width, 0), field_size(piece->precision, -1),
				  piece->flags, piece->conversion };

	if (!piece->conversion)
		tl_put_bytes(t, piece->text, strlen(piece->text));
	else if (strchr("smM", piece->conversion))
		tl_put_field(t, string, field);
	else
		tl_put_number(t, random_number(), field);
}

/* Each result is the next round's operand, so that fields with symbols in them nest. */
static void format_run(struct expr *e, void *data G_GNUC_UNUSED)
{
	struct tl_context *c = context_fresh();
	struct tl_str string = random_below(2) ? token_make(c, random_word()) : TL_STR("text");

	for (int round = 0; e->format && round < 6; round++) {
		struct tl_text t;

		tl_text_begin(c, &t);
		list_each(piece, &e->format->pieces)
			piece_put(&t, piece, string);
		string = tl_text_finish(&t);
		CHECK(string.length <= tl_limits.string_bytes);
	}
	string = tl_expand(c, string);
	CHECK(tl_str_find(string, 0) == string.length);
}

static void formats_run(struct unit *u)
{
	list_each(probe, &u->probes)
		stmt_walk(probe->body, &(struct visitor){ .after_expr = format_run });
}

/* Returns what follows the conversion that `at` is in. */
static const char *operands_add(GString *script, const char *at)
{
	for (; *at && strchr("-+ #.*l0123456789", *at); at++)
		if (*at == '*')
			g_string_append(script, ", 1");
	if (*at && *at != '%')
		g_string_append(script, *at == 's' ? ", \"\"" : ", 1");
	return *at ? at + 1 : at;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *format = g_strndup(size ? (const char *)data : "", size);
	g_autofree char *quoted = g_strescape(format, NULL);
	g_autoptr(GString) script = g_string_new(NULL);

	g_string_printf(script, "probe timer.profile { printf(\"%s\"", quoted);
	for (const char *at = format; (at = strchr(at, '%'));)
		at = operands_add(script, at + 1);
	g_string_append(script, ") }");
	fuzz_translate(script->str, formats_run);
	return 0;
}
