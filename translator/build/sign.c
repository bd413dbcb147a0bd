#include "translator/build/sign.h"

#include "translator/kernel/kernel.h"
#include "translator/os/command.h"
#include "translator/os/files.h"
#include "translator/tree/unit.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* What a key and its certificate are called by us, a kernel tree, DKMS, Ubuntu and akmods. */
static const struct signer pairs[] = {
	{ "signing_key.priv", "signing_key.x509" },
	{ "signing_key.pem", "signing_key.x509" },
	{ "mok.key", "mok.pub" },
	{ "MOK.priv", "MOK.der" },
	{ "private/private_key.priv", "certs/public_key.der" },
};

static const char *own_folder(struct unit *u)
{
	return path_join(u, g_get_user_data_dir(), "tapline/key");
}

const char *lockdown_mode(struct unit *u)
{
	const char *modes = file_read_text(u, "/sys/kernel/security/lockdown");
	const char *chosen = modes ? strchr(modes, '[') : NULL;

	return chosen ? arena_strndup(u->arena, chosen + 1, strcspn(chosen + 1, "]")) : "none";
}

bool signature_is_required(struct unit *u)
{
	if (!u->kernel->running)
		return kernel_has(u, "CONFIG_MODULE_SIG_FORCE");
	return !g_strcmp0(file_read_text(u, "/sys/module/module/parameters/sig_enforce"), "Y\n") ||
	       strcmp(lockdown_mode(u), "none") != 0;
}

/* The kernel lists a key as "SUBJECT: ID: X509...", where ID is bytes of its certificate. */
static bool certificate_is_enrolled(struct unit *u, const char *path)
{
	g_autoptr(GRegex) pattern = g_regex_new(": ([0-9a-f]{16,}): X509", 0, 0, NULL);
	g_autoptr(GString) digits = g_string_new(NULL);
	g_autoptr(GMatchInfo) match = NULL;
	g_autofree char *bytes = NULL;
	const char *keys = file_read_text(u, "/proc/keys");
	gsize length;

	if (!keys || !g_file_get_contents(path, &bytes, &length, NULL))
		return false;
	for (gsize i = 0; i < length; i++)
		g_string_append_printf(digits, "%02x", (guchar)bytes[i]);
	for (g_regex_match(pattern, keys, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL))
		if (strstr(digits->str, string_adopt(u, g_match_info_fetch(match, 1))))
			return true;
	return false;
}

static bool signer_in_folder(struct unit *u, struct signer *signer, const char *folder)
{
	for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
		struct signer found = { path_join(u, folder, pairs[i].key),
					path_join(u, folder, pairs[i].certificate) };

		if (access(found.key, R_OK) == 0 && access(found.certificate, R_OK) == 0) {
			*signer = found;
			return true;
		}
	}
	return false;
}

/* Only root is shown the kernel's keys. */
static bool signer_may_be_trusted(struct unit *u, const struct signer *signer)
{
	return !u->kernel->running || geteuid() != 0 ||
	       certificate_is_enrolled(u, signer->certificate);
}

bool signer_find(struct unit *u, struct signer *signer)
{
	const char *tree = u->kernel->build_dir;
	const char *folders[] = { tree ? path_join(u, tree, "certs") : NULL, own_folder(u),
				  "/var/lib/dkms", "/var/lib/shim-signed/mok", "/etc/pki/akmods" };
	struct signer found;

	for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
		if (folders[i] && signer_in_folder(u, &found, folders[i]) &&
		    signer_may_be_trusted(u, &found)) {
			*signer = found;
			return true;
		}
	}
	return false;
}

/* The pair appears at once, so that two runs never leave the halves of different ones. */
static bool key_create(struct unit *u, const char *folder)
{
	char *work = arena_printf(u->arena, "%s.XXXXXX", folder);
	struct command openssl = { .folder = work };
	bool ok;

	if (g_mkdir_with_parents(string_adopt(u, g_path_get_dirname(folder)), 0700) != 0 ||
	    !g_mkdtemp(work))
		return diag_fail(u, "cannot make %s: %s", folder, strerror(errno));
	/* The last OID tells shim that this key may sign modules, but not boot loaders. */
	command_add(u, &openssl, "openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes",
		    "-days", "36500", "-subj", "/CN=Tapline module signing key", "-addext",
		    "extendedKeyUsage=codeSigning,1.3.6.1.4.1.2312.16.1.2", "-outform", "DER",
		    "-keyout", pairs[0].key, "-out", pairs[0].certificate, NULL);
	ok = command_run(u, &openssl);
	if (!ok)
		diag_fail(u, "cannot make a signing key, which takes the package openssl: %s",
			  g_strchomp(openssl.output));
	else
		(void)rename(work, folder);
	folder_remove(work);
	return ok;
}

static bool signer_take_own(struct unit *u, struct signer *signer)
{
	const char *folder = own_folder(u);
	const char *steps;

	if (!signer_in_folder(u, signer, folder) && !key_create(u, folder))
		return false;
	if (!signer_in_folder(u, signer, folder))
		return diag_fail(u, "%s holds no usable key; remove it", folder);
	steps = arena_printf(u->arena,
			     "run 'mokutil --import %s' as root, reboot, and choose 'Enroll MOK'",
			     signer->certificate);
	if (u->kernel->running && signature_is_required(u))
		return diag_fail(
			u,
			"this kernel loads only signed modules, and trusts no key of yours; "
			"to enrol one, %s",
			steps);
	diag_warning(u, (struct range){ 0 },
		     "signing with a key that is not enrolled; on the target, %s", steps);
	return true;
}

static bool signer_take_given(struct unit *u, struct signer *signer, const char *path)
{
	if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
		*signer = (struct signer){ path, path };
	else if (!signer_in_folder(u, signer, path))
		diag_fail(
			u,
			"no signing key can be read at %s; give --sign-module a directory with %s "
			"and %s, or a PEM file with both",
			path, pairs[0].key, pairs[0].certificate);
	return signer->key != NULL;
}

bool signer_choose(struct unit *u, struct signer *signer, const char *given)
{
	*signer = (struct signer){ 0 };
	if (u->kernel->running && u->options->last_pass > 4 &&
	    !strcmp(lockdown_mode(u), "confidentiality"))
		return diag_fail(u,
				 "confidentiality lockdown forbids tracing this kernel; boot with "
				 "lockdown=integrity, or trace a guest with --vm");
	if (given && *given)
		return signer_take_given(u, signer, given);
	if (!given && !signature_is_required(u))
		return true;
	return signer_find(u, signer) || signer_take_own(u, signer);
}

bool signer_sign(struct unit *u, const struct signer *signer, const char *module)
{
	const char *hash = kernel_config(u, "CONFIG_MODULE_SIG_HASH");
	struct command command = { 0 };

	command_add(u, &command, path_join(u, u->kernel->build_dir, "scripts/sign-file"),
		    hash && *hash ? hash : "sha256",
		    string_adopt(u, g_canonicalize_filename(signer->key, NULL)),
		    string_adopt(u, g_canonicalize_filename(signer->certificate, NULL)), module,
		    NULL);
	diag_verbose(u, 1, "signing with %s", signer->key);
	if (command_run(u, &command))
		return true;
	return diag_fail(u, "cannot sign the module with %s: %s", signer->key,
			 g_strchomp(command.output));
}
