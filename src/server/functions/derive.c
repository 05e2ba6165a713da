/* pg3d_derive: one geometry's leaves, as rows. It writes nothing and reads no table of the project's. */
#include "server/context/publisher.h"

#include "utils/memutils.h"
#include "utils/tuplestore.h"

#include "base/hash.h"
#include "server/runtime/setup.h"
#include "server/source/load.h"
#include "server/pg/crs.h"
#include "server/source/one_geometry.h"
#include "server/storage/elements.h"
#include "server/pg/mesh_type.h"
#include "server/pg/postgis.h"
#include "server/storage/tuples.h"

enum { PROJECT, RULES, GEOM, ATTRIBUTES, PARAMS, SEED, KEY, LAYER, SRID, START };

typedef struct Leaves {
    Sink sink;
    const Run *run;
    ReturnSetInfo *rows;
    int srid; /* the input's */
    MemoryContext memory;
} Leaves;

static Mesh in_own_crs(const Mesh *mesh, int from, int to)
{
    Mesh moved = {0}, surfaces = mesh_surfaces(mesh);
    double metres_per_z = crs_of(to)->metres_per_z;
    each_face (face, &surfaces) {
        Vec3 *points = COPY(Vec3, face->points, face->count);
        crs_transform(points, face->count, from, to);
        for (int i = 0; i < face->count; i++)
            points[i].z /= metres_per_z;
        mesh_add(&moved, face)->points = points;
    }
    return moved;
}

static void put_leaf(Sink *sink, Shape *shape, bool leaf)
{
    const Leaves *leaves = (Leaves *)sink;
    int srid = leaves->run->srid;
    MemoryContext outer = MemoryContextSwitchTo(leaves->memory);
    Mesh mesh = leaves->srid == srid ? shape->mesh : in_own_crs(&shape->mesh, srid, leaves->srid);
    Datum values[] = {arena_text(shape->symbol), datum_of_mesh(&shape->mesh, srid, false),
                      multipolygon_of_mesh(&mesh, leaves->srid)};
    tuplestore_putvalues(leaves->rows->setResult, leaves->rows->setDesc, values, (bool[3]){0});
    MemoryContextSwitchTo(outer);
    MemoryContextReset(leaves->memory);
}

static void forget_leaves(Sink *sink)
{
    tuplestore_clear(((Leaves *)sink)->rows->setResult);
}

static void receive_neighbours(const Bytes *records, void *neighbours)
{
    each_record (header, records)
        neighbours_receive(neighbours, (const char *)(header + 1), header->size);
}

typedef struct OneRow {
    Run *run;
    Bytes packed;
} OneRow;

static Unit load(const OneRow *row)
{
    Reader reader = {row->packed.data, row->packed.data + row->packed.size, "row"};
    return unit_load(row->run, row->run->layers.items, &reader, 1, 1);
}

static void publish_row(int pass, void *data)
{
    Run *run = ((OneRow *)data)->run;
    Outbox outbox = {current_arena, {0}, receive_neighbours, context_neighbours(run->context)};
    Unit unit = load(data);
    Sink *publisher = publisher_begin(run);
    derive_unit(run, &unit, publisher);
    publisher_end(publisher, &outbox);
    outbox_flush(&outbox, true);
}

static int choose_srid(const Settings *settings, Bytes ewkb)
{
    if (settings->srid != SRID_UNCHOSEN) {
        crs_require_metres(settings->srid);
        return settings->srid;
    }
    return crs_choose_for(ewkb);
}

/* Without a key, chance follows the contents. */
static Bytes pack_row(FunctionCallInfo fcinfo, Bytes ewkb)
{
    const Jsonb *attributes = PG_ARGISNULL(ATTRIBUTES) ? NULL : PG_GETARG_JSONB_P(ATTRIBUTES);
    Field json = attributes ? (Field){VARDATA(attributes), VARSIZE(attributes) - VARHDRSZ} : (Field){0};
    const char *key = optional_text_argument(fcinfo, KEY);
    if (!key)
        key = text_printf(
            "%llx", (unsigned long long)mix_bytes(mix_bytes(0, json.data, json.size), ewkb.data, ewkb.size));
    Bytes row = {0};
    row_pack_field(&row, key, strlen(key));
    row_pack_field(&row, json.data, json.size);
    row_pack_field(&row, ewkb.data, ewkb.size);
    return row;
}

static void warn_of_problems(const Unit *unit)
{
    const Problem *worst = unit->problems.items;
    each_item (problem, unit->problems)
        if (strcmp(problem->kind, "failed") == 0 && strcmp(worst->kind, "failed") != 0)
            worst = problem;
    if (unit->problems.count)
        ereport(WARNING, errmsg("%s", problem_text(unit, worst)),
                unit->problems.count > 1 ? errdetail("It has %d problems in all.", unit->problems.count) : 0);
}

SQL_FUNCTION(pg3d_derive)
{
    Leaves leaves = {.sink = {put_leaf, forget_leaves}, .rows = begin_rows(fcinfo)};
    Settings settings = {.project = required_text_argument(fcinfo, PROJECT, "project"),
                         .rules = required_text_argument(fcinfo, RULES, "rules"),
                         .start = optional_text_argument(fcinfo, START),
                         .params = PG_ARGISNULL(PARAMS) ? NULL : PG_GETARG_JSONB_P(PARAMS),
                         .seed = PG_ARGISNULL(SEED) ? 0 : PG_GETARG_INT64(SEED),
                         .srid = PG_ARGISNULL(SRID) ? SRID_UNCHOSEN : PG_GETARG_INT32(SRID)};
    if (PG_ARGISNULL(GEOM))
        return 0;
    Bytes ewkb = ewkb_of_geometry(PG_GETARG_DATUM(GEOM)), row = pack_row(fcinfo, ewkb);
    settings.srid = choose_srid(&settings, ewkb);
    Run *run = run_open(settings);
    Source source = {.name = "attributes", .columns = {&(Column){"", COLUMN_JSON, 0}, 1, 0}, .slots = 1};
    run_add_source(run, PG_ARGISNULL(LAYER) ? "pg3d_derive" : text_of_datum(PG_GETARG_DATUM(LAYER)), &source);
    run_set_srid(run, settings.srid);
    run_require_parts(run);

    context_open(run);
    context_publish(run, publish_row, &(OneRow){run, row});
    leaves.run = run;
    leaves.srid = ewkb_srid(ewkb.data, ewkb.size);
    leaves.memory = conversion_memory();
    Unit unit = load(&(OneRow){run, row});
    derive_unit(run, &unit, &leaves.sink);
    warn_of_problems(&unit);
    each_item (warning, run->warnings)
        ereport(WARNING, errmsg("%s", *warning));
    MemoryContextDelete(leaves.memory);
    MemoryContextDelete(run->call_memory);
    return 0;
}
