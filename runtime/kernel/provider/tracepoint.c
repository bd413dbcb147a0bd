/*
 * Tracepoints, in the kernel and in modules. The handler is the callback and its probe the data,
 * so nothing stands between the two. A probe that names a module waits for it to be loaded.
 */
#include "kernel/probe/provider.h"

#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/tracepoint.h>

#include "kernel/probe/pause.h"

struct attachment {
	struct tracepoint *tracepoint;
	struct module *owner;
	int error;
	u64 refusals; /* by a module that came later, which staprun hears of as misses */
};

static DEFINE_MUTEX(hooks_lock);
static struct tl_hook *all_hooks;
static u32 hook_count;
static bool following_modules;

static bool hook_matches(const struct tl_hook *hook, const struct tracepoint *tracepoint,
			 const struct module *owner)
{
	const struct tl_probe *probe = hook->probe;

	return !hook->armed && probe->symbol[0] == tracepoint->name[0] &&
	       !strcmp(probe->symbol, tracepoint->name) &&
	       (!probe->module[0] || (owner && !strcmp(probe->module, owner->name)));
}

static void tracepoint_offer(struct tracepoint *tracepoint, struct module *owner)
{
	for (struct tl_hook *hook = all_hooks; hook < all_hooks + hook_count; hook++) {
		struct attachment *attachment = hook->state;

		if (!hook_matches(hook, tracepoint, owner))
			continue;
		attachment->tracepoint = tracepoint;
		attachment->owner = owner;
		attachment->error =
			tl_callback_attach(tracepoint, hook->probe->handler, (void *)hook->probe);
		hook->armed = !attachment->error;
		attachment->refusals += !hook->armed;
	}
}

static void kernel_tracepoint_offer(struct tracepoint *tracepoint, void *unused)
{
	if (!tl_stop_is_due())
		tracepoint_offer(tracepoint, NULL);
}

static void tracepoints_detach(const struct module *owner)
{
	for (struct tl_hook *hook = all_hooks; hook < all_hooks + hook_count; hook++) {
		const struct attachment *attachment = hook->state;

		if (!hook->armed || attachment->owner != owner)
			continue;
		tracepoint_probe_unregister(attachment->tracepoint, hook->probe->handler,
					    (void *)hook->probe);
		hook->armed = false;
	}
}

static int module_changed(struct notifier_block *block, unsigned long state, void *data)
{
	struct module *owner = ((struct tp_module *)data)->mod;

	mutex_lock(&hooks_lock);
	if (state == MODULE_STATE_COMING)
		for (u32 i = 0; i < owner->num_tracepoints; i++)
			tracepoint_offer(tracepoint_ptr_deref(&owner->tracepoints_ptrs[i]), owner);
	else if (state == MODULE_STATE_GOING)
		tracepoints_detach(owner);
	mutex_unlock(&hooks_lock);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = module_changed };

static bool hooks_all_armed(void)
{
	for (u32 i = 0; i < hook_count; i++)
		if (!all_hooks[i].armed)
			return false;
	return true;
}

static int hook_verdict(const struct tl_hook *hook)
{
	struct attachment *attachment = hook->state;

	attachment->refusals = 0;
	if (hook->armed || (hook->probe->module[0] && !attachment->error))
		return 0;
	return tl_hook_failed(hook, attachment->error ?: -ENOENT);
}

static int tracepoints_arm(struct tl_hook *hooks, u32 count)
{
	int err = 0;

	mutex_lock(&hooks_lock);
	all_hooks = hooks;
	hook_count = count;
	for_each_kernel_tracepoint(kernel_tracepoint_offer, NULL);
	mutex_unlock(&hooks_lock);
	if (hooks_all_armed() || tl_stop_is_due())
		return 0;

	/* Registering announces the modules that are there already. */
	err = register_tracepoint_module_notifier(&module_notifier);
	following_modules = !err;
	mutex_lock(&hooks_lock);
	for (u32 i = 0; i < count && !err; i++)
		err = hook_verdict(&hooks[i]);
	mutex_unlock(&hooks_lock);
	return err;
}

static void tracepoints_disarm(struct tl_hook *hooks, u32 count)
{
	/* Unregistering announces that each module is going. */
	if (following_modules)
		unregister_tracepoint_module_notifier(&module_notifier);
	mutex_lock(&hooks_lock);
	tracepoints_detach(NULL);
	mutex_unlock(&hooks_lock);
}

static u64 tracepoint_missed(const struct tl_hook *hook)
{
	return READ_ONCE(((const struct attachment *)hook->state)->refusals);
}

const struct tl_provider tl_provider_tracepoint = {
	.state_bytes = sizeof(struct attachment),
	.kernel_bytes = 2 * sizeof(struct tracepoint_func) + sizeof(struct rcu_head),
	.arm = tracepoints_arm,
	.disarm = tracepoints_disarm,
	.sync = tl_callbacks_sync,
	.missed = tracepoint_missed,
	.binds_handlers = true,
};
