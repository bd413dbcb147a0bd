/* The registers of what a handler interrupted. */
#include "kernel/runtime.h"

#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>

#include "abi/memory.h"
#include "abi/syscall.h"
#include "abi/target.h"
#include "abi/task.h"
#include "kernel/visit.h"

struct register_name {
	char name[8];
	u8 offset, bits;
};

#define REGISTER(name, field, bits)                         \
	{                                                   \
		name, offsetof(struct pt_regs, field), bits \
	}
#define REGISTER_CLASSIC(field)                                           \
	REGISTER("r" #field, field, 64), REGISTER("e" #field, field, 32), \
		REGISTER(#field, field, 16)
#define REGISTER_WHOLE(field) REGISTER(#field, field, 64)

static const struct register_name register_names[] = {
	REGISTER_CLASSIC(ax),
	REGISTER_CLASSIC(bx),
	REGISTER_CLASSIC(cx),
	REGISTER_CLASSIC(dx),
	REGISTER_CLASSIC(si),
	REGISTER_CLASSIC(di),
	REGISTER_CLASSIC(bp),
	REGISTER_CLASSIC(sp),
	REGISTER_CLASSIC(ip),
	REGISTER_WHOLE(r8),
	REGISTER_WHOLE(r9),
	REGISTER_WHOLE(r10),
	REGISTER_WHOLE(r11),
	REGISTER_WHOLE(r12),
	REGISTER_WHOLE(r13),
	REGISTER_WHOLE(r14),
	REGISTER_WHOLE(r15),
	REGISTER_WHOLE(flags),
	REGISTER_WHOLE(orig_ax),
	REGISTER("orig_rax", orig_ax, 64),
	REGISTER("orig_eax", orig_ax, 32),
	REGISTER("rflags", flags, 64),
	REGISTER("eflags", flags, 32),
	REGISTER("xcs", cs, 16),
	REGISTER("cs", cs, 16),
	REGISTER("xss", ss, 16),
	REGISTER("ss", ss, 16),
	REGISTER("al", ax, 8),
	REGISTER("bl", bx, 8),
	REGISTER("cl", cx, 8),
	REGISTER("dl", dx, 8),
};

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

	if (!regs)
		return 0;
	for (u32 i = 0; i < ARRAY_SIZE(register_names); i++) {
		const struct register_name *r = &register_names[i];
		u64 value;

		if (strnlen(r->name, sizeof(r->name)) != name.length ||
		    memcmp(r->name, name.bytes, name.length))
			continue;
		value = *(const u64 *)((const char *)regs + r->offset) << (64 - r->bits);
		return is_signed ? (s64)value >> (64 - r->bits) : value >> (64 - r->bits);
	}
	tl_raise(c, TL_ERROR_SCRIPT, TL_STR("no such register (names are like rax, edi and r8)"));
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
	return tl_task_memory() && !user_64bit_mode(tl_task_regs());
}

/* Where an argument is on entry to a function: in `saved`, or else on the stack. */
struct argument {
	unsigned long *saved;
	u64 address;
	u32 size;
};

static bool argument_find(struct tl_context *c, s64 number, s64 form, struct argument *argument)
{
	static const u8 offsets[] = {
		offsetof(struct pt_regs, di), offsetof(struct pt_regs, si),
		offsetof(struct pt_regs, dx), offsetof(struct pt_regs, cx),
		offsetof(struct pt_regs, r8), offsetof(struct pt_regs, r9),
	};
	static const u8 go_offsets[] = {
		offsetof(struct pt_regs, ax),  offsetof(struct pt_regs, bx),
		offsetof(struct pt_regs, cx),  offsetof(struct pt_regs, di),
		offsetof(struct pt_regs, si),  offsetof(struct pt_regs, r8),
		offsetof(struct pt_regs, r9),  offsetof(struct pt_regs, r10),
		offsetof(struct pt_regs, r11),
	};
	struct pt_regs *regs = registers_get(c);
	bool narrow = regs && user_mode(regs) && !user_64bit_mode(regs);
	const u8 *saved = form == TL_ARGUMENTS_GO ? go_offsets : offsets;
	s64 in_registers = narrow || form == TL_ARGUMENTS_STACK ? 0
			   : form == TL_ARGUMENTS_GO		? ARRAY_SIZE(go_offsets)
								: ARRAY_SIZE(offsets);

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
	argument->saved = number <= in_registers ? (void *)regs + saved[number - 1] : NULL;
	argument->size = narrow ? sizeof(u32) : sizeof(u64);
	/* The return address comes first. */
	argument->address = regs->sp + (number - in_registers) * argument->size;
	return true;
}

s64 tl_register_argument(struct tl_context *c, s64 number, s64 form)
{
	struct argument argument;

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
	struct argument argument;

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
