# Shapes that compilers seldom make on request.
	.macro function name
	.globl \name
	.type \name, @function
\name:
	.endm

	.text
# It goes round as often as its second argument says.
	function t_loops
	dec %rsi
	jg t_loops
	lea 1(%rdi), %rax
	ret
	.size t_loops, . - t_loops

	function t_has_data
	lea 1(%rdi), %rax
	ret
	.globl data_in_code
data_in_code:
	.byte 0xc3
	.size t_has_data, . - t_has_data

# The kernel takes no breakpoint on the first instruction, and a loop starts at the second.
	function t_starts_oddly
	cs nopw (%rax, %rax)
1:	dec %rsi
	jg 1b
	lea 1(%rdi), %rax
	ret
	.size t_starts_oddly, . - t_starts_oddly

# With a breakpoint on them, the kernel would take these for a no-op and for a branch.
	function exchanges
	xchg %r8, %rax
	ret
	.size exchanges, . - exchanges

	function extracts
	vmovq %xmm0, %rax
	ret
	.size extracts, . - extracts

	function plus_one
	lea 1(%rdi), %rax
	ret
	.size plus_one, . - plus_one

# Compares its third and fourth arguments, and makes a tail call on the condition that its second names.
	function t_branches
	.set number, 0
	.irp condition, o, no, b, ae, e, ne, be, a, s, ns, p, np, l, ge, le, g
	cmp $number, %rsi
	jne 1f
	cmp %rcx, %rdx
	j\condition plus_one
	jmp 2f
1:
	.set number, number + 1
	.endr
2:	lea 1(%rdi), %rax
	ret
	.size t_branches, . - t_branches

	.section .note.GNU-stack, "", @progbits
