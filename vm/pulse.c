/*
 * A kernel's watchdogs need interrupts, or counters that a guest seldom has. So we look at its CPUs
 * through QEMU's monitor, which no script can notice. If one is deaf to interrupts each time, we
 * ask init.sh for a word. If none comes we send an NMI, at which the kernel panics and shows its
 * stack.
 */
#include "vm/pulse.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define BEATS_TO_ASK 10
#define BEATS_TO_NMI 25
#define BEATS_TO_GIVE_UP 35
#define INTERRUPT_FLAG 0x200

static void socket_say(int socket, const char *line)
{
	send(socket, line, strlen(line), MSG_NOSIGNAL | MSG_DONTWAIT);
}

/* A CPU that is offline is halted and deaf, so such ones count only if all are. */
static guint64 cpus_deaf(const char *registers)
{
	guint64 deaf = 0;
	int cpus = 0, dead = 0;

	for (const char *at = registers; (at = strstr(at, "FL=")); cpus++) {
		bool is_deaf = !(strtoul(at + strlen("FL="), NULL, 16) & INTERRUPT_FLAG);

		at = strstr(at, "HLT=");
		if (!at)
			break;
		if (is_deaf && at[strlen("HLT=")] == '1')
			dead++;
		else if (is_deaf)
			deaf |= 1ULL << cpus % 64;
	}
	return cpus && dead == cpus ? G_MAXUINT64 : deaf;
}

static void pulse_judge(struct pulse *pulse)
{
	guint64 deaf = cpus_deaf(pulse->registers->str);

	pulse->masked = pulse->beats ? pulse->masked & deaf : deaf;
	pulse->beats = pulse->masked || pulse->beats >= BEATS_TO_NMI ? pulse->beats + 1 : 0;
	if (pulse->beats == BEATS_TO_ASK)
		socket_say(pulse->control, "ping\n");
	if (pulse->beats == BEATS_TO_NMI)
		socket_say(pulse->monitor, "nmi\n");
}

bool pulse_beat(struct pulse *pulse)
{
	/* A crowded host may have kept QEMU from answering. */
	if (pulse->registers->len)
		pulse_judge(pulse);
	g_string_truncate(pulse->registers, 0);
	socket_say(pulse->monitor, "info registers -a\n");
	return pulse->beats < BEATS_TO_GIVE_UP;
}

void pulse_read(struct pulse *pulse)
{
	char text[4096];
	ssize_t length = read(pulse->monitor, text, sizeof(text));

	if (length > 0)
		g_string_append_len(pulse->registers, text, length);
	else
		pulse->monitor = -1;
}

void pulse_reassure(struct pulse *pulse)
{
	pulse->beats = 0;
}
