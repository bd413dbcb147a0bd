/*
 * Instructions, calls and returns in user programs. Their handlers run in the task, which may
 * sleep. The probes that need one instruction share a breakpoint, so that they run in the script's
 * order, and a waypoint is passed once.
 */
#include "kernel/probe/subject.h"

#include <linux/sort.h>

#include "abi/target.h"
#include "kernel/provider/uprobe/ancestry.h"
#include "kernel/provider/uprobe/passage.h"
#include "kernel/provider/uprobe/semaphore.h"
#include "kernel/provider/uprobe/shortcut.h"
#include "kernel/provider/uprobe/tripwire.h"

/* What the kernel allocates for one. */
#define BREAKPOINT_KERNEL_BYTES 512

struct user_point {
	struct tl_subject subject;
	struct tl_return_probe returns, marks;
	struct tl_hook *hook;
	const struct tl_probe *probe;
	u32 flags;
	struct tl_semaphore semaphore;
};

/* What one probe wants of one instruction. With no kind of waypoint, that is the probe's place. */
struct role {
	struct user_point *point;
	u64 waypoint;
};

struct breakpoint {
	struct uprobe_consumer consumer;
	struct uprobe *uprobe;
	const struct role *roles, *roles_end; /* the places first, in the script's order */
	u64 waypoint;			      /* of the latest kind among them */
	bool is_head, is_registered;
};

static struct role *roles;
static struct breakpoint *breakpoints;
static size_t role_count, breakpoint_count;
/* A call can be followed only once all of its waypoints are in. */
static bool waypoints_are_set;

static struct breakpoint *breakpoint_of(struct uprobe_consumer *consumer)
{
	return container_of(consumer, struct breakpoint, consumer);
}

static bool breakpoint_is_for(const struct breakpoint *b, struct mm_struct *mm)
{
	for (const struct role *role = b->roles; role < b->roles_end; role++)
		if (tl_subject_has_memory(&role->point->subject, mm))
			return true;
	return false;
}

static bool memory_is_wanted(struct uprobe_consumer *consumer,
			     TL_UPROBE_FILTER_CONTEXT struct mm_struct *mm)
{
	return breakpoint_is_for(breakpoint_of(consumer), mm);
}

/* The first from `role` on that is for the running task, or NULL. */
static const struct role *role_next(const struct breakpoint *b, const struct role *role)
{
	for (; role < b->roles_end; role++)
		if (tl_subject_has(&role->point->subject, current, current->mm))
			return role;
	return NULL;
}

static u64 place_of(const struct user_point *point, struct pt_regs *regs)
{
	return instruction_pointer(regs) - point->probe->parameters[TL_UPROBE_LEAD];
}

static bool point_is_reached(const struct user_point *point, struct pt_regs *regs,
			     const struct tl_user_frame *taken)
{
	return !tl_hop_count(point->probe) ||
	       tl_ancestry_matches(point->probe, regs, place_of(point, regs), taken);
}

static void waypoint_pass(const struct breakpoint *b, const struct role *role, struct pt_regs *regs)
{
	struct tl_passage passage;

	/* As the run ends, a return is stepped, and QEMU cannot do that over a tripwire. */
	if (!smp_load_acquire(&waypoints_are_set)) {
		tl_tripwire_move(0);
		return;
	}
	tl_passage_begin(&passage, regs, b->is_head, role->point->flags & TL_UPROBE_IN_GO);
	for (; role && !TL_WAYPOINT_KIND(role->waypoint); role = role_next(b, role + 1)) {
		struct user_point *point = role->point;

		if (!READ_ONCE(point->hook->armed) || point->flags & passage.ignored_by ||
		    !point_is_reached(point, regs, passage.frame))
			continue;
		if (point->flags & TL_UPROBE_RETURNS)
			tl_passage_await(&passage, &point->returns, place_of(point, regs));
		else
			tl_user_handler_run(point->probe, regs, place_of(point, regs), NULL);
	}
	if (role && TL_WAYPOINT_KIND(role->waypoint) == TL_WAYPOINT_CALLER &&
	    !tl_frame_is_marked(passage.frame, instruction_pointer(regs)))
		tl_passage_await(&passage, &role->point->marks, instruction_pointer(regs));
	tl_passage_end(&passage, b->waypoint);
	if (TL_WAYPOINT_KIND(b->waypoint) == TL_WAYPOINT_RETURN)
		tl_shortcut_take(&b->consumer, regs, TL_WAYPOINT_OPERAND(b->waypoint));
}

/* Another tracer's breakpoint, or one that a child inherited, brings other processes here too. */
static int breakpoint_hit(struct uprobe_consumer *consumer, struct pt_regs *regs TL_UPROBE_DATA)
{
	const struct breakpoint *b = breakpoint_of(consumer);
	const struct role *role = role_next(b, b->roles);

	if (!role)
		return breakpoint_is_for(b, current->mm) ? 0 : UPROBE_HANDLER_REMOVE;
	if (TL_WAYPOINT_KIND(b->waypoint)) {
		waypoint_pass(b, role, regs);
		return 0;
	}
	for (; role; role = role_next(b, role + 1))
		if (point_is_reached(role->point, regs, NULL))
			tl_user_handler_run(role->point->probe, regs, place_of(role->point, regs),
					    NULL);
	return 0;
}

static int points_open(struct tl_hook *hooks, u32 count)
{
	const struct tl_hook *previous = NULL;

	for (struct tl_hook *hook = hooks; hook < hooks + count && !tl_stop_is_due(); hook++) {
		const struct tl_probe *entry =
			hook->probe->parameters[TL_ENTRY_BYTES] ? hook++->probe : NULL;
		struct user_point *point = hook->state;
		int err = hook->probe->parameters[TL_UPROBE_OFFSET]
				  ? tl_subject_open(&point->subject, hook->probe, previous)
				  : -EINVAL;

		if (err && tl_hook_failed(hook, err))
			return err;
		if (err)
			continue;
		previous = point->hook = hook;
		point->probe = hook->probe;
		point->flags = hook->probe->parameters[TL_UPROBE_FLAGS];
		tl_return_probe_init(&point->returns, hook->probe, entry);
		tl_return_probe_init(&point->marks, NULL, NULL);
		hook->armed = true;
	}
	return 0;
}

/* Returns how many there are. With no `out`, only counts them. */
static size_t roles_list(const struct tl_hook *hooks, u32 count, struct role *out)
{
	size_t listed = 0;

	for (const struct tl_hook *hook = hooks; hook < hooks + count; hook++) {
		const u64 *rest =
			hook->probe->parameters[TL_UPROBE_SEMAPHORE] ? NULL : hook->probe->table;
		u64 waypoint = TL_WAYPOINT(hook->probe->parameters[TL_UPROBE_OFFSET], 0, 0);

		if (rest)
			rest += (size_t)tl_hop_count(hook->probe) * TL_HOP_WORDS;
		for (; hook->armed && waypoint; waypoint = rest ? *rest++ : 0, listed++)
			if (out)
				out[listed] = (struct role){ hook->state, waypoint };
	}
	return listed;
}

static struct inode *role_inode(const struct role *role)
{
	return tl_subject_inode(&role->point->subject);
}

static int order_of(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

static int instruction_compare(const struct role *a, const struct role *b)
{
	return order_of(TL_WAYPOINT_OFFSET(a->waypoint), TL_WAYPOINT_OFFSET(b->waypoint))
		       ?: order_of((u64)role_inode(a), (u64)role_inode(b));
}

/* Points are laid out in the script's order. */
static int role_compare(const void *first, const void *second)
{
	const struct role *a = first, *b = second;

	cond_resched();
	return instruction_compare(a, b)
		       ?: order_of(TL_WAYPOINT_KIND(a->waypoint), TL_WAYPOINT_KIND(b->waypoint))
		       ?: order_of((u64)a->point, (u64)b->point);
}

static bool role_is_first(const struct role *role)
{
	return role == roles || instruction_compare(role - 1, role);
}

static int breakpoints_create(const struct tl_hook *hooks, u32 count)
{
	struct breakpoint *b = NULL;
	size_t needed = 0;

	role_count = roles_list(hooks, count, NULL);
	if (!role_count)
		return 0;
	roles = tl_memory_alloc(role_count * sizeof(*roles), NUMA_NO_NODE);
	if (!roles)
		return -ENOMEM;
	roles_list(hooks, count, roles);
	sort(roles, role_count, sizeof(*roles), role_compare, NULL);
	for (const struct role *role = roles; role < roles + role_count; role++)
		needed += role_is_first(role);
	if (!tl_memory_charge(needed * BREAKPOINT_KERNEL_BYTES))
		return -ENOMEM;
	breakpoints = tl_memory_alloc(needed * sizeof(*breakpoints), NUMA_NO_NODE);
	if (!breakpoints)
		return -ENOMEM;
	for (const struct role *role = roles; role < roles + role_count; role++) {
		if (!b || role_is_first(role)) {
			b = &breakpoints[breakpoint_count++];
			b->roles = role;
		}
		b->roles_end = role + 1;
		b->waypoint = role->waypoint;
		b->is_head |= TL_WAYPOINT_KIND(role->waypoint) == TL_WAYPOINT_HEAD;
	}
	return 0;
}

static u64 breakpoint_semaphore(const struct breakpoint *b)
{
	u64 semaphore = 0;

	for (const struct role *role = b->roles; role < b->roles_end && !semaphore; role++)
		semaphore = role->point->probe->parameters[TL_UPROBE_SEMAPHORE];
	return semaphore;
}

/* The kernel lowers a semaphore once for each breakpoint, whoever shares that. */
static u16 semaphore_count(const struct tl_semaphore *semaphore)
{
	u16 count = 0;

	for (const struct breakpoint *b = breakpoints; b < breakpoints + breakpoint_count; b++)
		count += role_inode(b->roles) == tl_subject_inode(semaphore->subject) &&
			 breakpoint_semaphore(b) ==
				 semaphore->probe->parameters[TL_UPROBE_SEMAPHORE] &&
			 READ_ONCE(b->is_registered) && breakpoint_is_for(b, current->mm);
	return count;
}

static int semaphores_register(struct tl_hook *hooks, u32 count)
{
	for (struct tl_hook *hook = hooks; hook < hooks + count; hook++) {
		struct user_point *point = hook->state;
		int err;

		point->semaphore = (struct tl_semaphore){ .subject = &point->subject,
							  .probe = hook->probe,
							  .count = semaphore_count };
		err = hook->armed ? tl_semaphore_register(&point->semaphore) : 0;
		if (err && tl_hook_failed(hook, err))
			return err;
	}
	return 0;
}

static int breakpoint_register(struct breakpoint *b)
{
	u64 semaphore = breakpoint_semaphore(b);
	const struct role *role;
	int err = 0;

	b->consumer.handler = breakpoint_hit;
	b->consumer.filter = memory_is_wanted;
	b->uprobe = tl_uprobe_register(role_inode(b->roles), TL_WAYPOINT_OFFSET(b->waypoint),
				       semaphore, &b->consumer);
	b->is_registered = !IS_ERR(b->uprobe);
	for (role = b->roles; role < b->roles_end && !b->is_registered && !err; role++) {
		struct tl_hook *hook = role->point->hook;

		if (hook->armed)
			err = tl_hook_failed(hook, PTR_ERR(b->uprobe));
		WRITE_ONCE(hook->armed, false);
	}
	return err;
}

static bool waypoints_exist(void)
{
	for (size_t i = 0; i < breakpoint_count; i++)
		if (TL_WAYPOINT_KIND(breakpoints[i].waypoint))
			return true;
	return false;
}

static int uprobes_arm(struct tl_hook *hooks, u32 count)
{
	int err = tl_lineage_start() ?: points_open(hooks, count);

	err = err ?: breakpoints_create(hooks, count) ?: semaphores_register(hooks, count);
	if (!err && waypoints_exist()) {
		tl_shortcuts_start(tl_arm_rehearsal());
		err = tl_user_frames_start();
	}
	for (size_t i = 0; i < breakpoint_count && !err && !tl_stop_is_due(); i++)
		err = breakpoint_register(&breakpoints[i]);
	smp_store_release(&waypoints_are_set, !err && !tl_script_has_stopped());
	return err;
}

static void uprobes_disarm(struct tl_hook *hooks, u32 count)
{
	WRITE_ONCE(waypoints_are_set, false);
	tl_user_frames_settle();
	for (struct tl_hook *hook = hooks; hook < hooks + count; hook++)
		tl_semaphore_unregister(&((struct user_point *)hook->state)->semaphore);
	for (size_t i = 0; i < breakpoint_count; i++) {
		struct breakpoint *b = &breakpoints[i];

		if (b->is_registered)
			tl_uprobe_unregister(b->uprobe, role_inode(b->roles),
					     TL_WAYPOINT_OFFSET(b->waypoint), &b->consumer);
	}
	tl_shortcuts_stop();
	uprobe_unregister_sync();
	tl_shortcuts_destroy();
	tl_user_frames_stop();
	tl_memory_free(breakpoints, breakpoint_count * sizeof(*breakpoints));
	tl_memory_free(roles, role_count * sizeof(*roles));
	for (struct tl_hook *hook = hooks; hook < hooks + count; hook++) {
		struct user_point *point = hook->state;

		tl_return_probe_destroy(&point->returns);
		tl_return_probe_destroy(&point->marks);
		tl_subject_close(&point->subject);
	}
	tl_lineage_stop();
}

static u64 uprobe_unseen(const struct tl_hook *hook)
{
	return atomic64_read(&((const struct user_point *)hook->state)->returns.unseen);
}

const struct tl_provider tl_provider_uprobe = {
	.state_bytes = sizeof(struct user_point),
	.arm = uprobes_arm,
	.disarm = uprobes_disarm,
	.unseen = uprobe_unseen,
	.lingers = true,
};
