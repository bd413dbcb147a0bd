/* Netfilter hooks, in every network namespace, present and to come. */
#include "kernel/probe/provider.h"

#include <linux/netfilter.h>
#include <net/net_namespace.h>
#include <net/netns/generic.h>

#include "abi/netfilter.h"

struct filter {
	struct nf_hook_ops ops;
	int error; /* the latest from any namespace */
	atomic64_t missed;
};

typedef u64 filter_handler(const struct tl_probe *probe, struct sk_buff *skb, struct net_device *in,
			   struct net_device *out, u64 hook, unsigned int *verdict);

static struct tl_hook *all_hooks;
static u32 hook_count;
static unsigned int namespace_slot; /* of a count: that many hooks are registered there */
static bool following_namespaces;

static unsigned int packet_seen(void *data, struct sk_buff *skb, const struct nf_hook_state *state)
{
	const struct tl_probe *probe = data;
	unsigned int verdict = NF_ACCEPT;

	((filter_handler *)probe->handler)(probe, skb, state->in, state->out, state->hook,
					   &verdict);
	return verdict;
}

/* Failing here would keep the namespace from being made, so staprun hears of a miss instead. */
static int namespace_attach(struct net *net)
{
	u32 *registered = net_generic(net, namespace_slot);

	for (; *registered < hook_count; ++*registered) {
		struct filter *filter = all_hooks[*registered].state;
		int err = nf_register_net_hook(net, &filter->ops);

		if (err) {
			WRITE_ONCE(filter->error, err);
			atomic64_inc(&filter->missed);
			break;
		}
	}
	return 0;
}

static void namespace_detach(struct net *net)
{
	const u32 *registered = net_generic(net, namespace_slot);

	for (u32 i = 0; i < *registered; i++)
		nf_unregister_net_hook(net, &((struct filter *)all_hooks[i].state)->ops);
}

static struct pernet_operations namespace_operations = {
	.init = namespace_attach,
	.exit = namespace_detach,
	.id = &namespace_slot,
	.size = sizeof(u32),
};

static int filters_arm(struct tl_hook *hooks, u32 count)
{
	int err;

	all_hooks = hooks;
	hook_count = count;
	for (u32 i = 0; i < count; i++) {
		const struct tl_probe *probe = hooks[i].probe;

		((struct filter *)hooks[i].state)->ops = (struct nf_hook_ops){
			.hook = packet_seen,
			.priv = (void *)probe,
			.pf = probe->parameters[TL_NETFILTER_FAMILY],
			.hooknum = probe->parameters[TL_NETFILTER_HOOK],
			.priority = probe->parameters[TL_NETFILTER_PRIORITY],
		};
	}
	err = register_pernet_subsys(&namespace_operations);
	following_namespaces = !err;
	/* The translator has checked each hook, so only memory or the kernel's limit runs out. */
	for (u32 i = 0; i < count && !err; i++)
		err = READ_ONCE(((struct filter *)hooks[i].state)->error);
	return err;
}

static void filters_disarm(struct tl_hook *hooks, u32 count)
{
	if (following_namespaces)
		unregister_pernet_subsys(&namespace_operations);
}

static u64 filter_missed(const struct tl_hook *hook)
{
	return atomic64_read(&((struct filter *)hook->state)->missed);
}

const struct tl_provider tl_provider_netfilter = {
	.state_bytes = sizeof(struct filter),
	.arm = filters_arm,
	.disarm = filters_disarm,
	.sync = synchronize_rcu,
	.missed = filter_missed,
};
