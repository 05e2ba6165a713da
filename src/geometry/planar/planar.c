#include "geometry/planar/planar.h"

#include <stdio.h>

#include "geometry/planar/limits.h"

static char last_error[200];

/* GEOS is C++: nothing may jump out of its callbacks. */
static void remember_error(const char *message, void *unused)
{
    (void)unused;
    (void)snprintf(last_error, sizeof last_error, "%s", message);
}

GEOSContextHandle_t geos(void)
{
    static GEOSContextHandle_t context;
    if (!context) {
        context = GEOS_init_r();
        GEOSContext_setErrorMessageHandler_r(context, remember_error, NULL);
    }
    return context;
}

_Noreturn void refuse_for_geos(void)
{
    poll_host(); /* a cancel that reaches GEOS looks like an error */
    refuse(FAULT_VALUE, "GEOS failed: %s", last_error);
}

static void destroy(void *geometry)
{
    GEOSGeom_destroy_r(geos(), geometry);
}

Planar *planar_own(GEOSGeometry *result)
{
    if (!result)
        refuse_for_geos();
    return arena_own(result, destroy);
}

bool planar_truth(char result)
{
    if (result == 2)
        refuse_for_geos();
    return result;
}

static GEOSCoordSequence *sequence(const Vec3 *points, int count)
{
    return GEOSCoordSeq_copyFromBuffer_r(geos(), &points->x, count, true, false);
}

static Planar *polygon_of_rings(const Face *face, const Vec3 *closed)
{
    GEOSGeometry **rings = NEW_ARRAY(GEOSGeometry *, face->rings);
    for (int ring = 0; ring < face->rings; ring++) {
        int start = ring_start(face, ring);
        rings[ring] = GEOSGeom_createLinearRing_r(
            geos(), sequence(closed + start + ring, ring_end(face, ring) - start + 1));
        if (!rings[ring]) {
            while (ring > 0)
                destroy(rings[--ring]);
            refuse_for_geos();
        }
    }
    return planar_own(GEOSGeom_createPolygon_r(geos(), rings[0], rings + 1, face->rings - 1));
}

Planar *planar_of_face(const Face *face, const Scope *scope)
{
    Vec3 *closed = NEW_ARRAY(Vec3, face->count + face->rings);
    Vec3 *next = closed;
    for (int ring = 0; ring < face->rings; ring++) {
        const Vec3 *first = next;
        for (int i = ring_start(face, ring); i < ring_end(face, ring); i++)
            *next++ = scope ? scope_to_local(scope, face->points[i]) : face->points[i];
        *next++ = *first;
    }
    if (face->form == FORM_POLYGON)
        return polygon_of_rings(face, closed);
    if (face->form == FORM_LINE)
        return planar_own(GEOSGeom_createLineString_r(geos(), sequence(closed, face->count)));
    return planar_own(GEOSGeom_createPoint_r(geos(), sequence(closed, 1)));
}

Planar *planar_rectangle(Vec2 low, Vec2 high)
{
    Vec3 corners[] = {{low.x, low.y, NAN}, {high.x, low.y, NAN}, {high.x, high.y, NAN}, {low.x, high.y, NAN}};
    return planar_of_face(&(Face){.points = corners, .count = 4, .rings = 1}, NULL);
}

Planar *planar_collect(const Planar *const *parts, int count)
{
    GEOSGeometry **copies = NEW_ARRAY(GEOSGeometry *, count);
    int type = GEOS_MULTIPOLYGON;
    for (int i = 0; i < count; i++) {
        copies[i] = GEOSGeom_clone_r(geos(), parts[i]);
        if (GEOSGeomTypeId_r(geos(), parts[i]) != GEOS_POLYGON)
            type = GEOS_GEOMETRYCOLLECTION;
    }
    return planar_own(GEOSGeom_createCollection_r(geos(), type, copies, count));
}

Planar *planar_union(const Planar *const *parts, int count)
{
    Planar *all = planar_collect(parts, count);
    refuse_large_overlay(geos(), parts, count, GEOSGetNumCoordinates_r(geos(), all));
    return count ? planar_own(GEOSUnaryUnion_r(geos(), all)) : all;
}

Planar *planar_cover(const Mesh *mesh, const Scope *scope)
{
    SEQ(const Planar *) parts = {0};
    each_face (face, mesh)
        if (fabs(vec3_dot(face_area_vector(face), scope ? scope->z : UP)) > EPSILON * EPSILON &&
            fabs(vec3_dot(face->normal, scope ? scope->z : UP)) > EPSILON)
            seq_push(parts, planar_valid(planar_of_face(face, scope)));
    return planar_union(parts.items, parts.count);
}

bool planar_is_valid(const Planar *region)
{
    return planar_truth(GEOSisValid_r(geos(), region));
}

static int snap(double *x, double *y, void *data)
{
    (void)data;
    const double steps_a_metre = 1 << 26;
    *x = rint(*x * steps_a_metre) / steps_a_metre;
    *y = rint(*y * steps_a_metre) / steps_a_metre;
    return true;
}

static const Planar *repair(const Planar *region)
{
    GEOSMakeValidParams *options = GEOSMakeValidParams_create_r(geos());
    GEOSMakeValidParams_setMethod_r(geos(), options, GEOS_MAKE_VALID_STRUCTURE);
    GEOSMakeValidParams_setKeepCollapsed_r(geos(), options, false);
    GEOSGeometry *repaired = GEOSMakeValidWithParams_r(geos(), region, options);
    GEOSMakeValidParams_destroy_r(geos(), options);
    return planar_own(repaired);
}

/* Where edges agree to within the last digit, GEOS's repair can lose a hole, or leave one outside the shell.
 */
const Planar *planar_valid(const Planar *region)
{
    if (planar_is_valid(region))
        return region;
    refuse_tangle(geos(), region);
    region = repair(planar_own(GEOSGeom_transformXY_r(geos(), region, snap, NULL)));
    return planar_is_valid(region) ? region : repair(region);
}

static void check_pair(const Planar *a, const Planar *b)
{
    int first = GEOSGetNumCoordinates_r(geos(), a), second = GEOSGetNumCoordinates_r(geos(), b);
    refuse_large_overlay(geos(), (const Planar *[]){a, b}, 2, 2 * (first < second ? first : second));
}

Planar *planar_intersection(const Planar *a, const Planar *b)
{
    check_pair(a, b);
    return planar_own(GEOSIntersection_r(geos(), a, b));
}

Planar *planar_difference(const Planar *a, const Planar *b)
{
    check_pair(a, b);
    return planar_own(GEOSDifference_r(geos(), a, b));
}

Planar *planar_clip(const Planar *plan, Bounds box)
{
    return planar_own(GEOSClipByRect_r(geos(), plan, box.low.x, box.low.y, box.high.x, box.high.y));
}

double planar_area(const Planar *region)
{
    double area = 0;
    if (!GEOSArea_r(geos(), region, &area))
        refuse_for_geos();
    return area;
}

/* Copies a ring to `points`, wound as asked, and returns how many it has: none if it is a speck or sliver. */
static int read_ring(Vec3 *points, const Planar *ring, bool anticlockwise, const Scope *scope)
{
    int closed = GEOSGetNumCoordinates_r(geos(), ring);
    if (closed < 4)
        return 0;
    GEOSCoordSeq_copyToBuffer_r(geos(), GEOSGeom_getCoordSeq_r(geos(), ring), &points->x, true, false);
    int count = 0;
    double perimeter = 0;
    for (int i = 0; i < closed - 1; i++) {
        double edge = hypot(points[i + 1].x - points[i].x, points[i + 1].y - points[i].y);
        perimeter += edge;
        if (edge > EPSILON / 10)
            points[count++] = (Vec3){points[i].x, points[i].y, isnan(points[i].z) ? 0 : points[i].z};
    }
    double area = face_area_vector(&(Face){.points = points, .count = count, .rings = 1}).z;
    if (count < 3 || fabs(area) < perimeter * EPSILON / 4)
        return 0;
    for (int a = 1, b = count - 1; (area > 0) != anticlockwise && a < b; a++, b--) {
        Vec3 kept = points[a];
        points[a] = points[b], points[b] = kept;
    }
    for (int i = 0; scope && i < count; i++)
        points[i] = scope_to_world(scope, points[i]);
    return count;
}

static void add_polygon(Mesh *out, const Planar *polygon, const Scope *scope, const Face *parent)
{
    int holes = GEOSGetNumInteriorRings_r(geos(), polygon);
    Vec3 *points = NEW_ARRAY(Vec3, GEOSGetNumCoordinates_r(geos(), polygon));
    Face face =
        face_piece(parent, points, read_ring(points, GEOSGetExteriorRing_r(geos(), polygon), true, scope));
    if (face.count == 0)
        return;
    int *ends = NEW_ARRAY(int, holes + 1);
    ends[0] = face.count;
    for (int i = 0; i < holes; i++) {
        int count = read_ring(points + face.count, GEOSGetInteriorRingN_r(geos(), polygon, i), false, scope);
        if (count)
            ends[face.rings++] = face.count += count;
    }
    face.ends = face.rings > 1 ? ends : NULL;
    mesh_add(out, &face);
}

void planar_to_faces(Mesh *out, const Planar *region, const Scope *scope, const Face *parent)
{
    int type = GEOSGeomTypeId_r(geos(), region);
    if (type == GEOS_POLYGON)
        add_polygon(out, region, scope, parent);
    else if (type == GEOS_MULTIPOLYGON || type == GEOS_GEOMETRYCOLLECTION)
        for (int i = 0; i < GEOSGetNumGeometries_r(geos(), region); i++)
            planar_to_faces(out, GEOSGetGeometryN_r(geos(), region, i), scope, parent);
}
