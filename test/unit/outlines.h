/* Outlines for the tests of skeletons and roofs, and the checks that they share. */
#pragma once

#include "spine.h"

#include "geometry/measure.h"
#include "geometry/planar/planar.h"
#include "geometry/weld.h"

static inline Mesh outlines_of(const Planar *region)
{
    Mesh mesh = {0};
    Face blank = face_new(NULL, 0);
    planar_to_faces(&mesh, region, NULL, &blank);
    return mesh;
}

static inline Face outline_of(const char *wkt)
{
    GEOSWKTReader *reader = GEOSWKTReader_create_r(geos());
    GEOSGeometry *region = GEOSWKTReader_read_r(geos(), reader, wkt);
    GEOSWKTReader_destroy_r(geos(), reader);
    return outlines_of(planar_own(region)).faces[0];
}

/* Turned, and at an easting and northing that round its points to a nanometre. */
static inline Face on_the_map(const Face *face, double turn)
{
    return placed(face, 0, turn, (Vec3){532000, 4555000, 0});
}

/* Unions of random cells, whole or halved, have every coincidence: ties, collinear edges, touching holes. */
static inline Mesh grid_outlines(uint64_t seed, int side, bool halves)
{
    Mesh cells = {0};
    for (int x = 0; x < side; x++)
        for (int y = 0; y < side; y++) {
            const Vec3 corners[] = {{x, y, 0}, {x + 1, y, 0}, {x + 1, y + 1, 0}, {x, y + 1, 0}};
            int dropped = halves ? (int)(next_chance(&seed) * 10) : 4, count = 0;
            Vec3 *points = NEW_ARRAY(Vec3, 4);
            for (int i = 0; i < 4; i++)
                if (i != dropped)
                    points[count++] = vec3_scale(corners[i], 3);
            Face cell = face_new(points, count);
            if (next_chance(&seed) < 0.78)
                mesh_add(&cells, &cell);
        }
    const Planar *cover = planar_cover(&cells, NULL);
    return outlines_of(seed % 2 ? cover : planar_own(GEOSTopologyPreserveSimplify_r(geos(), cover, 1e-9)));
}

/* Its points lie at even angles, up to `roughness` of the radius further in. */
static inline Face star_outline(uint64_t seed, int count, double radius, double roughness)
{
    Vec3 *points = NEW_ARRAY(Vec3, count);
    for (int i = 0; i < count; i++) {
        double reach = radius * (1 - roughness * next_chance(&seed)), angle = 2 * M_PI * i / count;
        points[i] = (Vec3){reach * cos(angle), reach * sin(angle), 0};
    }
    return face_new(points, count);
}

/* Each edge is run once in each direction, and each polygon is flat. */
static inline void assert_watertight(const Mesh *mesh)
{
    Weld weld = weld_begin(mesh->count, EPSILON);
    uint64_t balance = 0;
    each_face (face, mesh)
        each_edge (a, b, face) {
            int from = weld_add(&weld, face->points[a]), to = weld_add(&weld, face->points[b]);
            balance += mix(from, to) - mix(to, from);
            assert_near(vec3_dot(vec3_sub(face->points[a], face->points[0]), face->normal), 0, 1e-4);
        }
    assert_true(balance == 0);
}

/* The tagged polygons' area as seen from above, counting what faces down as negative. */
static inline double plan_area(const Mesh *mesh, const char *tag)
{
    double area = 0;
    each_face (face, mesh)
        area += has_tag(face, tag) ? area_along(face, UP) : 0;
    return area;
}

static inline int count_tagged(const Mesh *mesh, const char *tag)
{
    int count = 0;
    each_face (face, mesh)
        count += has_tag(face, tag);
    return count;
}
