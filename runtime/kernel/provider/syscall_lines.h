/* The tables that say, by number, which handlers a system call runs. */
#ifndef TL_PROVIDER_SYSCALL_LINES_H
#define TL_PROVIDER_SYSCALL_LINES_H

#include "abi/target.h"
#include "kernel/provider/syscall_slots.h"
#include "arch/x86_64/machine/syscall.h"

#define SOURCES_IN_ORDER 0x050403020100

struct step {
	const struct tl_probe *probe; /* NULL at the end of a list */
	u32 data_at;		      /* in the slot, or 0 if it keeps nothing from the entry */
	bool is_any;
	u8 early; /* bit N: what argument N points to has to be in before the handler starts */
};

/* What one call runs. Those with no probe of their own share a line. */
struct line {
	struct step *entries, *returns;
	struct line *selected; /* the next of the calls that this number's first argument picks */
	struct line *next;
	size_t bytes;
	u64 sources;
	u32 selector;
	bool kept;   /* each call has a slot */
	bool sought; /* a call that returns with this number is likely to have one */
	bool writes;
	bool careful;	      /* some entry reads user memory or writes */
	bool careful_returns; /* some return reads user memory */
	atomic64_t *missed;   /* of one of its probes */
	struct step steps[];
};

/* By whether the call is a 32-bit one, and by its number. NULL where there is nothing to do. */
static struct line *entry_lines[2][TL_SYSCALL_NUMBERS] __read_mostly;
static struct line *exit_lines[2][TL_SYSCALL_NUMBERS] __read_mostly;
/* Whether either kind of call has a line. Most have none, and need not ask which kind they are. */
static bool entry_numbers[TL_SYSCALL_NUMBERS] __read_mostly;
static bool exit_numbers[TL_SYSCALL_NUMBERS] __read_mostly;
static struct line *all_lines, *shared_line;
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

static u8 argument_format(const struct tl_probe *probe, u32 index)
{
	return probe->parameters[TL_SYSCALL_FORMATS] >> index * BITS_PER_BYTE &
	       (TL_ARGUMENT_NARROW - 1);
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
	if (call_is_exec(number, is_compat) || call_is_sigreturn(number, is_compat))
		line->kept |= !!line->returns->probe;
	if (!call_is_exit(number, is_compat))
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
	struct line **link = &entry_lines[key_is_compat(call)][call.number];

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

	shared_line = line_create((union tl_syscall_key){ .number = TL_SYSCALL_NONE });
	if (!shared_line)
		return -ENOMEM;
	for (u32 i = 0; i < hook_count && !err; i++)
		if (!(key_of(&all_hooks[i]).flags & TL_SYSCALL_ANY))
			err = line_add(key_of(&all_hooks[i]));
	for (u32 i = 0; i < TL_SYSCALL_NONE * 2 && !err; i++)
		if (call_is_exec(i / 2, i % 2) || call_is_exit(i / 2, i % 2) ||
		    call_is_sigreturn(i / 2, i % 2))
			err = line_add((union tl_syscall_key){
				.number = i / 2, .flags = i % 2 ? TL_SYSCALL_COMPAT : 0 });
	return err;
}

/* What the lines need, all told. */
struct needs {
	bool entries, returns, slots;
	bool exec_slots, sigreturn_slots;
};

static void number_finish(u32 number, bool is_compat, struct needs *needs)
{
	struct line **entry = &entry_lines[is_compat][number],
		    **exit = &exit_lines[is_compat][number];
	struct line *line = *entry ?: shared_line;

	for (const struct line *each = line; each; each = each->selected)
		line->sought |= each->kept;
	*entry = line->entries->probe || line->kept || line->selected ? line : NULL;
	*exit = line->returns->probe || line->sought ? line : NULL;
	needs->entries |= !!*entry;
	needs->returns |= !!*exit;
	needs->slots |= line->sought;
	needs->exec_slots |= line->kept && call_is_exec(number, is_compat);
	needs->sigreturn_slots |= line->kept && call_is_sigreturn(number, is_compat);
}

/* Has a return with this number look for its slot, which knows what call it was. */
static int number_redirect(u32 number, bool is_compat)
{
	struct line *line = line_create((union tl_syscall_key){ .number = TL_SYSCALL_NONE });

	if (!line)
		return -ENOMEM;
	line->sought = true;
	exit_lines[is_compat][number] = line;
	return 0;
}

static int numbers_finish(struct needs *needs)
{
	int err = 0;

	for (u32 i = 0; i < TL_SYSCALL_NUMBERS * 2; i++)
		number_finish(i / 2, i % 2, needs);
	for (u32 is_compat = 0; is_compat < 2 && !err; is_compat++) {
		if (needs->exec_slots)
			err = number_redirect(number_after_exec(is_compat), is_compat);
		if (needs->sigreturn_slots && !err)
			err = number_redirect(NUMBER_AFTER_SIGRETURN, is_compat);
	}
	for (u32 i = 0; i < TL_SYSCALL_NUMBERS; i++) {
		entry_numbers[i] = entry_lines[false][i] || entry_lines[true][i];
		exit_numbers[i] = exit_lines[false][i] || exit_lines[true][i];
	}
	return err;
}

#endif
