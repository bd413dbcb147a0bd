#include "driver/check.h"

#include "translator/arch/arch.h"
#include "translator/build/sign.h"
#include "translator/kernel/kbuild.h"
#include "translator/kernel/kernel.h"
#include "translator/os/files.h"
#include "translator/tree/unit.h"

#include <linux/capability.h>
#include <string.h>
#include <unistd.h>

#define GUEST_REMEDY "or trace a guest with stap --vm"

struct finding {
	const char *text;
	const char *remedy; /* NULL if all is well */
};

static bool system_is_fedora(struct unit *u)
{
	const char *id = string_adopt(u, g_get_os_info(G_OS_INFO_KEY_ID));
	const char *like = string_adopt(u, g_get_os_info("ID_LIKE"));

	return !g_strcmp0(id, "fedora") || (like && strstr(like, "fedora"));
}

static const char *install_command(struct unit *u, const char *debian, const char *fedora)
{
	return system_is_fedora(u) ? arena_printf(u->arena, "sudo dnf install %s", fedora)
				   : arena_printf(u->arena, "sudo apt install %s", debian);
}

static struct finding program_check(struct unit *u, const char *name, const char *debian,
				    const char *fedora)
{
	const char *path = string_adopt(u, g_find_program_in_path(name));

	if (path)
		return (struct finding){ path, NULL };
	return (struct finding){ arena_printf(u->arena, "%s is missing", name),
				 install_command(u, debian, fedora) };
}

static struct finding headers_check(struct unit *u)
{
	const char *release = u->kernel->release;

	if (u->kernel->build_dir)
		return (struct finding){ u->kernel->build_dir, NULL };
	return (struct finding){
		"missing", install_command(u, arena_printf(u->arena, "linux-headers-%s", release),
					   arena_printf(u->arena, "kernel-devel-%s", release))
	};
}

/* Until kbuild has named its compiler, the one that built the kernel is the best guess. */
static struct finding compiler_check(struct unit *u)
{
	const char *name = kbuild_compiler(u);
	const char *banner = kernel_config(u, "CONFIG_CC_VERSION_TEXT");

	if (!name && banner && *banner)
		name = arena_strndup(u->arena, banner, strcspn(banner, " "));
	if (!name)
		name = "gcc";
	return program_check(u, name, compiler_package(name),
			     strstr(name, "gcc") ? "gcc" : "clang");
}

static struct finding config_check(struct unit *u)
{
	const struct kernel_flaw *flaw;

	if (!kernel_config(u, u->arch->kernel->option))
		return (struct finding){ "not known without the headers", NULL };
	flaw = kernel_flaw_find(u);
	if (!flaw)
		return (struct finding){ "suitable", NULL };
	return (struct finding){ arena_printf(u->arena, "the kernel %s", flaw->text),
				 flaw->remedy };
}

static struct finding make_check(struct unit *u)
{
	return program_check(u, "make", "make", "make");
}

static struct finding btf_check(struct unit *u)
{
	if ((u->kernel->running && file_exists("/sys/kernel/btf/vmlinux")) ||
	    !g_strcmp0(kernel_config(u, "CONFIG_DEBUG_INFO_BTF"), "y"))
		return (struct finding){ "present", NULL };
	return (struct finding){ "missing, so tracepoints and functions have no arguments",
				 "use a kernel that is built with CONFIG_DEBUG_INFO_BTF" };
}

static struct finding debug_data_check(struct unit *u)
{
	const char *root = u->kernel->root, *release = u->kernel->release;
	const char *paths[] = {
		arena_printf(u->arena, "%s/usr/lib/debug/boot/vmlinux-%s", root, release),
		arena_printf(u->arena, "%s/usr/lib/debug/lib/modules/%s/vmlinux", root, release),
	};

	for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
		if (file_exists(paths[i]))
			return (struct finding){ paths[i], NULL };
	return (struct finding){
		"not installed; only local variables, lines and inlined functions need it",
		install_command(u, arena_printf(u->arena, "linux-image-%s-dbg", release),
				arena_printf(u->arena, "--enablerepo='*debug*' kernel-debuginfo-%s",
					     release))
	};
}

static struct finding modules_check(struct unit *u)
{
	if (!file_exists("/proc/modules"))
		return (struct finding){ "this kernel cannot load any",
					 "boot one built with CONFIG_MODULES, " GUEST_REMEDY };
	if (!g_strcmp0(file_read_text(u, "/proc/sys/kernel/modules_disabled"), "1\n"))
		return (struct finding){ "loading is turned off",
					 "reboot without kernel.modules_disabled, " GUEST_REMEDY };
	return (struct finding){ "can be loaded", NULL };
}

static struct finding privileges_check(struct unit *u)
{
	static const char label[] = "CapEff:";
	const char *status = file_read_text(u, "/proc/self/status");
	const char *line = status ? strstr(status, label) : NULL;

	if (line && (g_ascii_strtoull(line + strlen(label), NULL, 16) >> CAP_SYS_MODULE & 1))
		return (struct finding){ "you may load modules", NULL };
	return (struct finding){ "you may not load modules",
				 geteuid() ? "run stap under sudo, " GUEST_REMEDY
					   : "give this container CAP_SYS_MODULE, " GUEST_REMEDY };
}

static struct finding signatures_check(struct unit *u)
{
	struct signer signer;

	if (!signature_is_required(u))
		return (struct finding){ "not required", NULL };
	if (signer_find(u, &signer))
		return (struct finding){
			arena_printf(u->arena, "required, and made with %s", signer.key), NULL
		};
	return (struct finding){ "required, and no key of yours is enrolled",
				 "run a script with sudo stap, which makes a key and says how to "
				 "enrol it" };
}

static struct finding lockdown_check(struct unit *u)
{
	const char *mode = lockdown_mode(u);

	if (strcmp(mode, "confidentiality") != 0)
		return (struct finding){ mode, NULL };
	return (struct finding){ "confidentiality, which forbids tracing the kernel",
				 "boot with lockdown=integrity, " GUEST_REMEDY };
}

static struct finding qemu_check(struct unit *u)
{
	const struct arch_guest *guest = u->arch->guest;

	return program_check(u, guest->qemu, guest->qemu_package, guest->qemu_package);
}

static struct finding kvm_check(struct unit *u)
{
	const char *cpus = file_read_text(u, "/proc/cpuinfo");

	if (!cpus || !g_regex_match_simple("\\b(vmx|svm)\\b", cpus, 0, 0) ||
	    !file_exists("/dev/kvm"))
		return (struct finding){
			"not available, so --vm emulates, which is slower",
			"turn on virtualisation in the firmware or the hypervisor"
		};
	if (access("/dev/kvm", R_OK | W_OK) != 0)
		return (struct finding){ "you may not use it, so --vm emulates, which is slower",
					 "sudo usermod -aG kvm $USER" };
	return (struct finding){ "available", NULL };
}

static const struct {
	const char *subject;
	struct finding (*run)(struct unit *u);
	bool essential;
	bool of_running; /* it makes sense only if the target is this machine's kernel */
} checks[] = {
	{ "headers", headers_check, true, false },
	{ "config", config_check, true, false },
	{ "compiler", compiler_check, true, false },
	{ "make", make_check, true, false },
	{ "BTF", btf_check, false, false },
	{ "debug data", debug_data_check, false, false },
	{ "modules", modules_check, true, true },
	{ "privileges", privileges_check, true, true },
	{ "signatures", signatures_check, true, false },
	{ "lockdown", lockdown_check, true, true },
	{ "QEMU", qemu_check, false, false },
	{ "KVM", kvm_check, false, false },
};

bool machine_check(struct unit *u, FILE *out)
{
	bool ready = true;

	fprintf(out, "Kernel %s%s\n", u->kernel->release, u->kernel->running ? " (running)" : "");
	for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
		if (checks[i].of_running && !u->kernel->running)
			continue;

		struct finding finding = checks[i].run(u);
		const char *gap = checks[i].essential ? "FAIL" : "note";

		fprintf(out, "%-5s %-11s %s\n", finding.remedy ? gap : "ok", checks[i].subject,
			finding.text);
		if (finding.remedy)
			fprintf(out, "%17s fix: %s\n", "", finding.remedy);
		ready &= !finding.remedy || !checks[i].essential;
	}
	return ready && !u->errors;
}
