/*
 * How staprun -A and -d reach a run in the background: a socket named after the run, in a folder
 * that only its user can enter. The client passes the descriptors to write output and messages to.
 * The run's one reply is a byte: its exit status when it ends, or RENDEZVOUS_BUSY.
 */
#ifndef STAPRUN_BACKGROUND_RENDEZVOUS_H
#define STAPRUN_BACKGROUND_RENDEZVOUS_H

#include <stdbool.h>
#include <sys/un.h>

#define RENDEZVOUS_BUSY 255

enum stream {
	STREAM_OUTPUT,
	STREAM_MESSAGES,
	STREAM_COUNT,
};

/* These two say why if they fail. The folder is made if it is missing. */
const char *rendezvous_folder(void);
bool rendezvous_address(struct sockaddr_un *address, const char *name);

/* Returns -1 if no run is listening there. */
int rendezvous_connect(const struct sockaddr_un *address);
bool rendezvous_send(int connection, const int streams[STREAM_COUNT]);
bool rendezvous_receive(int connection, int streams[STREAM_COUNT]);

#endif
