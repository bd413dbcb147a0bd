/* Lowers a whole script, and sums up what its halves need of their runtimes. */
#include "translator/lower/lower.h"
#include "translator/passes.h"
#include "translator/tree/known.h"

static unsigned debut_number(struct lowering *l, const struct routine *handler)
{
	unsigned number;

	if (!handler->probe->spelled || handler->kind != HANDLER_EVENT)
		return 0;
	number = 1 + numbering_add_text(l->u->arena, &l->program->debuts, handler->probe->spelled);
	return number <= TL_DEBUTS ? number : 0;
}

static void probe_add(struct lowering *l, struct probe *probe)
{
	struct ir_probe *added = arena_new(l->u->arena, struct ir_probe);
	const struct routine *handler = probe->plan;
	const struct routine_code *user = handler->code[HALF_USER];
	const struct routine_code *kernel = (handler->step ?: handler)->code[HALF_KERNEL];

	added->probe = probe;
	added->position = position_number(l, probe->range);
	added->debut = debut_number(l, handler);
	added->code[HALF_USER] = user ? user->ir : NULL;
	if (kernel) {
		added->code[HALF_KERNEL] = kernel->ir;
		list_each(text, &kernel->texts)
			list_add(l->u->arena, &added->texts, text);
	}
	list_add(l->u->arena, &l->program->probes, added);
}

static bool needs_kernel_half(const struct lowering *l)
{
	list_each(handler, &l->u->plan->handlers) {
		enum tl_trigger trigger = handler->probe->site->trigger;

		/* Only the kernel can make a file in /proc. */
		if (handler_is_in_kernel(handler) || trigger == TL_TRIGGER_PROCFS_READ ||
		    trigger == TL_TRIGGER_PROCFS_WRITE)
			return true;
	}
	return l->program->routines[HALF_KERNEL][IR_SERVICE].count > 0;
}

/* What embedded C prints is one string. */
static const struct ir_routine *c_printer_lower(struct lowering *l)
{
	struct format_piece piece = { .conversion = 's',
				      .width = FORMAT_ABSENT,
				      .precision = FORMAT_ABSENT };
	struct format format = { 0 };
	struct expr print = { .kind = EXPR_PRINT, .type = TYPE_VOID, .format = &format };

	list_add(l->u->arena, &format.pieces, &piece);
	list_add(l->u->arena, &print.args, &print);
	return lower_service(
		l, HALF_USER, &print,
		&(struct value){ .ir = { .origin = IR_SLOT, .kind = TL_KIND_string } });
}

static bool script_calls(const struct unit *u, enum known known)
{
	list_each(function, &u->functions)
		if (function_is(function, known))
			return true;
	return false;
}

/* A container's name is a user token too, but it needs nothing of processes. */
static bool names_user_addresses(const struct unit *u)
{
	list_each(function, &u->functions)
		if (function->traits & TRAIT_USER_SYMBOL &&
		    !function_is(function, KNOWN_CONTAINER_FACT))
			return true;
	return false;
}

/* A report that names user addresses needs what processes map to be followed, as a token does. */
static unsigned token_kinds(const struct lowering *l)
{
	unsigned traits = l->kernel_deeds, kinds = l->u->plan->naming;

	list_each(handler, &l->u->plan->handlers) {
		traits |= handler->deeds & TRAIT_USER_SYMBOL;
		if (!handler->in_kernel && handler->deeds & TRAIT_USER_SYMBOL)
			kinds |= TL_NAMES_NUMBERS;
	}
	if (traits & TRAIT_SYMBOL)
		kinds |= 1u << TL_TOKEN_KERNEL_SYMBOL | 1u << TL_TOKEN_KERNEL_STACK;
	if (script_calls(l->u, KNOWN_PYTHON_FUNCTION))
		kinds |= TL_NAMES_PYTHON;
	if (kinds & TL_NAMES_PYTHON || (traits & TRAIT_USER_SYMBOL && names_user_addresses(l->u)))
		kinds |= 1u << TL_TOKEN_USER_SYMBOL | 1u << TL_TOKEN_USER_STACK;
	if (traits & TRAIT_SNAPSHOT)
		kinds |= 1u << TL_TOKEN_USER_SNAPSHOT;
	return kinds;
}

static void program_sum_up(struct lowering *l)
{
	struct ir_program *program = l->program;

	settings_size_scratch(l);
	program->tokens = token_kinds(l);
	program->kernel_prints = l->kernel_deeds & DOES_PRINT;
	program->kernel_uses_state = l->kernel_deeds & TRAIT_STATE;
	program->calls_in_target = script_calls(l->u, KNOWN_IN_TARGET);
	program->has_kernel_half = needs_kernel_half(l);
	if (program->has_kernel_half && (l->has_embedded_c || l->u->embedded.count))
		program->c_printer = c_printer_lower(l);
}

const struct ir_program *lower_program(struct unit *u)
{
	struct lowering l = { .u = u, .program = arena_new(u->arena, struct ir_program) };

	if (!settings_read(&l))
		return NULL;
	list_each(global, &u->globals)
		if (global->wraps && !global->size)
			global->plan->description.size = l.settings.wrap_rows;
	l.wants_groups = script_calls(u, KNOWN_MATCHED) || script_calls(u, KNOWN_NGROUPS);
	lower_functions(&l, HALF_KERNEL);
	lower_functions(&l, HALF_USER);
	list_each(handler, &u->plan->handlers)
		if (handler->kind != HANDLER_NEVER)
			lower_handler(&l, handler);
	list_each(probe, &u->probes)
		probe_add(&l, probe);
	lower_filters(u, &l.program->filters);
	program_sum_up(&l);
	return l.program;
}
