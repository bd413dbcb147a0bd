#include "staprun/script/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "abi/store.h"
#include "staprun/base/message.h"

/* Like the script's own literals, those from 2^63 up wrap. */
static bool number_set(struct tl_store *s, const char *text)
{
	char *end;

	errno = 0;
	s->value[0] = *text == '-' ? (u64)strtoll(text, &end, 0) : strtoull(text, &end, 0);
	if (errno || end == text || *end)
		return message_error("global %s takes a 64-bit number, not '%s'", s->global->name,
				     text);
	return true;
}

static bool string_set(struct tl_context *c, struct tl_store *s, const char *text)
{
	struct tl_str value = { text, strlen(text) };

	/* The quotes that a module parameter with spaces needs are not part of it. */
	if (value.length >= 2 && text[0] == '"' && text[value.length - 1] == '"')
		value = (struct tl_str){ text + 1, value.length - 2 };
	if (value.length > tl_limits.string_bytes)
		return message_error("the value of %s is over %llu bytes; raise -DMAXSTRINGLEN",
				     s->global->name, tl_limits.string_bytes);
	tl_value_set_string(c, s->value, value);
	return !c->error || message_error("no memory for the value of %s; raise -DMAXUSERMEMORY",
					  s->global->name);
}

static bool setting_apply(struct tl_context *c, const struct tl_script *script, const char *setting)
{
	int length = (int)strcspn(setting, "=");
	const char *value = setting + length + 1;

	if (!length || !setting[length])
		return message_error("expected GLOBAL=VALUE after the module, found '%s'", setting);
	for (u32 id = 0; id < script->store_count; id++) {
		struct tl_store *s = script->stores[id];
		const struct tl_global *g = s->global;

		if (!(g->flags & TL_GLOBAL_SETTABLE) || strncmp(g->name, setting, length) != 0 ||
		    g->name[length])
			continue;
		return g->type == TL_STRING ? string_set(c, s, value) : number_set(s, value);
	}
	message_warning("'%s' is ignored: the script uses no global number or string named %.*s",
			setting, length, setting);
	return true;
}

bool settings_apply(struct tl_context *c, const struct tl_script *script, char *const *settings)
{
	for (; *settings; settings++)
		if (!setting_apply(c, script, *settings))
			return false;
	return true;
}
