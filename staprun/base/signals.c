#include "staprun/base/signals.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "staprun/base/message.h"
#include "user/clock.h"

/* timeout(1) and sudo(8) can deliver one request twice: to the process, and to its group. */
#define ECHO_NS (300 * NS_PER_MS)

static struct tl_context *context;
static void (*volatile stopper)(void *arg);
static void *volatile stopper_arg;
static volatile sig_atomic_t asked, insisted, ending, switch_asked;
static int wakeup = -1;
static sigset_t stopping;

static void loop_wake(void)
{
	int saved = errno;

	eventfd_write(wakeup, 1);
	errno = saved;
}

static void on_stop(int number)
{
	static u64 first_ns;
	int saved = errno;

	(void)number;
	if (!asked) {
		asked = true;
		first_ns = clock_monotonic_ns();
		if (stopper)
			stopper(stopper_arg);
		message_limit_waiting();
		alarm(1);
	} else if (clock_monotonic_ns() - first_ns > ECHO_NS) {
		insisted = true;
		tl_once(context->attention) = 1;
	}
	errno = saved;
	loop_wake();
}

static void on_tick(int number)
{
	static int seconds;

	if (!asked) {
		on_stop(number);
		return;
	}
	if (++seconds >= SIGNALS_PATIENCE_SECONDS && !ending)
		tl_once(context->attention) = 1;
	alarm(1);
}

static void on_news(int number)
{
	if (number == SIGUSR2)
		switch_asked = true;
	loop_wake();
}

static void signal_catch(int number, void (*handler)(int), int flags)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = flags };
	sigset_t set;

	sigfillset(&action.sa_mask);
	sigaction(number, &action, NULL);
	if (handler != on_news)
		sigaddset(&stopping, number);
	sigemptyset(&set);
	sigaddset(&set, number);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
}

bool signals_catch(struct tl_context *c)
{
	struct sigaction hangup;

	context = c;
	wakeup = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (wakeup < 0)
		return message_error("cannot wait for signals: %m");
	signal_catch(SIGINT, on_stop, SA_RESTART);
	signal_catch(SIGTERM, on_stop, SA_RESTART);
	signal_catch(SIGQUIT, on_stop, SA_RESTART);
	if (sigaction(SIGHUP, NULL, &hangup) || hangup.sa_handler != SIG_IGN) /* nohup(1) */
		signal_catch(SIGHUP, on_stop, SA_RESTART);
	signal_catch(SIGALRM, on_tick, 0);
	signal_catch(SIGUSR2, on_news, SA_RESTART);
	signal_catch(SIGCHLD, on_news, SA_RESTART | SA_NOCLDSTOP);
	/* The write fails instead. Ignoring them would pass on to what system() runs. */
	signal_catch(SIGPIPE, on_news, SA_RESTART);
	signal_catch(SIGXFSZ, on_news, SA_RESTART);
	return true;
}

void signals_set_stopper(void (*stop)(void *arg), void *arg)
{
	stopper = NULL;
	stopper_arg = arg;
	stopper = stop;
}

void signals_begin_ending(void)
{
	ending = true;
}

const sigset_t *signals_stopping(void)
{
	return &stopping;
}

int signals_fd(void)
{
	return wakeup;
}

void signals_acknowledge(void)
{
	eventfd_t count;

	eventfd_read(wakeup, &count);
}

bool signals_stop_asked(void)
{
	return asked;
}

bool signals_insisted(void)
{
	return insisted;
}

bool signals_take_switch(void)
{
	bool was = switch_asked;

	if (was)
		switch_asked = false;
	return was;
}
