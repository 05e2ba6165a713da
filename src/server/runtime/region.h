/* The language's `geometry`: boundaries, and geometry fields of source rows. */
#pragma once

#include "server/runtime/run.h"

/* From a geometry's text, which is its EWKB in hexadecimal; or NULL. It lasts as long as the current arena.
 */
Region *region_of_hex(const Run *run, const char *hex);

/* One of the project's boundaries, kept for the run. An error if there is none. */
Region *part_boundary(Run *run, const char *name);
/* Its faces, in the run's CRS. */
const Mesh *region_mesh(const Run *run, Region *region);

/* What it covers in plan, ready for many tests. */
const Prepared *region_prepared(const Run *run, Region *region);
