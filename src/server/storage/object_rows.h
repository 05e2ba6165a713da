/*
 * The rows behind the view `<generation>_objects`. Telling whether a building is closed takes about as long
 * as deriving it, so for a row's own object the view does that on demand, from the row's shapes. Other
 * objects may share a shape with thousands, and are measured here.
 */
#pragma once

#include "server/pg/module.h"

#include "analysis/objects/objects.h"

/* As in pg3d_core.footprints_row. */
enum {
    FOOTPRINT_ID,
    FOOTPRINT_PARENT,
    FOOTPRINT_FEATURE,
    FOOTPRINT_BASE,
    FOOTPRINT_TOP,
    FOOTPRINT_VOLUME,
    FOOTPRINT_CLOSED,
    FOOTPRINT_ON_DEMAND,
    FOOTPRINT_LAYER,
    FOOTPRINT_KEY,
    FOOTPRINT_NAME,
    FOOTPRINT_TYPE,
    FOOTPRINT_LOD,
    FOOTPRINT_REPORTS,
    FOOTPRINT_GEOM,
    FOOTPRINT_COLUMNS
};

typedef struct ObjectRow {
    Datum values[FOOTPRINT_COLUMNS];
    bool nulls[FOOTPRINT_COLUMNS];
} ObjectRow;

/* Ready to gather a unit's leaves, in the current arena. */
Objects objects_of_unit(bool by_row);

/*
 * Visits a row for each object that has a type, with ids from `base`. Its feature, layer and key are left
 * NULL. `layer` is as for objects_guess_types().
 */
void object_rows_visit(Objects *objects, const char *layer, int64 base, int srid,
                       void (*visit)(ObjectRow *row, const GatheredObject *object, void *data), void *data);

static inline void object_row_set(ObjectRow *row, int column, Datum value)
{
    row->values[column] = value;
    row->nulls[column] = false;
}

/* A JSON object, in the current memory context. */
Datum datum_of_facts(const Fact *facts);
