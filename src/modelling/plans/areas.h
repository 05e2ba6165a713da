/* Cutting a polygon into strips of given areas. */
#pragma once

#include "modelling/faces/slice.h"

/* The widths, along the polygon's x, of pieces whose sizes are square metres. */
Piece *widths_for_areas(const Face *face, const Piece *areas, int count);
