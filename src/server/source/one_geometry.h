/* A geometry that stands in for a source. */
#pragma once

#include "server/pg/module.h"

/* The CRS in true metres that suits it. */
int crs_choose_for(Bytes ewkb);
