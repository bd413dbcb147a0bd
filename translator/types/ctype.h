/* The types of the traced program, whether BTF or DWARF describes them. */
#ifndef TRANSLATOR_TYPES_CTYPE_H
#define TRANSLATOR_TYPES_CTYPE_H

#include "translator/unit.h"

enum {
	CTYPE_POINTER_SIZE = 8
};

enum ctype_kind {
	CTYPE_VOID,
	CTYPE_INTEGER,
	CTYPE_ENUM,
	CTYPE_FLOAT,
	CTYPE_POINTER,
	CTYPE_ARRAY,
	CTYPE_STRUCT,
	CTYPE_UNION,
	CTYPE_FUNCTION,
};

/* A member of a struct or union, an enumerator, or a parameter of a function. */
struct ctype_part {
	const char *name; /* "" if it has none */
	const struct ctype *type;
	uint64_t bit_offset;
	unsigned bit_size; /* of a bit field, else 0 */
	int64_t value;	   /* of an enumerator */
};

/* Parts are read on first use, since one pointer leads to most of a kernel's types. */
struct ctype_body {
	struct ctype_source *source;
	uint64_t id;	 /* the source's own name for the type */
	const char *tag; /* of a struct or union that is only declared here, else NULL */
	const struct ctype *definition; /* of that, once it has been sought */
	bool filled;
	LIST(struct ctype_part) parts;
};

/* Typedefs and qualifiers show only in the name. */
struct ctype {
	enum ctype_kind kind;
	const char *name; /* "struct file const*" */
	uint64_t size;
	bool is_signed;
	bool is_character;
	enum space space;	    /* of the memory that holds such objects */
	const struct ctype *target; /* what it points to, holds or returns */
	uint64_t count;		    /* of an array's elements; 0 if not known */
	struct ctype_body *body;    /* of an enum, struct, union or function */
};

/* The names that C keeps apart. */
enum ctype_namespace {
	NAMESPACE_STRUCT,
	NAMESPACE_UNION,
	NAMESPACE_ENUM,
	NAMESPACE_PLAIN,      /* typedefs and base types */
	NAMESPACE_ENUMERATOR, /* gives the enum that has it */
	NAMESPACE_COUNT,
};

/* The types of one kernel, module or program. */
struct ctype_source {
	struct unit *unit;
	enum space space;
	/* A definition, never a mere declaration, or NULL. */
	const struct ctype *(*find)(struct ctype_source *source, enum ctype_namespace where,
				    const char *name);
	/* Offers every name in the namespace. */
	void (*suggest)(struct ctype_source *source, enum ctype_namespace where,
			struct suggestion *suggestion);
	/* Likewise, for what is only declared. May be NULL, if `find` will do. */
	const struct ctype *(*define)(struct ctype_body *body, enum ctype_namespace where);
	void (*fill)(struct ctype_body *body);
};

/* For sources. */
struct ctype *ctype_new(struct ctype_source *source, enum ctype_kind kind, const char *name,
			uint64_t size);
/* An enum, struct, union or function, with a body. `tag` may be empty. */
struct ctype *ctype_composite(struct ctype_source *source, enum ctype_kind kind, const char *tag,
			      uint64_t size, uint64_t id);
struct ctype *ctype_array(struct unit *u, const struct ctype *element, uint64_t count);
struct ctype *ctype_renamed(struct unit *u, const struct ctype *type, const char *name);
struct ctype *ctype_qualified(struct unit *u, const struct ctype *type, const char *qualifier);
struct ctype_part *ctype_add_part(struct ctype_body *body, const char *name,
				  const struct ctype *type);

/* Stands in for the type of a kernel variable that nothing describes. */
struct ctype *ctype_opaque(struct unit *u);
struct ctype *ctype_pointer(struct unit *u, const struct ctype *target);
/* Finds "file", "struct file", "unsigned long", "char *" or "a::b<int>". NULL if it is unknown. */
const struct ctype *ctype_find(struct ctype_source *source, const char *text);
/* "; did you mean ...?" for a spelling that was not found, or "". */
const char *ctype_hint(struct ctype_source *source, const char *text);
/* The definition of a struct that was only declared, if there is one, else the type itself. */
const struct ctype *ctype_complete(const struct ctype *type);
const struct ctype_body *ctype_parts(const struct ctype *type);
/* Also looks in members that have no name. The offset is from the start of `type`. */
bool ctype_member(const struct ctype *type, const char *name, struct ctype_part *out);
/* Calls `each` for all that ctype_member() would find. */
void ctype_each_member(const struct ctype *type,
		       void (*each)(const struct ctype_part *member, void *data), void *data);
bool ctype_is_record(const struct ctype *type);
/* Whether a script's number can hold it. */
bool ctype_is_scalar(const struct ctype *type);
/* Whether `->` and `[]` would find the same things in both. */
bool ctype_compatible(const struct ctype *a, const struct ctype *b);

#endif
