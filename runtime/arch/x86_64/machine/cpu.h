/* abi/cpu.h, for x86-64. */

/* Code that has no kernel headers gets these from facts.h. */
#ifdef __KERNEL__
#include <asm/asm.h>
/* clang-format off */
#define TL_LOAD_FIXUP _ASM_EXTABLE(1b, %l2)
/* clang-format on */
#ifdef CONFIG_SMP
#define TL_CPU_SEGMENT "%%gs:"
#else
#define TL_CPU_SEGMENT ""
#endif
#endif

#define TL_PER_CPU(symbol) TL_CPU_SEGMENT symbol "(%%rip)"

/* Not volatile: it is the same all through a handler. */
#define tl_current()                                                          \
	({                                                                    \
		char *task_;                                                  \
		__asm__("movq " TL_PER_CPU(TL_CURRENT) ", %0" : "=r"(task_)); \
		task_;                                                        \
	})

/* Likewise. */
#define tl_this_cpu_is_set(symbol)                                        \
	({                                                                \
		bool set_;                                                \
		__asm__("cmpq $0, " TL_PER_CPU(symbol) : "=@ccnz"(set_)); \
		set_;                                                     \
	})

#define tl_this_cpu_pointer(symbol)                                                   \
	({                                                                            \
		void *pointer_;                                                       \
		__asm__ volatile("movq " TL_PER_CPU(symbol) ", %0" : "=r"(pointer_)); \
		pointer_;                                                             \
	})

#define tl_preempt_count()                                                                    \
	({                                                                                    \
		u32 count_;                                                                   \
		__asm__ volatile("movl " TL_PER_CPU(TL_PREEMPT_COUNT) ", %0" : "=r"(count_)); \
		count_;                                                                       \
	})

#define tl_preempt_disable() __asm__ volatile("incl " TL_PER_CPU(TL_PREEMPT_COUNT)::: "memory")

/* The count's top bit is clear if a reschedule is due. */
#define tl_preempt_enable()                                                   \
	({                                                                    \
		bool due_;                                                    \
		if (TL_PREEMPT_COUNT_BYTES == 8)                              \
			__asm__ volatile("decq " TL_PER_CPU(TL_PREEMPT_COUNT) \
					 : "=@ccz"(due_)::"memory");          \
		else                                                          \
			__asm__ volatile("decl " TL_PER_CPU(TL_PREEMPT_COUNT) \
					 : "=@ccz"(due_)::"memory");          \
		due_;                                                         \
	})

/* It saves every register itself, so the fast path needs no spills and no stack frame. */
#define TL_ASIDE __attribute__((__no_caller_saved_registers__, __cold__))

#ifdef __KERNEL__
#define tl_stack_pointer current_stack_pointer
#else
register u64 tl_stack_pointer __asm__("rsp");
#endif

#define tl_call_aside(function, first, second)                           \
	({                                                               \
		u64 result_;                                             \
		__asm__ volatile("call " #function                       \
				 : "=a"(result_), "+r"(tl_stack_pointer) \
				 : "D"(first), "S"((u64)(second))        \
				 : "memory", "cc");                      \
		result_;                                                 \
	})

TL_INLINE u64 tl_interrupts_read(void)
{
	u64 flags;

	__asm__ volatile("pushf; pop %0" : "=r"(flags)::"memory");
	return flags;
}

TL_INLINE u64 tl_interrupts_off(void)
{
	u64 flags = tl_interrupts_read();

	__asm__ volatile("cli" ::: "memory");
	return flags;
}

TL_INLINE void tl_interrupts_restore(u64 flags)
{
	const u64 interrupt_flag = 0x200;

	if (flags & interrupt_flag)
		__asm__ volatile("sti" ::: "memory");
}

/* User addresses are positive. Here is the vsyscall page, whose faults are treated as a user's. */
TL_INLINE bool tl_is_kernel_address(u64 address)
{
	return (s64)address < -0xa00000;
}

/* The empty statement at the end works around gcc bug 113921. */
#define TL_TRY_LOAD(type, value, address, label)                               \
	do {                                                                   \
		__asm__ volatile goto("1: " TL_LOAD_##type "\n" TL_LOAD_FIXUP  \
				      : "=r"(value)                            \
				      : "m"(*(const volatile char *)(address)) \
				      :                                        \
				      : label);                                \
		__asm__("");                                                   \
	} while (0)

#define TL_LOAD_u8 "movzbl %1, %k0"
#define TL_LOAD_s8 "movsbq %1, %0"
#define TL_LOAD_u16 "movzwl %1, %k0"
#define TL_LOAD_s16 "movswq %1, %0"
#define TL_LOAD_u32 "movl %1, %k0"
#define TL_LOAD_s32 "movslq %1, %0"
#define TL_LOAD_u64 "movq %1, %0"
#define TL_LOAD_s64 "movq %1, %0"
