#include "server/source/load.h"

#include "base/hash.h"
#include "server/pg/crs.h"
#include "server/runtime/boundary.h"
#include "server/source/meshes.h"

typedef struct Loader {
    Run *run;
    Row *row;
    int mended;
} Loader;

static void load_row(void *argument)
{
    Loader *loader = argument;
    Run *run = loader->run;
    Row *row = loader->row;
    Region *own = row->source->boundary;
    row->outside = own || run->boundary; /* if it proves unreadable */
    if (own && !boundary_takes(run, own, row->geometry))
        return;
    row->outside = run->boundary && !boundary_takes(run, run->boundary, row->geometry);
    if (!row_load_mesh(run, row))
        loader->mended = crs_load(&row->mesh, row->geometry.data, row->geometry.size, run->srid,
                                  row->source->metres_per_z);
    if (run->srid_chosen && row->mesh.count)
        crs_require_true(run->srid, row->mesh.faces->points[0]);
    for (int i = 0; i < row->mesh.count; i++)
        row->mesh.faces[i].origin = &row->origin;
}

static void note(Unit *unit, const Row *row, const char *kind, const char *message)
{
    unit_note(unit, (Problem){.row = row, .kind = kind, .message = message}, false);
}

static void load_or_skip(Run *run, Unit *unit, Row *row)
{
    Loader loader = {run, row, 0};
    Failure failure;
    if (!row->geometry.data) {
        row->outside = run->boundary || row->source->boundary;
        note(unit, row, "skipped", "the geometry is NULL");
    } else if (!attempt(load_row, &loader, &failure)) {
        if (failure.fault == FAULT_MEMORY)
            host.raise(&failure);
        row->mesh.count = 0;
        note(unit, row, "skipped", failure.message);
    } else if (row->mesh.count == 0) {
        note(unit, row, "skipped",
             loader.mended ? "the geometry has no area or length" : "the geometry is empty");
    } else {
        if (loader.mended & (MENDED_POLYGON | MENDED_COLLAPSE))
            note(unit, row, "repaired",
                 loader.mended & MENDED_POLYGON ? "the polygon crossed or overlapped itself"
                                                : "a ring or part with too few points was left out");
        if (loader.mended & MENDED_Z)
            note(unit, row, "repaired", "an unknown Z was taken from the row's other points, or as 0");
    }
}

Unit unit_load(Run *run, const Layer *layer, Reader *rows, int count, int64 first)
{
    Unit unit = {.layer = layer, .rows = NEW_ARRAY(Row, count), .count = count, .arena = current_arena};
    uint64 seed = mix_text(run->settings.seed, layer->name);
    for (int i = 0; i < count; i++) {
        Row *row = &unit.rows[i];
        *row = row_unpack(rows, layer->source, true);
        row->number = first + i;
        row->seed = mix_text(seed, row->origin.key);
        load_or_skip(run, &unit, row);
    }
    return unit;
}
