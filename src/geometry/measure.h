#pragma once

#include "geometry/mesh.h"

double face_area(const Face *face);
double mesh_area(const Mesh *mesh);

/* The sum of the polygons' areas times their normals: nothing, for a closed solid. */
Vec3 mesh_area_vector(const Mesh *mesh);

/* What lies between the polygons and the level of their lowest point: for a closed solid, its volume. */
double mesh_volume(const Mesh *mesh);

/* A polygon's centre of area; the mean of any other face's points. */
Vec3 face_centre(const Face *face);

/* Of a line, or around all a polygon's rings. */
double face_length(const Face *face);
