/* What a Planar is made of. */
#pragma once

#include "geometry/planar/planar.h"

/* Whether it is a list of parts, and whether those may differ in kind. */
bool planar_is_multiple(const Planar *plan);
bool planar_is_mixed(const Planar *plan);

/* A single polygon, line or point is its own one part. */
int planar_part_count(const Planar *plan);
const Planar *planar_part(const Planar *plan, int number);

int planar_point_count(const Planar *plan);

/* Of a single line or point. */
Vec2 planar_point_at(const Planar *plan, int number);

/* `box`, with the x and y of what is not empty. */
Bounds planar_extent(const Planar *plan, Bounds box);
