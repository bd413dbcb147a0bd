/* cflags: -O1 */
/*
 * usage: work NAME LENGTH [PLACE]
 * Loads a BPF program of that many instructions, and prints an address inside it and one beyond.
 * The first is within a page of PLACE, where a program of the same length was.
 * Each byte of input is then an event with that address. The program goes at the end of the input.
 */
#include <linux/bpf.h>
#include <string.h>

#include "workload.h"

#define MOST_INSTRUCTIONS 4096
#define MOST_TRIES 100
#define PAGE 4096

/* Returns the address of the program's middle. */
static unsigned long program_load(const char *name, int length, unsigned *size)
{
	static struct bpf_insn code[MOST_INSTRUCTIONS];
	static union bpf_attr load, query;
	unsigned long address = 0;
	struct bpf_prog_info info = { .nr_jited_ksyms = 1, .jited_ksyms = (unsigned long)&address };

	for (int i = 0; i < length; i++)
		code[i] = (struct bpf_insn){ .code = BPF_ALU64 | BPF_MOV | BPF_K, .imm = i };
	code[length - 1] = (struct bpf_insn){ .code = BPF_JMP | BPF_EXIT };
	load.prog_type = BPF_PROG_TYPE_SOCKET_FILTER;
	load.insn_cnt = length;
	load.insns = (unsigned long)code;
	load.license = (unsigned long)"GPL";
	snprintf(load.prog_name, sizeof(load.prog_name), "%s", name);
	query.info.bpf_fd = syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof(load));
	query.info.info_len = sizeof(info);
	query.info.info = (unsigned long)&info;
	if (syscall(SYS_bpf, BPF_OBJ_GET_INFO_BY_FD, &query, sizeof(query)) || !address)
		err(1, "cannot load a compiled program");
	*size = info.jited_prog_len;
	return address + *size / 2;
}

int main(int argc, char **argv)
{
	int length = argc == 3 || argc == 4 ? (int)strtol(argv[2], NULL, 0) : 0;
	unsigned long place = argc == 4 ? strtoul(argv[3], NULL, 0) : 0;
	unsigned long address;
	unsigned size;

	if (length < 2 || length > MOST_INSTRUCTIONS)
		errx(2, "usage: work NAME LENGTH [PLACE]");
	/*
	 * The kernel takes the lowest gap that fits, and frees a program only after a grace period.
	 * So those that miss stay loaded, and fill the gaps below.
	 */
	for (int tries = 1;; tries++) {
		address = program_load(argv[1], length, &size);
		if (!place || labs((long)(address - place)) < PAGE)
			break;
		if (tries == MOST_TRIES)
			errx(1, "no program took the place of the last");
		usleep(100000);
	}
	printf("%#lx %#lx\n", address, address + size);
	fflush(stdout);
	for (int byte; (byte = getchar()) != EOF;) {
		event_make((long)address, byte);
		puts("made");
		fflush(stdout);
	}
	return 0;
}
