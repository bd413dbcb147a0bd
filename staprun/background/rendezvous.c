#include "staprun/background/rendezvous.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "staprun/base/message.h"

#define STREAMS_BYTES (STREAM_COUNT * sizeof(int))

struct envelope {
	char byte;
	struct iovec vector;
	struct msghdr header;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(STREAMS_BYTES)];
};

const char *rendezvous_folder(void)
{
	static char usual[32] = "/run/tapline";
	const char *folder = getenv("TAPLINE_RUNTIME_DIR") ?: usual;
	struct stat status;

	if (geteuid())
		snprintf(usual, sizeof(usual), "/tmp/tapline-%u", geteuid());
	if ((mkdir(folder, 0700) && errno != EEXIST) || lstat(folder, &status)) {
		message_error("cannot make %s: %m; set TAPLINE_RUNTIME_DIR to another", folder);
		return NULL;
	}
	if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || status.st_mode & 077) {
		message_error("%s is not a directory private to you; remove it", folder);
		return NULL;
	}
	return folder;
}

bool rendezvous_address(struct sockaddr_un *address, const char *name)
{
	const char *folder = rendezvous_folder();
	size_t room = sizeof(address->sun_path);

	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	if (folder && (size_t)snprintf(address->sun_path, room, "%s/%s", folder, name) >= room)
		return message_error("%s/%s is too long a path for a socket; use a shorter name",
				     folder, name);
	return folder;
}

int rendezvous_connect(const struct sockaddr_un *address)
{
	int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	if (connection >= 0 &&
	    connect(connection, (const struct sockaddr *)address, sizeof(*address))) {
		close(connection);
		return -1;
	}
	return connection;
}

static void envelope_init(struct envelope *e)
{
	*e = (struct envelope){
		.vector = { &e->byte, 1 },
		.header = { .msg_iov = &e->vector,
			    .msg_iovlen = 1,
			    .msg_control = e->control,
			    .msg_controllen = sizeof(e->control) },
	};
}

bool rendezvous_send(int connection, const int streams[STREAM_COUNT])
{
	struct envelope e;
	struct cmsghdr *rights = (struct cmsghdr *)e.control;

	envelope_init(&e);
	rights->cmsg_len = CMSG_LEN(STREAMS_BYTES);
	rights->cmsg_level = SOL_SOCKET;
	rights->cmsg_type = SCM_RIGHTS;
	memcpy(CMSG_DATA(rights), streams, STREAMS_BYTES);
	return sendmsg(connection, &e.header, MSG_NOSIGNAL) == 1;
}

bool rendezvous_receive(int connection, int streams[STREAM_COUNT])
{
	struct envelope e;
	const struct cmsghdr *rights;

	envelope_init(&e);
	/* staprun -d signals right after it sends, and a read with a time limit is not restarted.
	 */
	if (TEMP_FAILURE_RETRY(recvmsg(connection, &e.header, MSG_CMSG_CLOEXEC)) != 1)
		return false;
	rights = CMSG_FIRSTHDR(&e.header);
	if (!rights || rights->cmsg_type != SCM_RIGHTS ||
	    rights->cmsg_len != CMSG_LEN(STREAMS_BYTES))
		return false;
	memcpy(streams, CMSG_DATA(rights), STREAMS_BYTES);
	return true;
}
