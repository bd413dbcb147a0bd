/* The ways back from a signal's handler, and the registers that the kernel saved for it. */
#include <unistd.h>

#include "core/bytes.h"
#include "staprun/arch/x86_64/frame.h"

#define CODE(bytes) bytes, sizeof(bytes) - 1
#define CALL_BYTES 2 /* of syscall and of int */
#define POP_EAX 0x58
#define USER_CS 0x33
#define USER32_CS 0x23

static const struct trampoline {
	const char *code;
	u8 length, word_bytes;
	u8 context; /* how far the registers are above the stack pointer */
} trampolines[] = {
	{ CODE("\x48\xc7\xc0\x0f\0\0\0\x0f\x05"), 8, 40 }, /* rt_sigreturn() */
	{ CODE("\xb8\x0f\0\0\0\x0f\x05"), 8, 40 },
	{ CODE("\xb8\xad\0\0\0\xcd\x80"), 4, 160 },
	{ CODE("\x58\xb8\x77\0\0\0\xcd\x80"), 4, 4 }, /* sigreturn() */
};

/* Whether the byte at `here` is that far into the code. */
static bool trampoline_is_at(const struct trampoline *t, const char *here, int into)
{
	return !memcmp(here - into, t->code, t->length);
}

/* A thread in the system call is at the byte after it, which may be another function's first. */
bool arch_rule_of_signal(struct rule *rule, int fd, u64 offset, const struct machine *m,
			 bool is_described)
{
	char bytes[32] = "", *here = bytes + sizeof(bytes) / 2;

	if (pread(fd, bytes, sizeof(bytes), (off_t)offset - (here - bytes)) < 0)
		return false;
	for (const struct trampoline *t = trampolines; t < trampolines + TL_COUNT_OF(trampolines);
	     t++) {
		bool pops = *t->code == POP_EAX, starts = trampoline_is_at(t, here, 0);

		if (t->word_bytes != m->word_bytes)
			continue;
		if (trampoline_is_at(t, here, -1)) {
			/* If it is run at all, it is a whole instruction and ends a function. */
			rule_set_frame(rule, m, m->sp, m->word_bytes);
			rule->kind = RULE_BEFORE_SIGNAL;
			return true;
		}
		if (starts || trampoline_is_at(t, here, pops) ||
		    trampoline_is_at(t, here, t->length - CALL_BYTES) ||
		    (!is_described && trampoline_is_at(t, here, t->length))) {
			rule->kind = RULE_SIGNAL;
			rule->is_signal = true;
			rule->offset = t->context - (pops && !starts ? m->word_bytes : 0);
			return true;
		}
	}
	return false;
}

bool arch_leave_signal(struct machine *m, u64 context)
{
	/* The words of a struct sigcontext that have each register, and then the code segment. */
	static const u8 wide[] = { 13, 12, 14, 11, 9, 8, 10, 15, 0, 1, 2, 3, 4, 5, 6, 7, 16, 18 };
	static const u8 narrow[] = { 11, 10, 9, 8, 7, 6, 5, 4, 14, 15 };
	bool is_narrow = m->word_bytes == sizeof(u32);
	const u8 *words = is_narrow ? narrow : wide;
	u64 segment;

	if (!machine_read(m, context + (u64)words[m->ip + 1] * m->word_bytes, &segment) ||
	    (u16)segment != (is_narrow ? USER32_CS : USER_CS))
		return false;
	for (u8 number = 0; number <= m->ip; number++)
		if (!machine_read(m, context + (u64)words[number] * m->word_bytes,
				  &m->registers[number]))
			return false;
	return true;
}
