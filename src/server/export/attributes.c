/* The source columns and reports that an export was asked for, read now and with the caller's rights. */
#include "server/export/export.h"

#include "catalog/pg_type.h"
#include "utils/lsyscache.h"

#include "formats/cityjson/delivery.h"
#include "server/pg/query.h"

enum { MAX_ATTRIBUTES = 500, UNTYPED = -1 };

/* A layer's table, and what is read from it. */
typedef struct Feed {
    const char *layer, *table, *key;
    Bytes columns, merged;
    bool used;
    const char *members; /* SQL for what its JSON and hstore columns hold, as one object */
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

/* Those that hold attributes, as (name, whether it holds keys). Of an imported model's, only one does. */
static Answer columns_of(const Feed *feed)
{
    return query_read("SELECT attname, typname IN ('json', 'jsonb', 'hstore') FROM ("
                      "SELECT attname, attnum, typname, "
                      "count(*) FILTER (WHERE (attname, typname) IN (('mesh', 'pg3d_mesh'), ('parts', "
                      "'jsonb'))) OVER () = 2 AS imported "
                      "FROM pg_attribute JOIN pg_type t ON t.oid = atttypid "
                      "WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped "
                      "AND has_column_privilege(attrelid, attnum, 'SELECT')) a "
                      "WHERE typname NOT IN ('geometry', 'geography', 'raster', 'pg3d_mesh', 'bytea') "
                      "AND NOT (imported AND attname IN ('id', 'type', 'lod', 'problem', 'parts', 'images')) "
                      "ORDER BY attnum",
                      feed->table);
}

/* NULL if it has no such column. */
static const char *members_sql(const Feed *feed)
{
    Answer columns = columns_of(feed);
    Bytes sql = {0};
    for (int i = 0; i < columns.rows; i++)
        if (text_equal(answer_at(columns, i, 1), "t"))
            bytes_printf(&sql, "%spg3d_core.json_members(%s, pg_catalog.to_jsonb(t.%s))",
                         sql.size ? " OPERATOR(pg_catalog.||) " : "",
                         quote_literal_cstr(answer_at(columns, i, 0)),
                         quote_identifier(answer_at(columns, i, 0)));
    return sql.size ? text_printf("(%s)", bytes_text(&sql)) : NULL;
}

static void collect_name(TupleTableSlot *row, void *names)
{
    if (!row->tts_isnull[0])
        seq_push(*(Names *)names, text_of_datum(row->tts_values[0]));
}

/* The one text column of a query of users' tables. */
static Names names_from(const char *sql)
{
    Names names = {0};
    query_stream(sql, collect_name, &names);
    return names;
}

static int type_of_kinds(Names kinds)
{
    int type = UNTYPED;
    each_item (kind, kinds)
        if (!text_equal(*kind, "null"))
            type = common_type(type, text_equal(*kind, "number")    ? PROPERTY_FLOAT
                                     : text_equal(*kind, "boolean") ? PROPERTY_BOOLEAN
                                                                    : PROPERTY_TEXT);
    return type == UNTYPED && kinds.count ? PROPERTY_TEXT : type;
}

static Feeds feeds_of(const Level *level)
{
    Answer sources =
        query_read("SELECT * FROM jsonb_to_recordset($1::jsonb) s (layer text, \"table\" text, key text)",
                   json_member_text(level->record, "sources"));
    Feeds feeds = {0};
    for (int i = 0; i < sources.rows; i++)
        seq_push(feeds, (Feed){answer_at(sources, i, 0), answer_at(sources, i, 1), answer_at(sources, i, 2)});
    each_item (feed, feeds)
        feed->members = members_sql(feed);
    return feeds;
}

static void feed_value(Feed *feed, const char *value, int number)
{
    bytes_printf(&feed->columns, ", %s" TEXT " COLLATE pg_catalog.\"C\" AS v%d", value ? value : "NULL",
                 number);

    /* Rows that share a key cannot be told apart, so they get only what they agree on. */
    bytes_printf(&feed->merged,
                 ", CASE WHEN pg_catalog.count(*)" IS "pg_catalog.count(v%1$d) AND pg_catalog.min(v%1$d)" IS
                 "pg_catalog.max(v%1$d) THEN pg_catalog.min(v%1$d) END AS v%1$d",
                 number);
    feed->used |= value != NULL;
}

/* Adds the column `v<number>`: the table's, or else with `keys` a member of its JSON. Returns its type, or
 * UNTYPED. */
static int feed_column(Feed *feed, const char *name, int number, bool keys)
{
    Answer found =
        query_read("SELECT attname, atttypid FROM pg_attribute WHERE attrelid = $1::regclass AND "
                   "attnum > 0 AND NOT attisdropped AND lower(attname::text COLLATE \"default\") = "
                   "lower($2) ORDER BY attname::text <> $2, attnum",
                   feed->table, name);
    if (!found.rows && keys && feed->members) {
        const char *key = quote_literal_cstr(name);
        int type = type_of_kinds(names_from(
            text_printf("SELECT DISTINCT pg_catalog.jsonb_typeof(%s OPERATOR(pg_catalog.->) %s) FROM %s t",
                        feed->members, key, feed->table)));
        feed_value(feed,
                   type == UNTYPED ? NULL
                                   : text_printf("(%s OPERATOR(pg_catalog.->>) %s)", feed->members, key),
                   number);
        return type;
    }
    Oid type = found.rows ? getBaseType(atooid(answer_at(found, 0, 1))) : InvalidOid;
    const char *value = found.rows ? text_printf("t.%s", quote_identifier(answer_at(found, 0, 0))) : NULL;
    if (type == TIMESTAMPTZOID) /* whatever the session's zone */
        value = text_printf("((%s AT TIME ZONE 'UTC')" TEXT " OPERATOR(pg_catalog.||) '+00')", value);
    feed_value(feed, value, number);
    return found.rows ? (int)property_type_of(type) : UNTYPED;
}

static int report_type(const char *table, const char *name)
{
    Answer kinds = query_read(
        text_printf("SELECT DISTINCT jsonb_typeof(reports -> $1) FROM %s WHERE reports ? $1", table), name);
    return type_of_kinds((Names){kinds.cells, kinds.rows, 0});
}

/* NULL for a generation of format 1. */
static const char *footprints_of(const Export *export, const Level *level)
{
    return answer_at(query_read("SELECT pg3d_core.relation($1, $2, 'footprints') WHERE "
                                "pg3d_core.made_relation($1, $2, 'footprints')",
                                export->project, level->name),
                     0, 0);
}

/* The last column, which formats/cityjson/delivery.h describes. Returns the join that it needs. */
static const char *put_delivered(Bytes *sql, const Export *export, const Level *level, Feeds feeds,
                                 int number)
{
    const char *footprints = footprints_of(export, level);
    bool any = false;
    each_item (feed, feeds) {
        feed_value(feed, feed->members, number);
        any |= feed->used;
    }
    bytes_printf(sql,
                 ", pg_catalog.concat('{\"row\":', COALESCE(%s, 'null'), ',\"objects\":', COALESCE(%s, "
                 "'null'), '}') AS v%d",
                 any ? text_printf("c.v%d", number) : "NULL", footprints ? "o.reports" TEXT : "NULL", number);
    return footprints
               ? text_printf(" LEFT JOIN (SELECT feature_id, pg_catalog.json_object_agg(name, reports ORDER "
                             "BY id) AS reports FROM %s "
                             "WHERE reports IS NOT NULL AND name IS NOT NULL GROUP BY 1) o ON o.feature_id" IS
                             "f.id",
                             footprints)
               : "";
}

static const char *level_query(const Export *export, const Level *level, const Names *names, int *types)
{
    Feeds feeds = feeds_of(level);
    Bytes sql = {0}, rows = {0};
    bytes_puts(&sql, "SELECT f.id");
    for (int i = 0; i < names->count; i++) {
        int type = UNTYPED, reported = report_type(level->features, names->items[i]);
        each_item (feed, feeds)
            type = common_type(type, feed_column(feed, names->items[i], i, reported == UNTYPED));
        if (type == UNTYPED)
            bytes_printf(&sql, ", f.reports OPERATOR(pg_catalog.->>) %s AS v%d",
                         quote_literal_cstr(names->items[i]), i);
        else
            bytes_printf(&sql, ", c.v%d", i);
        if (type == UNTYPED && export->delivery)
            dictionary_set(&export->delivery->reports, text_keep(utf8_of(names->items[i])), types);
        types[i] = common_type(types[i], type == UNTYPED ? reported : type);
    }
    const char *objects = export->delivery ? put_delivered(&sql, export, level, feeds, names->count) : "";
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
    bytes_puts(&sql, objects);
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

static void add_names(Names *names, Dictionary *seen, Names more)
{
    each_item (name, more)
        if (!dictionary_get(seen, *name)) {
            dictionary_set(seen, *name, names);
            seq_push(*names, *name);
        }
}

/* With `*` as every column and report; and, but for CityJSON, which takes them row by row, every key. */
static const Names *expanded(const Export *export, const Names *given, bool *all)
{
    Names *names = NEW(Names);
    Dictionary seen = {0};
    each_item (name, *given)
        if (strcmp(*name, "*") == 0)
            *all = true;
        else
            add_names(names, &seen, (Names){name, 1, 0});
    Feeds feeds = *all ? feeds_of(export->levels.items) : (Feeds){0};
    static const char keys[] =
        "SELECT DISTINCT pg_catalog.jsonb_object_keys(%s) COLLATE pg_catalog.\"C\" FROM %s t ORDER BY 1";
    each_item (feed, feeds) {
        Answer columns = columns_of(feed);
        for (int i = 0; i < columns.rows; i++)
            if (text_equal(answer_at(columns, i, 1), "f"))
                add_names(names, &seen, (Names){&columns.cells[(size_t)i * 2], 1, 0});
        if (feed->members && !export->delivery)
            add_names(names, &seen, names_from(text_printf(keys, feed->members, feed->table)));
    }
    if (*all)
        add_names(names, &seen, names_from(text_printf(keys, "reports", export->levels.items[0].features)));
    return names;
}

void attributes_prepare(Export *export, const Names *names)
{
    bool all = false;
    names = expanded(export, names, &all);
    if (names->count > MAX_ATTRIBUTES)
        raise_error(ERRCODE_PROGRAM_LIMIT_EXCEEDED, "attributes can name at most %d columns", MAX_ATTRIBUTES);
    int *types = NEW_ARRAY(int, names->count);
    for (int i = 0; i < names->count; i++)
        types[i] = UNTYPED;
    each_item (level, export->levels)
        level->attributes = level_query(export, level, names, types);
    export->attributes = names->count;
    for (int i = 0; i < names->count; i++) {
        const char *footprints =
            types[i] == UNTYPED && export->delivery ? footprints_of(export, export->levels.items) : NULL;
        if (footprints) /* an imported part's attribute */
            types[i] = report_type(footprints, names->items[i]);
        if (export->delivery)
            dictionary_set(&export->delivery->wanted, text_keep(utf8_of(names->items[i])), types);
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
    if (export->delivery) {
        export->delivery->any = true, export->delivery->all = all;
        export->attributes++;
        seq_push(export->scene.fields, (Property){"", PROPERTY_TEXT});
    }
}
