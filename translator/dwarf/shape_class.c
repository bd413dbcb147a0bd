/*
 * The Itanium C++ ABI passes a class by reference if copying, moving or destroying it takes code,
 * or if it can be neither copied nor moved. Clang records the answer, and gcc only the class.
 */
#include "translator/dwarf/die.h"
#include "translator/dwarf/shape.h"

#include <string.h>

struct members {
	bool has_code, is_unclear;
	bool has_copier, has_usable_copier; /* a constructor that copies or moves */
	bool has_move_assignment;
};

static bool is_provided(Dwarf_Die *method)
{
	return !dwarf_hasattr(method, DW_AT_artificial) && !dwarf_hasattr(method, DW_AT_deleted) &&
	       die_number(method, DW_AT_defaulted, DW_DEFAULTED_no) != DW_DEFAULTED_in_class;
}

static bool peeled_type(Dwarf_Die *die, Dwarf_Die *out)
{
	Dwarf_Die type;

	return die_follow(die, DW_AT_type, &type) && !dwarf_peel_type(&type, out);
}

/* The tag of the first parameter's type if it is a reference to the class, and otherwise 0. */
static int own_reference(Dwarf_Die *method, Dwarf_Die *class, int *count)
{
	int found = 0;

	*count = 0;
	die_each_child(die, method) {
		Dwarf_Die type, target;
		int tag;

		if (dwarf_tag(&die) != DW_TAG_formal_parameter ||
		    dwarf_hasattr(&die, DW_AT_artificial) || (*count)++ ||
		    !peeled_type(&die, &type))
			continue;
		tag = dwarf_tag(&type);
		/* With type units, a class's own methods may lead to a stub of it. */
		if ((tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type) &&
		    peeled_type(&type, &target) &&
		    (target.addr == class->addr || die_defining(&target).addr == class->addr))
			found = tag;
	}
	return found;
}

/* That of "box<int>" is "box". One made from a template has arguments, and never counts. */
static bool is_constructor(const char *name, Dwarf_Die *class)
{
	const char *own = dwarf_diename(class);

	return own && strlen(name) == strcspn(own, "<") && g_str_has_prefix(own, name);
}

static void method_note(struct members *m, Dwarf_Die *method, Dwarf_Die *class)
{
	const char *name = dwarf_diename(method);
	int count;

	if (!name)
		return;
	if (*name == '~') {
		m->has_code |= is_provided(method);
	} else if (!strcmp(name, "operator=")) {
		m->has_move_assignment |=
			!dwarf_hasattr(method, DW_AT_artificial) &&
			own_reference(method, class, &count) == DW_TAG_rvalue_reference_type;
	} else if (is_constructor(name, class) && own_reference(method, class, &count)) {
		/* It copies if the other parameters have defaults, which DWARF does not show. */
		if (count > 1) {
			m->is_unclear = true;
			return;
		}
		m->has_copier = true;
		m->has_usable_copier |= !dwarf_hasattr(method, DW_AT_deleted);
		m->has_code |= is_provided(method);
	}
}

enum copying class_copying(Dwarf_Die *class)
{
	struct members m = { 0 };

	if (dwarf_hasattr(class, DW_AT_declaration))
		return COPYING_UNKNOWN;
	die_each_child(die, class) {
		m.has_code |= die_number(&die, DW_AT_virtuality, 0) != 0;
		if (dwarf_tag(&die) == DW_TAG_subprogram)
			method_note(&m, &die, class);
	}
	/* To declare a move assignment deletes the implicit constructors. */
	if (m.has_code || (m.has_copier ? !m.has_usable_copier : m.has_move_assignment))
		return COPYING_BY_CODE;
	return m.is_unclear ? COPYING_UNKNOWN : COPYING_TRIVIAL;
}
