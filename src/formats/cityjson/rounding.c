/*
 * Pieces of one plane are merged before they are rounded, since it is their needless corners that rounding
 * pushes across edges. A body that is invalid even so is tried with its smallest details welded away, and
 * then in triangles.
 */
#include "formats/cityjson/rounding.h"

#include "analysis/objects/bodies.h"
#include "geometry/planar/tidy.h"
#include "geometry/solid/boolean.h"
#include "geometry/solid/validity.h"

/* Millimetres. Without it, the copies of a corner at exactly half a millimetre could round apart. */
#define OFF_TIES 0.00123

static bool say_the_same(const Face *a, const Face *b)
{
    Semantics first = face_meaning(a), second = face_meaning(b);
    return memcmp(&a->look->color, &b->look->color, sizeof(Color)) == 0 && !a->corners && !b->corners &&
           text_equal(first.surface, second.surface) && facts_equal(first.facts, second.facts) &&
           !text_equal(first.surface, "Window") && !text_equal(first.surface, "Door");
}

static double on_grid(double metres)
{
    return rint(metres * 1000 + OFF_TIES) / 1000;
}

static Solid snapped(const Mesh *polygons, double tolerance)
{
    Mesh *moved = NEW(Mesh);
    mesh_append(moved, polygons);
    for (Face *face = moved->faces; face < moved->faces + moved->count; face++) {
        Vec3 *points = NEW_ARRAY(Vec3, face->count);
        for (int i = 0; i < face->count; i++)
            points[i] =
                (Vec3){on_grid(face->points[i].x), on_grid(face->points[i].y), on_grid(face->points[i].z)};
        face->points = points;
    }
    return solid_of(moved, tolerance);
}

/* Beside a short edge, a millimetre can tip a corner so far that a validator, by its own triangles, sees a
 * fold. */
static bool may_fold(const Face *face)
{
    const double short_edge = 0.03, least_cosine = cos(to_radians(5));
    const Vec3 *p = face->points;
    if (face->count == 3 || fabs(face->normal.z) > 1 - EPSILON)
        return false;
    each_edge (a, b, face) {
        int c = b + 1 == ring_end(face, a_ring) ? ring_start(face, a_ring) : b + 1;
        Vec3 before = vec3_sub(p[b], p[a]), after = vec3_sub(p[c], p[b]);
        if (lesser(vec3_length(before), vec3_length(after)) < short_edge &&
            fabs(vec3_dot(vec3_unit(vec3_cross(before, after), face->normal), face->normal)) < least_cosine)
            return true;
    }
    return false;
}

static Solid without_folds(const Solid *solid)
{
    bool any = false;
    each_item (facet, solid->facets)
        any |= may_fold(&facet->face);
    if (!any)
        return *solid;
    Mesh all = {0}, *split = NEW(Mesh);
    solid_mesh(&all, solid);
    each_face (face, &all)
        if (may_fold(face))
            split_into_triangles(split, face);
        else
            mesh_add(split, face);
    return solid_of(split, SNAP);
}

/* For each shell its faces, and last the loose ones. */
static Mesh *faces_by_shell(const Solid *solid)
{
    Mesh all = {0}, *shells = NEW_ZEROED(Mesh, solid->shells.count + 1);
    solid_mesh(&all, solid);
    for (int i = 0; i < all.count; i++) {
        int shell = solid->facets.items[i].shell;
        mesh_add(&shells[shell == LOOSE ? solid->shells.count : shell], &all.faces[i]);
    }
    return shells;
}

static Verdict add_bodies(Rounded *rounded, const Solid *solid, bool checked)
{
    Verdict verdict = checked ? solid_check(solid)
                              : (Verdict){solid->loose || !solid->shells.count ? FLAW_NOT_CLOSED : FLAW_NONE};
    if (verdict.flaw)
        return verdict;
    const Mesh *shells = faces_by_shell(solid);
    int *places = NEW_ARRAY(int, solid->shells.count);
    for (int i = 0; i < solid->shells.count; i++)
        if (solid->shells.items[i].around == LOOSE) {
            places[i] = rounded->bodies.count;
            seq_push(rounded->bodies, (Body){COPY(Mesh, &shells[i], 1), 1, 1});
        }
    for (int i = 0; i < solid->shells.count; i++)
        if (solid->shells.items[i].around != LOOSE)
            seq_push(rounded->bodies.items[places[solid->shells.items[i].around]], shells[i]);
    return verdict;
}

static void add_rest(Rounded *rounded, const Mesh *polygons)
{
    Solid solid = snapped(polygons, SNAP);
    solid_mesh(&rounded->rest, &solid);
}

static void add_body(Rounded *rounded, const Mesh *closed, bool as_given)
{
    static const double tolerances[] = {SNAP, 2 * SNAP, 5 * SNAP, 10 * SNAP};
    Verdict first = {0};
    Mesh triangles = {0};
    for (int i = 0; i < (as_given ? 1 : 2 * COUNT_OF(tolerances)); i++) {
        if (i == COUNT_OF(tolerances))
            each_face (face, closed)
                split_into_triangles(&triangles, face);
        Solid solid = snapped(triangles.count ? &triangles : closed, tolerances[i % COUNT_OF(tolerances)]);
        solid = as_given ? solid : without_folds(&solid);
        Verdict verdict = add_bodies(rounded, &solid, !as_given);
        if (!verdict.flaw)
            return;
        first = i ? first : verdict;
    }
    first.from.x = NAN; /* it is not where the user would look */
    rounded->flaw = verdict_text(first);
    rounded->embodied = false;
    add_rest(rounded, closed);
}

static void unite(void *argument)
{
    Solid *solid = argument;
    *solid = solids_united(solid, 1);
}

/* Parts of a building may touch, but not overlap. Those that cannot be united stay as they are. */
static void unite_overlapping(Solid *solid, Mesh *loose)
{
    Mesh *shells = faces_by_shell(solid), *bodies = NEW(Mesh);
    for (int i = 0; i < solid->shells.count; i++)
        mesh_append(bodies, &shells[i]);
    Solid closed = solid_of(bodies, SNAP);
    Failure failure;
    if (closed.loose || solid_check(&closed).flaw != FLAW_INTERSECTION_SOLIDS ||
        !attempt(unite, &closed, &failure))
        return;
    *loose = shells[solid->shells.count];
    *solid = closed;
}

Rounded round_polygons(const Mesh *mesh, bool as_given, bool wants_bodies)
{
    Rounded rounded = {0};
    if (!wants_bodies) {
        add_rest(&rounded, mesh);
        return rounded;
    }
    Solid solid = bodies_of(mesh);
    if (!as_given)
        solid_merge(&solid, say_the_same);
    rounded.embodied = is_embodied(&solid);
    rounded.flaw = rounded.embodied ? NULL : solid.loose ? "it is not closed" : "it faces inward";
    Mesh set_aside = {0};
    if (!as_given && rounded.embodied && solid.shells.count > 1)
        unite_overlapping(&solid, &set_aside);
    Mesh *shells = faces_by_shell(&solid), *loose = &shells[solid.shells.count];
    mesh_append(loose, &set_aside);
    for (int i = 0; i < solid.shells.count; i++) {
        const Hull *shell = &solid.shells.items[i];
        if (shell->volume <= 0)
            mesh_append(shell->around == LOOSE ? loose : &shells[shell->around], &shells[i]);
    }
    for (int i = 0; i < solid.shells.count; i++)
        if (solid.shells.items[i].volume > 0)
            add_body(&rounded, &shells[i], as_given);
    if (loose->count)
        add_rest(&rounded, loose);
    return rounded;
}
