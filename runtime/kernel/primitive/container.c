/* Which container the running task is in. */
#include "kernel/context/lane.h"

#include <linux/cgroup.h>

#include "abi/primitives.h"
#include "core/container.h"
#include "core/token.h"
#include "kernel/base/visit.h"

#ifdef CONFIG_CGROUPS
static noinline struct tl_name container_search(struct cgroup *group)
{
	struct tl_name id = {};
	const char *digits = NULL;

	for (; group && !digits; group = cgroup_parent(group))
		digits = tl_container_digits(rcu_dereference_raw(group->kn->name));
	if (digits)
		memcpy(&id, digits, TL_CONTAINER_SHORT_DIGITS);
	return id;
}

/* Where a runtime uses only the first version of control groups, it has the pids controller. */
static struct cgroup *container_group(void)
{
	struct css_set *groups = rcu_dereference_raw(tl_task()->cgroups);

#ifdef CONFIG_CGROUP_PIDS
	if (!groups->dfl_cgrp->level)
		return groups->subsys[pids_cgrp_id]->cgroup;
#endif
	return groups->dfl_cgrp;
}

/* Preemption is off, which keeps the groups alive. An address can be reused, but an id is not. */
struct tl_name tl_container_id(struct tl_context *c)
{
	struct cgroup *group = container_group();
	u64 id = cgroup_id(group);
	struct tl_container *known = &tl_lane_of(c)->containers[hash_64(id, TL_CONTAINER_BITS)];

	if (unlikely(known->group != group || known->group_id != id))
		*known = (struct tl_container){ group, id, container_search(group) };
	return known->id;
}
#else
struct tl_name tl_container_id(struct tl_context *c)
{
	return (struct tl_name){};
}
#endif

struct tl_str tl_container_fact(struct tl_context *c, struct tl_str id, s64 fact)
{
	u64 digits = tl_least(id.length, TL_CONTAINER_SHORT_DIGITS);
	struct tl_text t TL_UNFILLED;
	char *payload;

	tl_text_begin(c, &t);
	payload = tl_put_token(&t, TL_TOKEN_CONTAINER, 1 + digits);
	if (payload) {
		*payload = (char)fact;
		tl_bytes_move(payload + 1, id.bytes, digits);
	}
	return tl_text_finish(&t);
}
