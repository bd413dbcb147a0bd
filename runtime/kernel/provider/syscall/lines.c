#include "kernel/provider/syscall/lines.h"

#include "kernel/arch.h"
#include "kernel/provider/syscall/slots.h"

struct lines tl_lines __read_mostly;

static struct line *all_lines;
static struct tl_hook *all_hooks;
static u32 hook_count;
static size_t most_data_bytes;

static union tl_syscall_key key_of(const struct tl_hook *hook)
{
	return (union tl_syscall_key){ hook->probe->parameters[TL_SYSCALL_KEY] };
}

static bool key_is_compat(union tl_syscall_key key)
{
	return key.flags & TL_SYSCALL_COMPAT;
}

static bool hook_is_on(const struct tl_hook *hook, union tl_syscall_key call)
{
	union tl_syscall_key key = key_of(hook);

	return key.flags & TL_SYSCALL_ANY ||
	       (key.number == call.number && key.selector == call.selector &&
		key_is_compat(key) == key_is_compat(call));
}

static u8 early_arguments(const struct tl_probe *probe)
{
	u8 early = 0;

	for (u32 i = 0; probe->parameters[TL_SYSCALL_READS_LATE] && i < TL_SYSCALL_ARGUMENTS; i++)
		early |= tl_format_is_pointer(argument_format(probe, i)) << i;
	return early;
}

/* Lists the entries or the returns, in the script's order, and gives what follows the list. */
static struct step *steps_fill(struct line *line, union tl_syscall_key call, struct step *step,
			       u32 returning)
{
	size_t data_bytes = 0;

	for (const struct tl_hook *hook = all_hooks; hook < all_hooks + hook_count; hook++) {
		const struct tl_probe *probe = hook->probe;
		u32 flags = key_of(hook).flags, bytes = probe->parameters[TL_ENTRY_BYTES];

		if (!hook_is_on(hook, call) || (flags & TL_SYSCALL_RETURN) != returning)
			continue;
		*step++ = (struct step){ probe, bytes ? sizeof(struct slot) + data_bytes : 0,
					 flags & TL_SYSCALL_ANY, early_arguments(probe) };
		data_bytes += bytes;
		if (!(flags & TL_SYSCALL_ANY))
			line->sources = probe->parameters[TL_SYSCALL_SOURCES];
		line->missed = hook->state;
		line->kept |= returning && (bytes || !(flags & TL_SYSCALL_ANY));
		line->writes |= !returning && flags & TL_SYSCALL_WRITES;
		line->careful |= line->writes || (!returning && probe->retried);
		line->careful_returns |= returning && probe->retried;
	}
	most_data_bytes = max(most_data_bytes, data_bytes);
	return step + 1;
}

/* Calls that do not come back as they went in. */
static void line_adapt(struct line *line, u32 number, bool is_compat)
{
	enum tl_call_fate fate = tl_call_fate(number, is_compat);

	if (fate == TL_CALL_EXECS || fate == TL_CALL_RESTORES)
		line->kept |= !!line->returns->probe;
	if (fate != TL_CALL_EXITS)
		return;
	line->kept = false;
	line->returns->probe = NULL;
	for (struct step *from = line->entries, *to = from; (*to = *from).probe; from++)
		to += !from->data_at;
}

static struct line *line_create(union tl_syscall_key call)
{
	size_t steps = 2, bytes;
	struct line *line;

	for (u32 i = 0; i < hook_count; i++)
		steps += hook_is_on(&all_hooks[i], call);
	bytes = struct_size(line, steps, steps);
	line = tl_memory_alloc(bytes, NUMA_NO_NODE);
	if (!line)
		return NULL;
	line->next = all_lines;
	all_lines = line;
	line->bytes = bytes;
	line->selector = call.selector;
	line->sources = SOURCES_IN_ORDER;
	line->entries = line->steps;
	line->returns = steps_fill(line, call, line->entries, 0);
	steps_fill(line, call, line->returns, TL_SYSCALL_RETURN);
	if (call.number != TL_SYSCALL_NONE)
		line_adapt(line, call.number, key_is_compat(call));
	return line;
}

/* Gives the call a line of its own, behind one for its number if it has a selector. */
static int line_add(union tl_syscall_key call)
{
	union tl_syscall_key whole = { .number = call.number, .flags = call.flags };
	struct line **link = &tl_lines.entries[key_is_compat(call)][call.number];

	if (!*link)
		*link = line_create(whole);
	if (!*link)
		return -ENOMEM;
	while (*link && (*link)->selector != call.selector)
		link = &(*link)->selected;
	if (!*link)
		*link = line_create(call);
	return *link ? 0 : -ENOMEM;
}

static int lines_create(void)
{
	int err = 0;

	tl_lines.shared = line_create((union tl_syscall_key){ .number = TL_SYSCALL_NONE });
	if (!tl_lines.shared)
		return -ENOMEM;
	for (u32 i = 0; i < hook_count && !err; i++)
		if (!(key_of(&all_hooks[i]).flags & TL_SYSCALL_ANY))
			err = line_add(key_of(&all_hooks[i]));
	for (u32 i = 0; i < TL_SYSCALL_NONE * 2 && !err; i++)
		if (tl_call_fate(i / 2, i % 2) != TL_CALL_RETURNS)
			err = line_add((union tl_syscall_key){
				.number = i / 2, .flags = i % 2 ? TL_SYSCALL_COMPAT : 0 });
	return err;
}

/* Returns the bit of its fate, if its calls are kept. */
static u32 number_finish(u32 number, bool is_compat, struct needs *needs)
{
	struct line **entry = &tl_lines.entries[is_compat][number],
		    **exit = &tl_lines.exits[is_compat][number];
	struct line *line = *entry ?: tl_lines.shared;

	for (const struct line *each = line; each; each = each->selected)
		line->sought |= each->kept;
	*entry = line->entries->probe || line->kept || line->selected ? line : NULL;
	*exit = line->returns->probe || line->sought ? line : NULL;
	needs->entries |= !!*entry;
	needs->returns |= !!*exit;
	needs->slots |= line->sought;
	return line->kept << tl_call_fate(number, is_compat);
}

/* Has the return of such a call look for its slot, which knows what call it was. */
static int fate_redirect(enum tl_call_fate fate, bool is_compat)
{
	struct line *line = line_create((union tl_syscall_key){ .number = TL_SYSCALL_NONE });

	if (!line)
		return -ENOMEM;
	line->sought = true;
	tl_lines.exits[is_compat][tl_call_number_after(fate, is_compat)] = line;
	return 0;
}

static int numbers_finish(struct needs *needs)
{
	u32 kept = 0;
	int err = 0;

	for (u32 i = 0; i < TL_SYSCALL_NUMBERS * 2; i++)
		kept |= number_finish(i / 2, i % 2, needs);
	for (u32 is_compat = 0; is_compat < 2 && !err; is_compat++) {
		if (kept & BIT(TL_CALL_EXECS))
			err = fate_redirect(TL_CALL_EXECS, is_compat);
		if (kept & BIT(TL_CALL_RESTORES) && !err)
			err = fate_redirect(TL_CALL_RESTORES, is_compat);
	}
	for (u32 i = 0; i < TL_SYSCALL_NUMBERS; i++) {
		tl_lines.has_entry[i] = tl_lines.entries[false][i] || tl_lines.entries[true][i];
		tl_lines.has_exit[i] = tl_lines.exits[false][i] || tl_lines.exits[true][i];
	}
	return err;
}

int tl_lines_create(struct tl_hook *hooks, u32 count, struct needs *needs)
{
	int err;

	all_hooks = hooks;
	hook_count = count;
	err = lines_create() ?: numbers_finish(needs);
	needs->data_bytes = most_data_bytes;
	return err;
}

void tl_lines_destroy(void)
{
	while (all_lines) {
		struct line *line = all_lines;

		all_lines = line->next;
		tl_memory_free(line, line->bytes);
	}
}
