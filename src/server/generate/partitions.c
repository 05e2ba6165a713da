#include "server/generate/partitions.h"

#include "server/pg/crs.h"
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
    Srids srids = inputs_srids(job->inputs, layer);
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
    int64 shares = json_member_integer(job->arguments, "shares");
    if (shares <= 1)
        return 1;
    job->inputs->partial = true;
    job->has_strangers = true;
    return 1 + (json_member_integer(job->arguments, "share") - 1) * (MOST_FEATURES / shares);
}

/* Diagonal stripes of cells, which need no agreement between servers. The first share takes the rest. */
const char *share_filter(Job *job, const Layer *layer)
{
    int64 shares = json_member_integer(job->arguments, "shares"),
          share = json_member_integer(job->arguments, "share");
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
bool tile_rows_are_copied(const Job *job)
{
    return !json_member(job->arguments, "shares") && !(job->run->boundary && job->run->context);
}

static const char *copy_name(const Job *job, const char *generation)
{
    return qualified_name(job->run->settings.project, text_printf("%s_tile_rows", generation));
}

void tile_rows_copy(Job *job, const char *generation, const Layer *layer)
{
    query_stream(text_printf("INSERT INTO %s SELECT %d, %s FROM %s t WHERE %s ORDER BY 4",
                             copy_name(job, generation), (int)(layer - job->run->layers.items),
                             source_copy_columns(layer->source), source_rows(layer->source),
                             inputs_filter(job->inputs, layer)),
                 NULL, NULL);
}

void tile_rows_use(Job *job, const char *generation)
{
    each_item (layer, job->run->layers) {
        source_use_copy(layer->source,
                        text_printf("%s WHERE layer OPERATOR(pg_catalog.=) %d", copy_name(job, generation),
                                    (int)(layer - job->run->layers.items)));
        input_of(job->inputs, layer)->filter = "true";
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

TileCount tiles_plan(Job *job, const char *generation, const Layer *layer, int64 first)
{
    double size = cell_size(job, layer);
    Tiling plan = {0};
    query_stream(text_printf("SELECT %s, %s, pg_catalog.count(*) FROM %s t WHERE %s AND %s GROUP BY 1, 2",
                             cell_sql(layer, 'x', size), cell_sql(layer, 'y', size),
                             source_rows(layer->source), inputs_filter(job->inputs, layer),
                             share_filter(job, layer)),
                 plan_tile, &plan);
    query_write("SELECT pg3d_core.add_tiles($1, $2, $3, $4::float8, $5::bigint, $6::bigint[], $7::bigint[], "
                "$8::bigint[])",
                job->run->settings.project, generation, layer->name, text_printf("%.17g", size),
                text_printf("%lld", (long long)first), text_printf("{%s}", bytes_text(&plan.columns[0])),
                text_printf("{%s}", bytes_text(&plan.columns[1])),
                text_printf("{%s}", bytes_text(&plan.columns[2])));
    return (TileCount){plan.tiles, plan.rows};
}

const char *tile_filter(const Layer *layer, Jsonb *tile)
{
    double size = json_number(json_member(tile, "size"));
    if (!json_member(tile, "x"))
        return text_printf("%s IS NULL", cell_sql(layer, 'x', size));
    int64 x = json_member_integer(tile, "x"), y = json_member_integer(tile, "y");
    Bounds cell = {{(double)x * size, (double)y * size, 0},
                   {(double)(x + 1) * size, (double)(y + 1) * size, 0}};
    return text_printf(
        "%s OPERATOR(%s.&&) %s AND %s OPERATOR(pg_catalog.=) %lld AND %s OPERATOR(pg_catalog.=) %lld",
        layer->source->geometry, postgis()->schema, envelope_sql(bounds_grown(cell, size / 1000), 0),
        cell_sql(layer, 'x', size), (long long)x, cell_sql(layer, 'y', size), (long long)y);
}

const Layer *layer_named(const Run *run, const char *name)
{
    each_item (layer, run->layers)
        if (text_equal(layer->name, name))
            return layer;
    raise_error(ERRCODE_UNDEFINED_OBJECT, "a tile's layer is none of the generation's");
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

bool tile_want(Job *job, Jsonb *tile)
{
    const Layer *layer = layer_named(job->run, json_member_text(tile, "layer"));
    Quota quota = {json_member_integer(tile, "rows"), 0};
    job->inputs->partial = true;
    inputs_want(job->inputs, layer, (Selection){tile_filter(layer, tile), within_quota, &quota},
                json_member_integer(tile, "first_id"));
    return quota.found != quota.planned;
}
