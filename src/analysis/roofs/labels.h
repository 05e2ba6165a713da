/* Which plane each region of a roof lies in. */
#pragma once

#include "analysis/roofs/partition.h"

/*
 * A plane for each region, such that walls between them make a manifold. It adds a level plane, for regions
 * where no other stays above the base. With more `thrift` than 1 it takes fewer faces, which fit less well.
 * Where a whole region had to give way for a manifold, `chamfers` gets a border that would cut off just its
 * corner.
 */
int *labels_choose(const Partition *partition, const Samples *samples, const int *nearest, RoofPlanes *planes,
                   double thrift, Borders *chamfers);
