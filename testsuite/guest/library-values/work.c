/* Plants values in its own memory, in the kernel's and in its task, and asks probe.stp for each. */
#include <stdint.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <uchar.h>

#include "expect.h"

enum {
	NUMBERS_READ = 1,
	NUMBERS_WRITE,
	TEXTS_READ,
	BAD_ADDRESSES,
	CLOCKS,
	TASK
};

static void numbers_ask(void)
{
	const long n[2] = { (long)0x8899aabbccddeef1, 0x0807060504030201 };
	const int u8 = (uint8_t)n[0], s8 = u8 - 256, s16 = (int16_t)n[0];
	const int u16 = (uint16_t)n[0], s32 = (int32_t)n[0];

	MUST(sethostname((const char *)n, sizeof(n)));
	expect("kernel %d %d %d %ld %ld %d", s8, s16, s32, n[0], n[0], getpagesize());
	expect("user %d %d %d %d %d %ld %ld", u8, s16, s16, u16, s32, n[0], n[0]);
	expect("warn %d %d %d %d %ld %ld", s8, s16, u16, s32, n[0], n[0]);
	expect("error %d %d %d %d %ld %ld", s8, s16, u16, s32, n[0], n[0]);
	expect("sized %d %d %d %d %d %u %ld %ld", s8, u8, s16, u16, s32, s32, n[0], n[0]);
	expect("hardware f1:ee:dd f1ee:ddcc:bbaa:9988:102:304:506:708 10.0.1.2");
	event_make(NUMBERS_READ, (long)n);
}

/* Each field has a neighbour that must stay 0. */
static void writes_ask(void)
{
	struct fields {
		int8_t byte, after_byte;
		int16_t half, after_half[2];
		int32_t word, after_word;
		int64_t whole, pointer;
		char text[8];
	} user = { .text = "......." }, wanted = { -2, 0, -3, { 0 }, -4, 0, -5, -6, "ok\0...." };
	struct utsname names;

	MUST(sethostname((const char *)&user, sizeof(user)));
	event_make(NUMBERS_WRITE, (long)&user);
	if (memcmp(&user, &wanted, sizeof(wanted)) != 0)
		errx(1, "the script wrote something else in user memory");
	MUST(uname(&names));
	strcpy(wanted.text, "lo.....");
	if (memcmp(names.nodename, &wanted, sizeof(wanted)) != 0)
		errx(1, "the script wrote something else in kernel memory");
}

static void texts_ask(void)
{
	const struct {
		char narrow[8];
		char16_t utf16[8];
		char32_t utf32[4];
	} texts = { "a\"b", u"16\n", U"32\t" };

	MUST(sethostname((const char *)&texts, sizeof(texts)));
	expect("kernel text \"a\\\"b\" 16\n \"16\\n\" 32\t \"32\\t\" \"a\\\"b\\000\\000\"");
	expect("user text a\"b a a\"b a \"16\\n\" 32\t \"a\\\"b\\000\\000\"");
	for (int i = 0; i < 2; i++)
		expect("either %d \"a\\\"b\" \"16\\n\" \"32\\t\"", i);
	event_make(TEXTS_READ, (long)&texts);
	expect("warned 0 0 0 0 0 0 <unknown> none\nsilent|||0x8|0x8|none\nfailures 6");
	event_make(BAD_ADDRESSES, 0);
}

static void clocks_ask(void)
{
	struct timespec now;

	expect("clocks 11111111");
	MUST(clock_gettime(CLOCK_MONOTONIC, &now));
	event_make(CLOCKS, now.tv_sec * 1000000000 + now.tv_nsec);
}

static void limits_plant(void)
{
	static const int resources[] = { RLIMIT_CPU,	    RLIMIT_FSIZE,    RLIMIT_DATA,
					 RLIMIT_STACK,	    RLIMIT_CORE,     RLIMIT_RSS,
					 RLIMIT_NPROC,	    RLIMIT_MEMLOCK,  RLIMIT_LOCKS,
					 RLIMIT_SIGPENDING, RLIMIT_MSGQUEUE, RLIMIT_NICE,
					 RLIMIT_RTPRIO,	    RLIMIT_RTTIME };
	char line[256] = "limits";

	for (size_t i = 0; i < sizeof(resources) / sizeof(*resources); i++) {
		rlim_t soft = 100000000 + i;

		MUST(setrlimit(resources[i], &(struct rlimit){ soft, RLIM_INFINITY }));
		sprintf(strchr(line, 0), " %lu", soft);
	}
	expect("%s", line);
}

static void task_ask(void)
{
	struct statx status;
	int fd;

	MUST(prctl(PR_SET_NAME, "opener"));
	fd = MUST(open("/proc/sys/../version", O_RDONLY));
	MUST(prctl(PR_SET_NAME, "asker"));
	MUST(statx(fd, "", AT_EMPTY_PATH, STATX_MNT_ID, &status));
	expect("walked /proc/version\npath /proc/version %llu", status.stx_mnt_id);
	MUST(setpgid(0, 0));
	limits_plant();
	expect("family leader %d %d 12 21 12 21\ntimes 1 7654", getpid(), getppid());
	MUST(setresgid(21, 22, 0));
	MUST(setresuid(11, 12, 0));
	event_make(TASK, fd);
}

/* The session's leader is the parent of the task that is asked about. */
static void family_ask(void)
{
	MUST(setsid());
	MUST(prctl(PR_SET_NAME, "leader"));
	in_child(task_ask);
}

int main(void)
{
	MUST(unshare(CLONE_NEWUTS));
	numbers_ask();
	writes_ask();
	texts_ask();
	clocks_ask();
	in_child(family_ask);
	return 0;
}
