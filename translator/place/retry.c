/* Which handlers may be abandoned at an absent user page, and run again once it is in. */
#include "translator/place/plan.h"
#include "translator/tree/known.h"
#include "translator/tree/tree.h"

struct course {
	bool reads, has_effect, reads_late;
	GHashTable *functions; /* the course of each that has been met */
};

static void mark_retried(struct routine *r, void *unused G_GNUC_UNUSED)
{
	r->retried = true;
}

static void course_extend(struct course *course, struct course next)
{
	course->reads_late |= next.reads_late || (next.reads && course->has_effect);
	course->reads |= next.reads;
	course->has_effect |= next.has_effect;
}

static void course_follow(struct course *course, struct stmt *body);

static struct course function_course(GHashTable *functions, struct function *function)
{
	struct course *course = g_hash_table_lookup(functions, function);

	if (course)
		return *course;
	course = g_new0(struct course, 1);
	course->functions = functions;
	g_hash_table_insert(functions, function, course);
	if (function->body) {
		course_follow(course, function->body);
		return *course;
	}
	/* A system call's arguments are never in memory. */
	course->reads =
		function->traits & TRAIT_PAGES && !function_is(function, KNOWN_REGISTER_ARGUMENT);
	course->has_effect = !(function->traits & TRAIT_PURE);
	return *course;
}

static bool is_script_global(const struct expr *e)
{
	return e->variable->is_global && !e->variable->is_synthetic;
}

static void expr_note(struct expr *e, void *data)
{
	struct course *course = data;

	if (e->kind == EXPR_CALL)
		course_extend(course, function_course(course->functions, e->function));
	else if (e->kind == EXPR_LOAD)
		course_extend(course, (struct course){ .reads = e->access.space == SPACE_USER });
	else if (e->kind == EXPR_STORE)
		course->has_effect |= e->access.space != SPACE_FRAME;
	else if (expr_own_effect(e) == EFFECT_VARIABLE)
		course->has_effect |= is_script_global(e->args.items[0]);
}

static void stmt_note(struct stmt *s, void *data)
{
	struct course *course = data;

	if (s->kind == STMT_DELETE)
		course->has_effect |= is_script_global(s->expr);
	/* One turn's effect comes before the next turn's read. */
	if (s->kind == STMT_LOOP || s->kind == STMT_FOREACH)
		course->reads_late |= course->reads && course->has_effect;
}

static void course_follow(struct course *course, struct stmt *body)
{
	stmt_walk(body, &(struct visitor){
				.after_stmt = stmt_note, .after_expr = expr_note, .data = course });
}

void retries_decide(struct unit *u)
{
	g_autoptr(GHashTable) functions = g_hash_table_new_full(NULL, NULL, NULL, g_free);

	list_each(handler, &u->plan->handlers) {
		struct course course = { .functions = functions };

		if (handler->kind != HANDLER_EVENT || !(handler->deeds & TRAIT_PAGES) ||
		    !site_may_retry(handler->probe->site))
			continue;
		routine_search(u, handler, 0, mark_retried, NULL);
		course_follow(&course, handler->body);
		handler->reads_late = course.reads_late;
	}
}
