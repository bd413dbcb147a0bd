/* cflags: -O1 */
/*
 * usage: work NAME LENGTH
 * Loads a BPF program of that many instructions, and prints an address inside it and one beyond.
 * Each byte of input is then an event with the first. The program goes at the end of the input.
 */
#include <linux/bpf.h>
#include <string.h>

#include "workload.h"

#define MOST_INSTRUCTIONS 4096

int main(int argc, char **argv)
{
	static struct bpf_insn code[MOST_INSTRUCTIONS];
	static union bpf_attr load, query;
	unsigned long address = 0;
	struct bpf_prog_info info = { .nr_jited_ksyms = 1, .jited_ksyms = (unsigned long)&address };
	int length = argc == 3 ? (int)strtol(argv[2], NULL, 0) : 0;

	if (length < 2 || length > MOST_INSTRUCTIONS)
		errx(2, "usage: work NAME LENGTH");
	for (int i = 0; i < length; i++)
		code[i] = (struct bpf_insn){ .code = BPF_ALU64 | BPF_MOV | BPF_K, .imm = i };
	code[length - 1] = (struct bpf_insn){ .code = BPF_JMP | BPF_EXIT };
	load.prog_type = BPF_PROG_TYPE_SOCKET_FILTER;
	load.insn_cnt = length;
	load.insns = (unsigned long)code;
	load.license = (unsigned long)"GPL";
	snprintf(load.prog_name, sizeof(load.prog_name), "%s", argv[1]);
	query.info.bpf_fd = syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof(load));
	query.info.info_len = sizeof(info);
	query.info.info = (unsigned long)&info;
	if (syscall(SYS_bpf, BPF_OBJ_GET_INFO_BY_FD, &query, sizeof(query)) || !address)
		err(1, "cannot load a compiled program");
	address += info.jited_prog_len / 2;
	printf("%#lx %#lx\n", address, address + info.jited_prog_len);
	fflush(stdout);
	for (int byte; (byte = getchar()) != EOF;) {
		event_make((long)address, byte);
		puts("made");
		fflush(stdout);
	}
	return 0;
}
