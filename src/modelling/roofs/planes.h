/* Roofs that are the lowest of a few planes, whatever the plan. The walls rise to meet them. */
#pragma once

#include "geometry/mesh.h"

enum { MOST_PLANES = 10 };

/* Each plane's height over a point of the scope is x * point.x + y * point.y + z. */
typedef struct Planes {
    Scope scope;
    Vec3 items[MOST_PLANES];
    int count;
} Planes;

/* Adds the plane that is level along x, through two points whose x is a place along y, and y a height. */
void planes_add_strip(Planes *planes, Vec2 from, Vec2 to);

/* Adds one at each end of x, which starts at that height and climbs by `pitch` for each metre. */
void planes_add_ends(Planes *planes, double height, double pitch);

double planes_height(const Planes *planes, Vec3 point);

void planes_cover(Mesh *out, const Face *face, const Planes *planes, const Tag *slope, const Tag *gable);
