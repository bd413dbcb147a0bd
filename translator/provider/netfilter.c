/* netfilter.pf("FAMILY").hook("HOOK"): packets as they pass one of netfilter's hooks. */
#include "abi/netfilter.h"
#include "translator/kernel/kernel.h"
#include "translator/location/scope.h"
#include "translator/lookup/sources.h"
#include "translator/provider/provider.h"

#include <string.h>

struct constant {
	const char *name;
	int value;
};

/* A name is one of the prefixes and then one of the constants. Both lists end in NULL. */
struct vocabulary {
	const char *prefixes[3];
	const struct constant *constants;
};

struct family {
	const char *name;
	int number;
	const char *option; /* without which the kernel lacks it */
	struct vocabulary hooks, priorities;
};

static const struct constant routing_hooks[] = {
	{ "PRE_ROUTING", 0 }, { "LOCAL_IN", 1 },     { "FORWARD", 2 },
	{ "LOCAL_OUT", 3 },   { "POST_ROUTING", 4 }, { 0 },
};

static const struct constant arp_hooks[] = { { "IN", 0 }, { "OUT", 1 }, { "FORWARD", 2 }, { 0 } };

static const struct constant ip_priorities[] = {
	{ "FIRST", INT32_MIN },
	{ "RAW_BEFORE_DEFRAG", -450 },
	{ "CONNTRACK_DEFRAG", -400 },
	{ "RAW", -300 },
	{ "SELINUX_FIRST", -225 },
	{ "CONNTRACK", -200 },
	{ "MANGLE", -150 },
	{ "NAT_DST", -100 },
	{ "FILTER", 0 },
	{ "SECURITY", 50 },
	{ "NAT_SRC", 100 },
	{ "SELINUX_LAST", 225 },
	{ "CONNTRACK_HELPER", 300 },
	{ "CONNTRACK_CONFIRM", INT32_MAX },
	{ "LAST", INT32_MAX },
	{ 0 },
};

static const struct family families[] = {
	{ "NFPROTO_IPV4",
	  2,
	  "CONFIG_NETFILTER",
	  { { "NF_INET_", "NF_IP_" }, routing_hooks },
	  { { "NF_IP_PRI_" }, ip_priorities } },
	{ "NFPROTO_IPV6",
	  10,
	  "CONFIG_NETFILTER",
	  { { "NF_INET_", "NF_IP6_" }, routing_hooks },
	  { { "NF_IP6_PRI_" }, ip_priorities } },
	{ "NFPROTO_ARP", 3, "CONFIG_NETFILTER_FAMILY_ARP", .hooks = { { "NF_ARP_" }, arp_hooks } },
	{ "NFPROTO_BRIDGE", 7, "CONFIG_NETFILTER_FAMILY_BRIDGE",
	  .hooks = { { "NF_BR_" }, routing_hooks } },
};

static void variables_list(struct unit *u, const struct scope *scope G_GNUC_UNUSED,
			   enum effort effort G_GNUC_UNUSED, struct scope_variables *out)
{
	static const struct {
		const char *name, *type;
	} arguments[] = {
		[TL_NETFILTER_SKB] = { "skb", "struct sk_buff *" },
		[TL_NETFILTER_IN] = { "in", "struct net_device *" },
		[TL_NETFILTER_OUT] = { "out", "struct net_device *" },
		[TL_NETFILTER_HOOKNUM] = { "hooknum", "unsigned int" },
		[TL_NETFILTER_VERDICT] = { "verdict", "unsigned int" },
	};

	for (int i = 0; i < TL_NETFILTER_ARGUMENTS; i++) {
		const char *failure;
		const struct ctype *type = type_find(u, arguments[i].type, "kernel", &failure);

		if (!type)
			out->lacking = failure;
		else
			scope_add(u, out, arguments[i].name, ROLE_PARAMETER, type,
				  i == TL_NETFILTER_VERDICT
					  ? location_in_frame(u, type, i, 0)
					  : location_value(type, expr_argument(u, i)));
	}
}

static const struct scope hook_scope = { .name = "a netfilter hook", .list = variables_list };

static bool number_parse(const char *text, int64_t *out)
{
	return g_ascii_string_to_signed(text, 10, INT32_MIN, INT32_MAX, out, NULL);
}

static bool name_parse(const struct vocabulary *vocabulary, const char *text, int64_t *out)
{
	for (const char *const *prefix = vocabulary->prefixes; *prefix; prefix++) {
		if (!g_str_has_prefix(text, *prefix))
			continue;
		for (const struct constant *known = vocabulary->constants; known->name; known++) {
			*out = known->value;
			if (!strcmp(text + strlen(*prefix), known->name))
				return true;
		}
	}
	return false;
}

static const struct family *family_find(const char *text)
{
	int64_t number;

	for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
		if (number_parse(text, &number) ? number == families[i].number
						: !strcmp(text, families[i].name))
			return &families[i];
	return NULL;
}

/* The kernel warns of a hook that the family lacks, so a number is checked as well. */
static const char *hook_parse(struct unit *u, const struct family *family, const char *text,
			      int64_t *out)
{
	bool found = number_parse(text, out) || name_parse(&family->hooks, text, out);
	const char *choices = "";

	for (const struct constant *hook = family->hooks.constants; hook->name; hook++) {
		if (found && *out == hook->value)
			return NULL;
		choices = arena_printf(u->arena, "%s%s%s%s", choices, *choices ? ", " : "",
				       family->hooks.prefixes[0], hook->name);
	}
	return arena_printf(u->arena, "the hooks of %s are %s", family->name, choices);
}

static const char *priority_parse(struct unit *u, const struct family *family, const char *text,
				  int64_t *out)
{
	const char *prefix = family->priorities.prefixes[0];

	if (number_parse(text, out) || name_parse(&family->priorities, text, out))
		return NULL;
	return prefix ? arena_printf(u->arena, "a priority is a number, or a name like %sFILTER",
				     prefix)
		      : "a priority is a number";
}

static void netfilter_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	const struct family *family = family_find(point_string(point, "pf"));
	int64_t hook = 0, priority = 0;
	struct site *site;

	if (!family) {
		out->failure = "pf is NFPROTO_IPV4, NFPROTO_IPV6, NFPROTO_ARP or NFPROTO_BRIDGE";
		return;
	}
	out->failure = hook_parse(u, family, point_string(point, "hook"), &hook);
	if (!out->failure)
		out->failure = priority_parse(u, family, point_string(point, "priority") ?: "0",
					      &priority);
	if (!out->failure && !g_strcmp0(kernel_config(u, family->option), ""))
		out->failure = arena_printf(u->arena, "the kernel lacks %s", family->option);
	if (out->failure)
		return;
	site = site_add(u, out, SITE_NETFILTER, point_text(u, point));
	site->netfilter = (struct netfilter_site){ family->number, (int)hook, (int)priority };
	site->scope = &hook_scope;
}

const struct provider netfilter_providers[] = {
	{ "netfilter.pf(STR).hook(STR)[.priority(STR)]", netfilter_resolve },
	{ "netfilter.hook(STR).pf(STR)[.priority(STR)]", netfilter_resolve },
	{ 0 },
};
