/* What the files that filter events share. */
#ifndef TL_KERNEL_FILTER_FILTER_H
#define TL_KERNEL_FILTER_FILTER_H

#include "kernel/context/lane.h"
#include "kernel/probe/provider.h"

#include "abi/filter.h"
#include "core/filter.h"

#define TL_FIELD_FILE "__arg" /* and then its number */
#define TL_FIELD_NAME_BYTES (NAME_MAX + 1)

/* One field of an event. All zeroes is the place before the first. */
struct tl_event_field {
	u32 number; /* from 1 */
	u32 group, index;
	const struct tl_member *member;
};

struct tl_field_filter {
	struct list_head link;
	struct tl_event_field field;
	struct tl_filter filter;
};

/* What tl_filter_sieve() knows of a probe. */
struct tl_detour {
	const struct tl_event_site *site;
	struct list_head *filters; /* of its event; RCU, with preemption off */
	struct tl_probe twin;	   /* the probe as it is with no filter, for the hits that pass */
};

/* filter.c */
int tl_filters_create(void);
/* No handler may be running. */
void tl_filters_destroy(void);
int tl_filter_control(struct tl_filter_request __user *user);
/* Returns 0 or -errno. `refusal` has TL_MESSAGE_BYTES, and says what is wrong with a bad filter. */
int tl_filter_set(const struct tl_event *event, const struct tl_event_field *field,
		  struct tl_str text, char *refusal);
/* `text` has TL_FILTER_TEXT_BYTES. */
void tl_filter_get(const struct tl_event *event, u32 field, char *text);

/* sieve.c */
extern struct tl_detour *tl_detours; /* by probe */
/* Stands in for the handler of a probe whose event has a filter. Generated code calls it too. */
typedef void tl_sieve_fn(const struct tl_probe *probe, u64, u64, u64, u64, u64, u64, u64, u64, u64,
			 u64, u64, u64);
tl_sieve_fn tl_filter_sieve;
/* The sieve can read strings only after this. */
int tl_filter_strings_create(void);
void tl_filter_strings_destroy(void);

/* names.c */
bool tl_field_next(const struct tl_event *event, struct tl_event_field *field);
bool tl_field_numbered(const struct tl_event *event, u32 number, struct tl_event_field *field);
/* Writes the whole name, "ar.len", into TL_FIELD_NAME_BYTES. Returns the short one, "len". */
const char *tl_field_name(const struct tl_event *event, const struct tl_event_field *field,
			  char *name);
/* Finds the event and the field that a request names, or fills in its refusal. */
const struct tl_event *tl_request_find(struct tl_filter_request *request,
				       struct tl_event_field *field);

/* tree.c */
int tl_filter_tree_create(void);
void tl_filter_tree_destroy(void);

static inline bool tl_member_is_text(const struct tl_member *member)
{
	return member->type == TL_FIELD_STRING || member->type == TL_FIELD_CHARACTERS;
}

#endif
