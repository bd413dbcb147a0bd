/*
 * Kernel stacks. The kernel's ORC unwinder searches its tables at each frame. We keep what it does
 * at an address as a rule, and leave to it only the frames that are more than a plain call.
 *
 * The tables are not exported, and their format changes. So a rule is learnt by having the kernel
 * unwind one frame of a made-up stack, each of whose words tells where it is.
 */
#include "kernel/arch.h"

#include <linux/hash.h>
#include <linux/sched/task_stack.h>

#ifdef CONFIG_UNWINDER_ORC

#define RULE_BITS 11
#define STOP_RULES 256 /* for the places where code was stopped, which samples would flood */

enum {
	MODEL_SP_WORDS = 255, /* the largest frame that has a rule */
	MODEL_BP = MODEL_SP_WORDS + 32,
	MODEL_WORDS = MODEL_BP + 32,
};

/* Each is read and written whole, so all CPUs share them with no lock. */
static u64 rules[STOP_RULES + (1 << RULE_BITS)] ____cacheline_aligned;
static u64 *rules_in_use; /* the linker drops the table from a script that takes no stacks */

static __always_inline u64 *rule_slot(u64 address, bool is_stop)
{
	u32 hash = hash_32(address, RULE_BITS);

	return &rules[is_stop ? hash % STOP_RULES : STOP_RULES + hash];
}

static __always_inline u64 *slot_beside(u64 *slot)
{
	return (u64 *)((unsigned long)slot ^ sizeof(*slot));
}

/* Code lies in the top 2 GiB, so that 32 bits tell its address. Each rule has two slots. */
static __always_inline union tl_unwind_rule rule_find(u64 address, bool is_stop)
{
	u64 *slot = rule_slot(address, is_stop);
	union tl_unwind_rule rule = { READ_ONCE(*slot) };

	if (unlikely(rule.address != (s64)address))
		rule.word = READ_ONCE(*slot_beside(slot));
	return likely(rule.address == (s64)address) ? rule : (union tl_unwind_rule){ 0 };
}

/* Whether it is the kernel's, or that of a module whose going we will hear of. */
static bool code_lasts(u64 address)
{
	struct module *module;

	if (!tl_is_module_address(address))
		return true;
	list_for_each_entry_rcu(module, &THIS_MODULE->list, list, true) {
		/* The list's head is in the ring too, and is no module. */
		if (tl_is_module_address((u64)module) && tl_module_has_text(module, address))
			return READ_ONCE(module->state) == MODULE_STATE_LIVE &&
			       module->arch.orc_unwind;
	}
	return false;
}

static void rule_rehearse(union tl_unwind_rule *rule, bool is_stop)
{
	static unsigned long model[MODEL_WORDS];
	/* The unwinder warns of nothing once it has an error. */
	struct unwind_state s = {
		.stack_info = { STACK_TYPE_TASK, model, .end = model + MODEL_WORDS },
		.task = current,
		.error = true,
		.signal = is_stop,
		.ip = rule->address,
		.sp = (unsigned long)model,
		.bp = (unsigned long)&model[MODEL_BP],
	};
	unsigned long top, saved;

	/* Each word holds the number of the next, and the last is written last. */
	if (!smp_load_acquire(&model[MODEL_WORDS - 1]))
		for (u32 i = 0; i < MODEL_WORDS; i++)
			smp_store_release(&model[i], i + 1);
	if (!unwind_next_frame(&s) || s.regs || s.signal)
		return;
	top = s.ip;
	if (top > MODEL_WORDS || s.sp != (unsigned long)(model + top) ||
	    (top > MODEL_SP_WORDS && top <= MODEL_BP))
		return;
	saved = s.bp == (unsigned long)&model[MODEL_BP] ? 0 : top + 1 - s.bp;
	if (saved > (top > MODEL_BP ? top - MODEL_SP_WORDS : top))
		return;
	rule->is_from_bp = top > MODEL_BP;
	rule->frame_words = rule->is_from_bp ? top - MODEL_BP : top;
	rule->bp_words = saved;
}

/*
 * A return address that has a rule is taken from a stack as it is. So it must never be that of a
 * trampoline, and the function graph's is all that the kernel's unwinder may fail to see through.
 */
static bool may_learn(const struct unwind_state *s)
{
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	if (current->ret_stack && current->curr_ret_depth >= 0)
		return false;
#endif
	return s->task == current && s->ip >= __START_KERNEL_map;
}

static noinline union tl_unwind_rule rule_learn(const struct unwind_state *s)
{
	union tl_unwind_rule rule = { .address = s->ip };
	u64 *slot = rule_slot(s->ip, s->signal);

	if (!may_learn(s))
		return (union tl_unwind_rule){ 0 };
	if (!READ_ONCE(rules_in_use))
		WRITE_ONCE(rules_in_use, rules);
	/* Either we see that a module is going, or rules_forget() sees the table. */
	smp_mb();
	if (code_lasts(s->ip))
		rule_rehearse(&rule, s->signal);
	/* Two that keep meeting soon end up in different slots. */
	if (READ_ONCE(*slot) && (!READ_ONCE(*slot_beside(slot)) || jiffies % 2))
		slot = slot_beside(slot);
	WRITE_ONCE(*slot, rule.word);
	return rule;
}

static __always_inline union tl_unwind_rule rule_get(const struct unwind_state *s)
{
	union tl_unwind_rule rule = rule_find(s->ip, s->signal);

	return likely(rule.word) ? rule : rule_learn(s);
}

void tl_unwind_from(struct tl_unwinder *u, struct pt_regs *regs, u64 ip, u64 sp, u64 bp)
{
	unsigned long *stack = task_stack_page(current);

	/* The kernel finds the right stack if this is not the one. */
	u->state = (struct unwind_state){
		.stack_info = { STACK_TYPE_TASK, stack,
				.end = stack + THREAD_SIZE / sizeof(*stack) },
		.stack_mask = sp - (u64)stack < THREAD_SIZE ? BIT(STACK_TYPE_TASK) : 0,
		.task = current,
		.signal = true,
		.full_regs = regs,
		.regs = regs,
		.ip = ip,
		.sp = sp,
		.bp = bp,
	};
	u->is_ahead = false;
	u->rule = rule_get(&u->state);
}

static noinline u64 step_by_kernel(struct tl_unwinder *u)
{
	struct unwind_state *s = &u->state;
	u64 address;

	u->rule.word = 0;
	if (u->is_ahead)
		u->is_ahead = false;
	else if (!s->regs && s->sp == (unsigned long)task_pt_regs(s->task))
		return 0;
	else
		unwind_next_frame(s);
	if (unwind_done(s) || (s->regs && user_mode(s->regs)))
		return 0;
	address = unwind_get_return_address(s);
	if (address)
		u->rule = rule_get(s);
	return address;
}

u64 tl_unwind_next(struct tl_unwinder *u)
{
	struct unwind_state *s = &u->state;
	const union tl_unwind_rule rule = u->rule;
	unsigned long *top = (unsigned long *)(rule.is_from_bp ? s->bp : s->sp) + rule.frame_words;
	unsigned long ip;

	if (unlikely(!rule.frame_words || s->sp < (unsigned long)s->stack_info.begin ||
		     (unsigned long)top < s->sp + sizeof(*top) || top > s->stack_info.end ||
		     top - rule.bp_words < s->stack_info.begin))
		return step_by_kernel(u);
	ip = READ_ONCE_NOCHECK(top[-1]);
	u->rule = rule_find(ip, false);
	if (unlikely(!u->rule.word))
		return step_by_kernel(u);
	if (rule.bp_words)
		s->bp = READ_ONCE_NOCHECK(top[-(long)rule.bp_words]);
	s->ip = ip;
	s->sp = (unsigned long)top;
	s->regs = s->prev_regs = NULL;
	s->signal = false;
	return ip;
}

static int rules_forget(struct notifier_block *block, unsigned long state, void *data)
{
	u64 *table;

	/* Pairs with rule_learn(). */
	smp_mb();
	table = READ_ONCE(rules_in_use);
	if (state != MODULE_STATE_GOING || !table)
		return NOTIFY_OK;
	synchronize_rcu();
	for (u32 i = 0; i < ARRAY_SIZE(rules); i++)
		WRITE_ONCE(table[i], 0);
	return NOTIFY_OK;
}

static struct notifier_block unwind_notifier = { .notifier_call = rules_forget };

void tl_unwinding_start(void)
{
	register_module_notifier(&unwind_notifier);
}

void tl_unwinding_stop(void)
{
	unregister_module_notifier(&unwind_notifier);
}

#endif
