#include "staprun/arch/x86_64/frame.h"

void arch_number_registers(struct machine *m)
{
	bool is_narrow = m->word_bytes == sizeof(u32);

	m->sp = is_narrow ? 4 : 7;
	m->bp = is_narrow ? 5 : 6;
	m->ip = is_narrow ? 8 : 16;
}

void rule_set_frame(struct rule *rule, const struct machine *m, u8 base, s64 offset)
{
	rule->kind = RULE_OFFSETS;
	rule->base = base;
	rule->offset = offset;
	rule_save(rule, m->ip, -m->word_bytes);
}

void arch_rule_of_go(struct rule *rule, const struct machine *m, s64 bytes, bool has_frame_pointer)
{
	rule_set_frame(rule, m, m->sp, bytes + m->word_bytes);
	if (has_frame_pointer)
		rule_save(rule, m->bp, -2LL * m->word_bytes);
}
