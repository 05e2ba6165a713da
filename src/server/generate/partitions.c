/*
 * Tiled generation; sql/17_tiles.sql has the loop and the locks. A tile is the rows of one layer whose boxes
 * have their least corner in one cell of a grid. The grid is in the source's own CRS, so that choosing a
 * tile's rows is plain SQL that an index or a foreign server can answer.
 *
 * Planning copies what the rules read of the sources into `_tile_rows`. So tiles see one state of them
 * however long they take, and find their rows by an index even if the source is a view or has none.
 */
#include "server/generate/generation.h"

#include "access/xact.h"
#include "utils/snapmgr.h"

#include "server/pg/crs.h"
#include "server/refresh/fingerprints.h"
#include "server/refresh/state.h"
#include "server/pg/postgis.h"
#include "server/pg/query.h"

/* Shapes' ids are ten million times their feature's, and must fit a bigint. */
#define MOST_FEATURES INT64CONST(900000000000)

enum { MOST_TILES = 5000000 };

typedef struct Measure {
    int srid;
    double metres;
} Measure;

static void measure_unit(void *argument)
{
    Measure *measure = argument;
    measure->metres = crs_of(measure->srid)->metres_per_unit;
}

/* A cell's side, in the unit of most of the layer's rows. */
static double cell_size(Job *job, const Layer *layer)
{
    Srids srids = job_srids(job, layer);
    Measure unit = {srids.count ? srids.items[0] : 0, 1};
    Failure failure;
    attempt(measure_unit, &unit, &failure);
    return json_number(json_member(job->arguments, "tile_size")) / unit.metres;
}

/* SQL for a row's column or row in the grid. NULL for one that lies nowhere, and in a layer that is one
 * shape. */
static const char *cell_sql(const Layer *layer, char axis, double size)
{
    if (!layer->by_row)
        return "NULL::pg_catalog.int8";
    return text_printf("CASE WHEN %2$s OPERATOR(%1$s.@) %3$s THEN pg_catalog.floor(%1$s.st_%4$cmin(%2$s) "
                       "OPERATOR(pg_catalog./) '%5$.17g'::pg_catalog.float8)::pg_catalog.int8 END",
                       postgis()->schema, layer->source->geometry, envelope_sql(EVERYWHERE, 0), axis, size);
}

int64 share_begin(Job *job)
{
    int64 shares = json_integer(job->arguments, "shares");
    if (shares <= 1)
        return 1;
    job->partial = true;
    job->least_drift = UNSEEN_DRIFT;
    return 1 + (json_integer(job->arguments, "share") - 1) * (MOST_FEATURES / shares);
}

/* Diagonal stripes of cells, which need no agreement between servers. The first share takes the rest. */
const char *share_filter(Job *job, const Layer *layer)
{
    int64 shares = json_integer(job->arguments, "shares"), share = json_integer(job->arguments, "share");
    if (shares <= 1)
        return "true";
    double size = cell_size(job, layer);
    const char *x = cell_sql(layer, 'x', size);
    return text_printf("(pg_catalog.abs(%s OPERATOR(pg_catalog.+) %s) OPERATOR(pg_catalog.%%) %lld "
                       "OPERATOR(pg_catalog.=) %lld OR %s)",
                       x, cell_sql(layer, 'y', size), (long long)shares, (long long)share - 1,
                       share == 1 ? text_printf("%s IS NULL", x) : "false");
}

/* Not where the context reaches into rows that are no part of the generation, and may be far more. */
static bool is_copied(const Job *job)
{
    return !json_member(job->arguments, "shares") && !(job->run->boundary && job->run->context);
}

static const char *copy_name(const Job *job, const char *generation)
{
    return qualified_name(job->run->settings.project, text_printf("%s_tile_rows", generation));
}

static void copy_rows(Job *job, const char *generation, const Layer *layer)
{
    const Source *source = layer->source;
    Bytes fields = {0};
    each_item (column, source->columns)
        if (column->slot >= 0)
            bytes_printf(&fields, "%st.%s%s::pg_catalog.text", fields.size ? ", " : "",
                         quote_identifier(column->name),
                         column->use == COLUMN_JSON ? "::pg_catalog.jsonb" : "");
    query_stream(
        text_printf("INSERT INTO %s SELECT %d, %s, ARRAY[%s]::pg_catalog.text[], %s FROM %s t WHERE %s "
                    "ORDER BY 4",
                    copy_name(job, generation), (int)(layer - job->run->layers.items), source->key,
                    bytes_text(&fields), source->geometry, source->name, job_filter(job, layer)),
        NULL, NULL);
}

/* From now on the job reads the copy. Take fingerprints first. */
static void use_copy(Job *job, const char *generation)
{
    each_item (layer, job->run->layers) {
        Source *source = layer->source;
        Bytes fields = {0};
        each_item (column, source->columns)
            if (column->slot >= 0)
                bytes_printf(&fields, ", fields[%d] AS %s", column->slot + 1, quote_identifier(column->name));
        source->copy = text_printf("(SELECT key AS pg3d_key, geom AS pg3d_geom%s FROM %s "
                                   "WHERE layer OPERATOR(pg_catalog.=) %d)",
                                   bytes_text(&fields), copy_name(job, generation),
                                   (int)(layer - job->run->layers.items));
        source->key = "t.pg3d_key";
        source->geometry = "t.pg3d_geom";
        job_input(job, layer)->filter = "true";
    }
}

typedef struct Tiling {
    Bytes columns[3]; /* x, y and rows, each as the inside of an SQL array */
    int tiles;
    int64 rows;
} Tiling;

static void plan_tile(TupleTableSlot *row, void *data)
{
    Tiling *plan = data;
    if (++plan->tiles > MOST_TILES)
        raise_with_hint(ERRCODE_PROGRAM_LIMIT_EXCEEDED, "Raise tile_size.",
                        "a layer would pass the limit of %d tiles", MOST_TILES);
    for (int i = 0; i < COUNT_OF(plan->columns); i++)
        bytes_printf(&plan->columns[i], "%s%s", plan->tiles > 1 ? "," : "",
                     row->tts_isnull[i] ? "NULL"
                                        : psprintf("%lld", (long long)DatumGetInt64(row->tts_values[i])));
    plan->rows += DatumGetInt64(row->tts_values[2]);
}

static Tiling plan_layer(Job *job, const char *generation, const Layer *layer, int64 first)
{
    double size = cell_size(job, layer);
    Tiling plan = {0};
    query_stream(text_printf("SELECT %s, %s, pg_catalog.count(*) FROM %s t WHERE %s AND %s GROUP BY 1, 2",
                             cell_sql(layer, 'x', size), cell_sql(layer, 'y', size),
                             layer->source->copy ? layer->source->copy : layer->source->name,
                             job_filter(job, layer), share_filter(job, layer)),
                 plan_tile, &plan);
    query_write("SELECT pg3d_core.add_tiles($1, $2, $3, $4::float8, $5::bigint, $6::bigint[], $7::bigint[], "
                "$8::bigint[])",
                job->run->settings.project, generation, layer->name, text_printf("%.17g", size),
                text_printf("%lld", (long long)first), text_printf("{%s}", bytes_text(&plan.columns[0])),
                text_printf("{%s}", bytes_text(&plan.columns[1])),
                text_printf("{%s}", bytes_text(&plan.columns[2])));
    return plan;
}

/* A share's sources are not read whole: they are on another server, and must hold still. */
static const char *rows_fingerprint(const Job *job)
{
    return json_member(job->arguments, "shares") ? "" : fingerprints_of_rows(job->run);
}

static const char *srids_json(Job *job)
{
    Bytes json = {0};
    each_item (layer, job->run->layers) {
        Srids own = job_srids(job, layer);
        bytes_puts(&json, json.size ? ", [" : "[");
        each_item (srid, own)
            bytes_printf(&json, "%s%d", srid == own.items ? "" : ", ", *srid);
        bytes_puts(&json, "]");
    }
    return text_printf("[%s]", bytes_text(&json));
}

/* (project, generation, arguments), once the generation is claimed */
SQL_FUNCTION(pg3d_plan_tiles)
{
    const char *project = text_of_datum(PG_GETARG_DATUM(0)), *generation = text_of_datum(PG_GETARG_DATUM(1));
    Job *job = generation_open(project, generation, PG_GETARG_JSONB_P(2));
    const char *fingerprints = fingerprints_json(job);
    query_write("SELECT pg3d_core.create_tiles($1, $2, $3::boolean)", project, generation,
                generation_begin(job, generation) ? "true" : "false");
    progress_show(job->progress, "planning", 0, 0);
    const char *fingerprint = rows_fingerprint(job), *srids = srids_json(job);
    if (is_copied(job)) {
        each_item (layer, job->run->layers)
            copy_rows(job, generation, layer);
        query_write("SELECT pg3d_core.index_tile_rows($1, $2, $3::integer)", project, generation,
                    text_printf("%d", job->run->layers.count));
        use_copy(job, generation);
    }
    CommandCounterIncrement();
    PushCopiedSnapshot(GetActiveSnapshot());
    UpdateActiveSnapshotCommandId();
    int64 first = share_begin(job), rows = 0, tiles = 0;
    each_item (layer, job->run->layers) {
        Tiling plan = plan_layer(job, generation, layer, first + rows);
        rows += plan.rows;
        tiles += plan.tiles;
    }
    PopActiveSnapshot();
    query_write(
        "SELECT pg3d_core.add_to_state($1, $2, $3::jsonb || $4::jsonb)", project, generation, fingerprints,
        text_printf(
            "{\"next_id\": %lld, \"tiles\": %lld, \"tile_rows\": %lld, \"srids\": %s, \"rows\": \"%s\"}",
            (long long)first + rows, (long long)tiles, (long long)rows, srids, fingerprint));
    PG_RETURN_VOID();
}

/* With the SRIDs that planning saw, so that no tile reads a whole table to find them. */
static Generation reopen(FunctionCallInfo fcinfo)
{
    Generation generation = generation_reopen(text_of_datum(PG_GETARG_DATUM(0)), PG_GETARG_JSONB_P(1));
    const JsonbValue *srids = json_member(generation.state, "srids");
    for (int i = 0; i < Min(json_length(srids), generation.job->run->layers.count); i++)
        for (int j = 0; j < json_length(json_item(srids, i)); j++)
            seq_push(generation.job->inputs[i].srids, (int)json_number(json_item(json_item(srids, i), j)));
    return generation;
}

static void require_unchanged(const Generation *generation)
{
    const char *change = fingerprints_change(generation->job, generation->state, true);
    if (change)
        raise_with_hint(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE, "Start again, with replace => true.",
                        "%s since generation \"%s\" was begun", change, generation->name);
}

static const Layer *layer_named(const Run *run, const char *name)
{
    each_item (layer, run->layers)
        if (text_equal(layer->name, name))
            return layer;
    raise_error(ERRCODE_UNDEFINED_OBJECT, "a tile's layer is none of the generation's");
}

/* (project, record): what has changed since the tiles were planned, or NULL */
SQL_FUNCTION(pg3d_change_since_plan)
{
    Generation generation = reopen(fcinfo);
    const char *change = fingerprints_change(generation.job, generation.state, false);
    if (!change)
        PG_RETURN_NULL();
    PG_RETURN_TEXT_P(cstring_to_text(change));
}

static const char *tile_filter(const Layer *layer, Jsonb *tile)
{
    double size = json_number(json_member(tile, "size"));
    if (!json_member(tile, "x"))
        return text_printf("%s IS NULL", cell_sql(layer, 'x', size));
    int64 x = json_integer(tile, "x"), y = json_integer(tile, "y");
    Bounds cell = {{(double)x * size, (double)y * size, 0},
                   {(double)(x + 1) * size, (double)(y + 1) * size, 0}};
    return text_printf(
        "%s OPERATOR(%s.&&) %s AND %s OPERATOR(pg_catalog.=) %lld AND %s OPERATOR(pg_catalog.=) %lld",
        layer->source->geometry, postgis()->schema, envelope_sql(bounds_grown(cell, size / 1000), 0),
        cell_sql(layer, 'x', size), (long long)x, cell_sql(layer, 'y', size), (long long)y);
}

typedef struct Quota {
    int64 planned, found;
} Quota;

/* Rows that came after planning have no ids. The refresh at the end adds them. */
static bool within_quota(const Bytes *row, void *data)
{
    Quota *quota = data;
    return ++quota->found <= quota->planned;
}

/* (project, record, tiles) to their outcome */
SQL_FUNCTION(pg3d_derive_tiles)
{
    Generation generation = reopen(fcinfo);
    Job *job = generation.job;
    require_unchanged(&generation);
    if (is_copied(job))
        use_copy(job, generation.name);
    state_add(job, generation.record);
    share_begin(job);
    job->partial = true;
    job->least_drift = greater(job->least_drift, TILE_DRIFT);
    Jsonb *array = PG_GETARG_JSONB_P(2);
    const JsonbValue tiles = json_whole(array);
    bool moved = false;
    for (int i = 0; i < json_length(&tiles); i++) {
        Jsonb *tile = JsonbValueToJsonb((JsonbValue *)json_item(&tiles, i));
        const Layer *layer = layer_named(job->run, json_member_text(tile, "layer"));
        Quota quota = {json_integer(tile, "rows"), 0};
        job_want(job, layer, (Selection){tile_filter(layer, tile), within_quota, &quota},
                 json_integer(tile, "first_id"));
        moved |= quota.found != quota.planned;
    }
    generation_derive(job, generation.name, FILL_APPEND);
    return DirectFunctionCall1(jsonb_in, CStringGetDatum(state_of_tiles(job, moved)));
}

typedef struct Closing {
    Job *job;
    Arena *scratch;
    bool moved;
} Closing;

static void add_tile(TupleTableSlot *row, void *data)
{
    Closing *closing = data;
    Job *job = closing->job;
    Arena *outer = arena_switch(closing->scratch);
    Jsonb *tile = DatumGetJsonbP(row->tts_values[0]), *outcome = json_object_member(tile, "outcome");
    state_add(job, outcome);
    Input *input = job_input(job, layer_named(job->run, json_member_text(tile, "layer")));
    input->first = json_integer(tile, "first_id");
    input->count = json_integer(tile, "rows");
    closing->moved |= text_equal(json_member_text(outcome, "moved"), "true");
    arena_switch(outer);
    arena_reset(closing->scratch);
}

/* (project, record): records the sum of the tiles, and returns "rows" or "all" if those need a refresh. */
SQL_FUNCTION(pg3d_close_tiles)
{
    Generation generation = reopen(fcinfo);
    Job *job = generation.job;
    require_unchanged(&generation);
    Closing closing = {job, arena_child(current_arena)};
    query_stream(
        text_printf("SELECT pg_catalog.to_jsonb(t.*) FROM %s t",
                    qualified_name(job->run->settings.project, text_printf("%s_tiles", generation.name))),
        add_tile, &closing);
    state_record(job, generation.name, "{}", json_integer(generation.state, "next_id"));
    generation_warn(job, generation.name, job->tally.stored[TABLE_PROBLEMS]);
    if (!closing.moved && text_equal(rows_fingerprint(job), json_member_text(generation.state, "rows")) &&
        !fingerprints_change(job, generation.state, false))
        PG_RETURN_NULL();
    /* Without a copy, a tile may have seen a row as it was before the edit, and nothing records that. */
    bool unknown = job->run->boundary || (job->run->context && !is_copied(job));
    PG_RETURN_TEXT_P(cstring_to_text(unknown ? "all" : "rows"));
}
