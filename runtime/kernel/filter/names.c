/* The numbers and names of an event's fields. */
#include "kernel/filter/filter.h"

/* What a list of names leaves of a refusal, to say how many more there are. */
#define NAMES_SPARE_BYTES 64

struct names_list {
	char *text;
	size_t length;
	u32 shown, hidden;
};

bool tl_field_next(const struct tl_event *event, struct tl_event_field *field)
{
	if (field->number++ && ++field->index == event->groups[field->group].member_count) {
		field->group++;
		field->index = 0;
	}
	if (field->group == event->group_count)
		return false;
	field->member = &event->groups[field->group].members[field->index];
	return true;
}

bool tl_field_numbered(const struct tl_event *event, u32 number, struct tl_event_field *field)
{
	for (*field = (struct tl_event_field){ 0 }; tl_field_next(event, field);)
		if (field->number == number)
			return true;
	return false;
}

const char *tl_field_name(const struct tl_event *event, const struct tl_event_field *field,
			  char *name)
{
	const char *member = field->member->name, *dot;

	snprintf(name, TL_FIELD_NAME_BYTES, "%s%s%s", event->groups[field->group].name,
		 *member ? "." : "", member);
	dot = strrchr(name, '.');
	return dot ? dot + 1 : name;
}

/* As in the event's folder, a short name is that of the first field to have it. */
static bool names_field_find(const struct tl_event *event, const char *wanted,
			     struct tl_event_field *field)
{
	char name[TL_FIELD_NAME_BYTES];
	u32 number;

	if (strstarts(wanted, TL_FIELD_FILE))
		return !kstrtou32(wanted + strlen(TL_FIELD_FILE), 10, &number) &&
		       tl_field_numbered(event, number, field);
	for (*field = (struct tl_event_field){ 0 }; tl_field_next(event, field);)
		if (!strcmp(tl_field_name(event, field, name), wanted) || !strcmp(name, wanted))
			return true;
	return false;
}

static __printf(2, 3) void names_print(struct names_list *list, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	list->length += vscnprintf(list->text + list->length, TL_MESSAGE_BYTES - list->length,
				   format, arguments);
	va_end(arguments);
}

static void names_add(struct names_list *list, const char *name)
{
	if (list->hidden || list->length + strlen(name) > TL_MESSAGE_BYTES - NAMES_SPARE_BYTES)
		list->hidden++;
	else
		names_print(list, "%s%s", list->shown++ ? ", " : "; it has ", name);
}

static void names_of_fields(struct names_list *list, const struct tl_event *event)
{
	char name[TL_FIELD_NAME_BYTES];

	for (struct tl_event_field field = { 0 }; tl_field_next(event, &field);) {
		tl_field_name(event, &field, name);
		names_add(list, name);
	}
	if (list->hidden)
		names_print(list, " and %u more, which its " TL_FIELD_FILE "0 lists", list->hidden);
}

static void names_of_events(struct names_list *list)
{
	for (u32 i = 0; i < tl_module.event_count; i++)
		names_add(list, tl_module.events[i].name);
	if (list->hidden)
		names_print(list, " and %u more", list->hidden);
}

/* As in a probe point, a hyphen in a marker's name may stand for two underscores. */
static bool names_event_is(const char *name, const char *wanted)
{
	for (; *wanted; name++, wanted++) {
		if (*wanted == '-' && strstarts(name, "__"))
			name++;
		else if (*name != *wanted)
			return false;
	}
	return !*name;
}

const struct tl_event *tl_request_find(struct tl_filter_request *request,
				       struct tl_event_field *field)
{
	struct names_list list = { .text = request->refusal };

	for (u32 i = 0; i < tl_module.event_count; i++) {
		const struct tl_event *event = &tl_module.events[i];

		if (!names_event_is(event->name, request->event))
			continue;
		if (names_field_find(event, request->field, field))
			return event;
		names_print(&list, "%s has no field '%s'", event->name, request->field);
		names_of_fields(&list, event);
		return NULL;
	}
	names_print(&list, "the script probes no tracepoint or marker '%s'", request->event);
	names_of_events(&list);
	return NULL;
}
