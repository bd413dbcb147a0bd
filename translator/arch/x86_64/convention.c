/* The System V calling conventions for x86-64, which the kernel follows too, and for i386. */
#include "translator/arch/x86_64/x86_64.h"
#include "translator/location/pieces.h"

#include <string.h>

enum {
	REGISTER_WORDS = 2, /* at most, of one value */
	VECTOR_INPUTS = 8,
	EXTENDED_BYTES = 10,
};

#define UNCLEAR "its DWARF does not settle how a type in the function's declaration is passed"

static const unsigned char integer_inputs[] = { DI, SI, DX, CX, R8, R9 };

/* Of a word of a value. Where leaves share one, the later of these wins. */
enum word_class {
	WORD_EMPTY,
	WORD_VECTOR_TOP, /* it is in the same register as the word before */
	WORD_VECTOR,
	WORD_INTEGER,
};

struct passing {
	enum {
		BY_REGISTERS,
		BY_X87, /* as a result; a parameter goes in memory */
		BY_MEMORY,
		BY_REFERENCE,
		BY_UNKNOWN,
	} way;
	enum word_class words[REGISTER_WORDS];
	unsigned integers, vectors;
};

static bool has_extended(const struct shape *shape)
{
	for (int i = 0; i < shape->count; i++)
		if (shape->leaves[i].kind == LEAF_EXTENDED)
			return true;
	return false;
}

static struct passing words_classify(const struct shape *shape)
{
	struct passing p = { .way = BY_REGISTERS };

	for (const struct leaf *leaf = shape->leaves; leaf < shape->leaves + shape->count; leaf++) {
		uint64_t end = MIN(leaf->offset + leaf->size, shape->size);

		for (uint64_t word = leaf->offset / WORD; word * WORD < end; word++) {
			enum word_class own = leaf->kind == LEAF_INTEGER   ? WORD_INTEGER
					      : word * WORD > leaf->offset ? WORD_VECTOR_TOP
									   : WORD_VECTOR;

			p.words[word] = MAX(p.words[word], own);
		}
	}
	if (p.words[1] == WORD_VECTOR_TOP && p.words[0] != WORD_VECTOR)
		p.words[1] = WORD_VECTOR;
	for (int i = 0; i < REGISTER_WORDS; i++) {
		p.integers += p.words[i] == WORD_INTEGER;
		p.vectors += p.words[i] == WORD_VECTOR;
	}
	/* A gap may hold an integer that DWARF leaves out, which would change its word. */
	if (shape->has_gap && p.integers < round_up(shape->size, WORD) / WORD)
		p.way = BY_UNKNOWN;
	return p;
}

static struct passing classify(const struct shape *shape)
{
	bool is_small = shape->size <= (uint64_t)REGISTER_WORDS * WORD;

	if (shape->by_reference)
		return (struct passing){ .way = BY_REFERENCE,
					 .words = { WORD_INTEGER },
					 .integers = 1 };
	if (shape->is_doubtful || (is_small && shape->is_crowded))
		return (struct passing){ .way = BY_UNKNOWN };
	if (shape->is_complex && has_extended(shape))
		return (struct passing){ .way = BY_X87 };
	/* Compilers differ over a large class that holds nothing. */
	if (!is_small || shape->is_unaligned)
		return (struct passing){ .way = shape->count ? BY_MEMORY : BY_UNKNOWN };
	if (has_extended(shape))
		return (struct passing){ .way = shape->count == 1 ? BY_X87 : BY_UNKNOWN };
	return words_classify(shape);
}

static struct location words_locate(struct unit *u, int regs, const struct passing *p,
				    const unsigned char *integers, unsigned vector, uint64_t size)
{
	struct location whole = { .kind = LOCATION_PIECES };

	for (uint64_t i = 0; i < REGISTER_WORDS; i++) {
		bool is_whole = !i && p->words[1] == WORD_VECTOR_TOP;

		if (p->words[i] >= WORD_VECTOR)
			pieces_place(u, &whole, i * WORD,
				     register_locate_user(u, regs,
							  p->words[i] == WORD_INTEGER ? *integers++
										      : vector++),
				     is_whole ? TL_VECTOR_BYTES : WORD);
	}
	return pieces_simplify(whole, size);
}

/* What a pointer in this place points to. */
static struct location referent_locate(struct unit *u, struct location pointer, unsigned size)
{
	return location_memory(NULL, SPACE_USER,
			       pieces_read(u, &pointer, 0, size, (struct range){ 0 }));
}

/* Each of these two returns how many parameters it is sure of. */
static int assign_64(struct unit *u, const struct signature *signature, int regs,
		     struct location *out)
{
	struct passing result = classify(&signature->result);
	/* A result that goes in memory has its address passed first. */
	unsigned integers = result.way == BY_MEMORY || result.way == BY_REFERENCE, vectors = 0;
	uint64_t stack = 0;
	int count = 0;

	list_each(shape, &signature->parameters) {
		struct passing p = classify(shape);
		bool is_pointer = p.way == BY_REFERENCE;
		uint64_t size = is_pointer ? WORD : shape->size;
		struct location location;

		if (result.way == BY_UNKNOWN || p.way == BY_UNKNOWN)
			break;
		if ((p.way == BY_REGISTERS || is_pointer) &&
		    integers + p.integers <= G_N_ELEMENTS(integer_inputs) &&
		    vectors + p.vectors <= VECTOR_INPUTS) {
			location = words_locate(u, regs, &p, integer_inputs + integers,
						XMM0 + vectors, size);
			integers += p.integers;
			vectors += p.vectors;
		} else if (signature->is_llvms && p.integers == 2 && shape->count == 1) {
			/* Until version 18 it could split an __int128, and did not align one. */
			break;
		} else {
			stack = round_up(stack, is_pointer ? WORD : MAX(shape->alignment, WORD));
			location = register_pointee(u, regs, SP, (int64_t)stack + WORD, false);
			stack += size;
		}
		out[count++] = is_pointer ? referent_locate(u, location, WORD) : location;
	}
	return count;
}

static bool i386_returns_in_memory(const struct shape *shape)
{
	return shape->is_complex ? shape->size > WORD : shape->is_aggregate;
}

/* Vectors, what is aligned as they are and empty classes depend on the compiler and its options. */
static bool i386_is_unclear(const struct shape *shape)
{
	return !shape->by_reference && (shape->is_doubtful || shape->alignment >= TL_VECTOR_BYTES ||
					(shape->size && !shape->count));
}

static int assign_32(struct unit *u, const struct signature *signature, int regs,
		     struct location *out)
{
	const struct shape *result = &signature->result;
	uint64_t stack = i386_returns_in_memory(result) ? 2 * I386_WORD : I386_WORD;
	int count = 0;

	list_each(shape, &signature->parameters) {
		struct location location = register_pointee(u, regs, SP, (int64_t)stack, true);

		if (i386_is_unclear(shape) || (result->count == 1 && i386_is_unclear(result)))
			break;
		out[count++] =
			shape->by_reference ? referent_locate(u, location, I386_WORD) : location;
		stack += shape->by_reference ? I386_WORD : round_up(shape->size, I386_WORD);
	}
	return count;
}

static void convention_assign(struct unit *u, const struct signature *signature, int regs,
			      struct location *out)
{
	int count = (signature->is_32_bit ? assign_32 : assign_64)(u, signature, regs, out);

	while (count < signature->parameters.count)
		out[count++] = location_invalid(u, UNCLEAR);
}

static unsigned convention_output(enum leaf_kind kind, int index)
{
	if (kind == LEAF_INTEGER)
		return index ? DX : AX;
	return (kind == LEAF_VECTOR ? XMM0 : ST0) + index;
}

static struct location x87_locate(struct unit *u, int regs, const struct shape *shape)
{
	struct location whole = { 0 };

	for (int i = 0; i < shape->count; i++)
		pieces_place(u, &whole, shape->leaves[i].offset,
			     register_locate_user(u, regs, ST0 + i), EXTENDED_BYTES);
	return whole;
}

static struct location return_32(struct unit *u, const struct shape *shape, int regs)
{
	struct location whole = { 0 };
	struct ctype *wide;

	if (shape->count == 1 && i386_is_unclear(shape))
		return location_invalid(u, UNCLEAR);
	if (i386_returns_in_memory(shape))
		return register_pointee(u, regs, AX, 0, true);
	if (shape->is_complex || shape->leaves[0].kind == LEAF_INTEGER) {
		for (uint64_t i = 0; i < REGISTER_WORDS && i * I386_WORD < shape->size; i++)
			pieces_place(
				u, &whole, i * I386_WORD,
				register_locate(u, regs, convention_output(LEAF_INTEGER, (int)i)),
				I386_WORD);
		return pieces_simplify(whole, shape->size);
	}
	wide = ctype_new(&(struct ctype_source){ .unit = u }, CTYPE_FLOAT, "", EXTENDED_BYTES);
	wide->real = REAL_EXTENDED;
	whole = x87_locate(u, regs, shape);
	whole.type = wide;
	return whole;
}

static struct location convention_return(struct unit *u, const struct signature *signature,
					 int regs)
{
	static const unsigned char outputs[] = { AX, DX };
	const struct shape *shape = &signature->result;
	struct passing p = classify(shape);

	if (signature->is_32_bit)
		return return_32(u, shape, regs);
	switch (p.way) {
	case BY_REGISTERS:
		return words_locate(u, regs, &p, outputs, XMM0, shape->size);
	case BY_X87:
		return x87_locate(u, regs, shape);
	case BY_UNKNOWN:
		return location_invalid(u, UNCLEAR);
	default:
		return register_pointee(u, regs, AX, 0, false);
	}
}

static bool convention_rival_copies(uint64_t size)
{
	return size && size <= WORD && !(size & (size - 1));
}

static enum ctype_real convention_real(const char *name, uint64_t size)
{
	if (size == sizeof(float))
		return REAL_SINGLE;
	if (size == sizeof(double))
		return REAL_DOUBLE;
	/* Clang calls every complex type "complex", and that of __float128 is hardly used. */
	if (size > EXTENDED_BYTES && name &&
	    (strstr(name, "long double") || strstr(name, "_Float64x") || strstr(name, "float80") ||
	     !strcmp(name, "complex")))
		return REAL_EXTENDED;
	return REAL_OTHER;
}

#define VECTOR_SET ((((uint64_t)1 << VECTOR_INPUTS) - 1) << XMM0)

const struct arch_convention x86_64_convention = {
	.assign = convention_assign,
	.result = convention_return,
	.assign_go = x86_64_assign_go,
	.output = convention_output,
	.inputs = { VECTOR_SET | 1 << DI | 1 << SI | 1 << DX | 1 << CX | 1 << R8 | 1 << R9,
		    VECTOR_SET | 1 << AX | 1 << DX | 1 << CX },
	.kept = { 1 << BX | 1 << BP | 1 << SP | 1 << R12 | 1 << R13 | 1 << R14 | 1 << R15,
		  1 << BX | 1 << BP | 1 << SP | 1 << SI | 1 << DI },
	.result_input = DI,
	.integer_inputs = G_N_ELEMENTS(integer_inputs),
	/* Those of ms_abi, and of regparm. */
	.rival_inputs = { 1 << CX | 1 << DX | 1 << R8 | 1 << R9, 1 << CX | 1 << DX | 1 << AX },
	.rival_copies = convention_rival_copies,
	.real = convention_real,
};
