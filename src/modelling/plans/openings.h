/* Arches, as figures for part_by_figure(). */
#pragma once

#include "modelling/plans/setback.h"

/*
 * Parts a polygon by an arch as wide and high as its scope, whose curve has that rise and so many sides. It
 * is round if the rise is half the width, a flatter arc if it is less, and pointed if more. NAN stands for
 * round.
 */
void cut_arch(Mesh *out, const Face *face, double rise, int64_t sides, Parting parting);

/* By any outline in its scope, wound either way. */
void cut_outline(Mesh *out, const Face *face, const Vec2 *outline, int count, Parting parting);
