/* Where a source's rows lie. */
#pragma once

#include "geometry/area.h"
#include "server/source/source.h"

typedef SEQ(int) Srids;

/* Those that its rows have, commonest first. It reads the table unless the column's type says. */
Srids source_srids(const Source *source);

/* SQL, on the alias `t`, for "may meet `area`", which is in `srid`. An index can serve it. */
const char *source_filter_area(const Source *source, Srids srids, const Area *area, int srid);

/* Likewise for "may meet the boundary". */
const char *source_filter_boundary(const Run *run, const Source *source, Srids srids, Region *boundary);

/* Whether each row lies at one height. It reads the table unless the column's type says. */
bool source_is_level(const Source *source);

/* SQL for a box as geometry. */
const char *envelope_sql(Bounds box, int srid);
