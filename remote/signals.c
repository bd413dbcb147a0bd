/* Running hosts hear from a signal handler, so that a stalled reader of our output drops none. */
#include "protocol/tether.h"
#include "remote/fleet.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

static const int caught[] = { SIGALRM, SIGCHLD, SIGPIPE, SIGINT, SIGTERM, SIGHUP };
static struct sigaction before[G_N_ELEMENTS(caught)];
static struct fleet *signalled;
static volatile sig_atomic_t stop_count;
static int wakeup = -1;

/* timeout(1) and sudo(8) can deliver one request twice: to the process, and to its group. */
static void stop_note(void)
{
	static int64_t last;
	int64_t now = g_get_monotonic_time();

	if (!stop_count || now - last > 300 * G_TIME_SPAN_MILLISECOND)
		stop_count++;
	last = now;
	/* Only output that nobody reads can hold us this long. The hosts disarm by themselves. */
	if (stop_count > 2)
		_exit(EXIT_FAILURE);
}

static void hosts_pulse(void)
{
	for (struct host *host = signalled->hosts; host < signalled->hosts + signalled->host_count;
	     host++) {
		bool stops = (stop_count || signalled->stopping) && !host->told_to_stop;
		char order = stops ? TL_TETHER_STOP : TL_TETHER_STAY;

		if (host->state == HOST_RUNNING && write(host->input, &order, 1) == 1)
			host->told_to_stop |= stops;
	}
}

static void on_signal(int number)
{
	int saved = errno;

	if (number == SIGINT || number == SIGTERM || number == SIGHUP)
		stop_note();
	if (number != SIGCHLD && number != SIGPIPE)
		hosts_pulse();
	if (number == SIGALRM)
		alarm(1);
	eventfd_write(wakeup, 1);
	errno = saved;
}

int signals_catch(struct fleet *fleet)
{
	struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESTART };

	signalled = fleet;
	wakeup = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	sigfillset(&action.sa_mask);
	for (size_t i = 0; i < G_N_ELEMENTS(caught); i++) {
		sigaction(caught[i], NULL, &before[i]);
		if (caught[i] != SIGHUP || before[i].sa_handler != SIG_IGN) /* nohup(1) */
			sigaction(caught[i], &action, NULL);
	}
	alarm(1);
	return wakeup;
}

void signals_release(void)
{
	signal(SIGALRM, SIG_IGN);
	alarm(0);
	for (size_t i = 0; i < G_N_ELEMENTS(caught); i++)
		sigaction(caught[i], &before[i], NULL);
	close(wakeup);
}

unsigned signals_stop_count(void)
{
	return stop_count;
}
