/* The headers of runtime/abi say what each provider makes of its parameters. */
#include "translator/emit/attach.h"

#include "abi/netfilter.h"
#include "abi/target.h"
#include "translator/image/image.h"
#include "translator/place/plan.h"
#include "translator/program/route.h"
#include "translator/provider/syscall_table.h"

#include <string.h>

_Static_assert(!SITE_REGS_ARGUMENT && !TL_USER_REGS && !TL_SYSCALL_REGS, "registers come first");

/* What all the sites of one kind have in common. */
static const struct convention {
	const char *provider;
	enum preemption preemption;
	int words;
	int attempt; /* which of them that is, where a handler may be retried */
} conventions[] = {
	[SITE_TIMER] = { "timer", PREEMPTION_OFF, .words = 1 },
	[SITE_PROFILE] = { "profile", PREEMPTION_OFF, .words = 1 },
	[SITE_PERF] = { "perf", PREEMPTION_OFF, .words = 1 },
	[SITE_WATCHPOINT] = { "watchpoint", PREEMPTION_OFF, .words = 1 },
	[SITE_TRACEPOINT] = { "tracepoint", PREEMPTION_TRACEPOINT, .words = 0 },
	[SITE_NETFILTER] = { "netfilter", PREEMPTION_ON, .words = TL_NETFILTER_ARGUMENTS },
	[SITE_KERNEL_CODE] = { "kprobe", PREEMPTION_ON, .words = 1 },
	[SITE_SYSCALL] = { "syscall", PREEMPTION_TRACEPOINT, TL_SYSCALL_WORDS, TL_SYSCALL_ATTEMPT },
	[SITE_USER_CODE] = { "uprobe", PREEMPTION_ON, TL_USER_WORDS, TL_USER_ATTEMPT },
	[SITE_USER_DATA] = { "process_data", PREEMPTION_ON, .words = TL_USER_WORDS },
	[SITE_PROCESS] = { "process", PREEMPTION_ON, TL_USER_WORDS, TL_USER_ATTEMPT },
};

static bool probe_is_entry(const struct probe *probe)
{
	return probe->pair && probe->pair->at_entry == probe;
}

static void perf_attach(const struct site *site, struct attachment *a)
{
	const struct perf_site *perf = &site->perf;

	a->module = perf->program ?: "";
	a->symbol = site->counter ?: "";
	a->parameters[TL_PERF_TYPE] = perf->type;
	a->parameters[TL_PERF_CONFIG] = perf->config;
	a->parameters[TL_PERF_PERIOD] = perf->frequency ? -perf->frequency : perf->period;
	a->parameters[TL_PERF_TASKS] = perf->tasks;
}

static void watchpoint_attach(struct unit *u, const struct watchpoint_site *watch,
			      struct attachment *a)
{
	if (watch->symbol)
		a->symbol = image_symbol_names(u, image_kernel(u), watch->symbol);
	a->parameters[TL_WATCH_PLACE] = watch->symbol
						? image_locator(u, image_kernel(u), watch->symbol)
						: (int64_t)watch->address;
	a->parameters[TL_WATCH_BYTES] = watch->bytes;
	a->parameters[TL_WATCH_READS] = watch->reads;
}

static void kernel_symbol_attach(struct unit *u, const struct kernel_code_site *code,
				 struct attachment *a)
{
	const struct symbols *symbols = &code->image->symbols;

	if (symbol_is_unique(symbols, code->symbol) && !code->offset) {
		a->symbol = symbol_name(symbols, code->symbol);
		a->parameters[TL_PROBE_FLAGS] |= TL_PROBE_UNIQUE;
	} else {
		a->symbol = image_symbol_names(u, code->image, code->symbol);
	}
	if (strcmp(a->symbol, code->function) != 0)
		a->symbol = arena_printf(u->arena, "%s:%s", code->function, a->symbol);
	a->parameters[TL_PROBE_LOCATOR] = image_locator(u, code->image, code->symbol);
	if (code->symbol->is_cleared && !code->offset)
		a->parameters[TL_PROBE_FLAGS] |= TL_PROBE_CLEARED;
	/* At the entry of an offered function it costs the runtime nothing to see for itself. */
	if (code->known_safe && (code->offset || code->symbol->tracing != TRACING_OFFERED))
		a->parameters[TL_PROBE_FLAGS] |= TL_PROBE_VOUCHED;
}

static void callee_attach(struct unit *u, const struct kernel_code_site *code, struct attachment *a)
{
	const struct kernel_code_site *caller = code->caller;

	a->provider = "callee";
	a->symbol =
		arena_printf(u->arena, "%s:%s:%s:%s", code->function,
			     code->symbol ? image_symbol_names(u, code->image, code->symbol) : "",
			     caller->module, image_symbol_names(u, caller->image, caller->symbol));
	a->parameters[TL_CALLER_LOCATOR] = image_locator(u, caller->image, caller->symbol);
	a->parameters[TL_CALLEE_DEPTH] = code->depth;
}

static void kernel_code_attach(struct unit *u, const struct kernel_code_site *code,
			       struct attachment *a)
{
	a->module = code->module;
	a->symbol = code->function;
	a->parameters[TL_PROBE_OFFSET] = (int64_t)code->offset;
	if (code->symbol)
		kernel_symbol_attach(u, code, a);
	if (code->caller)
		callee_attach(u, code, a);
	if (!code->returns)
		return;
	a->preemption = PREEMPTION_OFF;
	a->argument_count++; /* for the call's data */
	a->parameters[TL_RETURN_MAXACTIVE] = code->maxactive ?: TL_MAXACTIVE_DEFAULT;
}

static void syscall_attach(const struct unit *u, const struct probe *probe, struct attachment *a)
{
	const struct syscall_site *syscall = &probe->site->syscall;
	const struct syscall *call = syscall->call;
	union tl_syscall_key key = { 0 };

	key.number = call ? syscall->number : TL_SYSCALL_NONE;
	key.selector = syscall->selector;
	key.flags = (call ? 0 : TL_SYSCALL_ANY) | (syscall->is_compat ? TL_SYSCALL_COMPAT : 0) |
		    (syscall->returns && !probe_is_entry(probe) ? TL_SYSCALL_RETURN : 0) |
		    (call && u->options->guru ? TL_SYSCALL_WRITES : 0);
	if (call) {
		a->symbol = call->name;
		key.name_length = strlen(call->name);
		a->parameters[TL_SYSCALL_FORMATS] = syscall_formats(call, syscall->is_compat);
		a->parameters[TL_SYSCALL_SOURCES] =
			syscall_sources(call, syscall->is_compat, syscall->sources);
	}
	a->parameters[TL_SYSCALL_KEY] = key.word;
	a->parameters[TL_SYSCALL_READS_LATE] = probe->plan->reads_late;
}

static void processes_attach(struct unit *u, const struct process_choice *choice,
			     const char *function, struct attachment *a)
{
	a->module = choice->file ? choice->file->path : "";
	a->symbol = arena_printf(
		u->arena, "%s:%d %s %s", g_strdelimit(arena_strdup(u->arena, function), ":", '.'),
		choice->pid, choice->file ? program_identity(u, choice->file) : "0 0 0",
		choice->owner && !choice->pid ? choice->owner->path : "");
}

static void user_table_attach(struct unit *u, const struct program *file,
			      const struct user_code_site *code, struct attachment *a)
{
	uint64_t *table = NULL;

	if (code->start) {
		table = arena_array(u->arena, uint64_t, TL_SEMAPHORE_WORDS);
		a->table_words = TL_SEMAPHORE_WORDS;
		table[TL_SEMAPHORE_START] = program_offset(file, code->start, PF_X);
		table[TL_SEMAPHORE_DISTANCE] = code->semaphore - code->start;
	} else if (code->waypoints || code->hops) {
		const struct waypoints *waypoints = code->waypoints ?: &(struct waypoints){ 0 };
		size_t hops = code->hops ? code->hops->len * TL_HOP_WORDS : 0;
		uint64_t *word;

		table = arena_array(u->arena, uint64_t, hops + waypoints->count);
		word = hops ? mempcpy(table, code->hops->data, hops * sizeof(*table)) : table;
		a->table_words = hops + waypoints->count;
		list_each(at, waypoints)
			*word++ = TL_WAYPOINT(program_offset(file, at->address, PF_X), at->kind,
					      at->operand);
	}
	a->table = table;
}

static void user_code_attach(struct unit *u, const struct probe *probe, struct attachment *a)
{
	const struct user_code_site *code = &probe->site->user_code;
	const struct program *file = probe->site->processes.file;
	uint64_t lead = code->breakpoint - code->address;

	processes_attach(u, &probe->site->processes, code->function, a);
	if (!probe_is_entry(probe))
		user_table_attach(u, file, code, a);
	a->parameters[TL_UPROBE_FLAGS] = file->is_go ? TL_UPROBE_IN_GO : 0;
	if (code->hops)
		a->parameters[TL_UPROBE_FLAGS] |= (int64_t)code->hops->len << TL_UPROBE_HOPS_SHIFT;
	if (code->semaphore)
		a->parameters[TL_UPROBE_SEMAPHORE] =
			(int64_t)program_offset(file, code->semaphore, PF_W);
	if (!code->breakpoint)
		return;
	a->parameters[TL_UPROBE_OFFSET] =
		(int64_t)(program_offset(file, code->address, PF_X) + lead);
	a->parameters[TL_UPROBE_LEAD] = (int64_t)lead;
	a->parameters[TL_UPROBE_FLAGS] |= (code->is_call ? TL_UPROBE_CALLS : 0) |
					  (code->returns ? TL_UPROBE_RETURNS : 0) |
					  (code->is_relayed ? TL_UPROBE_VARIANT : 0);
}

static void user_data_attach(struct unit *u, const struct site *site, struct attachment *a)
{
	const struct program *file = site->processes.file;

	processes_attach(u, &site->processes, "", a);
	a->parameters[TL_DATA_ADDRESS] =
		(int64_t)(site->user_data.address - (file ? file->code : 0));
	a->parameters[TL_DATA_BYTES] = site->user_data.bytes;
	a->parameters[TL_DATA_READS] = site->user_data.reads;
	if (file)
		a->parameters[TL_DATA_ENTRY] = (int64_t)program_offset(file, file->entry, PF_X);
}

static void site_attach(struct unit *u, const struct probe *probe, struct attachment *a)
{
	const struct site *site = probe->site;

	switch (site->kind) {
	case SITE_SESSION:
		a->parameters[0] = site->session.order;
		break;
	case SITE_PROCFS:
		a->symbol = site->procfs.path;
		a->parameters[0] = site->procfs.umask;
		a->parameters[1] = site->procfs.most_bytes;
		break;
	case SITE_TIMER:
	case SITE_PROFILE:
		a->parameters[0] = site->timer.period;
		a->parameters[1] = site->timer.spread;
		break;
	case SITE_PERF:
		perf_attach(site, a);
		break;
	case SITE_WATCHPOINT:
		watchpoint_attach(u, &site->watchpoint, a);
		break;
	case SITE_TRACEPOINT:
		a->binds_handler = true;
		a->argument_count = site->tracepoint.argument_count;
		a->module = site->tracepoint.module;
		a->symbol = site->tracepoint.name;
		break;
	case SITE_NETFILTER:
		a->parameters[TL_NETFILTER_FAMILY] = site->netfilter.family;
		a->parameters[TL_NETFILTER_HOOK] = site->netfilter.hook;
		a->parameters[TL_NETFILTER_PRIORITY] = site->netfilter.priority;
		break;
	case SITE_KERNEL_CODE:
		kernel_code_attach(u, &site->kernel_code, a);
		break;
	case SITE_SYSCALL:
		syscall_attach(u, probe, a);
		break;
	case SITE_USER_CODE:
		user_code_attach(u, probe, a);
		break;
	case SITE_USER_DATA:
		user_data_attach(u, site, a);
		break;
	case SITE_PROCESS:
		processes_attach(u, &site->processes, "", a);
		a->visits = site->process == TL_PROCESS_BEGIN;
		a->parameters[0] = site->process;
		break;
	}
}

const struct attachment *probe_attachment(struct unit *u, struct probe *probe)
{
	const struct site *site = probe->site;
	const struct convention *convention = &conventions[site->kind];

	if (probe->attachment)
		return probe->attachment;
	probe->attachment = arena_new(u->arena, struct attachment);
	*probe->attachment = (struct attachment){
		.provider = convention->provider,
		.preemption = convention->preemption,
		.argument_count = convention->words,
		.regs_argument = site_has_registers(site) ? SITE_REGS_ARGUMENT : SITE_NO_ARGUMENT,
		.retry_argument = site_may_retry(site) ? convention->attempt : SITE_NO_ARGUMENT,
		.module = "",
		.symbol = "",
	};
	site_attach(u, probe, probe->attachment);
	/* The runtime pairs the two by this, and by their being neighbours in u->probes. */
	if (probe->pair)
		probe->attachment->parameters[TL_ENTRY_BYTES] = probe->pair->bytes;
	return probe->attachment;
}
