#include "server/source/ground.h"

#include "access/parallel.h"

#include "server/pg/crs.h"
#include "server/pg/postgis.h"
#include "server/pg/query.h"
#include "server/source/restored.h"
#include "server/source/source.h"

enum { CACHE_BYTES = 96 << 20 };

static void take_srid(TupleTableSlot *row, void *srid)
{
    *(int *)srid = DatumGetInt32(row->tts_values[0]);
}

static void note_row(TupleTableSlot *row, void *found)
{
    *(bool *)found = true;
}

static Surface *open_ground(Run *run, const char *table, bool custom)
{
    const char *project = run->settings.project;
    Oid relation = custom ? InvalidOid : relation_find(table, NULL);
    if (!relation && !custom)
        relation = relation_without_path(table, project);
    if (!relation)
        relation = relation_named(table, custom || relation_find(table, project) ? project : NULL);
    if (IsParallelWorker() &&
        relation_is_leaders_alone(relation)) /* as when a query shares out pg3d_derive */
        raise_with_hint(ERRCODE_INVALID_TRANSACTION_STATE, "Set max_parallel_workers_per_gather to 0.",
                        "parallel workers cannot read the ground %s", relation_sql(relation));
    Ground ground = {.run = run,
                     .source = source_describe(relation, NULL),
                     .srid = -1,
                     .cache = arena_child(current_arena),
                     .scratch = arena_child(current_arena)};
    query_stream(text_printf("SELECT %1$s.st_srid(%2$s) FROM %3$s t WHERE NOT %1$s.st_isempty(%2$s) LIMIT 1",
                             postgis()->schema, ground.source->geometry, ground.source->name),
                 take_srid, &ground.srid);
    if (ground.srid < 0)
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "the ground table %s is empty", ground.source->name);
    if (crs_of(ground.srid)->geographic) {
        double turn = crs_turn(ground.srid);
        bool beyond = false;
        ground_read(&ground, "1", (Bounds){{0.51 * turn, -turn, 0}, {turn, turn, 0}}, note_row, &beyond);
        ground.turn = beyond ? turn : 0;
    }
    return ground.source->raster ? raster_ground(ground) : polygon_ground(ground);
}

Surface *ground_named(Run *run, const char *table, bool custom)
{
    Dictionary *grounds = run_cache(run, custom ? "custom grounds" : "grounds", sizeof *grounds);
    Surface *surface = dictionary_get(grounds, table);
    if (!surface) {
        Arena *outer = arena_switch(run->arena);
        surface = open_ground(run, table, custom);
        dictionary_set(grounds, text_printf("%s", table), surface);
        arena_switch(outer);
    }
    surface->missed = false;
    return surface;
}

void ground_make_room(Ground *ground)
{
    if (ground->cache->held > CACHE_BYTES) {
        arena_reset(ground->cache);
        ground->pages = (Dictionary){0};
        ground->last_page = NULL;
    }
}

void *ground_page(Ground *ground, int64 column, int64 row)
{
    if (ground->last_page && ground->last_key[0] == column && ground->last_key[1] == row)
        return ground->last_page;
    char key[48];
    snprintf(key, sizeof key, "%lld %lld", (long long)column, (long long)row);
    void *page = dictionary_get(&ground->pages, key);
    if (!page) {
        Arena *outer = arena_switch(ground->cache);
        page = ground->load(ground, column, row);
        dictionary_set(&ground->pages, text_printf("%s", key), page);
        arena_switch(outer);
    }
    ground->last_key[0] = column, ground->last_key[1] = row;
    return ground->last_page = page;
}

void ground_read(const Ground *ground, const char *what, Bounds box, void (*visit)(TupleTableSlot *, void *),
                 void *data)
{
    char *sql = psprintf("SELECT %1$s FROM %2$s t WHERE %3$s OPERATOR(%4$s.&&) "
                         "%4$s.st_makeenvelope(%5$.17g::double precision, "
                         "%6$.17g::double precision, %7$.17g::double precision, %8$.17g::double precision, "
                         "%9$d) ORDER BY %3$s",
                         what, ground->source->name, ground->source->geometry, postgis()->schema, box.low.x,
                         box.low.y, box.high.x, box.high.y, ground->srid);
    query_stream(sql, visit, data);
    pfree(sql);
}

static void take_extent(TupleTableSlot *row, void *numbers)
{
    for (int i = 0; i < row->tts_nvalid; i++)
        ((double *)numbers)[i] = row->tts_isnull[i] ? 0 : DatumGetFloat8(row->tts_values[i]);
}

Bounds ground_extent(const Ground *ground, int64 *rows)
{
    double n[5] = {0};
    query_stream(
        text_printf("SELECT %1$s.st_xmin(box), %1$s.st_ymin(box), %1$s.st_xmax(box), %1$s.st_ymax(box), n "
                    "FROM (SELECT %1$s.st_extent(%2$s)::%1$s.box3d AS box, pg_catalog.count(*)::double "
                    "precision AS n FROM %3$s t) whole",
                    postgis()->schema, ground->source->geometry, ground->source->name),
        take_extent, n);
    *rows = (int64)n[4];
    Bounds extent = {{n[0], n[1], 0}, {n[2], n[3], 0}};
    if (!vec3_in_range(extent.low) || !vec3_in_range(extent.high))
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "the ground table %s has a coordinate out of range",
                    ground->source->name);
    return extent;
}

void ground_search_outward(Bounds extent, Vec3 point, double (*search)(int64 column, int64 row, void *data),
                           void *data)
{
    int64 low[] = {(int64)floor(extent.low.x), (int64)floor(extent.low.y)},
          high[] = {(int64)floor(extent.high.x), (int64)floor(extent.high.y)};
    int64 x = (int64)floor(clamped(point.x, extent.low.x, extent.high.x)),
          y = (int64)floor(clamped(point.y, extent.low.y, extent.high.y));
    double least = INFINITY;
    bool hope = true;
    for (int64 ring = 0; hope; ring++) {
        hope = false;
        for (int64 row = Max(y - ring, low[1]); row <= Min(y + ring, high[1]); row++)
            for (int64 column = x - ring; column <= x + ring;
                 column += row == y - ring || row == y + ring ? 1 : 2 * ring) {
                CHECK_FOR_INTERRUPTS();
                Bounds page = {{(double)column, (double)row, 0}, {(double)column + 1, (double)row + 1, 0}};
                if (column >= low[0] && column <= high[0] && bounds_plan_gap(page, point) <= least) {
                    least = lesser(least, search(column, row, data));
                    hope = true;
                }
            }
    }
}
