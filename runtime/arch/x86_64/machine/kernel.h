/* kernel/arch.h, for x86-64. */
#include <asm/debugreg.h>
#include <asm/ibt.h>
#include <asm/unwind.h>

#define TL_REGPARM_MOST 3
#define TL_REGISTER_EXAMPLES "rax, edi and r8"
#define TL_BLANK_USER_REGS ((struct pt_regs){ .cs = __USER_CS })
#define TL_FTRACE_SAVES_ARGUMENTS IS_ENABLED(CONFIG_DYNAMIC_FTRACE_WITH_ARGS)
#define TL_SWITCH_FUNCTION "__switch_to"
#define TL_LANDING_PAD_BYTES ENDBR_INSN_SIZE
#define TL_TRY_LOAD_USER TL_TRY_LOAD

/* The call of ftrace is a no-op of five bytes until some tracer makes it a call or a jump. */
TL_INLINE bool tl_is_ftrace_call(const u8 *code)
{
	u8 bytes[3];

	return !copy_from_kernel_nofault(bytes, code, sizeof(bytes)) &&
	       (bytes[0] == 0xe8 || bytes[0] == 0xe9 ||
		!memcmp(bytes, "\x0f\x1f\x44", sizeof(bytes)));
}

/* No function that ftrace knows needs the register, since BPF's trampolines do not keep it. */
TL_INLINE void tl_result_clear(struct pt_regs *regs)
{
	regs->ax = 0;
}

TL_INLINE bool tl_is_module_address(u64 address)
{
	return address >= MODULES_VADDR && address < MODULES_END;
}

TL_INLINE unsigned long tl_user_copy(void *to, const void __user *from, unsigned long bytes)
{
	return copy_from_user_nmi(to, from, bytes);
}

TL_INLINE u64 tl_address_clamp(u64 address, const u64 *limit)
{
	asm("cmp %1, %0; cmova %1, %0" : "+r"(address) : "m"(*limit) : "cc");
	return address;
}

TL_INLINE u64 tl_mm_identity(const struct mm_struct *mm)
{
	return mm->context.ctx_id;
}

TL_INLINE u64 tl_mm_flushes(const struct mm_struct *mm)
{
	return atomic64_read(&mm->context.tlb_gen);
}

TL_INLINE bool tl_regs_are_compat(struct pt_regs *regs)
{
	return !user_64bit_mode(regs);
}

TL_INLINE void tl_regs_save(struct tl_snapshot *s, struct pt_regs *r)
{
	struct all {
		u64 words[TL_SNAPSHOT_REGISTERS];
	} *to = (void *)s->registers;

	if (user_64bit_mode(r)) {
		s->word_bytes = sizeof(u64);
		*to = (struct all){ { r->ax, r->dx, r->cx, r->bx, r->si, r->di, r->bp, r->sp, r->r8,
				      r->r9, r->r10, r->r11, r->r12, r->r13, r->r14, r->r15,
				      r->ip } };
	} else {
		s->word_bytes = sizeof(u32);
		*to = (struct all){ { (u32)r->ax, (u32)r->cx, (u32)r->dx, (u32)r->bx, (u32)r->sp,
				      (u32)r->bp, (u32)r->si, (u32)r->di, (u32)r->ip } };
	}
}

TL_INLINE void tl_regs_place(struct pt_regs *regs, u64 pc, u64 sp, u64 fp)
{
	regs->ip = pc;
	regs->sp = sp;
	regs->bp = fp;
}

TL_INLINE u64 tl_thread_base_saved(const struct task_struct *task)
{
	return task->thread.fsbase;
}

TL_INLINE u64 tl_go_register(const struct pt_regs *regs)
{
	return regs->r14;
}

TL_INLINE u64 tl_go_thread_word(const struct task_struct *task)
{
	return task->thread.fsbase - sizeof(u64);
}

#ifdef CONFIG_UNWINDER_ORC
/* How to get from an address to its caller. It is 0 if nothing is known. */
union tl_unwind_rule {
	u64 word;
	struct {
		s32 address;
		u8 frame_words; /* up to the caller's stack pointer; 0 if only the kernel can tell
				 */
		u8 bp_words;	/* from there down to the caller's frame pointer; 0 if it is ours */
		bool is_from_bp; /* the frame is measured from the frame pointer */
	};
};

struct tl_unwinder {
	struct unwind_state state;
	union tl_unwind_rule rule; /* of the state's address */
	bool is_ahead;		   /* that address is yet to be returned */
};

void tl_unwind_from(struct tl_unwinder *u, struct pt_regs *regs, u64 ip, u64 sp, u64 bp);
u64 tl_unwind_next(struct tl_unwinder *u);
void tl_unwinding_start(void);
void tl_unwinding_stop(void);

TL_INLINE void tl_unwind_begin(struct tl_unwinder *u, struct task_struct *task,
			       struct pt_regs *regs)
{
	u64 ip, sp, bp;

	if (task != current || (regs && user_mode(regs))) {
		unwind_start(&u->state, task, regs, NULL);
		u->rule.word = 0;
		u->is_ahead = true;
	} else if (regs) {
		tl_unwind_from(u, regs, regs->ip, regs->sp, regs->bp);
	} else {
		asm volatile("lea (%%rip), %0; mov %%rsp, %1; mov %%rbp, %2"
			     : "=a"(ip), "=c"(sp), "=d"(bp));
		tl_unwind_from(u, NULL, ip, sp, bp);
	}
}
#else
struct tl_unwinder {
	struct unwind_state state;
};

#define tl_unwinding_start() ((void)0)
#define tl_unwinding_stop() ((void)0)

TL_INLINE void tl_unwind_begin(struct tl_unwinder *u, struct task_struct *task,
			       struct pt_regs *regs)
{
	unwind_start(&u->state, task, regs, NULL);
}

TL_INLINE u64 tl_unwind_next(struct tl_unwinder *u)
{
	u64 address = unwind_get_return_address(&u->state);

	unwind_next_frame(&u->state);
	return address;
}
#endif

TL_INLINE bool tl_unwind_has_failed(struct tl_unwinder *u)
{
	return unwind_error(&u->state);
}

TL_INLINE u64 tl_user_word_read(struct pt_regs *regs, u64 address)
{
	u64 word;
	u32 half;

	if (user_64bit_mode(regs))
		return get_user(word, (u64 __user *)address) ? 0 : word;
	return get_user(half, (u32 __user *)address) ? 0 : half;
}

TL_INLINE u64 tl_return_address_read(struct pt_regs *regs)
{
	return tl_user_word_read(regs, regs->sp);
}

TL_INLINE void tl_return_perform(struct pt_regs *regs, u64 caller, u32 popped)
{
	regs->ip = caller;
	regs->sp += (user_64bit_mode(regs) ? sizeof(u64) : sizeof(u32)) + popped;
}

TL_INLINE bool tl_return_is_observed(const struct pt_regs *regs)
{
#ifdef CONFIG_X86_USER_SHADOW_STACK
	if (current->thread.features)
		return true;
#endif
	return regs->flags & X86_EFLAGS_TF || this_cpu_read(cpu_dr7) & DR_GLOBAL_ENABLE_MASK;
}

TL_INLINE u64 tl_callee_stack_pointer(struct pt_regs *regs)
{
	return regs->sp - (user_64bit_mode(regs) ? sizeof(u64) : sizeof(u32));
}

/* It goes by the call and not by the program, which may use int $0x80. */
TL_INLINE bool tl_call_is_compat(void)
{
	return current_thread_info()->status & TS_COMPAT;
}

TL_INLINE long tl_call_number_at_return(const struct pt_regs *regs)
{
	return regs->orig_ax;
}

TL_INLINE unsigned long *tl_call_register(struct pt_regs *regs, bool is_compat, u32 index)
{
	static const u8 offsets[2][TL_SYSCALL_ARGUMENTS] = {
#define AT(name) offsetof(struct pt_regs, name)
		{ AT(di), AT(si), AT(dx), AT(r10), AT(r8), AT(r9) },
		{ AT(bx), AT(cx), AT(dx), AT(si), AT(di), AT(bp) },
#undef AT
	};

	return (void *)regs + offsets[is_compat][index];
}
