/*
 * Pieces of one plane are merged before they are rounded, since it is their needless corners that rounding
 * pushes across edges. A body that is invalid even so is tried with the polygons at fault in triangles, with
 * its smallest details welded away, and shifted by under half a step, so that other corners round up.
 */
#include "formats/cityjson/rounding.h"

#include "analysis/objects/bodies.h"
#include "geometry/measure.h"
#include "geometry/planar/tidy.h"
#include "geometry/solid/boolean.h"
#include "geometry/solid/validity.h"
#include "geometry/transform.h"

/* Millimetres. Without it, the copies of a corner at exactly half a millimetre could round apart. */
#define OFF_TIES 0.00123

/* Welds points that are one step apart, which a validator that snaps at a millimetre may take for one. */
#define NEIGHBOURS (1.01 * SNAP)

#define SLIVER_WIDTH 0.015 /* metres, on average */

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

static const Mesh *moved_to_grid(const Mesh *polygons)
{
    Mesh *moved = NEW(Mesh);
    mesh_append(moved, polygons);
    each_face_from (face, moved, 0) {
        Vec3 *points = NEW_ARRAY(Vec3, face->count);
        for (int i = 0; i < face->count; i++)
            points[i] =
                (Vec3){on_grid(face->points[i].x), on_grid(face->points[i].y), on_grid(face->points[i].z)};
        face->points = points;
    }
    return moved;
}

/* Surfaces that need not close are only welded: mending would give a thin triangle corners that fold it. */
typedef Solid Joining(const Mesh *polygons, double tolerance);

static Solid snapped(const Mesh *polygons, Joining *join, double tolerance)
{
    return join(moved_to_grid(polygons), tolerance);
}

/* So narrow that its plane is anyone's guess once it is rounded. Level ones and upright quadrilaterals stay
 * flat. */
static bool is_sliver(const Face *face)
{
    double rise = fabs(face->normal.z);
    return face->count > 3 && rise < 1 - EPSILON * EPSILON && (face->count > 4 || rise > EPSILON) &&
           2 * face_area(face) < SLIVER_WIDTH * face_length(face);
}

static bool has_slivers(const Mesh *polygons)
{
    each_face (face, polygons)
        if (is_sliver(face))
            return true;
    return false;
}

/* As snapped(), but a sliver goes as its triangles, and so does a polygon that would fold or cross itself. */
static Solid snapped_soundly(const Mesh *polygons, Joining *join, double tolerance)
{
    const Mesh *moved = moved_to_grid(polygons);
    Solid solid = join(moved, tolerance);
    const Flaw *flaws = polygon_flaws(&solid);
    bool *spoilt = NEW_ZEROED(bool, polygons->count), any = has_slivers(polygons);
    for (int i = 0; i < solid.facets.count; i++)
        if (flaws[i])
            any = spoilt[solid.facets.items[i].source - moved->faces] = true;
    if (!any)
        return solid;
    Mesh split = {0};
    for (int i = 0; i < polygons->count; i++)
        if (spoilt[i] || is_sliver(&polygons->faces[i]))
            split_into_triangles(&split, &polygons->faces[i]);
        else
            mesh_add(&split, &polygons->faces[i]);
    return snapped(&split, join, tolerance);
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

static void add_rest(Rounded *rounded, const Mesh *polygons, bool as_given)
{
    Solid solid = as_given ? snapped(polygons, solid_welded, SNAP)
                           : snapped_soundly(polygons, solid_welded, NEIGHBOURS);
    solid_mesh(&rounded->rest, &solid);
}

static Mesh shifted(const Mesh *polygons, Vec3 shift)
{
    Mesh moved = {0};
    each_face (face, polygons) {
        Face copy = face_translated(face, shift);
        mesh_add(&moved, &copy);
    }
    return moved;
}

/* Returns the first flaw if no way of rounding gives a valid solid. */
static Verdict add_valid_body(Rounded *rounded, const Mesh *closed)
{
    static const double tolerances[] = {NEIGHBOURS, 2.5 * SNAP, 5 * SNAP, 10 * SNAP};
    static const Vec3 shifts[] = {
        {0}, {0.3, -0.2, 0.4}, {-0.4, 0.3, -0.2}, {0.2, 0.4, -0.4}, {-0.2, -0.4, 0.2}};
    Solid solid = (has_slivers(closed) ? snapped_soundly : snapped)(closed, solid_of, NEIGHBOURS);
    Verdict first = add_bodies(rounded, &solid, true);
    for (int i = 0; first.flaw && i < COUNT_OF(shifts); i++)
        for (int k = 0; k < COUNT_OF(tolerances); k++) {
            ArenaMark mark = arena_mark(current_arena);
            Mesh moved = shifted(closed, vec3_scale(shifts[i], SNAP));
            solid = snapped_soundly(&moved, solid_of, tolerances[k]);
            if (!add_bodies(rounded, &solid, true).flaw)
                return (Verdict){0};
            arena_release(current_arena, mark);
        }
    return first;
}

static void add_body(Rounded *rounded, const Mesh *closed, bool as_given)
{
    Solid given = as_given ? snapped(closed, solid_of, SNAP) : (Solid){0};
    Verdict verdict = as_given ? add_bodies(rounded, &given, false) : add_valid_body(rounded, closed);
    if (!verdict.flaw)
        return;
    verdict.from.x = NAN; /* it is not where the user would look */
    rounded->flaw = verdict_text(verdict);
    rounded->embodied = false;
    add_rest(rounded, closed, as_given);
}

/* Adds the solid's bodies, and to the rest its loose facets and `aside`. */
static Rounded rounded_from(const Solid *solid, const Mesh *aside, bool embodied, bool as_given)
{
    Rounded rounded = {.embodied = embodied};
    rounded.flaw = embodied ? NULL : solid->loose ? "it is not closed" : "it faces inward";
    Mesh *shells = faces_by_shell(solid), *loose = &shells[solid->shells.count];
    mesh_append(loose, aside);
    for (int i = 0; i < solid->shells.count; i++) {
        const Hull *shell = &solid->shells.items[i];
        if (is_film(shell) || shell->volume < 0)
            mesh_append(is_film(shell) || shell->around == LOOSE ? loose : &shells[shell->around],
                        &shells[i]);
    }
    for (int i = 0; i < solid->shells.count; i++)
        if (!is_film(&solid->shells.items[i]) && solid->shells.items[i].volume > 0)
            add_body(&rounded, &shells[i], as_given);
    if (loose->count)
        add_rest(&rounded, loose, as_given);
    return rounded;
}

/* By however little: rounding can push one wall into another that it touched. */
static bool bodies_overlap(const Rounded *rounded)
{
    Mesh *all = NEW(Mesh);
    each_item (body, rounded->bodies)
        each_item (shell, *body)
            mesh_append(all, shell);
    Solid solid = solid_of(all, EPSILON);
    return solid_check(&solid).flaw != FLAW_NONE;
}

static void unite(void *argument)
{
    Solid *solid = argument;
    *solid = solids_united(solid, 1);
    solid_merge(solid, say_the_same);
}

/* Parts of a building may touch, but not overlap. Those that cannot be united stay as they are. */
static Rounded united_or(Rounded apart, const Solid *solid)
{
    Mesh *shells = faces_by_shell(solid), *bodies = NEW(Mesh), *aside = &shells[solid->shells.count];
    for (int i = 0; i < solid->shells.count; i++)
        mesh_append(is_film(&solid->shells.items[i]) ? aside : bodies, &shells[i]);
    Solid closed = solid_of(bodies, SNAP);
    Failure failure;
    if (closed.loose || !attempt(unite, &closed, &failure))
        return apart;
    Rounded united = rounded_from(&closed, aside, true, false);
    return united.embodied ? united : apart;
}

static Rounded merged_and_rounded(Solid *solid)
{
    solid_merge(solid, say_the_same);
    Rounded rounded = rounded_from(solid, &(Mesh){0}, is_embodied(solid), false);
    bool overlap = rounded.embodied && rounded.bodies.count > 1 && bodies_overlap(&rounded);
    return overlap ? united_or(rounded, solid) : rounded;
}

Rounded round_polygons(const Mesh *mesh, bool as_given, bool wants_bodies)
{
    Rounded rounded = {0};
    if (!wants_bodies) {
        add_rest(&rounded, mesh, as_given);
        return rounded;
    }
    Solid solid = bodies_of(mesh);
    if (as_given)
        return rounded_from(&solid, &(Mesh){0}, is_embodied(&solid), true);
    rounded = merged_and_rounded(&solid);
    if (rounded.embodied || solid.tolerance == SNAP)
        return rounded;
    /* Merging has kept a detail of under a millimetre, which welding first would have closed. */
    solid = solid_of(mesh, SNAP);
    Rounded again = merged_and_rounded(&solid);
    return again.embodied ? again : rounded;
}
