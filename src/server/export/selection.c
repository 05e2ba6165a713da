/* Which shapes an export takes, and reading them in an order that depends on nothing but the generation. */
#include "server/export/export.h"

#include "server/storage/elements.h"
#include "server/pg/mesh_type.h"
#include "server/project/parts.h"
#include "server/pg/query.h"
#include "server/runtime/boundary.h"

/* The last feature whose shapes' ids a bigint can hold. */
#define LAST_FEATURE (PG_INT64_MAX / IDS_PER_FEATURE)

enum { AT_FEATURE, AT_KEY, AT_MESH, AT_SYMBOL, AT_VALUES };

static const Property row_fields[ROW_FIELDS] = {{"layer", PROPERTY_TEXT}, {"source_id", PROPERTY_TEXT, true}};
static const Property shape_fields[SHAPE_FIELDS] = {{"id", PROPERTY_INT64},
                                                    {"parent_id", PROPERTY_INT64, true},
                                                    {"symbol", PROPERTY_TEXT},
                                                    {"iteration", PROPERTY_INT32},
                                                    {"leaf", PROPERTY_BOOLEAN}};

static const char *text_array(const Names *names)
{
    Bytes sql = {0};
    each_item (name, *names)
        bytes_printf(&sql, "%s%s", sql.size ? ", " : "", quote_literal_cstr(*name));
    return text_printf("ARRAY[%s]" TEXT "[]", bytes_text(&sql));
}

/* Those whose shapes can span rows; or with `all`, all. */
static Names layers_of(const Level *level, bool all)
{
    Answer answer =
        query_read("SELECT layer FROM jsonb_to_recordset($1::jsonb) s (layer text, by_row boolean) "
                   "WHERE $2::boolean OR NOT by_row",
                   json_member_text(level->record, "sources"), all ? "true" : "false");
    return (Names){answer.cells, answer.rows, 0};
}

/* A condition on the shapes `s`. */
static const char *shape_filter(const Export *export)
{
    Bytes sql = {0};
    if (export->iteration)
        bytes_printf(&sql, "(s.iteration" IS "%s OR s.iteration" BELOW "%s AND %s)", export->iteration,
                     export->iteration, export->tree ? "true" : "s.leaf");
    else
        bytes_puts(&sql, export->tree ? "true" : "s.leaf");
    if (export->layers)
        bytes_printf(&sql, " AND s.layer" IS "ANY (%s)", text_array(export->layers));
    if (export->features) {
        Answer ids =
            query_read("SELECT coalesce(lower(r), 0) * $3::bigint, coalesce(upper(r), 0) * $3::bigint "
                       "FROM (SELECT $1::int8range * int8range(0, $2::bigint)) s (r)",
                       export->features, text_printf("%lld", (long long)LAST_FEATURE),
                       text_printf("%lld", (long long)IDS_PER_FEATURE));
        bytes_printf(&sql, " AND s.id" FROM_ON "%s AND s.id" BELOW "%s", answer_at(ids, 0, 0),
                     answer_at(ids, 0, 1));
    }
    return bytes_text(&sql);
}

/*
 * The selected shapes, with those that span rows cut into a portion for each. A portion of no row has feature
 * 0 and its own bounds. `among` is a multirange of features, or NULL for all. Returns whether any can span.
 */
static bool put_portions(Bytes *sql, const Export *export, const Level *level, const char *among)
{
    static const char columns[] = "s.id, s.parent_id, s.symbol, s.iteration, s.leaf, s.layer";
    const char *filter = shape_filter(export);
    Names spanning = layers_of(level, false);
    bytes_printf(sql,
                 "SELECT COALESCE(s.feature_id, 0) AS feature, %s, s.source_id, s.mesh, "
                 "NULL::pg_catalog.box AS bounds FROM %s s",
                 columns, level->shapes);
    if (among)
        bytes_printf(sql,
                     " JOIN pg_catalog.unnest(%s) r ON s.id" FROM_ON "(pg_catalog.lower(r)" TIMES
                     "%lld) AND s.id" BELOW "(pg_catalog.upper(r)" TIMES "%lld)",
                     among, (long long)IDS_PER_FEATURE, (long long)IDS_PER_FEATURE);
    bytes_printf(sql, " WHERE %s", filter);
    if (spanning.count == 0)
        return false;
    const char *spans = text_printf("s.layer" IS "ANY (%s)", text_array(&spanning));
    bytes_printf(sql,
                 " AND NOT %s UNION ALL SELECT COALESCE(s.feature_id, f.id, 0), %s, "
                 "COALESCE(s.source_id, p.source_id), p.mesh, p.bounds "
                 "FROM %s s CROSS JOIN pg3d_core.mesh_rows(s.mesh) p LEFT JOIN "
                 "(SELECT layer, source_id, pg_catalog.min(id) AS id FROM %s s WHERE %s GROUP BY 1, 2) f "
                 "ON f.layer" IS "s.layer AND f.source_id" IS "p.source_id WHERE %s AND %s",
                 spans, columns, level->shapes, level->features, spans, spans, filter);
    if (among)
        bytes_printf(sql, " AND COALESCE(s.feature_id, f.id, 0) OPERATOR(pg_catalog.<@) %s", among);
    return true;
}

/* (id, key) for each feature. A coarse one lies where its finest self does, so that it replaces just that. */
static const char *keys_sql(const Export *export, const Level *level)
{
    const Level *finest = export->levels.items;
    if (level == finest)
        return text_printf("SELECT id, pg3d_core.tile_key(bounds) AS key FROM %s", level->features);
    return text_printf(
        "SELECT f.id, COALESCE(k.key, pg3d_core.tile_key(f.bounds)) AS key FROM %s f LEFT JOIN "
        "(SELECT layer, source_id, pg_catalog.min(pg3d_core.tile_key(bounds)) AS key FROM %s "
        "GROUP BY 1, 2) k ON k.layer" IS "f.layer AND k.source_id" IS "f.source_id",
        level->features, finest->features);
}

/* The features that meet `condition` on `f`, which is a query with an id, and that are `among` if given. */
static const char *features_where(const char *query, const char *condition, const char *among)
{
    Answer ids =
        query_read(text_printf("SELECT (coalesce(range_agg(int8range(id, id + 1)), '{}') + '{[0,1)}') * %s "
                               "FROM (%s) f WHERE %s",
                               among ? among : "'{[0,)}'", query, condition),
                   NULL);
    return text_printf("'%s'::pg_catalog.int8multirange", answer_at(ids, 0, 0));
}

typedef struct Reading {
    const Export *export;
    PortionVisit visit;
    void *data;
    bool several_layers;
    int64 feature; /* of the portion before */
} Reading;

static const char *feature_name(const Reading *reading, int64 id, const char *const *values)
{
    const Export *export = reading->export;
    const char *layer = values[0], *key = values[1];
    if (!export->needs_names)
        return "";
    const char *name = !key ? layer : reading->several_layers ? text_printf("%s/%s", layer, key) : key;
    if (export->identify == IDENTIFY_SHAPE)
        return text_printf("%s#%s", name, values[COUNT_OF(row_fields)]);
    const char *twin = dictionary_get(&export->twins, text_printf("%lld", (long long)id));
    return twin ? text_printf("%s#%s", name, twin) : name;
}

static void read_portion(TupleTableSlot *row, void *data)
{
    Reading *reading = data;
    const char **values = NEW_ZEROED(const char *, row->tts_nvalid);
    for (int i = AT_VALUES; i < row->tts_nvalid; i++)
        values[i - AT_VALUES] =
            row->tts_isnull[i] ? NULL : utf8_of(text_of_datum(checked_value(row, i, InvalidOid)));
    if (values[0] && !row->tts_isnull[AT_MESH]) {
        int64 id = DatumGetInt64(row->tts_values[AT_FEATURE]);
        const bytea *mesh = DatumGetByteaPP(checked_value(row, AT_MESH, InvalidOid));
        Portion portion = {{feature_name(reading, id, values), values[0], values},
                           id != reading->feature || reading->export->identify == IDENTIFY_SHAPE,
                           id,
                           DatumGetInt64(row->tts_values[AT_KEY]),
                           VARDATA_ANY(mesh),
                           VARSIZE_ANY_EXHDR(mesh),
                           row->tts_isnull[AT_SYMBOL] ? NULL : text_of_datum(row->tts_values[AT_SYMBOL]),
                           VARSIZE_ANY_EXHDR(mesh)};
        reading->feature = id;
        reading->visit(&portion, reading->data);
    }
    arena_reset(current_arena);
}

static void read_portions(const char *sql, Reading reading)
{
    Arena *outer = arena_switch(arena_child(current_arena));
    reading.feature = PG_INT64_MIN;
    query_stream(sql, read_portion, &reading);
    arena_switch(outer);
}

static void put_columns(Bytes *sql, const Export *export, const Level *level, const char *key)
{
    /* Each layer's portions of no row are a feature, which needs a number of its own. */
    bytes_printf(sql,
                 "SELECT CASE WHEN p.feature" IS "0 THEN OPERATOR(pg_catalog.-) (p.id OPERATOR(pg_catalog./) "
                 "%lld) ELSE p.feature END, %s, p.mesh, %s" TEXT ", p.layer, p.source_id",
                 (long long)IDS_PER_FEATURE, key, export->needs_symbols ? "p.symbol" : "NULL");
    for (int i = 0; export->identify == IDENTIFY_SHAPE && i < COUNT_OF(shape_fields); i++)
        bytes_printf(sql, ", p.%s" TEXT, shape_fields[i].name);
    bytes_puts(sql, level->columns ? level->columns : "");
    for (int i = 0; i < export->attributes; i++)
        bytes_printf(sql, ", a.v%d", i);
}

static const char *between(const char *key, const Tile *stretch)
{
    return text_printf("%s" FROM_ON "%lld AND %s" BELOW "%lld", key, (long long)stretch->from, key,
                       (long long)stretch->to);
}

void selection_read(const Export *export, const Level *level, const Tile *stretch, PortionVisit visit,
                    void *data)
{
    const char *key = stretch ? "COALESCE(k.key, pg3d_core.tile_key(p.bounds), 0)" : "0::pg_catalog.int8";
    bool partial = stretch && stretch->to - stretch->from < END_OF_KEYS;
    const char *among = level->among;
    if (partial)
        among = features_where(keys_sql(export, level), between("key", stretch), among);
    Bytes sql = {0};
    put_columns(&sql, export, level, key);
    bytes_puts(&sql, " FROM (");
    bool spans = put_portions(&sql, export, level, among);
    bytes_puts(&sql, ") p");
    if (stretch)
        bytes_printf(&sql, " LEFT JOIN (%s) k ON k.id" IS "p.feature", keys_sql(export, level));
    if (level->columns)
        bytes_printf(&sql, " JOIN %s u ON u.id" IS "p.id", level->shapes);
    if (level->attributes)
        bytes_printf(&sql, " LEFT JOIN (%s) a ON a.id" IS "p.feature", level->attributes);
    if (partial)
        bytes_printf(&sql, " WHERE %s", between(key, stretch));
    bytes_printf(&sql, " ORDER BY %s%sp.id", stretch ? "2, " : "", spans ? "p.feature, " : "");
    read_portions(bytes_text(&sql), (Reading){export, visit, data, layers_of(level, true).count > 1});
}

static bool is_listed(const Names *names, const char *name)
{
    each_item (listed, *names)
        if (text_equal(*listed, name))
            return true;
    return false;
}

Mesh portion_mesh(const Export *export, const Portion *portion)
{
    Mesh mesh = mesh_unpack(portion->mesh, portion->size, &(int){0});
    if (portion->symbol) {
        int kept = 0;
        each_face_from (face, &mesh, 0) {
            face->symbol = face->symbol ? face->symbol : portion->symbol;
            if (!export->symbols || is_listed(export->symbols, face->symbol))
                mesh.faces[kept++] = *face;
        }
        mesh.count = kept;
    }
    *export->found |= mesh.count > 0;
    return mesh;
}

typedef struct Survey {
    Run run;
    Region region;
    Bytes ids;
    int64 from, to; /* the features met since the last gap */
} Survey;

static void end_stretch(Survey *survey)
{
    Arena *outer = arena_switch(survey->region.home);
    bytes_printf(&survey->ids, "%s[%lld,%lld)", survey->ids.size ? "," : "", (long long)survey->from,
                 (long long)survey->to);
    arena_switch(outer);
}

static void survey_portion(TupleTableSlot *row, void *data)
{
    Survey *survey = data;
    int64 id = DatumGetInt64(row->tts_values[0]);
    if (id < survey->to || row->tts_isnull[1])
        return;
    Mesh mesh = mesh_of_datum(checked_value(row, 1, InvalidOid), &(int){0});
    if (boundary_meets(&survey->run, &survey->region, &mesh)) {
        if (id > survey->to) {
            end_stretch(survey);
            survey->from = id;
        }
        survey->to = id + 1;
    }
    arena_reset(current_arena);
}

/* A boundary takes the whole of each feature that it touches. */
static const char *features_meeting(const Export *export, const Level *level, Bytes boundary)
{
    Survey *survey = NEW(Survey);
    survey->run.srid = export->scene.srid;
    survey->region = (Region){.ewkb = boundary, .home = current_arena};
    Bounds box = boundary_bounds(&survey->run, &survey->region, survey->run.srid);
    const char *near = bounds_empty(box) ? "false"
                                         : text_printf("bounds && '(%.17g,%.17g),(%.17g,%.17g)'", box.low.x,
                                                       box.low.y, box.high.x, box.high.y);
    Bytes sql = {0};
    bytes_puts(&sql, "SELECT feature, mesh FROM (");
    bool spans = put_portions(&sql, export, level,
                              features_where(text_printf("TABLE %s", level->features), near, NULL));
    bytes_printf(&sql, ") p ORDER BY %s", spans ? "feature" : "id");
    const char *query = bytes_text(&sql);
    Arena *outer = arena_switch(arena_child(current_arena));
    query_stream(query, survey_portion, survey);
    arena_switch(outer);
    end_stretch(survey);
    return text_printf("'{%s}'::pg_catalog.int8multirange", bytes_text(&survey->ids));
}

static void check_filters(const Export *export, const Level *level)
{
    Names known = layers_of(level, true);
    for (int i = 0; export->layers && known.count && i < export->layers->count; i++) {
        const char *name = export->layers->items[i];
        bool found = false;
        each_item (layer, known)
            found |= strcmp(*layer, name) == 0;
        if (!found)
            raise_error(ERRCODE_UNDEFINED_OBJECT, "generation \"%s\" has no layer \"%s\"%s", level->name,
                        name, suggestion(name, &known));
    }
    if (!export->iteration)
        return;
    if (strtol(export->iteration, NULL, 10) < 1)
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "iteration must be at least 1, not %s",
                    export->iteration);
    Answer lost =
        query_read("SELECT FROM (SELECT $1::jsonb) g (g) WHERE g #>> '{arguments,trace}' IS DISTINCT "
                   "FROM 'true' AND $2::integer < (g ->> 'iterations')::integer",
                   JsonbToCString(NULL, &level->record->root, 0), export->iteration);
    if (lost.rows)
        raise_with_hint(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE, "Generate it with trace => true.",
                        "generation \"%s\" has only its leaves, and not iteration %s", level->name,
                        export->iteration);
}

static void find_twins(Export *export)
{
    Answer twins =
        query_read(text_printf("SELECT * FROM (SELECT id, row_number() OVER (PARTITION BY layer "
                               "COLLATE \"C\", source_id COLLATE \"C\" ORDER BY id) AS n FROM %s) f "
                               "WHERE n > 1",
                               export->levels.items[0].features),
                   NULL);
    for (int i = 0; i < twins.rows; i++)
        dictionary_set(&export->twins, answer_at(twins, i, 0), (void *)answer_at(twins, i, 1));
}

void selection_prepare(Export *export, const char *boundary)
{
    check_filters(export, export->levels.items);
    for (int i = 0; export->identify != IDENTIFY_NONE && i < COUNT_OF(row_fields); i++)
        seq_push(export->scene.fields, row_fields[i]);
    for (int i = 0; export->identify == IDENTIFY_SHAPE && i < COUNT_OF(shape_fields); i++)
        seq_push(export->scene.fields, (Property){shape_fields[i].name, shape_fields[i].type,
                                                  shape_fields[i].nullable || export->coarse_levels});
    if (export->needs_names)
        find_twins(export);
    each_item (level, export->levels)
        if (boundary)
            level->among = features_meeting(export, level, boundary_given(export->project, boundary));
}
