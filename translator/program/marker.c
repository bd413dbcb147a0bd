/* A marker's note has three addresses (its own, a base and its semaphore), and then strings. */
#include "translator/program/marker.h"

#include "translator/base/pattern.h"

#include <string.h>

#define NOTE_OWNER "stapsdt"

enum {
	NOTE_TYPE = 3,
	NOTE_ADDRESSES = 3,
};

static const char *string_take(const char **at, const char *end)
{
	const char *string = *at, *nul = string < end ? memchr(string, 0, end - string) : NULL;

	if (!nul)
		return "";
	*at = nul + 1;
	return string;
}

static struct marker *note_read(struct unit *u, const struct binary *binary, const char *bytes,
				size_t size)
{
	size_t word = gelf_getclass(binary->elf) == ELFCLASS32 ? 4 : 8;
	uint64_t addresses[NOTE_ADDRESSES] = { 0 }, moved = 0;
	const char *end = bytes + size;
	struct marker *marker;
	GElf_Shdr base;

	if (size <= NOTE_ADDRESSES * word)
		return NULL;
	for (int i = 0; i < NOTE_ADDRESSES; i++, bytes += word)
		memcpy(&addresses[i], bytes, word);
	/* A tool that moves a linked file leaves the notes alone. */
	if (addresses[1] && section_find(binary->elf, ".stapsdt.base", &base))
		moved = base.sh_addr - addresses[1];
	marker = arena_new(u->arena, struct marker);
	marker->address = addresses[0] + moved;
	marker->semaphore = addresses[2] ? addresses[2] + moved : 0;
	marker->provider = string_take(&bytes, end);
	marker->name = string_take(&bytes, end);
	marker->operands = string_take(&bytes, end);
	marker->signature = string_take(&bytes, end);
	return marker;
}

static void section_read(struct unit *u, const struct binary *binary, Elf_Scn *section,
			 struct markers *out)
{
	Elf_Data *data = elf_getdata(section, NULL);
	size_t name, body;
	GElf_Nhdr note;

	for (size_t at = 0; data && (at = gelf_getnote(data, at, &note, &name, &body));) {
		const char *bytes = data->d_buf;
		struct marker *marker;

		if (note.n_type != NOTE_TYPE || note.n_namesz != sizeof(NOTE_OWNER) ||
		    memcmp(bytes + name, NOTE_OWNER, sizeof(NOTE_OWNER)) != 0)
			continue;
		marker = note_read(u, binary, bytes + body, note.n_descsz);
		if (!marker)
			continue;
		marker->spot =
			binary->relocatable
				? binary_follow(binary, (struct spot){ elf_ndxscn(section), body })
				: binary_spot(binary, marker->address);
		list_add(u->arena, &out->list, marker);
	}
}

void markers_read(struct unit *u, const struct binary *binary, struct markers *out)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE)
			section_read(u, binary, section, out);
}

bool marker_matches(const char *pattern, const char *name)
{
	g_autoptr(GString) hyphenated = g_string_new(name);

	g_string_replace(hyphenated, "__", "-", 0);
	return pattern_matches(pattern, name) || pattern_matches(pattern, hyphenated->str);
}

const char *markers_hint(struct unit *u, const struct markers *markers, const char *name)
{
	struct suggestion nearest = { .wanted = name };

	list_each(marker, &markers->list)
		suggestion_offer(&nearest, marker->name);
	if (nearest.best)
		return suggestion_hint(u, &nearest, "");
	return markers->list.count ? "; stap -L with mark(\"*\") lists those that it has"
				   : ", nor any other";
}
