#include "translator/call/convention.h"

#include "translator/arch/registers.h"
#include "translator/dwarf/shape.h"

static struct location kernel_locate(struct unit *u, struct location location,
				     const struct ctype *type)
{
	if (registers_of(u->arch, &location) >> u->arch->registers->first_vector)
		return location_invalid(u, "the kernel's vector registers cannot be read");
	if (location.space == SPACE_USER)
		location.space = type->space;
	return location;
}

void convention_parameters(struct unit *u, const struct ctype *function, int regs,
			   struct scope_variables *out)
{
	const struct ctype_body *body = ctype_parts(function);
	g_autofree struct shape *shapes = g_new(struct shape, body->parts.count);
	g_autofree struct location *places = g_new(struct location, body->parts.count);
	struct signature signature = { 0 };

	shape_of_ctype(function->target, &signature.result);
	for (int i = 0; i < body->parts.count; i++) {
		shape_of_ctype(body->parts.items[i]->type, &shapes[i]);
		list_add(u->arena, &signature.parameters, &shapes[i]);
	}
	u->arch->convention->assign(u, &signature, regs, places);
	for (int i = 0; i < body->parts.count; i++) {
		const struct ctype_part *parameter = body->parts.items[i];
		const struct ctype *type = ctype_complete(parameter->type);

		if (*parameter->name)
			scope_add(u, out, parameter->name, ROLE_PARAMETER, type,
				  kernel_locate(u, places[i], type));
	}
}

struct location convention_result(struct unit *u, const struct ctype *type, int regs)
{
	struct signature signature = { 0 };

	shape_of_ctype(type, &signature.result);
	return kernel_locate(u, u->arch->convention->result(u, &signature, regs), type);
}

const struct ctype *convention_word(struct unit *u, bool is_32_bit)
{
	struct ctype *type = ctype_new(&(struct ctype_source){ .unit = u }, CTYPE_INTEGER, "long",
				       is_32_bit ? sizeof(uint32_t) : sizeof(uint64_t));

	type->is_signed = true;
	return type;
}
