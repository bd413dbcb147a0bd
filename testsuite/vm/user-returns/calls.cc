/* Each t_ function that returns gives one more than it was given. */
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <execinfo.h>
#include <pthread.h>
#include <sys/wait.h>
#include <thread>
#include <ucontext.h>
#include <unistd.h>

#define KEPT extern "C" __attribute__((noinline, weak))

using function = long (*)(long);

extern "C" {
long t_loops(long, long);
long t_starts_oddly(long, long);
long t_has_data(long);
long t_branches(long, long, long, long);
extern const unsigned char data_in_code[];
}

static std::jmp_buf leap;
static ucontext_t outside, coroutine;
static volatile long sink;
static int cleaned;

KEPT long t_throws(long x)
{
	if (x % 3 == 0)
		throw x;
	return x + 1;
}

KEPT long t_catches(long x)
{
	try {
		sink = t_throws(3 * x);
	} catch (long) {
		return x + 1;
	}
	std::abort();
}

KEPT long leaps_if_odd(long x)
{
	if (x & 1)
		std::longjmp(leap, 1);
	return x + 1;
}

function volatile chosen = leaps_if_odd;

KEPT long t_leaps(long x)
{
	return leaps_if_odd(x);
}

KEPT long t_leaps_indirectly(long x)
{
	return chosen(x);
}

KEPT long t_in_library(long x)
{
	return std::labs(-x - 1);
}

KEPT long t_deep(long x)
{
	sink = x ? t_deep(x - 1) : 0;
	return sink + 1;
}

KEPT long t_pong(long x, long turns);

KEPT long t_ping(long x, long turns)
{
	return turns ? t_pong(x, turns - 1) : x + 1;
}

KEPT long t_pong(long x, long turns)
{
	return t_ping(x, turns);
}

KEPT long t_is_cancelled(long x)
{
	pthread_cancel(pthread_self());
	pause();
	return x + 1;
}

KEPT long t_forks(long x)
{
	sink = fork();
	return x + 1;
}

KEPT long t_yields(long x)
{
	swapcontext(&coroutine, &outside);
	return x + 1;
}

KEPT long t_in_handler(long x)
{
	return x + 1;
}

KEPT long t_is_interrupted(long x)
{
	std::raise(SIGUSR1);
	return x + 1;
}

KEPT long t_looks_back(long x)
{
	void *frames[20];

	std::printf("%d frames\n", backtrace(frames, 20));
	return x + 1;
}

/* The same instruction calls both, and the first call's unwinding leads to just after it. */
static __attribute__((noinline)) void call_from_one_place(function first, long x)
{
	static function volatile both[2];
	static volatile int i;

	both[0] = first;
	both[1] = leaps_if_odd;
	for (i = 0; i < 2; i = i + 1)
		if (!setjmp(leap))
			both[i](i ? 100 : x);
}

static void *cancel_self(void *)
{
	struct guard {
		~guard()
		{
			cleaned++;
		}
	} held;

	sink = t_is_cancelled(1);
	return nullptr;
}

static void move_between_threads()
{
	static char stack[1 << 16];

	getcontext(&coroutine);
	coroutine.uc_stack = { stack, 0, sizeof(stack) };
	makecontext(
		&coroutine,
		[] {
			for (long x = 0;; x++)
				sink = t_yields(x);
		},
		0);
	for (int i = 0; i < 2; i++) {
		swapcontext(&outside, &coroutine);
		sink = t_in_handler(i);
	}
	std::thread([] { swapcontext(&outside, &coroutine); }).join();
}

/* The handler's stack is above the one that it interrupts. */
static void interrupt()
{
	char stack[1 << 16];
	stack_t room = { stack, 0, sizeof(stack) };
	struct sigaction action = {};

	action.sa_handler = [](int) { sink = t_in_handler(5); };
	action.sa_flags = SA_ONSTACK;
	sigaltstack(&room, nullptr);
	sigaction(SIGUSR1, &action, nullptr);
	sink = t_is_interrupted(1);
}

int main()
{
	static const long edges[] = { 0, 1, 3, -1, 1L << 62, -(1L << 62) - 5, 3L << 61 };
	long caught = 0, sum = 0;
	pthread_t thread;

	for (long x = 0; x < 30; x++) {
		try {
			sum += t_throws(x);
		} catch (long) {
			caught++;
		}
	}
	for (long x = 0; x < 10; x++) {
		sum += t_catches(x) + t_in_library(x) + t_loops(x, x) + t_has_data(x);
		sum += t_starts_oddly(x, x);
		call_from_one_place(t_leaps, x);
		call_from_one_place(t_leaps_indirectly, x);
	}
	for (long condition = 0; condition < 16; condition++)
		for (long left : edges)
			for (long right : edges)
				sum += t_branches(left & 0xff, condition, left, right);
	sum += t_deep(2999) + t_ping(1, 500) + t_looks_back(1);
	pthread_create(&thread, nullptr, cancel_self, nullptr);
	pthread_join(thread, nullptr);
	move_between_threads();
	interrupt();
	std::fflush(stdout);
	t_forks(1);
	if (!sink)
		_exit(0);
	wait(nullptr);
	std::printf("%ld caught, %d cleaned, sum %ld, data %x\n", caught, cleaned, sum,
		    data_in_code[0]);
}
