/* Solids through cross-sections, tagged Top, Side and Bottom. */
#pragma once

#include "geometry/mesh.h"

/* A copy of a polygon: so far along its normal, and scaled and turned about its centre. */
typedef struct CrossSection {
    double height, scale, radians;
} CrossSection;

/* The sides face outward where the sections rise. If the last is the first again, it has no Top or Bottom. */
void loft(Mesh *out, const Face *face, const CrossSection *sections, int count, const char *rule);

/* Through polygons without holes, in their order. They may differ in form, and in their number of points. */
void loft_through(Mesh *out, const Mesh *polygons, const char *rule);

/* Turns a profile about an axis that stands on the face as box_on_face() has it. Each scale is a radius. */
void lathe(Mesh *out, const Face *face, const CrossSection *profile, int count, int64_t sides,
           const char *rule);
