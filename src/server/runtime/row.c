#include "server/runtime/row.h"

#include "base/hash.h"
#include "server/pg/json.h"

void row_pack_field(Bytes *out, const char *data, size_t size)
{
    bytes_varint(out, data ? size + 1 : 0);
    if (data) {
        bytes_put(out, data, size);
        bytes_u8(out, 0);
    }
}

static Field take_field(Reader *in)
{
    size_t size = reader_varint(in);
    return size ? (Field){reader_take(in, size), size - 1} : (Field){0};
}

Row row_unpack(Reader *in, const Source *source, bool with_geometry)
{
    Row row = {.source = source, .packed.data = in->at, .bounds = NO_BOUNDS};
    row.origin.key = take_field(in).data;
    Field *fields = NEW_ARRAY(Field, source->slots);
    for (int i = 0; i < source->slots; i++)
        fields[i] = take_field(in);
    row.fields = fields;
    row.packed.size = in->at - row.packed.data;
    if (with_geometry)
        row.geometry = take_field(in);
    return row;
}

uint64 row_hash(const Row *row)
{
    return mix_bytes(mix_bytes(0, row->packed.data, row->packed.size), row->geometry.data,
                     row->geometry.size);
}

/* Importers fold case and turn punctuation into underscores, so that building:levels becomes building_levels.
 */
static int laundered(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c == ':' || c == '-' || c == ' ' ? '_' : c;
}

typedef enum Likeness { UNLIKE, CUT_SHORT, ALIKE } Likeness;

/* A shapefile keeps ten characters. Only a tag of two parts is taken to be cut short, since
 * building:levels:underground is no building_l, nor population_density a population. */
static Likeness likeness(const char *column, const char *name)
{
    int same = 0;
    column += strspn(column, " ");
    while (name[same] && laundered(column[same]) == laundered(name[same]))
        same++;
    if (column[same + strspn(column + same, " ")])
        return UNLIKE;
    if (!name[same])
        return ALIKE;
    return same == 10 && memchr(name, ':', same - 1) && strchr(name, ':') == strrchr(name, ':') ? CUT_SHORT
                                                                                                : UNLIKE;
}

const Column *source_column(const Source *source, const char *name)
{
    const Column *alike = NULL;
    Likeness best = UNLIKE;
    int first = laundered(*name);
    each_item (column, source->columns) {
        if (laundered(*column->name) != first && *column->name != ' ')
            continue;
        if (strcmp(column->name, name) == 0)
            return column;
        Likeness found = likeness(column->name, name);
        if (found > best)
            best = found, alike = column;
    }
    return alike;
}

/* Moves past the next quoted word of hstore's text form, and returns where its inside starts. */
static const char *skip_quoted(const char **at)
{
    const char *start = strchr(*at, '"'), *c = start;
    if (!start)
        return NULL;
    for (c++; *c && *c != '"'; c++)
        c += c[0] == '\\' && c[1];
    *at = *c ? c + 1 : c;
    return start + 1;
}

static const char *unescaped(const char *start, const char *end)
{
    char *text = text_copy(start, end - start), *next = text;
    for (; start < end; start++)
        *next++ = *start == '\\' && start + 1 < end ? *++start : *start;
    *next = '\0';
    return text;
}

static const char *find_tag(const char *tags, const char *name)
{
    size_t length = strlen(name);
    const char *loose = NULL;
    for (const char *key; (key = skip_quoted(&tags));) {
        bool alike = (size_t)(tags - key) == length + 1 && pg_strncasecmp(key, name, length) == 0;
        tags += strspn(tags, " =>");
        const char *value = *tags == '"' ? skip_quoted(&tags) : NULL;
        if (alike && value && tags > value) {
            loose = unescaped(value, tags - 1);
            if (strncmp(key, name, length) == 0)
                break;
        }
    }
    return loose;
}

static const char *find_member(Field field, const char *name)
{
    JsonbContainer *object = duplicate(field.data, field.size, 1); /* aligned */
    if (!JsonContainerIsObject(object))
        return NULL;
    JsonbValue key, value;
    if (getKeyJsonValueFromContainer(object, name, (int)strlen(name), &value))
        return json_text(&value);
    for (JsonbIterator *members = JsonbIteratorInit(object); json_next_member(&members, &key, &value);)
        if (pg_strcasecmp(json_text(&key), name) == 0)
            return json_text(&value);
    return NULL;
}

const char *row_field(const Row *row, const char *name)
{
    const Column *own = source_column(row->source, name);
    if (own && own->slot >= 0 && own->use != COLUMN_JSON && own->use != COLUMN_MESH)
        return row->fields[own->slot].data;
    each_item (column, row->source->columns) {
        if (!column_has_keys(column) || column->slot < 0 || !row->fields[column->slot].data)
            continue;
        Field field = row->fields[column->slot];
        const char *value =
            column->use == COLUMN_TAGS ? find_tag(field.data, name) : find_member(field, name);
        if (value)
            return value;
    }
    return NULL;
}

const char *row_required_field(const Row *row, const char *name)
{
    const char *value = row_field(row, name);
    if (value || source_column(row->source, name))
        return value;
    Bytes names = {0};
    each_item (column, row->source->columns) {
        if (column_has_keys(column))
            return NULL;
        bytes_printf(&names, "%s%s", names.size ? ", " : "", column->name);
    }
    raise_with_hint(ERRCODE_UNDEFINED_COLUMN, text_printf("Its columns are: %s.", bytes_text(&names)),
                    "%s has no field \"%s\"", row->source->name, name);
}
