#include "translator/arch/x86_64/x86_64.h"

static const struct arch_code code = {
	.decode = x86_64_decode,
	.register_use = x86_64_register_use,
	.memory_use = x86_64_memory_use,
	.frame_is_bare = x86_64_frame_is_bare,
	.prologue_follow = x86_64_prologue_follow,
	.results = x86_64_results,
	.operand = x86_64_operand,
};

static const struct arch_guest guest = {
	.qemu = "qemu-system-x86_64",
	.qemu_package = "qemu-system-x86",
	.parameters = "console=ttyS0 unknown_nmi_panic tsc=reliable no_timer_check",
	.plain_cpu = "Nehalem",
	.strict_cpu = "Nehalem,+smep,+smap",
	.kvm_pattern = "^flags.* (vmx|svm)\\b",
};

const struct arch arch_x86_64 = {
	.name = "x86_64",
	.machine = "x86_64",
	.title = "x86-64",
	.registers = &x86_64_registers,
	.convention = &x86_64_convention,
	.code = &code,
	.linkage = &x86_64_linkage,
	.kernel = &x86_64_kernel,
	.guest = &guest,
};
