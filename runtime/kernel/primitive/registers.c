/* The registers of what a handler interrupted. */
#include "kernel/arch.h"

#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>

#include "abi/memory.h"
#include "abi/primitives.h"
#include "abi/syscall.h"
#include "abi/target.h"
#include "abi/task.h"
#include "abi/user_probe.h"
#include "abi/words.h"
#include "kernel/base/visit.h"

static struct pt_regs *registers_get(struct tl_context *c)
{
	if (!c->regs)
		tl_raise(c, TL_ERROR_SCRIPT,
			 TL_STR("this probe has no registers (registers_valid() tells)"));
	return c->regs;
}

static s64 register_read(struct tl_context *c, struct tl_str name, bool is_signed)
{
	const struct pt_regs *regs = registers_get(c);
	const u64 wanted = name.length == sizeof(u64)  ? tl_word_read(name.bytes)
			   : name.length < sizeof(u64) ? tl_word_last(name)
						       : 0;

	if (!regs)
		return 0;
	for (const struct tl_register_name *r = tl_register_names; *r->name; r++) {
		u64 value;

		if (tl_word_read(r->name) != wanted)
			continue;
		value = *(const u64 *)((const char *)regs + r->offset) << (64 - r->bits);
		return is_signed ? (s64)value >> (64 - r->bits) : value >> (64 - r->bits);
	}
	tl_raise(c, TL_ERROR_SCRIPT,
		 TL_STR("no such register (names are like " TL_REGISTER_EXAMPLES ")"));
	return 0;
}

s64 tl_register(struct tl_context *c, struct tl_str name)
{
	return register_read(c, name, true);
}

s64 tl_u_register(struct tl_context *c, struct tl_str name)
{
	return register_read(c, name, false);
}

s64 tl_registers_valid(struct tl_context *c)
{
	return !!c->regs;
}

s64 tl_user_mode(struct tl_context *c)
{
	return c->regs && user_mode((struct pt_regs *)c->regs);
}

s64 tl_task_is_compat(struct tl_context *c)
{
	return tl_task_memory() && tl_regs_are_compat(tl_task_regs());
}

static bool argument_find(struct tl_context *c, s64 number, s64 form,
			  struct tl_argument_place *argument)
{
	struct pt_regs *regs = registers_get(c);

	if (!regs)
		return false;
	if (form == TL_ARGUMENTS_UNKNOWN) {
		tl_raise(
			c, TL_ERROR_SCRIPT,
			TL_STR("the file does not say which of Go's conventions this function has; use register()"));
		return false;
	}
	if (number < 1) {
		tl_raise(c, TL_ERROR_SCRIPT, TL_STR("arguments are counted from 1"));
		return false;
	}
	*argument = tl_argument_locate(regs, number, form, c->attempt ? c->attempt->regparm : 0);
	return true;
}

/* Only a user probe can be in a 32-bit function, and each of its hits has a new attempt. */
void tl_regparm(struct tl_context *c, s64 count)
{
	if (count < 0 || count > TL_REGPARM_MOST)
		tl_raise(c, TL_ERROR_SCRIPT,
			 TL_STR("regparm() takes from 0 to " __stringify(TL_REGPARM_MOST)));
	else if (c->attempt)
		c->attempt->regparm = count;
}

s64 tl_register_argument(struct tl_context *c, s64 number, s64 form)
{
	struct tl_argument_place argument;

	if (!argument_find(c, number, form, &argument))
		return 0;
	if (c->attempt && c->attempt->arguments)
		return number <= TL_SYSCALL_ARGUMENTS ? c->attempt->arguments[number - 1] : 0;
	if (argument.saved)
		return (s64)*argument.saved;
	return tl_user_mode(c) ? tl_load_user(c, argument.address, argument.size)
			       : tl_kernel_number(c, argument.address, argument.size);
}

void tl_set_argument(struct tl_context *c, s64 number, s64 value, s64 form)
{
	struct tl_argument_place argument;

	if (!argument_find(c, number, form, &argument))
		return;
	if (c->attempt && c->attempt->arguments)
		tl_raise(
			c, TL_ERROR_SCRIPT,
			TL_STR("a system call's argument cannot be set; probe a function that it calls"));
	else if (argument.saved)
		*argument.saved = value;
	else if (tl_user_mode(c))
		tl_store_user(c, argument.address, argument.size, value);
	else
		tl_store_kernel(c, argument.address, argument.size, value);
}

s64 tl_returnval(struct tl_context *c)
{
	struct pt_regs *regs = registers_get(c);

	return regs ? regs_return_value(regs) : 0;
}

s64 tl_addr(struct tl_context *c)
{
	return c->regs ? instruction_pointer(c->regs) : 0;
}

s64 tl_uaddr(struct tl_context *c)
{
	if (tl_user_mode(c))
		return instruction_pointer(c->regs);
	return tl_task_memory() ? instruction_pointer(tl_task_regs()) : 0;
}

s64 tl_thread_pointer(struct tl_context *c)
{
	u64 base = 0;

	if (tl_task_memory())
		base = tl_thread_base(tl_task(), tl_task_is_compat(c));
	if (!base)
		tl_raise(c, TL_ERROR_FAULT,
			 TL_STR("this thread has no thread-local variables yet"));
	return base;
}
