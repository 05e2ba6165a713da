#include "server/source/source.h"

#include "access/relation.h"
#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "catalog/pg_proc.h"
#include "nodes/makefuncs.h"
#include "optimizer/clauses.h"
#include "tcop/tcopprot.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/varlena.h"

#include "server/pg/postgis.h"
#include "server/pg/query.h"

static Oid relation_ignoring_case(const char *name, const char *schema)
{
    Bytes schemas = {0};
    ListCell *cell;
    foreach (cell, schema ? list_make1_oid(get_namespace_oid(schema, false)) : fetch_search_path(false))
        bytes_printf(&schemas, "%s%u", schemas.size ? "," : "", lfirst_oid(cell));
    Answer found = query_read("SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace "
                              "WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND (lower($1) = "
                              "lower(relname::text COLLATE \"default\") "
                              "AND n.oid = ANY ($2::oid[]) OR $3 IS NULL AND lower($1) = lower(nspname || "
                              "'.' || relname COLLATE \"default\")) "
                              "ORDER BY array_position($2::oid[], n.oid), relname",
                              name, text_printf("{%s}", bytes_text(&schemas)), schema);
    return found.rows ? atooid(answer_at(found, 0, 0)) : InvalidOid;
}

Oid relation_find(const char *name, const char *schema)
{
    Oid relation = strlen(name) >= NAMEDATALEN ? InvalidOid
                   : schema ? get_relname_relid(name, LookupExplicitNamespace(schema, false))
                            : RelnameGetRelid(name);
    List *parts = NIL;
    if (!relation && !schema && SplitIdentifierString(pstrdup(name), '.', &parts) && parts &&
        list_length(parts) <= 2)
        relation = RangeVarGetRelid(
            makeRangeVar(list_length(parts) == 2 ? linitial(parts) : NULL, llast(parts), -1), NoLock, true);
    return relation ? relation : relation_ignoring_case(name, schema);
}

Oid relation_named(const char *name, const char *schema)
{
    Oid relation = relation_find(name, schema);
    if (!relation)
        raise_error(ERRCODE_UNDEFINED_TABLE, "there is no table \"%s\"%s", name,
                    schema ? text_printf(" in project \"%s\"", schema) : "");
    return relation;
}

const char *relation_sql(Oid relation)
{
    const char *name = get_rel_name(relation);
    if (!name)
        raise_error(ERRCODE_UNDEFINED_TABLE, "a table was dropped while it was being opened");
    return qualified_name(get_namespace_name(get_rel_namespace(relation)), name);
}

/* The plan shows what a view or a policy reads and calls. */
bool relation_is_leaders_alone(Oid relation)
{
    if (!relation)
        return false;
    const char *sql = text_printf("TABLE %s", relation_sql(relation));
    Query *query =
        linitial(pg_analyze_and_rewrite_fixedparams(linitial(pg_parse_query(sql)), sql, NULL, 0, NULL));
    bool alone = max_parallel_hazard(query) != PROPARALLEL_SAFE;
    const List *read = pg_plan_query(query, sql, 0, NULL)->relationOids;
    for (int i = 0; i < list_length(read); i++)
        alone |= get_rel_persistence(list_nth_oid(read, i)) == RELPERSISTENCE_TEMP ||
                 get_rel_relkind(list_nth_oid(read, i)) == RELKIND_FOREIGN_TABLE;
    return alone;
}

static ColumnUse use_of(const char *name, Oid type)
{
    if (type == JSONOID || type == JSONBOID)
        return COLUMN_JSON;
    const char *type_name = format_type_be_qualified(type), *dot = strrchr(type_name, '.');
    if (dot && strcmp(dot, ".pg3d_mesh") == 0 && strcmp(name, "mesh") == 0)
        return COLUMN_MESH;
    return (dot && strcmp(dot, ".hstore") == 0) || strcmp(name, "other_tags") == 0 ||
                   strcmp(name, "all_tags") == 0
               ? COLUMN_TAGS
               : COLUMN_PLAIN;
}

/* Lists the columns. Returns the names of those that are geometry or, if none is, of those that are rasters.
 */
static Names read_columns(Source *source, TupleDesc description)
{
    Names geometries = {0}, rasters = {0};
    for (int i = 0; i < description->natts; i++) {
        const FormData_pg_attribute *attribute = TupleDescAttr(description, i);
        if (attribute->attisdropped)
            continue;
        const char *name = text_printf("%s", NameStr(attribute->attname));
        Oid type = getBaseType(attribute->atttypid);
        if (type == type_in(postgis()->namespace, "raster"))
            seq_push(rasters, name);
        else
            seq_push(source->columns, (Column){name, use_of(name, type), -1});
        if (type == postgis()->geometry || type == postgis()->geography)
            seq_push(geometries, name);
    }
    return rasters.count == 1 || geometries.count == 0 ? rasters : geometries;
}

static const char *choose_geometry(const Source *source, const Names *spatial, const char *geom)
{
    const Column *named = geom ? source_column(source, geom) : NULL;
    Oid type = named ? getBaseType(get_atttype(source->relation, get_attnum(source->relation, named->name)))
                     : InvalidOid;
    if (named && (type == postgis()->geometry || type == postgis()->geography))
        return named->name;
    Bytes listed = {0};
    each_item (name, *spatial) {
        if (geom ? strcmp(geom, *name) == 0 : spatial->count == 1)
            return *name;
        bytes_printf(&listed, "%s%s", listed.size ? ", " : "", *name);
    }
    if (spatial->count == 0)
        raise_error(ERRCODE_UNDEFINED_COLUMN, "%s has no geometry column", source->name);
    raise_with_hint(geom ? ERRCODE_UNDEFINED_COLUMN : ERRCODE_AMBIGUOUS_COLUMN,
                    text_printf("Choose among %s with geom => 'column'.", bytes_text(&listed)), "%s has %s",
                    source->name,
                    geom ? text_printf("no geometry column \"%s\"", geom) : "several geometry columns");
}

Source *source_describe(Oid oid, const char *geom)
{
    Source *source = NEW(Source);
    Relation relation = relation_open(oid, AccessShareLock);
    *source = (Source){.relation = oid,
                       .name = relation_sql(oid),
                       .short_name = text_printf("%s", RelationGetRelationName(relation)),
                       .srid = -1};
    Names spatial = read_columns(source, RelationGetDescr(relation));
    const char *chosen = choose_geometry(source, &spatial, geom), *gis = postgis()->schema;
    const FormData_pg_attribute *attribute =
        TupleDescAttr(RelationGetDescr(relation), get_attnum(oid, chosen) - 1);
    Oid type = attribute->atttypid;
    int modifier = attribute->atttypmod;
    relation_close(relation, NoLock);

    source->geometry = text_printf("t.%s", quote_identifier(chosen));
    if (getBaseType(type) == type_in(postgis()->namespace, "raster")) {
        source->raster = source->geometry;
        source->geometry = text_printf("%s.st_convexhull(%s)", gis, source->raster);
    } else if (type != postgis()->geometry) {
        source->geometry = text_printf("%s::%s.geometry", source->geometry, gis);
    }
    Answer typed = {0};
    if (modifier >= 0)
        typed = query_read(text_printf("SELECT nullif(%1$s.postgis_typmod_srid(%2$d), 0), "
                                       "%1$s.postgis_typmod_dims(%2$d)",
                                       gis, modifier),
                           NULL);
    if (answer_at(typed, 0, 0))
        source->srid = (int)strtol(answer_at(typed, 0, 0), NULL, 10);
    source->may_have_z = !source->raster && !text_equal(answer_at(typed, 0, 1), "2");
    return source;
}

/* It names the columns, so that it still finds the same rows once the table has gained one. */
static const char *contents_sql(const Source *source)
{
    Answer columns =
        query_read("SELECT string_agg('t.' || quote_ident(attname), ', ' ORDER BY attnum) "
                   "FROM pg_attribute WHERE attrelid = $1::oid AND attnum > 0 AND NOT attisdropped",
                   text_printf("%u", source->relation));
    return text_printf("pg_catalog.to_hex(pg_catalog.hashtextextended(ROW(%s)::pg_catalog.text "
                       "COLLATE pg_catalog.\"C\", 0))",
                       answer_at(columns, 0, 0));
}

static const char *key_sql(Source *source, const char *key)
{
    /* A key that is meant for the map's tables need not be in the raster that they stand on. */
    if (key && (!source->raster || source_column(source, key) || strcmp(quote_identifier(key), key) != 0)) {
        const Column *column = source_column(source, key);
        if (!column && strcmp(quote_identifier(key), key) == 0)
            raise_error(ERRCODE_UNDEFINED_COLUMN, "%s has no column \"%s\" to be the key", source->name, key);
        source->key_column = column ? column->name : NULL;
        return text_printf("COALESCE((%s\n)::pg_catalog.text, %s)",
                           column ? quote_identifier(column->name) : key, contents_sql(source));
    }
    Answer primary =
        query_read("SELECT string_agg('t.' || quote_ident(attname), ', ' ORDER BY array_position(conkey, "
                   "attnum)), CASE count(*) WHEN 1 THEN min(attname::text) END "
                   "FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey) "
                   "WHERE conrelid = $1::oid AND contype = 'p'",
                   text_printf("%u", source->relation));
    const char *columns = answer_at(primary, 0, 0);
    source->key_column = answer_at(primary, 0, 1);
    return columns ? text_printf("%s(%s)::pg_catalog.text", source->key_column ? "" : "ROW", columns)
                   : contents_sql(source);
}

static void choose_fields(Source *source, const Run *run)
{
    each_item (grammar, run->grammars)
        each_item (term, (*grammar)->program->references[MEANS_FIELD]) {
            const Val *name = grammar_constant(*grammar, *term);
            const Column *own = name && !name->null ? source_column(source, name->text) : NULL;
            each_item (column, source->columns)
                if (own ? column == own : column_has_keys(column) || !name)
                    column->slot = 0;
        }
    each_item (column, source->columns) {
        if (column->use == COLUMN_MESH && !source->raster)
            source->mesh = column;
        if (column->slot == 0 || column == source->mesh)
            column->slot = source->slots++;
    }
}

static double metres_per(const char *unit)
{
    static const struct {
        const char *names;
        double metres;
    } units[] = {{" m metre metres meter meters ", 1},
                 {" ft foot feet ", 0.3048},
                 {" us-ft ftus ", 1200.0 / 3937},
                 {" cm ", 0.01},
                 {" mm ", 0.001}};
    double metres = 0;
    if (!unit || (text_to_number(unit, &metres) && metres > 0))
        return metres;
    for (int i = 0; i < COUNT_OF(units); i++)
        if (strcasestr(units[i].names, text_printf(" %s ", unit)))
            return units[i].metres;
    raise_error(ERRCODE_INVALID_PARAMETER_VALUE,
                "z_unit must be 'm', 'cm', 'mm', 'ft', 'us-ft' or a number of metres, not '%s'", unit);
}

JsonbValue source_json(const Source *source)
{
    JsonItems columns = {0};
    each_item (column, source->columns)
        seq_push(columns, JSON_ARRAY_OF(json_from_text(column->name), json_from_number(column->use)));
    return JSON_OBJECT_OF({"name", json_from_text(source->name)},
                          {"short_name", json_from_text(source->short_name)},
                          {"rows", json_from_number(source_count(source, PG_INT64_MAX))},
                          {"metres_per_z", json_from_text(text_of_number(source->metres_per_z))},
                          {"columns", json_from_items(columns)});
}

static const char *stand_in_text(const JsonbValue *value)
{
    const char *text = value ? json_text(value) : NULL;
    if (!text)
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "a source's stand-in is incomplete");
    return text;
}

static Source *source_of_json(const JsonbValue *list, int number)
{
    Jsonb *json =
        number < json_length(list) ? JsonbValueToJsonb((JsonbValue *)json_item(list, number)) : NULL;
    Source source = {.name = stand_in_text(json_member(json, "name")),
                     .short_name = stand_in_text(json_member(json, "short_name")),
                     .rows = json_member_integer(json, "rows"),
                     .srid = -1,
                     .metres_per_z = strtod(stand_in_text(json_member(json, "metres_per_z")), NULL)};
    const JsonbValue *columns = json_member(json, "columns");
    for (int i = 0; i < json_length(columns); i++) {
        const JsonbValue *column = json_item(columns, i);
        const char *name = stand_in_text(json_length(column) == 2 ? json_item(column, 0) : NULL);
        seq_push(source.columns,
                 (Column){name, (ColumnUse)clamped(json_number(json_item(column, 1)), 0, COLUMN_MESH), -1});
    }
    return COPY(Source, &source, 1);
}

/* With a `source`, the call's geom, key and z_unit are meant for that table, and for others only where they
 * fit. */
Source *source_open(Run *run, const Loading *loading)
{
    const Settings *settings = &run->settings;
    if (settings->stand_ins) {
        Source *source = source_of_json(settings->stand_ins, run->layers.count);
        source->boundary = loading->boundary;
        choose_fields(source, run);
        return source;
    }
    Oid relation = relation_named(loading->table, loading->custom ? settings->project : NULL);
    bool meant = !settings->source || relation == relation_find(settings->source, NULL);
    const char *geom =
        settings->geom && (meant || get_attnum(relation, settings->geom)) ? settings->geom : NULL;
    Source *source = source_describe(relation, loading->geom ? loading->geom : geom);
    const char *key = settings->key && (meant || source_column(source, settings->key)) ? settings->key : NULL;
    source->key = key_sql(source, loading->key ? loading->key : key);
    if (loading->square > 0 && source->raster)
        source_cut_squares(source, loading->square);
    source->boundary = loading->boundary;
    source->metres_per_z = meant ? metres_per(settings->z_unit) : 0;
    choose_fields(source, run);
    return source;
}

const char *source_rows(const Source *source)
{
    return source->copy ? source->copy : source->squares ? source->squares : source->name;
}

/* Filters go by `geometry`, which for a square is its whole tile, as that is what an index knows. */
static const char *own_geometry(const Source *source)
{
    return source->squares && !source->copy ? "t.pg3d_square" : source->geometry;
}

const char *source_copy_columns(const Source *source)
{
    if (source->copy)
        return "t.key, t.fields, t.geom";
    Bytes fields = {0};
    each_item (column, source->columns)
        if (column->slot >= 0)
            bytes_printf(&fields, "%st.%s%s::pg_catalog.text", fields.size ? ", " : "",
                         quote_identifier(column->name),
                         column->use == COLUMN_JSON ? "::pg_catalog.jsonb" : "");
    return text_printf("%s, ARRAY[%s]::pg_catalog.text[], %s", source->key, bytes_text(&fields),
                       own_geometry(source));
}

void source_use_copy(Source *source, const char *rows)
{
    source->copy = text_printf("(SELECT key, fields, geom FROM %s)", rows);
    source->key = "t.key";
    source->geometry = "t.geom";
}

typedef struct Reading {
    RowVisitor *visit;
    void *data;
    Bytes row;
} Reading;

static void pack_row(TupleTableSlot *slot, void *data)
{
    Reading *reading = data;
    reading->row.size = 0;
    for (int i = 0; i < slot->tts_nvalid; i++) {
        const struct varlena *value =
            slot->tts_isnull[i] ? NULL : PG_DETOAST_DATUM_PACKED(slot->tts_values[i]);
        row_pack_field(&reading->row, value ? VARDATA_ANY(value) : NULL,
                       value ? VARSIZE_ANY_EXHDR(value) : 0);
    }
    reading->visit(&reading->row, reading->data);
}

/* A copy holds every field as text. */
static const char *mesh_sql(const Source *source)
{
    return source->copy
               ? text_printf("pg3d_core.mesh_in(t.fields[%d]::pg_catalog.cstring)", source->mesh->slot + 1)
               : "t.mesh";
}

static const char *rows_sql(const Source *source, const char *filter)
{
    Bytes sql = {0};
    bytes_printf(&sql, "SELECT %s", source->key);
    each_item (column, source->columns)
        if (column == source->mesh)
            bytes_printf(&sql, ", %s::pg_catalog.bytea", mesh_sql(source));
        else if (column->slot >= 0)
            bytes_printf(&sql, ", t.%s::pg_catalog.%s",
                         source->copy ? text_printf("fields[%d]", column->slot + 1)
                                      : quote_identifier(column->name),
                         column->use == COLUMN_JSON ? "jsonb" : "text");
    bytes_printf(&sql, ", %s::pg_catalog.bytea FROM %s t WHERE %s", own_geometry(source), source_rows(source),
                 filter ? filter : "true");
    return bytes_text(&sql);
}

void source_read(const Source *source, const char *filter, RowVisitor *visit, void *data)
{
    query_stream(text_printf("%s ORDER BY %s, 1", rows_sql(source, filter), own_geometry(source)), pack_row,
                 &(Reading){.visit = visit, .data = data});
}

void source_scan(const Source *source, const char *filter, RowVisitor *visit, void *data)
{
    query_stream(rows_sql(source, filter), pack_row, &(Reading){.visit = visit, .data = data});
}

int64 source_count(const Source *source, int64 most)
{
    if (!source->relation)
        return Min(source->rows, most);
    const char *sql = text_printf("SELECT count(*) FROM (SELECT 1 FROM %s t LIMIT %lld) t",
                                  source->squares ? source->squares : source->name, (long long)most);
    return strtoll(answer_at(query_read(sql, NULL), 0, 0), NULL, 10);
}
