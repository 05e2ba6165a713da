/* What it takes to make buildings of map data as it comes. */
#include "server/binding.h"

#include "utils/lsyscache.h"

#include "kernel/planar_limits.h"
#include "kernel/box_tree.h"
#include "kernel/measure.h"
#include "server/crs.h"
#include "server/nearby.h"

BIND_FUNCTION(has_column)
{
    return val_boolean(call->row && source_column(call->row->source, a[0].text));
}

BIND_FUNCTION(comes_from)
{
    const Source *source = call->row ? call->row->source : NULL;
    if (!source || !OidIsValid(source->relation))
        return val_boolean(false);
    return val_boolean(text_equal(source->name, a[0].text) ||
                       pg_strcasecmp(get_rel_name(source->relation), a[0].text) == 0);
}

BIND_FUNCTION(source_unit)
{
    const Field *geometry = call->row ? &call->row->geometry : NULL;
    int srid = geometry && geometry->data ? ewkb_srid(geometry->data, geometry->size) : 0;
    return val_float(srid && !crs_of(srid)->geographic ? crs_of(srid)->metres_per_unit : 1);
}

BIND_POLYGON_OP(stop_run)
{
    (void)out, (void)face;
    raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "%s", a[0].text);
}

BIND_POLYGON_OP(skip_polygon)
{
    (void)out, (void)face;
    call_problem(call, "skipped", "%s", a[0].text);
}

BIND_FUNCTION(shape_has_tag)
{
    TagPattern pattern = tag_pattern(a[1].text);
    each_face (face, &a[0].view->mesh)
        if (tags_match(face->tags, pattern))
            return val_boolean(true);
    return val_boolean(false);
}

BIND_POLYGON_OP(fill_rings)
{
    if (face->form == FORM_POLYGON) {
        mesh_add(out, face);
    } else if (face->form == FORM_LINE && face->count > 3 &&
               vec3_distance(face->points[0], face->points[face->count - 1]) < EPSILON) {
        Face ring = face_new(COPY(Vec3, face->points, face->count), face->count - 1);
        Mesh filled = {0};
        load_sketch(&filled, &(Sketch){.mesh = mesh_of(&ring)}, 1);
        each_face (piece, &filled) {
            Face *added = mesh_add(out, piece);
            added->origin = face->origin, added->tags = face->tags, added->look = face->look;
        }
    }
}

BIND_POLYGON_OP(level_at)
{
    if (face->form == FORM_INSTANCE || !vec3_in_range((Vec3){0, 0, a[0].number}))
        refuse(FAULT_VALUE, "this cannot be laid flat at a height of %g", a[0].number);
    if (face->form == FORM_POLYGON && fabs(face->normal.z) < EPSILON)
        return;
    Face level = face->normal.z < 0 ? face_reversed(face) : *face;
    Vec3 *points = COPY(Vec3, level.points, level.count);
    for (int i = 0; i < level.count; i++)
        points[i].z = a[0].number;
    level.points = points;
    face_orient(&level, UP);
    mesh_add(out, &level);
}

static const Planar *mitred(const Planar *region, double by)
{
    refuse_long_offset(GEOSGetNumCoordinates_r(geos(), region));
    return planar_own(GEOSBufferWithStyle_r(geos(), region, by, 1, GEOSBUF_CAP_FLAT, GEOSBUF_JOIN_MITRE, 10));
}

BIND_POLYGON_OP(remove_slivers)
{
    if (face->form != FORM_POLYGON || a[0].number <= 0) {
        mesh_add(out, face);
        return;
    }
    Scope scope = face_scope(face);
    const Planar *whole = planar_valid(planar_of_face(face, &scope));
    const Planar *wide = mitred(mitred(whole, -a[0].number / 2), a[0].number / 2);
    if (fabs(planar_area(whole) - planar_area(wide)) < 1e-4)
        mesh_add(out, face);
    else
        planar_to_faces(out, wide, &scope, face);
}

/* Whether the neighbour comes before the shape at hand, in an order that both agree on. */
static bool takes_precedence(const Call *call, const Neighbour *neighbour)
{
    const Row *other = neighbour_row(call->run, neighbour), *own = call->row;
    if (!other || !own)
        return false;
    int order = strcmp(other->origin.key, own->origin.key);
    return order ? order < 0
                 : other->source != own->source && strcmp(other->source->name, own->source->name) < 0;
}

BIND_POLYGON_OP(subtract_spanning)
{
    const double slack = 0.01, low = a[1].number, high = a[2].number;
    if (face->form != FORM_POLYGON || face->normal.z != 1)
        refuse(FAULT_VALUE, "subtractSpanning needs a level polygon that faces up");
    Nearby nearby = nearby_faces(call, a[0].text, bounds_column(face_bounds(face)));
    Mesh tops = {0};
    for (int next = 0; next < nearby.count;) {
        const Neighbour *first = &nearby.items[next];
        Mesh solid = nearby_next_shape(&nearby, &next);
        Bounds span = mesh_bounds(&solid);
        if (span.low.z < low + slack && span.high.z > high - slack &&
            (span.low.z < low - slack || span.high.z > high + slack || takes_precedence(call, first)))
            each_face (top, &solid)
                if (top->normal.z > 0)
                    mesh_add(&tops, top);
    }
    if (tops.count == 0) {
        mesh_add(out, face);
        return;
    }
    Mesh rest = {0};
    planar_to_faces(&rest,
                    planar_difference(planar_valid(planar_of_face(face, NULL)), planar_cover(&tops, NULL)),
                    NULL, face);
    each_face (piece, &rest)
        bind_level_at(call, out, piece, (Val[]){val_float(face->points[0].z)});
}

typedef struct Side {
    Vec2 from, way;
    double length, shared;
} Side;

typedef struct Adjoining {
    Side *sides;
    Vec2 from, to; /* another outline's edge */
    double gap;
} Adjoining;

static bool add_shared_length(int number, void *data)
{
    const Adjoining *other = data;
    Side *side = &other->sides[number];
    Vec2 from = vec2_sub(other->from, side->from), to = vec2_sub(other->to, side->from);
    double first = vec2_dot(side->way, to), last = vec2_dot(side->way, from);
    double start = greater(first, 0), end = lesser(last, side->length);
    if (end <= start)
        return false;
    Vec2 middle = vec2_add(to, vec2_scale(vec2_sub(from, to), ((start + end) / 2 - first) / (last - first)));
    if (fabs(vec2_cross(side->way, middle)) < other->gap &&
        last - first > 0.95 * vec2_length(vec2_sub(to, from)))
        side->shared += end - start;
    return false;
}

static Bounds plan_bounds(Vec3 a, Vec3 b)
{
    a.z = b.z = 0;
    return bounds_with((Bounds){a, a}, b);
}

BIND_FUNCTION(shared_wall)
{
    const Mesh *mesh = &a[0].view->mesh;
    double gap = a[2].number;
    Nearby nearby = nearby_faces(call, a[1].text, bounds_column(bounds_grown(mesh_bounds(mesh), gap)));
    SEQ(Side) sides = {0};
    SEQ(Bounds) boxes = {0};
    each_face (face, mesh)
        each_edge (i, k, face) {
            Vec3 from = face->points[i], to = face->points[k];
            Vec2 way = {to.x - from.x, to.y - from.y};
            double length = greater(vec2_length(way), EPSILON);
            seq_push(sides, (Side){{from.x, from.y}, vec2_scale(way, 1 / length), length, 0});
            seq_push(boxes, bounds_grown(plan_bounds(from, to), gap));
        }
    BoxTree tree = box_tree_build(boxes.items, boxes.count, true);
    each_item (neighbour, nearby)
        each_edge (i, k, &neighbour->face) {
            Vec3 from = neighbour->face.points[i], to = neighbour->face.points[k];
            box_tree_search(&tree, plan_bounds(from, to), add_shared_length,
                            &(Adjoining){sides.items, {from.x, from.y}, {to.x, to.y}, gap});
        }
    const Side *best = NULL;
    each_item (side, sides)
        if (side->shared > (best ? best->shared + EPSILON : 1))
            best = side;
    return best ? val_measure(fmod(to_degrees(atan2(best->way.y, -best->way.x)) + 360, 360)) : NULL_VAL;
}
