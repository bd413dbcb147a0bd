#include "staprun/output/json.h"

#include <json.h>

#include "core/put.h"
#include "staprun/base/buffer.h"
#include "staprun/output/escape.h"
#include "staprun/output/figures.h"
#include "staprun/output/headings.h"

static const char *host = "";

void json_set_host(const char *name)
{
	host = name;
}

static json_object *string_new(struct tl_str s)
{
	struct tl_text valid = buffer_new();
	json_object *string;

	escape_put(&valid, s, ESCAPE_ONLY_UTF8);
	string = json_object_new_string_len(valid.start ?: "", (int)(valid.next - valid.start));
	buffer_free(&valid);
	return string;
}

static void member_add(json_object *object, const char *name, json_object *value)
{
	if (!object ||
	    json_object_object_add_ex(object, name, value, JSON_C_OBJECT_KEY_IS_CONSTANT))
		json_object_put(value);
}

static void item_add(json_object *array, json_object *value)
{
	if (!array || json_object_array_add(array, value))
		json_object_put(value);
}

static void text_add(json_object *object, const char *name, const char *text)
{
	member_add(object, name, string_new(tl_c_string(text)));
}

static json_object *line_new(const char *type)
{
	json_object *line = json_object_new_object();

	text_add(line, "type", type);
	if (*host)
		text_add(line, "host", host);
	return line;
}

/* Puts all of it but its last `unclosed` bytes, and disposes of it. */
static void object_put(struct tl_text *t, json_object *object, size_t unclosed)
{
	size_t length;
	const char *text = json_object_to_json_string_length(
		object, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE, &length);

	if (object && text)
		tl_put_bytes(t, text, length - unclosed);
	else
		t->cut = true;
	json_object_put(object);
}

void json_put_string(struct tl_text *t, struct tl_str s)
{
	object_put(t, string_new(s), 0);
}

static void line_put(struct tl_text *t, json_object *line)
{
	object_put(t, line, 0);
	tl_put_char(t, '\n');
}

void json_put_text(struct tl_text *t, struct tl_str line)
{
	json_object *object = line_new("text");

	member_add(object, "text", string_new(line));
	line_put(t, object);
}

static void keys_add(json_object *object, const struct tl_global *g, const struct table_row *row)
{
	json_object *keys = json_object_new_array_ext(TL_MAX_KEYS);

	for (const struct table_key *key = row->keys; key < row->keys + g->key_count; key++)
		item_add(keys, key->is_string ? string_new(key->string)
					      : json_object_new_int64(key->number));
	member_add(object, "keys", keys);
}

static void key_names_add(json_object *object, const struct tl_global *g)
{
	const struct headings headings = headings_of(g, NULL);
	json_object *names = json_object_new_array_ext(TL_MAX_KEYS);

	for (u32 i = 0; i < g->key_count; i++)
		item_add(names, json_object_new_string(headings.keys[i]));
	member_add(object, "key_names", names);
}

static json_object *row_new(const struct table *table, const struct table_row *row,
			    const struct figures *figures)
{
	json_object *object = json_object_new_object();

	keys_add(object, table->global, row);
	for (u32 i = 0; i < figures->count; i++)
		member_add(object, figures->items[i]->name,
			   json_object_new_int64(figure_read(table, row, figures->items[i])));
	if (table->global->type == TL_STRING)
		member_add(object, "value", string_new(tl_value_string(row->value)));
	else if (!figures->count)
		member_add(object, "value", json_object_new_int64(table_weight(table, row)));
	return object;
}

/* A table may have millions of rows, so they are written one at a time into its open array. */
void json_put_table(struct tl_text *t, const struct table *table)
{
	const struct figures figures = figures_of(table->global);
	const struct tl_str closing = TL_STR("]}");
	json_object *head = line_new("table");
	struct table_row row;

	text_add(head, "name", table->global->name);
	text_add(head, "kind", table_kind(table->global));
	key_names_add(head, table->global);
	member_add(head, "rows", json_object_new_array());
	object_put(t, head, closing.length);
	for (u64 i = 0; table_get(table, i, &row); i++) {
		tl_put_c_string(t, i ? "," : "");
		object_put(t, row_new(table, &row, &figures), 0);
	}
	tl_put_string(t, closing);
	tl_put_char(t, '\n');
	table_put_histograms(t, table, json_put_histogram);
}

static json_object *bucket_new(const struct tl_histogram *h, const struct tl_bucket *bucket)
{
	struct bucket_range range = bucket_range(h, tl_bucket_number(bucket->id));
	json_object *object = json_object_new_object();

	member_add(object, "low", json_object_new_int64(range.low));
	member_add(object, "high", json_object_new_int64(range.high));
	member_add(object, "count", json_object_new_uint64(bucket->count));
	return object;
}

void json_put_histogram(struct tl_text *t, const struct tl_global *g, const struct table_row *row,
			u32 histogram)
{
	const struct tl_histogram *h = &g->histograms[histogram];
	struct tl_bucket_list used = tl_buckets_of(g, row->value, histogram);
	json_object *line = line_new("histogram"), *buckets = json_object_new_array();

	text_add(line, "name", g->name);
	key_names_add(line, g);
	keys_add(line, g, row);
	text_add(line, "scale", h->kind == TL_HISTOGRAM_LOG ? "log" : "linear");
	for (u64 i = 0; i < used.count; i++)
		item_add(buckets, bucket_new(h, &used.items[i]));
	member_add(line, "buckets", buckets);
	line_put(t, line);
}

void json_put_loss(struct tl_text *t, const struct loss *loss)
{
	json_object *line = line_new("loss");

	member_add(line, "count", json_object_new_uint64(loss->count));
	text_add(line, "what", loss->what);
	text_add(line, "cause", loss->cause);
	text_add(line, "remedy", loss->remedy);
	if (loss->cut_short)
		member_add(line, "cut_short", json_object_new_boolean(true));
	if (loss->place)
		text_add(line, "place", loss->place);
	line_put(t, line);
}

void json_put_incomplete(struct tl_text *t, const char *path, u64 bytes)
{
	json_object *line = line_new("incomplete");

	text_add(line, "file", path);
	member_add(line, "bytes", json_object_new_uint64(bytes));
	line_put(t, line);
}
