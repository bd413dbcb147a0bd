#include "staprun/metrics/server.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <netdb.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "staprun/base/buffer.h"
#include "staprun/base/message.h"

#define IDLE_SECONDS 30
#define REQUEST_BYTES (16 << 10)
/* Of pages that clients have not yet read. Past it, new clients are turned away. */
#define UNREAD_BYTES (64 << 20)

static const char *const content_types[] = {
	[DIALECT_PROMETHEUS] = "text/plain; version=0.0.4; charset=utf-8",
	[DIALECT_OPENMETRICS] = "application/openmetrics-text; version=1.0.0; charset=utf-8",
};

/* A byte over the channel passes `page` from one thread to the other. */
static struct {
	struct event_base *base;
	struct evhttp *http;
	pthread_t thread;
	bool started;
	int main_end, thread_end;
	struct page page;
	size_t unread_bytes;
} server = { .main_end = -1, .thread_end = -1 };

static bool byte_send(int fd)
{
	return send(fd, "", 1, MSG_NOSIGNAL) == 1;
}

static bool byte_receive(int fd)
{
	char byte;

	return TEMP_FAILURE_RETRY(recv(fd, &byte, 1, 0)) == 1;
}

static void page_release(const void *bytes, size_t length, void *arg)
{
	(void)arg;
	server.unread_bytes -= length;
	free((void *)bytes);
}

static bool page_fetch(enum dialect dialect, struct evbuffer *body)
{
	struct tl_text *text = &server.page.text;

	server.page = (struct page){ dialect, buffer_new() };
	if (!byte_send(server.thread_end) || !byte_receive(server.thread_end) || text->cut ||
	    evbuffer_add_reference(body, text->start, text->next - text->start, page_release,
				   NULL)) {
		buffer_free(text);
		return false;
	}
	server.unread_bytes += text->next - text->start;
	return true;
}

static void request_serve(struct evhttp_request *request, void *arg)
{
	const char *accepted =
		evhttp_find_header(evhttp_request_get_input_headers(request), "Accept") ?: "";
	bool open = strstr(accepted, "application/openmetrics-text");

	(void)arg;
	if (server.unread_bytes > UNREAD_BYTES ||
	    !page_fetch(open ? DIALECT_OPENMETRICS : DIALECT_PROMETHEUS,
			evhttp_request_get_output_buffer(request))) {
		evhttp_send_error(request, HTTP_SERVUNAVAIL, NULL);
		return;
	}
	evhttp_add_header(evhttp_request_get_output_headers(request), "Content-Type",
			  content_types[server.page.dialect]);
	evhttp_send_reply(request, HTTP_OK, NULL, NULL);
}

/* The main thread has let go of the channel. */
static void thread_stop(evutil_socket_t fd, short events, void *arg)
{
	(void)fd;
	(void)events;
	(void)arg;
	event_base_loopbreak(server.base);
}

static void *thread_run(void *arg)
{
	event_base_dispatch(server.base);
	return arg;
}

static void log_ignore(int severity, const char *message)
{
	(void)severity;
	(void)message;
}

/* PORT, HOST:PORT or [HOST]:PORT. The host is left empty if there is none. */
static bool address_split(const char *address, char host[NI_MAXHOST], u16 *port)
{
	const char *colon = strrchr(address, ':'), *digits = colon ? colon + 1 : address;
	int length = colon ? (int)(colon - address) : 0;
	bool bracketed = length >= 2 && *address == '[' && colon[-1] == ']';
	unsigned long number = strtoul(digits, NULL, 10);

	snprintf(host, NI_MAXHOST, "%.*s", length - 2 * bracketed, address + bracketed);
	*port = number;
	return *digits && !digits[strspn(digits, "0123456789")] && *port == number &&
	       (bracketed || !strchr(host, ':'));
}

static void address_tell(int fd)
{
	char host[NI_MAXHOST], port[NI_MAXSERV];
	struct sockaddr_storage address;
	socklen_t length = sizeof(address);

	if (getsockname(fd, (struct sockaddr *)&address, &length) ||
	    getnameinfo((struct sockaddr *)&address, length, host, sizeof(host), port, sizeof(port),
			NI_NUMERICHOST | NI_NUMERICSERV))
		return;
	if (address.ss_family == AF_INET6)
		message_note("serving metrics at http://[%s]:%s/metrics", host, port);
	else
		message_note("serving metrics at http://%s:%s/metrics", host, port);
}

static bool http_create(void)
{
	int ends[2];

	event_set_log_callback(log_ignore);
	server.base = event_base_new();
	server.http = server.base ? evhttp_new(server.base) : NULL;
	if (!server.http || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return false;
	server.main_end = ends[0];
	server.thread_end = ends[1];
	evhttp_set_allowed_methods(server.http, EVHTTP_REQ_GET);
	evhttp_set_max_headers_size(server.http, REQUEST_BYTES);
	evhttp_set_max_body_size(server.http, REQUEST_BYTES);
	evhttp_set_timeout(server.http, IDLE_SECONDS);
	return !evhttp_set_cb(server.http, "/metrics", request_serve, NULL) &&
	       !event_base_once(server.base, server.thread_end, EV_READ, thread_stop, NULL, NULL);
}

bool server_open(const char *address)
{
	struct evhttp_bound_socket *bound;
	char host[NI_MAXHOST];
	u16 port;

	if (!address_split(address, host, &port))
		return message_error("--metrics takes PORT, HOST:PORT or [IPV6]:PORT, not '%s'",
				     address);
	if (!http_create())
		return message_error("cannot serve metrics: %m");
	errno = EADDRNOTAVAIL;
	bound = evhttp_bind_socket_with_handle(server.http, *host ? host : "127.0.0.1", port);
	if (!bound)
		return message_error("cannot serve metrics at %s: %m; choose another address",
				     address);
	address_tell(evhttp_bound_socket_get_fd(bound));
	return true;
}

bool server_start(void)
{
	sigset_t all, usual;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &usual);
	errno = pthread_create(&server.thread, NULL, thread_run, NULL);
	server.started = !errno;
	pthread_sigmask(SIG_SETMASK, &usual, NULL);
	return server.started || message_error("cannot serve metrics: %m");
}

void server_close(void)
{
	if (server.main_end >= 0)
		close(server.main_end);
	if (server.started)
		pthread_join(server.thread, NULL);
	if (server.http)
		evhttp_free(server.http);
	if (server.base)
		event_base_free(server.base);
	if (server.thread_end >= 0)
		close(server.thread_end);
	server = (__typeof__(server)){ .main_end = -1, .thread_end = -1 };
}

int server_fd(void)
{
	return server.main_end;
}

struct page *server_take(void)
{
	byte_receive(server.main_end);
	return &server.page;
}

void server_give(void)
{
	byte_send(server.main_end);
}
