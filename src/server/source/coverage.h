/* Where a source's rows lie. */
#pragma once

#include "geometry/area.h"
#include "server/source/source.h"

typedef SEQ(int) Srids;

/* Those that its rows have, commonest first. It reads the table unless the column's type says. */
Srids source_srids(const Source *source);

/* As source_filter(), for a source whose rows have `srids`. */
const char *source_filter_area(const Source *source, Srids srids, const Area *area, int srid);

/* SQL for a box as geometry. */
const char *envelope_sql(Bounds box, int srid);
