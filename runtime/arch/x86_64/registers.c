/* The names of registers, and what they hold at a call. */
#include "kernel/arch.h"

#include <linux/jhash.h>

#define REGISTER(name, field, bits)                         \
	{                                                   \
		name, offsetof(struct pt_regs, field), bits \
	}
#define REGISTER_CLASSIC(field)                                           \
	REGISTER("r" #field, field, 64), REGISTER("e" #field, field, 32), \
		REGISTER(#field, field, 16)
#define REGISTER_WHOLE(field) REGISTER(#field, field, 64)

const struct tl_register_name tl_register_names[] = {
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
	{},
};

bool tl_regs_hold(const struct pt_regs *regs, u64 value)
{
	for (const unsigned long *word = (const void *)regs; word < &regs->orig_ax; word++)
		if (*word == value)
			return true;
	return false;
}

u32 tl_regs_digest(const struct pt_regs *regs)
{
	const u32 status = X86_EFLAGS_OF | X86_EFLAGS_SF | X86_EFLAGS_ZF | X86_EFLAGS_AF |
			   X86_EFLAGS_PF | X86_EFLAGS_CF;

	return jhash2((const u32 *)regs, offsetof(struct pt_regs, orig_ax) / sizeof(u32),
		      regs->flags & status);
}

struct tl_argument_place tl_argument_locate(struct pt_regs *regs, s64 number,
					    enum tl_arguments form, u32 regparm)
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
	static const u8 narrow_offsets[TL_REGPARM_MOST] = {
		offsetof(struct pt_regs, ax),
		offsetof(struct pt_regs, dx),
		offsetof(struct pt_regs, cx),
	};
	bool narrow = user_mode(regs) && !user_64bit_mode(regs);
	const u8 *saved = narrow ? narrow_offsets : form == TL_ARGUMENTS_GO ? go_offsets : offsets;
	s64 in_registers = narrow			? regparm
			   : form == TL_ARGUMENTS_STACK ? 0
			   : form == TL_ARGUMENTS_GO	? ARRAY_SIZE(go_offsets)
							: ARRAY_SIZE(offsets);
	struct tl_argument_place place;

	place.saved = number <= in_registers ? (void *)regs + saved[number - 1] : NULL;
	place.size = narrow ? sizeof(u32) : sizeof(u64);
	/* The return address comes first. */
	place.address = regs->sp + (number - in_registers) * place.size;
	return place;
}
