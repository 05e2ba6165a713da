/* What it takes to make buildings of map data as it comes. */
#include "server/bindings/binding.h"

#include "utils/lsyscache.h"

#include "geometry/planar/limits.h"
#include "geometry/box_tree.h"
#include "base/hash.h"
#include "analysis/sight/hidden.h"
#include "geometry/measure.h"
#include "server/pg/crs.h"
#include "server/context/nearby.h"

#define LEVEL 0.01 /* metres: heights that differ by less are the same */
#define FLUSH 0.03 /* and walls that are nearer are in one plane */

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

BIND_FUNCTION(shape_attr)
{
    const Mesh *mesh = a[0].null ? NULL : &a[0].view->mesh;
    const Row *row = mesh && mesh->count && !a[1].null ? row_of(mesh->faces) : NULL;
    return val_or_default(row ? row_field(row, a[1].text) : NULL, a[2]);
}

BIND_FUNCTION(within)
{
    return a[0].number > 0 && a[0].number <= a[1].number ? val_float(a[0].number) : NULL_VAL;
}

BIND_FUNCTION(draw)
{
    double seed = a[0].number + 0.0; /* -0 is 0 */
    return val_float(unit_chance(mix(mix_bytes(0, &seed, sizeof seed), (uint64_t)a[1].integer)));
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

/* Of two shapes in one place, the one with the higher top keeps it, or else the one with the lower foot. */
static bool outranks(const Call *call, const Neighbour *neighbour, Bounds span, double low, double high)
{
    if (fabs(span.high.z - high) > LEVEL)
        return span.high.z > high;
    return fabs(span.low.z - low) > LEVEL ? span.low.z < low : takes_precedence(call, neighbour);
}

BIND_POLYGON_OP(cut_shared)
{
    Sight sight = sight_along_normal(face, 0);
    Bounds own = face_bounds(face);
    Nearby nearby =
        face->form == FORM_POLYGON ? nearby_faces(call, a[0].text, bounds_grown(own, FLUSH)) : (Nearby){0};
    Mesh covers = {0};
    each_item (neighbour, nearby) {
        const Face *other = &neighbour->face;
        if (other->form != FORM_POLYGON || vec3_dot(other->normal, face->normal) < 0.999 ||
            !outranks(call, neighbour, face_bounds(other), own.low.z, own.high.z))
            continue;
        Vec3 *points = NEW_ARRAY(Vec3, other->count);
        double gap = 0, reverse_gap = 0;
        for (int i = 0; i < other->count; i++) {
            points[i] = scope_to_local(&sight.frame, other->points[i]);
            gap = greater(gap, fabs(vec3_dot(vec3_sub(other->points[i], face->points[0]), face->normal)));
        }
        /* A short wall may lie flush in a long one whose far end strays from its plane. */
        for (int i = 0; i < face->count; i++)
            reverse_gap = greater(reverse_gap,
                                  fabs(vec3_dot(vec3_sub(face->points[i], other->points[0]), other->normal)));
        if (lesser(gap, reverse_gap) < FLUSH)
            mesh_add(&covers, other)->points = points;
    }
    cut_hidden(out, face, &sight, &covers, call->rule);
}

BIND_POLYGON_OP(subtract_spanning)
{
    const double low = a[1].number, high = a[2].number;
    if (face->form != FORM_POLYGON || face->normal.z != 1)
        refuse(FAULT_VALUE, "subtractSpanning needs a level polygon that faces up");
    Nearby nearby = nearby_faces(call, a[0].text, bounds_column(face_bounds(face)));
    Mesh tops = {0};
    for (int next = 0; next < nearby.count;) {
        const Neighbour *first = &nearby.items[next];
        Mesh solid = nearby_next_shape(&nearby, &next);
        Bounds span = mesh_bounds(&solid);
        if (span.low.z <= low + LEVEL && outranks(call, first, span, low, high))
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

/* Whether `other` covers a point just inside `face`, near the start or the middle of one of a few edges. */
static bool reaches_into(const Face *face, const Face *other)
{
    enum { MOST_EDGES = 32 };
    const double depth = 0.04;
    Bounds box = bounds_column(face_bounds(other));
    each_edge (a, b, face) {
        Vec3 way = vec3_sub(face->points[b], face->points[a]);
        double length = vec3_length(way);
        if (a % (face->count / MOST_EDGES + 1) || length < 4 * depth)
            continue;
        Vec3 inside = vec3_step(face->points[a], vec3_cross(face->normal, way), depth / length);
        for (int middle = 0; middle < 2; middle++) {
            Vec3 probe = vec3_step(inside, way, middle ? 0.5 : 2 * depth / length);
            if (bounds_meet(box, (Bounds){probe, probe}) && face_covers(other, probe) &&
                face_covers(face, probe))
                return true;
        }
    }
    return false;
}

typedef struct Intrusion {
    const Call *call;
    const Face *face;
} Intrusion;

static bool intrudes_on(const Neighbour *neighbour, void *data)
{
    const Intrusion *own = data;
    const Face *other = &neighbour->face;
    return other->form == FORM_POLYGON && !neighbour_is_own(own->call, neighbour) &&
           (reaches_into(own->face, other) || reaches_into(other, own->face));
}

BIND_FUNCTION(intrudes)
{
    each_face (face, &a[0].view->mesh)
        if (face->form == FORM_POLYGON && neighbours_search(call, a[1].text, bounds_column(face_bounds(face)),
                                                            intrudes_on, &(Intrusion){call, face}))
            return val_boolean(true);
    return val_boolean(false);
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
