/*
 * @entry. A handler at the function's entry leaves each number in the data that the provider
 * keeps for that call, so nested and recursive calls need no bookkeeping here. A string goes in an
 * array, under the data's address, which no other call in progress has.
 */
#include "abi/target.h"
#include "translator/passes.h"
#include "translator/provider/site.h"
#include "translator/variables/reduction.h"

struct hoist {
	struct unit *u;
	struct probe *probe, *entry;
	int64_t bytes;
	int strings;
	LIST(struct variable) arrays; /* every handler's Nth string goes in the Nth of these */
};

static struct expr *typed(struct expr *e, enum type type)
{
	e->type = type;
	return e;
}

static struct expr *data_address(const struct hoist *h, struct range range, int64_t offset)
{
	struct expr *data = expr_argument(h->u, h->probe->site->scope->data_argument);

	data->range = range;
	return expr_with(h->u, OP_ADD, data, offset);
}

/* A load, or with a value a store. */
static struct expr *data_access(const struct hoist *h, struct range range, int64_t offset,
				struct expr *value)
{
	struct expr *e = expr_make(h->u, value ? EXPR_STORE : EXPR_LOAD, range,
				   data_address(h, range, offset), value, NULL);

	e->access = (struct access){ SPACE_FRAME, sizeof(int64_t), true };
	return typed(e, TYPE_LONG);
}

static struct expr *string_row(const struct hoist *h, struct range range, struct variable *array)
{
	struct expr *row = expr_variable(h->u, range, array);

	list_add(h->u->arena, &row->args, data_address(h, range, 0));
	return row;
}

static struct variable *string_array_next(struct hoist *h, struct range range)
{
	struct unit *u = h->u;
	struct variable *array;

	if (h->strings++ < h->arrays.count)
		return h->arrays.items[h->strings - 1];
	array = arena_make(u->arena, struct variable,
			   arena_printf(u->arena, "__entry%d", u->globals.count), range,
			   TYPE_STRING, .is_global = true, .is_synthetic = true, .key_count = 1,
			   .key_types = { TYPE_LONG });
	list_add(u->arena, &h->arrays, array);
	list_add(u->arena, &u->globals, array);
	return array;
}

static void entry_append(struct hoist *h, struct expr *e)
{
	const struct probe *probe = h->probe;

	if (!h->entry)
		h->entry =
			arena_make(h->u->arena, struct probe, probe->site, probe->name,
				   probe->range, .body = stmt_new(h->u, STMT_BLOCK, probe->range));
	list_add(h->u->arena, &h->entry->body->stmts, stmt_of(h->u, STMT_EXPR, e->range, e));
}

/* The temporaries of an operand go with it. */
static void local_move(struct expr *e, void *data)
{
	struct hoist *h = data;
	int kept = 0;

	if (e->kind != EXPR_VARIABLE)
		return;
	list_each(local, &h->probe->locals) {
		if (local == e->variable)
			list_add(h->u->arena, &h->entry->locals, local);
		else
			h->probe->locals.items[kept++] = local;
	}
	h->probe->locals.count = kept;
}

static void operand_hoist(struct expr *e, void *data)
{
	struct hoist *h = data;
	struct range range = e->range;
	struct expr *value;

	if (!e->at_entry)
		return;
	value = e->args.items[0];
	if (value->type == TYPE_STRING) {
		struct variable *array = string_array_next(h, range);

		entry_append(h, typed(expr_make(h->u, EXPR_ASSIGN, range,
						string_row(h, range, array), value, NULL),
				      TYPE_STRING));
		*e = *string_row(h, range, array);
	} else {
		entry_append(h, data_access(h, range, h->bytes, value));
		*e = *data_access(h, range, h->bytes, NULL);
		h->bytes += sizeof(int64_t);
	}
	expr_walk(value, &(struct visitor){ .after_expr = local_move, .data = h });
}

/* Returns the probe for the entry, or NULL if none is needed. */
static struct probe *probe_split(struct hoist *h, struct probe *probe)
{
	struct unit *u = h->u;

	*h = (struct hoist){
		.u = u, .probe = probe, .bytes = sizeof(int64_t), .arrays = h->arrays
	};
	stmt_walk(probe->body, &(struct visitor){ .after_expr = operand_hoist, .data = h });
	if (!h->entry)
		return NULL;
	if (h->bytes > TL_ENTRY_MAX_BYTES)
		diag_error(
			u, probe->range,
			"this handler keeps too many values from the function's entry; read each "
			"into a variable once");
	entry_append(h, data_access(h, probe->range, 0, expr_number(u, probe->range, 1)));
	probe->pair = h->entry->pair =
		arena_make(u->arena, struct probe_pair, h->entry, probe, h->bytes);
	return h->entry;
}

bool hoist_entries(struct unit *u)
{
	__typeof__(u->probes) probes = { 0 };
	struct hoist h = { .u = u };

	list_each(probe, &u->probes) {
		const struct scope *scope = probe->site->scope;
		struct probe *entry = scope && scope->returns ? probe_split(&h, probe) : NULL;

		if (entry)
			list_add(u->arena, &probes, entry);
		list_add(u->arena, &probes, probe);
	}
	u->probes = probes;
	return !u->errors;
}
