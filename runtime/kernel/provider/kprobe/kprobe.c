/*
 * Function entries, returns and single instructions. Each is first registered as a disabled kprobe,
 * which finds its address, refuses what cannot be probed and tells whether ftrace can take over.
 * That takes a millisecond, so it is left out where the translator and ftrace can tell as much.
 * A probe that names a module waits for it to be loaded.
 *
 * Kprobes take some places that crash the kernel, such as a static call's trampoline. So a place
 * also has to be in a function that ftrace knows, unless the translator has vouched for it.
 */
#include "kernel/provider/kprobe/kprobe.h"

#include <linux/kallsyms.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/uaccess.h>

static DEFINE_MUTEX(points_lock);
static struct tl_hook *all_hooks;
static u32 hook_count;
static void **batch; /* room for a pointer for each hook */
static bool following_modules, points_are_ready;

static int instruction_hit(struct kprobe *kprobe, struct pt_regs *regs)
{
	unsigned long resume = instruction_pointer(regs);

	/* It may point past the breakpoint, which may be another line's or function's. */
	instruction_pointer_set(regs, (unsigned long)kprobe->addr);
	tl_probe_call_from_trap(point_of_kprobe(kprobe)->probe, regs);
	instruction_pointer_set(regs, resume);
	return 0;
}

static int point_aim(struct point *point)
{
	const struct tl_probe *probe = point->probe;
	struct kprobe *kprobe = &point->kretprobe.kp;
	const char *symbol = strchr(probe->symbol, ':');
	s64 locator = probe->parameters[TL_PROBE_LOCATOR];
	s64 offset = probe->parameters[TL_PROBE_OFFSET];

	symbol = symbol ? symbol + 1 : probe->symbol;
	if (!*symbol) {
		kprobe->addr = (void *)offset;
		return 0;
	}
	kprobe->offset = offset;
	if (*probe->module || locator)
		kprobe->addr = (void *)tl_symbol_find(probe->module, symbol, locator);
	/* The kernel's own search takes millions of instructions. */
	if (!kprobe->addr && !*probe->module &&
	    (!locator || probe->parameters[TL_PROBE_FLAGS] & TL_PROBE_UNIQUE))
		kprobe->symbol_name = symbol;
	return kprobe->symbol_name || kprobe->addr ? 0 : -ENOENT;
}

/* The extent of the symbol that holds an address. False if there is none. */
static bool symbol_measure(const void *address, const u8 **start, unsigned long *size)
{
	static char name[KSYM_SYMBOL_LEN]; /* under points_lock */
	unsigned long offset;
	const char *extent;

	sprint_symbol(name, (unsigned long)address);
	extent = strchr(name, '+');
	/* NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers */
	if (!extent || sscanf(extent, "+%lx/%lx", &offset, size) != 2)
		return false;
	*start = address - offset;
	return true;
}

static bool decoding_would_fault(const u8 *address)
{
	unsigned long size;
	const u8 *start;

	return symbol_measure(address, &start, &size) && tl_kprobe_would_fault(start, size);
}

/* Aims its kprobe at the call of ftrace, as registering would. */
static bool point_clear(struct point *point)
{
	struct kprobe *kprobe = &point->kretprobe.kp;
	u8 *call = (u8 *)kprobe->addr;

	if (!(point->probe->parameters[TL_PROBE_FLAGS] & TL_PROBE_CLEARED) || !call)
		return false;
	if (!tl_is_ftrace_call(call))
		call += TL_LANDING_PAD_BYTES;
	if (!tl_is_ftrace_call(call) || !tl_function_is_offered((unsigned long)call))
		return false;
	kprobe->addr = (void *)call;
	return true;
}

static int point_register(struct point *point)
{
	struct kretprobe *kretprobe = &point->kretprobe;
	int err;

	atomic64_add(kretprobe->nmissed + kretprobe->kp.nmissed, &point->missed);
	*kretprobe = (struct kretprobe){ .kp.flags = KPROBE_FLAG_DISABLED };
	err = point_aim(point);
	if (err)
		return err;
	if (kretprobe->kp.addr && kretprobe->kp.offset &&
	    decoding_would_fault((u8 *)kretprobe->kp.addr + kretprobe->kp.offset))
		return -EINVAL;
	if (point->kind == POINT_RETURN)
		return tl_return_register(point);
	kretprobe->kp.pre_handler =
		point->kind == POINT_INSTRUCTION ? instruction_hit : tl_return_divert_shared;
	point->is_cleared = point_clear(point);
	return point->is_cleared ? 0 : register_kprobe(&kretprobe->kp);
}

static bool point_is_safe(struct point *point)
{
	struct kprobe *kprobe = &point->kretprobe.kp;
	unsigned long size;
	const u8 *start;

	return point->probe->parameters[TL_PROBE_FLAGS] & TL_PROBE_VOUCHED ||
	       kprobe_ftrace(kprobe) ||
	       (symbol_measure(kprobe->addr, &start, &size) &&
		tl_function_is_offered((unsigned long)start));
}

/* One that fails may stay registered, though disabled, since unregistering is slow. */
static int hook_attach(struct tl_hook *hook)
{
	struct point *point = hook->state;
	struct kprobe *kprobe = &point->kretprobe.kp;
	int err = point_register(point);

	hook->armed = !err;
	/* Another module's function that was named without its module may go unannounced. */
	point->under_ftrace = !err && (point->is_cleared || kprobe_ftrace(kprobe)) &&
			      (*point->probe->module || !tl_is_module_address((u64)kprobe->addr));
	if (err || point->under_ftrace)
		return err;
	return point_is_safe(point) ? enable_kprobe(kprobe) : -EINVAL;
}

/* NULL means any. */
static bool hook_is_in(const struct tl_hook *hook, const char *module)
{
	return !module || !strcmp(module, hook->probe->module);
}

/*
 * Of the kprobes at one address the latest runs first, and the return that was diverted last runs
 * first. So this is the order that makes handlers run in the script's order.
 */
static struct tl_hook *hook_in_turn(u32 turn)
{
	bool returns = turn < hook_count;
	struct tl_hook *hook = &all_hooks[returns ? turn : 2 * hook_count - 1 - turn];
	const struct point *point = hook->state;

	return point->probe && (point->kind != POINT_INSTRUCTION) == returns ? hook : NULL;
}

/*
 * Unregistering waits for a grace period, so it is done for many at once. The kernel looks each up
 * in a long list, which has the latest first.
 */
static void hooks_detach(const char *module, bool pools)
{
	int count = 0;

	for (u32 turn = 2 * hook_count; turn--;) {
		struct tl_hook *hook = hook_in_turn(turn);
		struct point *point = hook ? hook->state : NULL;

		if (!hook || !hook->armed || (point->kind == POINT_RETURN) != pools ||
		    !hook_is_in(hook, module))
			continue;
		if (!point->is_cleared)
			batch[count++] = pools ? (void *)&point->kretprobe : &point->kretprobe.kp;
		hook->armed = false;
	}
	if (pools)
		unregister_kretprobes((struct kretprobe **)batch, count);
	else
		unregister_kprobes((struct kprobe **)batch, count);
	while (pools && count--)
		tl_instances_refund(batch[count]);
}

static void functions_visit(const char *module, void (*visit)(struct point *point))
{
	for (struct tl_hook *hook = all_hooks; hook < all_hooks + hook_count; hook++)
		if (hook->armed && ((struct point *)hook->state)->under_ftrace &&
		    hook_is_in(hook, module))
			visit(hook->state);
}

/* Nobody is there to be told of a failure, so staprun hears of it as a miss. */
static void point_note_failure(struct point *point)
{
	atomic64_inc(&point->missed);
}

static void module_attach(const char *module)
{
	bool any = false;

	for (u32 turn = 0; turn < 2 * hook_count && !tl_script_has_stopped(); turn++) {
		struct tl_hook *hook = hook_in_turn(turn);
		int err;

		if (!hook || hook->armed || !hook_is_in(hook, module))
			continue;
		any = true;
		err = hook_attach(hook);
		if (err && (!hook->probe->optional || err == -ENOMEM))
			point_note_failure(hook->state);
		cond_resched();
	}
	if (!any)
		return;
	functions_visit(module, tl_function_add);
	if (tl_functions_commit_added())
		functions_visit(module, point_note_failure);
}

static void module_detach(const char *module)
{
	functions_visit(module, tl_function_remove);
	tl_functions_commit_removed();
	hooks_detach(module, false);
	hooks_detach(module, true);
}

static int module_changed(struct notifier_block *block, unsigned long state, void *data)
{
	const struct module *module = data;

	mutex_lock(&points_lock);
	if (points_are_ready && state == MODULE_STATE_COMING)
		module_attach(module->name);
	else if (state == MODULE_STATE_GOING)
		module_detach(module->name);
	mutex_unlock(&points_lock);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = module_changed };

/* The hook of an entry is left without a point of its own. Returns whether any is in a module. */
static bool points_prepare(void)
{
	bool in_modules = false;

	for (struct tl_hook *hook = all_hooks; hook < all_hooks + hook_count; hook++) {
		const struct tl_probe *entry = NULL;
		struct point *point;

		if (hook->probe->parameters[TL_ENTRY_BYTES])
			entry = hook++->probe;
		point = hook->state;
		point->probe = hook->probe;
		point->entry = entry;
		point->kind = hook->probe->parameters[TL_RETURN_MAXACTIVE] ? POINT_RETURN
									   : POINT_INSTRUCTION;
		in_modules |= !!*hook->probe->module;
	}
	return in_modules;
}

static int hooks_attach(void)
{
	int err = tl_returns_prepare(all_hooks, hook_count);

	for (u32 turn = 0; turn < 2 * hook_count && !err && !tl_stop_is_due(); turn++) {
		struct tl_hook *hook = hook_in_turn(turn);

		err = hook ? hook_attach(hook) : 0;
		if (err == -ENOENT && *hook->probe->module &&
		    !tl_module_is_loaded(hook->probe->module))
			err = 0;
		if (err)
			err = tl_hook_failed(hook, err);
	}
	if (err || tl_stop_is_due())
		return err;
	err = tl_functions_prepare(all_hooks, hook_count);
	if (err)
		return err;
	functions_visit(NULL, tl_function_add);
	err = tl_functions_commit_added();
	points_are_ready = !err;
	return err;
}

static int points_arm(struct tl_hook *hooks, u32 count)
{
	int err = 0;

	batch = tl_memory_alloc(count * sizeof(*batch), NUMA_NO_NODE);
	if (!batch)
		return -ENOMEM;
	all_hooks = hooks;
	hook_count = count;
	if (points_prepare()) {
		err = register_module_notifier(&module_notifier);
		following_modules = !err;
	}
	mutex_lock(&points_lock);
	if (!err)
		err = hooks_attach();
	mutex_unlock(&points_lock);
	return err;
}

static void points_disarm(struct tl_hook *hooks, u32 count)
{
	if (!batch)
		return;
	if (following_modules)
		unregister_module_notifier(&module_notifier);
	tl_functions_disarm();
	hooks_detach(NULL, false);
	hooks_detach(NULL, true);
	tl_returns_finish();
	tl_memory_free(batch, count * sizeof(*batch));
}

static u64 point_missed(const struct tl_hook *hook)
{
	const struct point *point = hook->state;

	return atomic64_read(&point->missed) + READ_ONCE(point->kretprobe.nmissed) +
	       READ_ONCE(point->kretprobe.kp.nmissed);
}

const struct tl_provider tl_provider_kprobe = {
	.state_bytes = sizeof(struct point),
	.kernel_bytes = 384,
	.arm = points_arm,
	.disarm = points_disarm,
	.missed = point_missed,
};
