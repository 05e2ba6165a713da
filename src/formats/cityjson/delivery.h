#pragma once

#include "base/dictionary.h"
#include "geometry/vec.h"

/* What the host knows and the scene does not, and what it is told in the end. */
typedef struct Delivery {
    double (*north)(int srid, Vec3 point);             /* degrees from the grid's north to true north */
    void (*announce)(const struct Delivery *delivery); /* when all is written */
    Dictionary named_layers;                           /* those whose names come from rules */
    const char *authority, *code; /* of the CRS, with heights if there is a code for both */
    const char *vertical;         /* or else the vertical CRS's URL; or NULL */

    /*
     * Which attributes are wanted. If any, the scene's last field is JSON: {"row": the members of the
     * source's JSON columns, "objects": by id, each one's reports}.
     */
    bool all, any;
    Dictionary wanted, reports; /* names; those that are reports and no columns */

    int64_t bodies, not_solid; /* of objects that should be solid */
    const char *first_not_solid, *reason;
} Delivery;
