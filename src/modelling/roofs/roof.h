/* Roofs, as docs/roofs.md describes them. Each replaces a polygon and has the same edges around its foot. */
#pragma once

#include "geometry/mesh.h"

#define KINK 0.35 /* metres by which a wall may stray and still be straight */

typedef enum RoofForm {
    ROOF_HIP,
    ROOF_GABLE,
    ROOF_SHED,
    ROOF_PYRAMID,
    ROOF_MANSARD,
    ROOF_DOME,
    ROOF_VAULT,
    ROOF_GAMBREL,
    ROOF_HALF_HIP,
    ROOF_ONION
} RoofForm;

/* NAN stands for what is not given. With both an angle and a height, the roof keeps within both. */
typedef struct Roof {
    RoofForm form;
    double degrees, height;
    double overhang;
    double direction;     /* that a slope faces, in degrees clockwise from the y axis */
    double knee;          /* the height of a mansard's steep part */
    double upper_degrees; /* and the pitch above it */
} Roof;

/* Appends Slope, Gable and Soffit polygons. False if a part stayed flat for want of a sound skeleton. */
bool roof_build(Mesh *out, const Face *face, const Roof *roof, const char *rule);

/* For each of a polygon's points, whether the edge that starts there is part of a gable end. NULL if none is.
 */
const bool *roof_gable_ends(const Face *face);
