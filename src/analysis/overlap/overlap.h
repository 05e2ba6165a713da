/* How a shape lies among others, seen from above. */
#pragma once

#include "geometry/others.h"
#include "geometry/planar/prepared.h"

/* Whether the mesh has faces, and all lie within the region. */
bool lies_in_region(const Mesh *mesh, const Prepared *region);

/* Whether `holders` together cover the mesh, to a millimetre. */
bool lies_within(const Mesh *mesh, const Mesh *holders);

/* The share of `plan`, which is the mesh's cover, that the other mesh covers. What has no area counts by its
 * centre. */
double share_covered(const Mesh *mesh, const Planar *plan, const Mesh *other);

/* Roughly that, and much faster, for small faces that do not overlap one another. */
double share_sampled(const Face *face, const Mesh *others);

/* Whether one of the mesh's polygons and another shape's reach 4 cm into each other, judged at a few points.
 */
bool intrudes(const Mesh *mesh, const Others *others);
