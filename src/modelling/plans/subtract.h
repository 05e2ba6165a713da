/* Cutting a polygon by what other faces cover, seen from above. */
#pragma once

#include "geometry/mesh.h"

/* What is left of a polygon that is not upright, in its own plane. */
void subtract_plans(Mesh *out, const Face *face, const Mesh *others);

/* Likewise for a level polygon that faces up, where most of `others` are known to overlap it. */
void subtract_from_level(Mesh *out, const Face *face, const Mesh *others);

/* Likewise, but new corners take the others' heights, and no spikes or points on straight edges are left. */
void subtract_and_tidy(Mesh *out, const Face *face, const Mesh *others);

/* What `others` cover of a level polygon that faces up. */
void clip_to_plans(Mesh *out, const Face *face, const Mesh *others);
