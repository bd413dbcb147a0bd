/*
 * .callee and .callees. ftrace reports just the functions that the points name, unless one of them
 * takes any function. A point that names a module waits for it to be loaded.
 */
#include "kernel/provider/callee/callee.h"

#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/slab.h>

static DEFINE_MUTEX(callees_lock);
static struct ftrace_ops callees_ops;
static struct tl_hook *callee_hooks;
static u32 callee_count;
static bool takes_any, hears_modules;

/* Sets *start to 0 if the function's module is yet to come. */
static int function_find(const char *module, const char *names, s64 locator, unsigned long *start)
{
	*start = tl_symbol_find(module, names, locator);
	if (!*start)
		return *module && !tl_module_is_loaded(module) ? 0 : -ENOENT;
	if (!strcmp(names, TL_SWITCH_FUNCTION) || !tl_function_is_offered(*start))
		return -EINVAL;
	return takes_any ? 0 : ftrace_set_filter_ip(&callees_ops, *start, 0, 0);
}

static int point_attach(struct callee_point *point)
{
	const struct tl_probe *probe = point->probe;
	char *text = kstrdup(strchr(probe->symbol, ':') + 1, GFP_KERNEL), *caller_names = text;
	const char *names = strsep(&caller_names, ":"), *module = strsep(&caller_names, ":");
	unsigned long caller;
	int err;

	if (!text)
		return -ENOMEM;
	err = function_find(module, caller_names, probe->parameters[TL_CALLER_LOCATOR], &caller);
	if (!err && caller && !point->depth)
		err = function_find(probe->module, names, probe->parameters[TL_PROBE_LOCATOR],
				    &point->callee);
	kfree(text);
	if (err || !caller || !(point->depth || point->callee))
		return err;
	point->caller = caller;
	tl_callee_link(point);
	return 0;
}

/* Whether the function is in the module, which is going. */
static bool function_drop(unsigned long start, const struct module *module)
{
	if (!within_module(start, module))
		return false;
	if (!takes_any)
		ftrace_set_filter_ip(&callees_ops, start, 1, 0);
	return true;
}

static void point_follow_module(struct tl_hook *hook, const struct module *module,
				unsigned long state)
{
	struct callee_point *point = hook->state;

	if (state == MODULE_STATE_COMING && !point->caller && point_attach(point)) {
		/* Nobody is there to be told, so staprun hears of it as a miss. */
		atomic64_add(!hook->probe->optional, &point->missed);
	} else if (state == MODULE_STATE_GOING && point->caller &&
		   function_drop(point->caller, module) + function_drop(point->callee, module)) {
		tl_callee_unlink(point);
		point->caller = 0;
	}
}

static int callees_module_changed(struct notifier_block *block, unsigned long state, void *module)
{
	mutex_lock(&callees_lock);
	for (struct tl_hook *hook = callee_hooks; hook < callee_hooks + callee_count; hook++)
		if (hook->armed)
			point_follow_module(hook, module, state);
	if (state == MODULE_STATE_GOING) {
		synchronize_rcu();
		tl_descent_forget();
	}
	mutex_unlock(&callees_lock);
	return NOTIFY_OK;
}

static struct notifier_block callees_notifier = { .notifier_call = callees_module_changed };

/* The hook of an entry is left without a point. Returns the most data that a call needs. */
static size_t callees_prepare(void)
{
	size_t data_bytes = 0;

	for (struct tl_hook *hook = callee_hooks; hook < callee_hooks + callee_count; hook++) {
		const s64 *parameters = hook->probe->parameters;
		const struct tl_probe *entry = parameters[TL_ENTRY_BYTES] ? hook++->probe : NULL;
		struct callee_point *point = hook->state;

		point->probe = hook->probe;
		point->entry = entry;
		point->depth = parameters[TL_CALLEE_DEPTH];
		point->returns = parameters[TL_RETURN_MAXACTIVE];
		takes_any |= point->depth;
		data_bytes = max_t(size_t, data_bytes, parameters[TL_ENTRY_BYTES]);
		if (!TL_FTRACE_SAVES_ARGUMENTS || (entry && entry->uses_regs) ||
		    (!point->returns && point->probe->uses_regs))
			callees_ops.flags |= FTRACE_OPS_FL_SAVE_REGS;
	}
	return data_bytes;
}

static int callees_attach(void)
{
	/* An empty filter means every function. */
	int err = takes_any ? 0
			    : ftrace_set_filter_ip(&callees_ops,
						   (unsigned long)TL_REHEARSED_FUNCTION, 0, 0);

	for (u32 i = 0; i < callee_count && !err && !tl_stop_is_due(); i++) {
		struct tl_hook *hook = &callee_hooks[i];
		struct callee_point *point = hook->state;

		if (!point->probe)
			continue;
		err = point_attach(point);
		hook->armed = !err;
		if (err)
			err = tl_hook_failed(hook, err);
	}
	return err;
}

static int callees_arm(struct tl_hook *hooks, u32 count)
{
	size_t data_bytes;
	int err;

	callee_hooks = hooks;
	callee_count = count;
	data_bytes = callees_prepare();
	err = register_module_notifier(&callees_notifier);
	hears_modules = !err;
	mutex_lock(&callees_lock);
	err = err ?: callees_attach();
	if (!err && !tl_stop_is_due())
		err = tl_descent_start(&callees_ops, data_bytes);
	mutex_unlock(&callees_lock);
	return err;
}

static void callees_disarm(struct tl_hook *hooks, u32 count)
{
	if (hears_modules)
		unregister_module_notifier(&callees_notifier);
	tl_descent_stop(&callees_ops);
	ftrace_free_filter(&callees_ops);
}

static u64 callee_missed(const struct tl_hook *hook)
{
	return atomic64_read(&((const struct callee_point *)hook->state)->missed);
}

const struct tl_provider tl_provider_callee = {
	.state_bytes = sizeof(struct callee_point),
	.kernel_bytes = 128,
	.arm = callees_arm,
	.disarm = callees_disarm,
	.missed = callee_missed,
};
