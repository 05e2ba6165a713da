/* The source columns and reports that an export was asked for, read now and with the caller's rights. */
#include "server/export/export.h"

#include "catalog/pg_type.h"
#include "utils/lsyscache.h"

#include "server/pg/query.h"

enum { MAX_ATTRIBUTES = 500, UNTYPED = -1 };

/* A layer's table, and what is read from it. */
typedef struct Feed {
    const char *layer, *table, *key;
    Bytes columns, merged;
    bool used;
} Feed;

typedef SEQ(Feed) Feeds;

PropertyType property_type_of(Oid type)
{
    switch (type) {
    case BOOLOID: return PROPERTY_BOOLEAN;
    case INT2OID:
    case INT4OID: return PROPERTY_INT32;
    case INT8OID: return PROPERTY_INT64;
    case FLOAT4OID:
    case FLOAT8OID:
    case NUMERICOID: return PROPERTY_FLOAT;
    default: return PROPERTY_TEXT;
    }
}

/* One that holds both. */
static int common_type(int a, int b)
{
    if (a == UNTYPED || b == UNTYPED || a == b)
        return Max(a, b);
    return Min(a, b) == PROPERTY_TEXT || Max(a, b) == PROPERTY_BOOLEAN ? PROPERTY_TEXT : Max(a, b);
}

static Feeds feeds_of(const Level *level)
{
    Answer sources =
        query_read("SELECT * FROM jsonb_to_recordset($1::jsonb) s (layer text, \"table\" text, key text)",
                   json_member_text(level->record, "sources"));
    Feeds feeds = {0};
    for (int i = 0; i < sources.rows; i++)
        seq_push(feeds, (Feed){answer_at(sources, i, 0), answer_at(sources, i, 1), answer_at(sources, i, 2)});
    return feeds;
}

/* Adds the column `v<number>`. Returns its type, or UNTYPED if the table has no such column. */
static int feed_column(Feed *feed, const char *name, int number)
{
    Answer found =
        query_read("SELECT attname, atttypid FROM pg_attribute WHERE attrelid = $1::regclass AND "
                   "attnum > 0 AND NOT attisdropped AND lower(attname::text COLLATE \"default\") = "
                   "lower($2) ORDER BY attname::text <> $2, attnum",
                   feed->table, name);
    Oid type = found.rows ? getBaseType(atooid(answer_at(found, 0, 1))) : InvalidOid;
    const char *value = found.rows ? text_printf("t.%s", quote_identifier(answer_at(found, 0, 0))) : "NULL";
    if (type == TIMESTAMPTZOID) /* whatever the session's zone */
        value = text_printf("((%s AT TIME ZONE 'UTC')" TEXT " OPERATOR(pg_catalog.||) '+00')", value);
    bytes_printf(&feed->columns, ", %s" TEXT " COLLATE pg_catalog.\"C\" AS v%d", value, number);

    /* Rows that share a key cannot be told apart, so they get only what they agree on. */
    bytes_printf(&feed->merged,
                 ", CASE WHEN pg_catalog.count(*)" IS "pg_catalog.count(v%1$d) AND pg_catalog.min(v%1$d)" IS
                 "pg_catalog.max(v%1$d) THEN pg_catalog.min(v%1$d) END AS v%1$d",
                 number);
    feed->used |= found.rows > 0;
    return found.rows ? (int)property_type_of(type) : UNTYPED;
}

static int report_type(const Level *level, const char *name)
{
    Answer kinds =
        query_read(text_printf("SELECT DISTINCT jsonb_typeof(reports -> $1) FROM %s WHERE reports ? $1",
                               level->features),
                   name);
    int type = UNTYPED;
    for (int i = 0; i < kinds.rows; i++) {
        const char *kind = answer_at(kinds, i, 0);
        if (!text_equal(kind, "null"))
            type = common_type(type, text_equal(kind, "number")    ? PROPERTY_FLOAT
                                     : text_equal(kind, "boolean") ? PROPERTY_BOOLEAN
                                                                   : PROPERTY_TEXT);
    }
    return type == UNTYPED && kinds.rows ? PROPERTY_TEXT : type;
}

static const char *level_query(const Level *level, const Names *names, int *types)
{
    Feeds feeds = feeds_of(level);
    Bytes sql = {0}, rows = {0};
    bytes_puts(&sql, "SELECT f.id");
    for (int i = 0; i < names->count; i++) {
        int type = UNTYPED;
        each_item (feed, feeds)
            type = common_type(type, feed_column(feed, names->items[i], i));
        if (type == UNTYPED)
            bytes_printf(&sql, ", f.reports OPERATOR(pg_catalog.->>) %s AS v%d",
                         quote_literal_cstr(names->items[i]), i);
        else
            bytes_printf(&sql, ", c.v%d", i);
        types[i] = common_type(types[i], type == UNTYPED ? report_type(level, names->items[i]) : type);
    }
    each_item (feed, feeds)
        if (feed->used)
            bytes_printf(&rows,
                         "%sSELECT %s" TEXT
                         " AS layer, key%s FROM (SELECT (%s) COLLATE pg_catalog.\"C\" AS key%s "
                         "FROM %s t) t GROUP BY key",
                         rows.size ? " UNION ALL " : "", quote_literal_cstr(feed->layer),
                         bytes_text(&feed->merged), feed->key, bytes_text(&feed->columns), feed->table);
    bytes_printf(&sql, " FROM %s f", level->features);
    if (rows.size)
        bytes_printf(&sql, " LEFT JOIN (%s) c ON c.layer" IS "f.layer AND c.key" IS "f.source_id",
                     bytes_text(&rows));
    return bytes_text(&sql);
}

static void note_row(TupleTableSlot *row, void *found)
{
    *(bool *)found = true;
}

/* Whether any feature's value of that attribute meets a condition. */
static bool any_value(const Export *export, int number, const char *condition)
{
    bool found = false;
    each_item (level, export->levels)
        query_stream(
            text_printf("SELECT FROM (%s) a WHERE v%d%s LIMIT 1", level->attributes, number, condition),
            note_row, &found);
    return found;
}

/* A column that has the name of one of the export's own fields gets an underscore after it. */
static const char *free_name(const Scene *scene, const char *name)
{
    each_item (field, scene->fields)
        if (strcmp(field->name, name) == 0)
            return free_name(scene, text_printf("%s_", name));
    return name;
}

void attributes_prepare(Export *export, const Names *names)
{
    if (names->count > MAX_ATTRIBUTES)
        raise_error(ERRCODE_PROGRAM_LIMIT_EXCEEDED, "attributes can name at most %d columns", MAX_ATTRIBUTES);
    int *types = NEW_ARRAY(int, names->count);
    for (int i = 0; i < names->count; i++)
        types[i] = UNTYPED;
    each_item (level, export->levels)
        level->attributes = level_query(level, names, types);
    export->attributes = names->count;
    for (int i = 0; i < names->count; i++) {
        if (types[i] == UNTYPED)
            raise_error(ERRCODE_UNDEFINED_COLUMN, "generation \"%s\" has no source column or report \"%s\"",
                        export->levels.items[0].name, names->items[i]);
        bool exact = types[i] == PROPERTY_BOOLEAN || types[i] == PROPERTY_INT64;
        Property field = {free_name(&export->scene, utf8_of(names->items[i])), types[i],
                          !exact || any_value(export, i, " IS NULL")};
        field.huge =
            types[i] == PROPERTY_INT64 && field.nullable &&
            any_value(export, i,
                      "::pg_catalog.numeric OPERATOR(pg_catalog.^) 2" FROM_ON "8e31"); /* near 2^53 */
        seq_push(export->scene.fields, field);
    }
}
