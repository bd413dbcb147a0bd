/* The types of the traced program, whether BTF or DWARF describes them. */
#ifndef TRANSLATOR_CTYPE_CTYPE_H
#define TRANSLATOR_CTYPE_CTYPE_H

#include "translator/tree/unit.h"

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

enum part_kind {
	PART_PLAIN,
	PART_BASE,     /* it has no name */
	PART_EMBEDDED, /* in Go: its members are the whole's too */
	/* These have no place of their own in every object. */
	PART_VIRTUAL_BASE, /* `value` is where the vtable has its offset */
	PART_STATIC,	   /* `value` is the source's own name for it */
	PART_VARIANT,	   /* in Rust: it is there while the discriminant is `value` */
};

/* The formats of floating point that a script can read. */
enum ctype_real {
	REAL_OTHER,
	REAL_SINGLE,
	REAL_DOUBLE,
	REAL_EXTENDED, /* the x87's 80 bits */
};

/* A member of a struct or union, an enumerator, or a parameter of a function. */
struct ctype_part {
	enum part_kind kind;
	const char *name; /* "" if it has none */
	const struct ctype *type;
	uint64_t bit_offset;
	unsigned bit_size; /* of a bit field, else 0 */
	int64_t value;	   /* of an enumerator; see also the kinds */
	int64_t high;	   /* the rest of a variant's value of 128 bits */
	bool is_default;   /* a variant that has every value which no other has */
};

/* Parts are read on first use, since one pointer leads to most of a kernel's types. */
struct ctype_body {
	struct ctype_source *source;
	uint64_t id;			/* the source's own name for the type */
	const char *name;		/* with no keyword and no scope */
	const char *full_name;		/* see ctype_full_name() */
	const char *tag;		/* of a type that is only declared here, else NULL */
	const struct ctype *definition; /* of that, once it has been sought */
	uint8_t word;			/* the size of the program's pointers */
	uint8_t go_kind;		/* as package reflect numbers them, or 0 */

	bool filled;
	LIST(struct ctype_part) parts;
	LIST(struct ctype_part) others; /* virtual bases, static members and variants */
	bool has_variants;		/* it is an enum of Rust's, though it may have none */
	const struct ctype_part *discriminant; /* or NULL */
	const struct ctype *argument;	       /* a template's first, or NULL */
};

/* Typedefs and qualifiers show only in the name. */
struct ctype {
	enum ctype_kind kind;
	const char *name; /* "struct file const*" */
	uint64_t size;
	bool is_signed;
	bool is_character;
	bool is_reference; /* a pointer that stands for what it points to */
	enum ctype_real real;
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
	/* May be NULL, if there are no scopes. */
	const char *(*qualify)(struct ctype_body *body);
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
struct ctype_part *ctype_add_other(struct ctype_body *body, enum part_kind kind, const char *name,
				   const struct ctype *type);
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
/* "space::class::name" of what has a body. */
const char *ctype_full_name(const struct ctype *type);
bool ctype_is_record(const struct ctype *type);
/* Whether a script's number can hold it. */
bool ctype_is_scalar(const struct ctype *type);
/* Whether it is an integer of 128 bits. */
bool ctype_is_wide(const struct ctype *type);
/* Whether it is a reference that reads as its target: a record is not a value. */
bool ctype_is_alias(const struct ctype *type);
/* Whether `->` and `[]` would find the same things in both. */
bool ctype_compatible(const struct ctype *a, const struct ctype *b);

/* members.c. The parts that lead to a member, each inside the one before. */
struct ctype_path {
	LIST(const struct ctype_part) steps;
	const struct ctype *owner; /* of the last */
	bool is_hidden;
};

struct ctype_lookup {
	const struct ctype_path *path;	/* or NULL */
	const struct ctype_path *rival; /* if the name is ambiguous */
	const struct ctype *undefined;	/* a class on the way that is only declared, or NULL */
};

/* A member of a record, or failing that a base. */
struct ctype_lookup ctype_lookup(const struct ctype *type, const char *name);
/* Whether it is what its name alone means in the record. */
bool ctype_name_reaches(const struct ctype *type, const struct ctype_part *member);
/* A base goes by its class's name, without a template's arguments. */
const char *ctype_part_name(const struct ctype_part *part);
/* Whether they are one class, as two units may describe it. */
bool ctype_same_class(const struct ctype *a, const struct ctype *b);
/* Only a member with a fixed place. The offset is from the start of `type`. */
bool ctype_member(const struct ctype *type, const char *name, struct ctype_part *out);
/* Calls `each` for all that ctype_member() would find. */
void ctype_each_member(const struct ctype *type,
		       void (*each)(const struct ctype_part *member, void *data), void *data);

#endif
