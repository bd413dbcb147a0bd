/* cflags: -lssl -lgnutls */
/* Looks up names, and has an OpenSSL client talk to a GnuTLS server over a pair of sockets. */
#include "bystander.h"
#include "sockets.h"

#include <fcntl.h>
#include <gnutls/gnutls.h>
#include <netdb.h>
#include <openssl/ssl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

/* The first look-up reads its settings from a pipe, which a child keeps open for 200 ms. */
static void names_find(void)
{
	struct addrinfo *found;

	setenv("RESOLV_HOST_CONF", "settings", 1);
	if (!MUST(fork())) {
		MUST(open("settings", O_WRONLY));
		usleep(200000);
		_exit(0);
	}
	if (getaddrinfo("slow.test", NULL, &(struct addrinfo){ .ai_family = AF_INET }, &found) ||
	    getaddrinfo(NULL, "80", NULL, &found) || !gethostbyname("four.test") ||
	    !gethostbyname2("six.test", AF_INET6) ||
	    !getaddrinfo("missing.test", NULL, NULL, &found))
		errx(1, "a look-up went wrong");
}

/* Sends back what it gets, until the client has gone. */
static void serve(int fd)
{
	gnutls_anon_server_credentials_t credentials;
	gnutls_session_t session;
	char text[4000];
	long length;

	MUST(gnutls_anon_allocate_server_credentials(&credentials));
	MUST(gnutls_init(&session, GNUTLS_SERVER));
	MUST(gnutls_priority_set_direct(session, "NORMAL:-VERS-TLS1.3:+ANON-ECDH", NULL));
	MUST(gnutls_credentials_set(session, GNUTLS_CRD_ANON, credentials));
	gnutls_transport_set_int(session, fd);
	MUST(gnutls_handshake(session));
	while ((length = gnutls_record_recv(session, text, sizeof(text))) > 0)
		MUST(gnutls_record_send(session, text, length));
}

static void ask(int fd)
{
	SSL *ssl = SSL_new(SSL_CTX_new(TLS_client_method()));
	char text[4000];
	size_t length;

	memset(text, 'x', sizeof(text));
	if (!SSL_set_cipher_list(ssl, "AECDH:@SECLEVEL=0") || !SSL_set_fd(ssl, fd) ||
	    SSL_connect(ssl) != 1 || SSL_write(ssl, "ping\0\n", 6) != 6 ||
	    SSL_read(ssl, text, sizeof(text)) != 6 || !SSL_write_ex(ssl, text + 6, 3000, &length) ||
	    !SSL_read_ex(ssl, text, sizeof(text), &length))
		errx(1, "the conversation went wrong");
}

int main(void)
{
	const char *server = bystander_run() ? "bystander" : "server";
	int ends[2];

	names_find();
	MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	if (!MUST(fork())) {
		prctl(PR_SET_NAME, server);
		close(ends[0]);
		serve(ends[1]);
		_exit(0);
	}
	close(ends[1]);
	ask(ends[0]);
	close(ends[0]);
	while (wait(NULL) > 0)
		continue;
	return 0;
}
