/*
 * Setting and clearing filters. While an event has any, its hits go through the sieve on their way
 * to its probes' handlers.
 */
#include "kernel/filter/filter.h"

#include <linux/rculist.h>
#include <linux/slab.h>

#include "core/bytes.h"

static DEFINE_MUTEX(filters_lock);
static struct list_head *event_filters; /* by event; NULL unless the script is running */

static struct list_head *filters_of(const struct tl_event *event)
{
	return &event_filters[event - tl_module.events];
}

static struct tl_field_filter *filter_find(const struct tl_event *event, u32 field)
{
	struct tl_field_filter *filter;

	list_for_each_entry(filter, filters_of(event), link)
		if (filter->field.number == field)
			return filter;
	return NULL;
}

/* While none is, handlers need not look whether their probe is filtered. */
static void filtered_set(struct tl_probe *probe, bool filtered)
{
	static u32 count;
	int cpu;

	count += filtered - probe->filtered;
	WRITE_ONCE(probe->filtered, filtered);
	for_each_possible_cpu(cpu)
		WRITE_ONCE(tl_cpus[cpu]->lanes[0].context.filtering, count != 0);
}

static void filter_sieve_place(const struct tl_event *event, bool wanted)
{
	for (u32 i = 0; i < event->site_count; i++) {
		struct tl_probe *probe = event->sites[i].probe;
		const struct tl_detour *detour = &tl_detours[probe->number];

		if (probe->provider->binds_handlers)
			filtered_set(probe, wanted);
		else
			WRITE_ONCE(probe->handler,
				   wanted ? (void (*)(void))tl_filter_sieve : detour->twin.handler);
	}
}

/* `filter` may be NULL. Returns the field's old filter, or NULL, once nothing is using it. */
static struct tl_field_filter *filter_exchange(const struct tl_event *event, u32 field,
					       struct tl_field_filter *filter)
{
	struct tl_field_filter *old = filter_find(event, field);

	if (filter && old) {
		list_replace_rcu(&old->link, &filter->link);
	} else if (filter) {
		/* The sieve first, so that all of the event's probes begin to filter together. */
		filter_sieve_place(event, true);
		list_add_tail_rcu(&filter->link, filters_of(event));
	} else if (old) {
		list_del_rcu(&old->link);
		filter_sieve_place(event, !list_empty(filters_of(event)));
	}
	if (old)
		synchronize_rcu();
	return old;
}

static bool filter_compile(struct tl_field_filter *filter, struct tl_str text, char *refusal)
{
	const struct tl_member *member = filter->field.member;
	enum tl_filter_domain domain = TL_FILTER_TEXT;
	const char *problem, *rest;

	if (!tl_member_is_text(member))
		domain = member->type == TL_FIELD_SIGNED ? TL_FILTER_SIGNED : TL_FILTER_UNSIGNED;
	problem = tl_filter_compile(&filter->filter, domain, text, &rest);
	if (problem && *rest)
		snprintf(refusal, TL_MESSAGE_BYTES, "at '%.40s': %s", rest, problem);
	else if (problem)
		snprintf(refusal, TL_MESSAGE_BYTES, "%s%s",
			 *filter->filter.text ? "at its end: " : "", problem);
	return !problem;
}

static int filter_change(const struct tl_event *event, const struct tl_event_field *field,
			 struct tl_str text, char *refusal)
{
	struct tl_field_filter *filter = tl_memory_alloc(sizeof(*filter), NUMA_NO_NODE);
	int err = 0;

	if (!filter)
		return -ENOMEM;
	filter->field = *field;
	if (!filter_compile(filter, text, refusal))
		err = -EINVAL;
	else if (!filter->filter.step_count)
		tl_memory_free(filter_exchange(event, field->number, NULL), sizeof(*filter));
	else if (tl_member_is_text(field->member) && tl_filter_strings_create())
		err = -ENOMEM;
	else
		filter = filter_exchange(event, field->number, filter);
	tl_memory_free(filter, sizeof(*filter));
	return err;
}

int tl_filter_set(const struct tl_event *event, const struct tl_event_field *field,
		  struct tl_str text, char *refusal)
{
	int err;

	mutex_lock(&filters_lock);
	err = event_filters ? filter_change(event, field, text, refusal) : -ENXIO;
	mutex_unlock(&filters_lock);
	if (err == -ENXIO)
		strscpy(refusal, "the script is not running", TL_MESSAGE_BYTES);
	else if (err == -ENOMEM)
		strscpy(refusal, "the script has no kernel memory left; raise -DMAXMEMORY",
			TL_MESSAGE_BYTES);
	return err;
}

void tl_filter_get(const struct tl_event *event, u32 field, char *text)
{
	const struct tl_field_filter *filter;

	mutex_lock(&filters_lock);
	filter = event_filters ? filter_find(event, field) : NULL;
	strscpy(text, filter ? filter->filter.text : "*", TL_FILTER_TEXT_BYTES);
	mutex_unlock(&filters_lock);
}

int tl_filter_control(struct tl_filter_request __user *user)
{
	struct tl_filter_request *request = memdup_user(user, sizeof(*request));
	const struct tl_event *event;
	struct tl_event_field field;
	int err = -ENOENT;

	if (IS_ERR(request))
		return (int)PTR_ERR(request);
	request->event[sizeof(request->event) - 1] = '\0';
	request->field[sizeof(request->field) - 1] = '\0';
	request->text[sizeof(request->text) - 1] = '\0';
	memset(request->refusal, 0, sizeof(request->refusal));
	event = tl_request_find(request, &field);
	if (event)
		err = tl_filter_set(event, &field, tl_c_string(request->text), request->refusal);
	if (copy_to_user(user->refusal, request->refusal, sizeof(request->refusal)))
		err = -EFAULT;
	kfree(request);
	return err;
}

/* The lists, and then the detours. */
static size_t filters_bytes(void)
{
	return tl_module.event_count * sizeof(*event_filters) +
	       tl_module.probe_count * sizeof(*tl_detours);
}

static void filters_prepare(const struct tl_event *event)
{
	INIT_LIST_HEAD(filters_of(event));
	for (u32 i = 0; i < event->site_count; i++) {
		const struct tl_event_site *site = &event->sites[i];

		tl_detours[site->probe->number] =
			(struct tl_detour){ site, filters_of(event), *site->probe };
	}
}

int tl_filters_create(void)
{
	struct list_head *lists;

	if (!tl_module.event_count)
		return 0;
	lists = tl_memory_alloc(filters_bytes(), NUMA_NO_NODE);
	if (!lists)
		return -ENOMEM;
	mutex_lock(&filters_lock);
	event_filters = lists;
	tl_detours = (struct tl_detour *)(lists + tl_module.event_count);
	for (u32 i = 0; i < tl_module.event_count; i++)
		filters_prepare(&tl_module.events[i]);
	mutex_unlock(&filters_lock);
	return tl_filter_tree_create();
}

void tl_filters_destroy(void)
{
	struct tl_field_filter *filter, *next;

	tl_filter_tree_destroy();
	mutex_lock(&filters_lock);
	for (u32 i = 0; event_filters && i < tl_module.event_count; i++)
		list_for_each_entry_safe(filter, next, &event_filters[i], link)
			tl_memory_free(filter, sizeof(*filter));
	tl_memory_free(event_filters, filters_bytes());
	event_filters = NULL;
	tl_filter_strings_destroy();
	mutex_unlock(&filters_lock);
}
