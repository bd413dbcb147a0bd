#include "staprun/session/command.h"

#include <errno.h>
#include <grp.h>
#include <paths.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

#include "staprun/base/message.h"

#define NOT_STARTED 127

/* Shared with the child, so that it needs no system call but its exec once probes are armed. */
struct launch {
	volatile bool released;
	volatile int error;
};

static bool word_needs_shell(const char *word)
{
	static const char *const builtins[] = { "!",	".",	  ":",	   "cd",   "command",
						"eval", "exec",	  "exit",  "read", "set",
						"trap", "ulimit", "umask", "wait", "export" };

	for (size_t i = 0; i < sizeof(builtins) / sizeof(*builtins); i++)
		if (!strcmp(word, builtins[i]))
			return true;
	return word[strcspn(word, "=/")] == '=';
}

static bool file_is_program(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return false;
	errno = EACCES;
	return S_ISREG(status.st_mode) && !access(path, X_OK);
}

/* Searches ahead of time, so that no failed exec is traced and a missing command loads nothing. */
static const char *program_find(const char *name)
{
	static char path[4096];
	const char *folder = getenv("PATH") ?: _PATH_STDPATH;

	if (strchr(name, '/'))
		return file_is_program(name) ? name : NULL;
	do {
		int length = (int)strcspn(folder, ":");

		snprintf(path, sizeof(path), "%.*s/%s", length ?: 1, length ? folder : ".", name);
		if (file_is_program(path))
			return path;
		folder += length;
	} while (*folder++);
	errno = ENOENT;
	return NULL;
}

static bool caller_become(void)
{
	const char *name = getenv("SUDO_USER");
	const struct passwd *user = name ? getpwnam(name) : NULL;

	if (!user)
		return message_error("--as-caller works only under sudo, which sets SUDO_USER");
	if (initgroups(user->pw_name, user->pw_gid) || setgid(user->pw_gid) ||
	    setuid(user->pw_uid) || setenv("HOME", user->pw_dir, 1) ||
	    setenv("USER", user->pw_name, 1) || setenv("LOGNAME", user->pw_name, 1))
		return message_error("cannot become %s: %m", user->pw_name);
	return true;
}

/* A stopped process is in no system call, so the exec is the first that a probe can see. */
static bool launch_await(const struct launch *launch, pid_t parent)
{
	prctl(PR_SET_PDEATHSIG, SIGCONT);
	while (!launch->released) {
		if (getppid() != parent)
			return false;
		kill(getpid(), SIGSTOP);
	}
	return true;
}

/* Runs in the child, and returns only if the command could not be started. */
static void command_execute(const struct command *command, pid_t parent)
{
	char *shell[] = { _PATH_BSHELL, "-c", (char *)command->line, NULL };
	char **words = shell;
	const char *program;
	wordexp_t split;

	if (!wordexp(command->line, &split, WRDE_NOCMD)) {
		if (!split.we_wordc) {
			message_error("the command of -c is empty");
			return;
		}
		if (!word_needs_shell(split.we_wordv[0]))
			words = split.we_wordv;
	}
	program = program_find(words[0]);
	if (!program) {
		message_error("cannot run %s: %m", words[0]);
	} else if (launch_await(command->launch, parent)) {
		execvp(program, words);
		command->launch->error = errno;
	}
}

bool command_prepare(struct command *command, const char *line, bool as_caller)
{
	void *shared = mmap(NULL, sizeof(struct launch), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t parent = getpid(), pid;
	int status;

	if (shared == MAP_FAILED)
		return message_error("cannot start '%s': %m", line);
	*command = (struct command){ .line = line, .launch = shared };
	pid = fork();
	if (!pid) {
		if (!as_caller || caller_become())
			command_execute(command, parent);
		_exit(NOT_STARTED);
	}
	if (pid < 0 || waitpid(pid, &status, WUNTRACED) < 0)
		return message_error("cannot start '%s': %m", line);
	if (WIFSTOPPED(status))
		command->pid = pid;
	return command->pid;
}

void command_release(struct command *command)
{
	if (!command->pid)
		return;
	command->launch->released = true;
	kill(command->pid, SIGCONT);
}

bool command_reap(struct command *command, int *status)
{
	if (!command->pid || waitpid(command->pid, status, WNOHANG) <= 0)
		return false;
	command->pid = 0;
	return true;
}

void command_judge(struct command *command, int status)
{
	command->failed = command->launch->error || status;
	if (command->launch->error)
		message_error("cannot run %s: %s", command->line, strerror(command->launch->error));
	else if (WIFSIGNALED(status))
		message_warning("the command was ended by signal %d (%s)", WTERMSIG(status),
				strsignal(WTERMSIG(status)));
	else if (WEXITSTATUS(status))
		message_warning("the command exited with status %d", WEXITSTATUS(status));
}

void command_abandon(struct command *command)
{
	if (!command->pid || command->launch->released)
		return;
	kill(command->pid, SIGKILL);
	waitpid(command->pid, NULL, 0);
	command->pid = 0;
}
