#include "server/bindings/binding.h"

#include "geometry/measure.h"
#include "modelling/streets/span.h"
#include "modelling/faces/sweep.h"
#include "server/source/ground.h"
#include "server/context/nearby.h"

typedef struct Bridges {
    Call *call;
    const char *symbol;
    Surface *ground; /* NULL for none */
} Bridges;

static Mesh faces_around(Call *call, const char *symbol, Vec3 point, double reach)
{
    Nearby nearby = nearby_faces(call, symbol, bounds_column(bounds_grown((Bounds){point, point}, reach)));
    return nearby_mesh(&nearby);
}

static Mesh bridges_at(const Spanning *spanning, Vec3 point)
{
    const Bridges *bridges = spanning->data;
    return faces_around(bridges->call, bridges->symbol, point, 0.01);
}

static double ground_under(const Spanning *spanning, Vec3 point)
{
    const Bridges *bridges = spanning->data;
    return bridges->ground ? surface_height(bridges->ground, point) : 0;
}

BIND_POLYGON_OP(span)
{
    if (face->form != FORM_LINE)
        refuse(FAULT_VALUE, "it works on lines only");
    if (!(a[3].number > 0))
        refuse(FAULT_VALUE, "within must be positive");
    Bridges bridges = {call, a[1].text, *a[0].text ? ground_named(call->run, a[0].text, false) : NULL};
    if (bridges.ground && call->row)
        call->row->on_ground = true;
    Face deck = span_line(face, &(Spanning){bridges_at, ground_under, a[2].number, a[3].number, &bridges});
    mesh_add(out, &deck);
}

BIND_POLYGON_OP(sweep)
{
    if (a[0].count != a[1].count || a[0].count < 2)
        refuse(FAULT_VALUE, "a profile needs two or more points, each with an offset and a height");
    Vec2 *profile = NEW_ARRAY(Vec2, a[0].count);
    for (int i = 0; i < a[0].count; i++)
        profile[i] = (Vec2){a[0].items[i].number, a[1].items[i].number};
    sweep(out, face, profile, a[0].count, call->rule);
}

/* The point of a region's outline that is nearest to `point`. */
static Vec3 nearest_on_outline(const Planar *region, const Planar *point, double z)
{
    GEOSCoordSequence *pair = GEOSNearestPoints_r(geos(), planar_own(GEOSBoundary_r(geos(), region)), point);
    const Planar *link = planar_own(pair ? GEOSGeom_createLineString_r(geos(), pair) : NULL);
    Vec3 nearest = {.z = z};
    GEOSCoordSeq_getXY_r(geos(), GEOSGeom_getCoordSeq_r(geos(), link), 0, &nearest.x, &nearest.y);
    return nearest;
}

/* The streets within reach, as one region. Cutting them to size first keeps long ones cheap. */
static const Planar *streets_around(Call *call, const char *symbol, Vec3 at, double reach)
{
    Mesh streets = faces_around(call, symbol, at, reach);
    SEQ(const Planar *) parts = {0};
    each_face (street, &streets)
        if (street->form == FORM_POLYGON && street->normal.z > 0.01)
            seq_push(parts, planar_clip(planar_of_face(street, NULL), bounds_grown((Bounds){at, at}, reach)));
    return planar_own(GEOSBuffer_r(geos(), planar_collect(parts.items, parts.count), 0.001, 1));
}

BIND_POLYGON_OP(stand_beside)
{
    double gap = a[1].number;
    if (face->form != FORM_POINT)
        refuse(FAULT_VALUE, "it works on points only");
    if (gap < 0.01 || gap >= a[2].number)
        refuse(FAULT_VALUE, "gap must be at least 0.01, and less than within");
    Face *stood = mesh_add(out, face);
    Vec3 at = *face->points;
    const Planar *streets = streets_around(call, a[0].text, at, a[2].number),
                 *point = planar_of_face(face, NULL);
    if (planar_truth(GEOSisEmpty_r(geos(), streets)))
        return;
    if (planar_truth(GEOSDistanceWithin_r(geos(), streets, point, gap))) {
        at = nearest_on_outline(planar_own(GEOSBuffer_r(geos(), streets, gap, 4)), point, at.z);
        stood->points = COPY(Vec3, &at, 1);
    }
    Vec3 kerb = nearest_on_outline(streets, planar_of_face(stood, NULL), at.z);
    stood->x = vec3_unit(vec3_cross(UP, vec3_sub(kerb, at)), EAST);
}

BIND_SHAPE_OP(extent)
{
    Bounds tight = mesh_bounds(in), box = bounds_grown(tight, a[0].number);
    if (box.high.x - box.low.x < EPSILON || box.high.y - box.low.y < EPSILON)
        return;
    Vec3 *corners = NEW_ARRAY(Vec3, 4);
    for (int i = 0; i < 4; i++)
        corners[i] =
            (Vec3){i == 1 || i == 2 ? box.high.x : box.low.x, i >= 2 ? box.high.y : box.low.y, tight.low.z};
    Face rectangle = face_offshoot(in->faces, corners, 4);
    rectangle.x = EAST;
    mesh_add(out, &rectangle);
}

BIND_POLYGON_OP(clip_to)
{
    if (face->form != FORM_POLYGON || face->normal.z < 0.99)
        refuse(FAULT_VALUE, "it works on level polygons that face up");
    Nearby nearby = nearby_faces(call, a[0].text, bounds_column(face_bounds(face)));
    Mesh others = nearby_mesh(&nearby), pieces = {0};
    if (others.count)
        planar_to_faces(
            &pieces,
            planar_intersection(planar_valid(planar_of_face(face, NULL)), planar_cover(&others, NULL)), NULL,
            face);
    each_face (piece, &pieces)
        for (Vec3 *point = (Vec3 *)piece->points; point < piece->points + piece->count; point++)
            point->z = face->points->z;
    mesh_append(out, &pieces);
}

static bool is_other(const Neighbour *neighbour, void *call)
{
    return !neighbour_is_own(call, neighbour);
}

BIND_FUNCTION(is_surrounded)
{
    Bounds own = bounds_column(face_bounds(a[0].face)), strips[] = {own, own, own, own};
    strips[0].low.x -= a[2].number, strips[1].high.x += a[2].number;
    strips[2].low.y -= a[2].number, strips[3].high.y += a[2].number;
    for (int i = 0; i < COUNT_OF(strips); i++)
        if (!neighbours_search(call, a[1].text, strips[i], is_other, call))
            return val_boolean(false);
    return val_boolean(true);
}

BIND_FUNCTION(built_share)
{
    Nearby nearby = nearby_faces(call, a[1].text, bounds_column(face_bounds(a[0].face)));
    double built = 0;
    each_item (neighbour, nearby) {
        const Face *other = &neighbour->face;
        if (other->form != FORM_POLYGON || other->normal.z < 0.5)
            continue;
        int corners = other->count, step = corners / 8 + 1, tried = 0, inside = 0;
        Vec3 centre = face_centre(other);
        for (int i = 0; i < corners; i += step, tried++)
            inside += face_covers(a[0].face, vec3_lerp(centre, other->points[i], 0.7));
        built += face_area(other) * inside / tried;
    }
    return val_measure(lesser(built / greater(face_area(a[0].face), EPSILON), 1));
}
