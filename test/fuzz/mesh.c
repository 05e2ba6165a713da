/* The stored form of a mesh, as a user could forge it. */
#include "harness/fuzz.h"

#include "geometry/pack.h"
#include "geometry/planar/planar.h"

void fuzz(const char *data, size_t size)
{
    int srid = 0;
    Mesh mesh = mesh_unpack(data, size, &srid), surfaces = mesh_surfaces(&mesh);
    use_mesh(&mesh);
    planar_cover(&surfaces, NULL);
}
