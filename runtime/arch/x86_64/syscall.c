/* The system calls that do not come back as they went in. */
#include "kernel/arch.h"

enum {
#define SYSCALL(name, native, compat, aliases, arguments) \
	NATIVE_##name = (native), COMPAT_##name = (compat),
#include "machine/syscall_table.h"
};

#define CALL_IS(name) (number == (is_compat ? COMPAT_##name : NATIVE_##name))

enum tl_call_fate tl_call_fate(u32 number, bool is_compat)
{
	if (CALL_IS(exit) || CALL_IS(exit_group))
		return TL_CALL_EXITS;
	if (CALL_IS(execve) || CALL_IS(execveat))
		return TL_CALL_EXECS;
	/* The last two are what a user probe's trampolines call. */
	if (CALL_IS(rt_sigreturn) || CALL_IS(sigreturn) || CALL_IS(uretprobe) || CALL_IS(uprobe))
		return TL_CALL_RESTORES;
	return TL_CALL_RETURNS;
}

/* A sigreturn has become call -1, and any exec the new program's execve. */
u32 tl_call_number_after(enum tl_call_fate fate, bool is_compat)
{
	if (fate == TL_CALL_RESTORES)
		return -1 & (TL_SYSCALL_NUMBERS - 1);
	return is_compat ? COMPAT_execve : NATIVE_execve;
}
