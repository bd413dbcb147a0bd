/* The tests of preprocessor conditionals: comparisons joined by && and ||, with no brackets. */
#include "translator/arch/arch.h"
#include "translator/front/preprocess.h"
#include "translator/kernel/kernel.h"
#include "translator/tree/tree.h"

#include <fnmatch.h>
#include <string.h>

enum operand_kind {
	OPERAND_NUMBER,
	OPERAND_STRING,
	OPERAND_NAME,	 /* equal to a pattern, or not */
	OPERAND_VERSION, /* ordered, or equal to a pattern */
	OPERAND_CONFIG,	 /* a name, or a number when it is compared with one */
};

struct operand {
	enum operand_kind kind;
	const char *text;
	int64_t number;
	struct range range;
};

static const char *const test_names[] = {
	"arch",	   "guru_mode",		  "kernel_v",	 "kernel_vr",
	"runtime", "systemtap_privilege", "systemtap_v",
};

static struct operand config_read(struct preprocessor *pp, const struct token *name)
{
	const char *value = kernel_config(pp->u, name->text);

	if (!value) {
		preprocessor_fail(pp, name->range,
				  "the configuration of kernel %s is missing; install its headers, "
				  "or choose a kernel with -r",
				  pp->u->kernel->release);
		value = "";
	}
	return (struct operand){ .kind = OPERAND_CONFIG,
				 .text = value,
				 .number = g_ascii_strtoll(value, NULL, 0) };
}

static void name_refuse(struct preprocessor *pp, const struct token *name)
{
	struct suggestion suggestion = { .wanted = name->text };

	for (size_t i = 0; i < G_N_ELEMENTS(test_names); i++)
		suggestion_offer(&suggestion, test_names[i]);
	preprocessor_fail(pp, name->range, "a conditional cannot test '%s'%s", name->text,
			  suggestion.best ? suggestion_hint(pp->u, &suggestion, "")
					  : "; it tests literals, arguments, kernel_v, arch, "
					    "CONFIG_* and the like");
}

static struct operand name_read(struct preprocessor *pp, const struct token *token)
{
	const struct options *options = pp->u->options;
	const char *name = token->text, *release = pp->u->kernel->release;
	struct operand version = { .kind = OPERAND_VERSION }, word = { .kind = OPERAND_NAME };

	if (g_str_has_prefix(name, "CONFIG_"))
		return config_read(pp, token);
	if (!strcmp(name, "guru_mode"))
		return (struct operand){ .kind = OPERAND_NUMBER, .number = options->guru };
	if (!strcmp(name, "kernel_vr"))
		version.text = release;
	else if (!strcmp(name, "kernel_v"))
		version.text = arena_strndup(pp->u->arena, release, strcspn(release, "-"));
	else if (!strcmp(name, "systemtap_v"))
		version.text = options->compatible ? options->compatible : LANGUAGE_VERSION;
	else if (!strcmp(name, "arch"))
		word.text = pp->u->arch->name;
	else if (!strcmp(name, "runtime"))
		word.text = "kernel";
	else if (!strcmp(name, "systemtap_privilege"))
		word.text = "stapdev";
	else
		name_refuse(pp, token);
	return version.text ? version : word;
}

static struct operand operand_read(struct preprocessor *pp, struct token token)
{
	struct operand operand = { .kind = OPERAND_NUMBER };
	bool negative = token.kind == '-';

	if (negative)
		token = preprocessor_next(pp);
	if (token.kind == TOKEN_NUMBER) {
		uint64_t value = number_parse(pp->u, token.range, token.text);

		operand.number = (int64_t)(negative ? -value : value);
	} else if (token.kind == TOKEN_STRING && !negative) {
		operand = (struct operand){ .kind = OPERAND_STRING, .text = token.text };
	} else if (token.kind == TOKEN_NAME && !negative) {
		operand = name_read(pp, &token);
	} else {
		preprocessor_expected(pp, &token, "a number, a string or a name to compare");
	}
	operand.range = token.range;
	return operand;
}

/* Less than, equal to or greater than 0, as `left` is to `right`. */
static int operands_order(struct preprocessor *pp, const struct operand *left, enum op op,
			  const struct operand *right)
{
	struct range range = range_join(left->range, right->range);
	bool equality = op == OP_EQUAL || op == OP_NOT_EQUAL;
	bool left_number = left->kind == OPERAND_NUMBER || left->kind == OPERAND_CONFIG;
	bool right_number = right->kind == OPERAND_NUMBER || right->kind == OPERAND_CONFIG;

	if (left->kind == OPERAND_CONFIG && right->kind == OPERAND_CONFIG && equality)
		return strcmp(left->text, right->text);
	if (left_number && right_number)
		return (left->number > right->number) - (left->number < right->number);
	if (left->kind == OPERAND_NUMBER || right->kind == OPERAND_NUMBER) {
		preprocessor_fail(pp, range, "a conditional cannot compare a string with a number");
		return 0;
	}
	if (left->kind == OPERAND_STRING)
		return strcmp(left->text, right->text);
	if (equality)
		return fnmatch(right->text, left->text, FNM_NOESCAPE);
	if (left->kind != OPERAND_VERSION)
		preprocessor_fail(pp, range, "these can only be compared with '==' or '!='");
	return strverscmp(left->text, right->text);
}

static bool comparison_read(struct preprocessor *pp)
{
	struct operand left = operand_read(pp, preprocessor_next(pp));
	struct token sign = preprocessor_next(pp);

	if (sign.kind != TOKEN_COMPARE)
		preprocessor_expected(pp, &sign, "a comparison such as '==' or '<'");

	struct operand right = operand_read(pp, preprocessor_next(pp));

	return !pp->failed && op_holds(sign.op, operands_order(pp, &left, sign.op, &right));
}

/* Passes over a comparison that cannot matter, and so may name an argument that was not given. */
static struct token comparison_skip(struct preprocessor *pp)
{
	int depth = pp->conditional_count;
	struct token token;

	do
		token = preprocessor_next(pp);
	while (token.kind != TOKEN_AND && token.kind != TOKEN_OR && token.kind != TOKEN_PP_THEN &&
	       token.kind != TOKEN_END && pp->conditional_count >= depth);
	return token;
}

bool condition_read(struct preprocessor *pp)
{
	bool any = false, all = true;
	struct token token;

	do {
		if (any || !all) {
			token = comparison_skip(pp);
		} else {
			all = comparison_read(pp);
			token = preprocessor_next(pp);
		}
		if (token.kind != TOKEN_AND) {
			any |= all;
			all = true;
		}
	} while (token.kind == TOKEN_AND || token.kind == TOKEN_OR);
	if (token.kind != TOKEN_PP_THEN)
		preprocessor_expected(pp, &token, "'%?' after the conditional's test");
	return any;
}
