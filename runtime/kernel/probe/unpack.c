/* Fills in the script's probes from their models and their list, which abi/script.h describes. */
#include "kernel/context/lane.h"
#include "kernel/probe/probes.h"

static s64 listed_number(const char **at)
{
	char *end;
	s64 number = simple_strtoll(*at, &end, 10);

	*at = end + 1;
	return number;
}

static const char *listed_text(const char **at)
{
	const char *text = *at;

	*at += strlen(text) + 1;
	return text;
}

void tl_probes_unpack(void)
{
	const char *at = tl_module.probe_list;

	for (u32 i = 0; i < tl_module.probe_count; i++) {
		struct tl_probe *probe = &tl_module.probes[i];

		*probe = tl_module.probe_models[listed_number(&at)];
		probe->number = i;
		for (u32 j = 0; j < TL_PROBE_PARAMETERS; j++)
			probe->parameters[j] = listed_number(&at);
		probe->point = listed_text(&at);
		probe->name = listed_text(&at);
		if (!*probe->name)
			probe->name = probe->point;
		probe->module = listed_text(&at);
		probe->symbol = listed_text(&at);
		probe->point_length = strlen(probe->point);
		probe->name_length = strlen(probe->name);
		/* What may follow a colon is for the provider: see abi/target.h. */
		probe->function_length = strchrnul(probe->symbol, ':') - probe->symbol;
	}
}
