/* The kernel's operations, one after another, on an outline that loading has made sound. */
#include "harness/outline.h"

#include "modelling/faces/extrude.h"
#include "analysis/sight/frontage.h"
#include "analysis/sight/hidden.h"
#include "geometry/measure.h"
#include "modelling/faces/points.h"
#include "modelling/faces/primitive.h"
#include "modelling/roofs/roof.h"
#include "modelling/plans/setback.h"
#include "modelling/faces/slice.h"
#include "modelling/faces/smooth.h"
#include "modelling/streets/span.h"
#include "modelling/plans/subdivide.h"
#include "modelling/terrain/surface.h"
#include "modelling/faces/taper.h"
#include "geometry/planar/tidy.h"
#include "geometry/transform.h"
#include "geometry/uv.h"
#include "modelling/streets/widen.h"
#include "modelling/cracks/cracks.h"

enum { STEPS = 3, STEP_BYTES = 6, MOST_FACES = 500 };

/* Those up to TRIANGULATE only part a polygon, so they keep its area. */
typedef enum Operation {
    SLICE,
    REPEAT,
    SETBACK,
    CUT_OUT,
    INNER_RECTANGLE,
    SUBDIVIDE,
    TO_AREA,
    CRACK,
    TRIANGULATE,
    OFFSET,
    EXTRUDE,
    TAPER,
    ROOF,
    CLEANUP,
    FLATTEN,
    WIDEN,
    ALONG,
    SCATTER,
    SOLID,
    TURN,
    SCALE,
    HIDE,
    DRAPE,
    SMOOTH,
    SPAN,
    FRONT,
    OPERATIONS
} Operation;

static void build_roof(Mesh *out, const Face *face, const uint8_t *b)
{
    Roof roof = {b[0] % (ROOF_VAULT + 1),
                 b[0] & 64 ? NAN : number(b[1]),
                 b[0] & 64 ? number(b[1]) : NAN,
                 b[0] & 128 ? number(b[2]) : 0,
                 b[3] & 1 ? number(b[3]) : NAN,
                 NAN,
                 15};
    roof_build(out, face, &roof, "R");
}

static void crack(Mesh *out, const Face *face, const uint8_t *b)
{
    CrackStyle style = crack_preset((const char *[]){"mud", "concrete", "glass"}[b[0] % 3]);
    Vec3 origin = vec3_add(face->points[0], (Vec3){number(b[1]), number(b[2]), 0});
    style.rows = style.columns = 1 + b[0] / 32;
    crack_face(out, face, style, b[3] & 1 && vec3_in_range(origin) ? &origin : NULL, b[3], "R");
}

static void part(Mesh *out, const Face *face, Operation operation, const uint8_t *b)
{
    Vec3 n = {number(b[0]), number(b[1]), number(b[2])};
    Parting parting = parting_for(face, "R", "In", "Out");
    switch (operation) {
    case SLICE:
        slice(out, face, b[3] & 1, (Piece[]){{n.x, 0}, {0, n.y}, {n.z, 0}}, (const char *[]){"A", "B", "C"},
              3, "R");
        break;
    case REPEAT: slice_evenly(out, face, b[3] & 1, greater(n.x, face_length(face) / 200), "A", "R"); break;
    case SETBACK:
        setback(out, face, depths_by_side(face, (double[]){n.x, n.y, n.z, number(b[3])}), parting);
        break;
    case CUT_OUT: cut_out(out, face, b[3] % 12, (Vec2){n.x, n.y}, parting); break;
    case INNER_RECTANGLE: inner_rectangle(out, face, parting); break;
    case SUBDIVIDE:
        subdivide(out, face, (Subdivision){greater(n.x, face_area(face) / 50), n.y, b[2] / 250.0, b[3]}, "R");
        break;
    case TO_AREA: setback_to_area(out, face, n.x, parting); break;
    case CRACK: crack(out, face, b); break;
    case TRIANGULATE: split_into_triangles(out, face); break;
    default: offset(out, face, b[3] & 1 ? -n.x : n.x, parting);
    }
}

static void shape(Mesh *out, const Face *face, Operation operation, const uint8_t *b)
{
    Vec3 n = {number(b[0]), number(b[1]), number(b[2])};
    Mesh own = mesh_of(face);
    Scope scope = operation == SOLID ? box_on_face(face, n) : face_scope(face);
    switch (operation) {
    case EXTRUDE: extrude(out, face, b[3] & 1 ? n : vec3_scale(face->normal, n.x), "R"); break;
    case TAPER: extrude_taper(out, face, n.x, b[3] & 1 ? -n.y : n.y, "R"); break;
    case ROOF: build_roof(out, face, b); break;
    case CLEANUP: cleanup(out, face, n.x); break;
    case FLATTEN: flatten(out, &own, n.x); break;
    case WIDEN: widen(out, &own, n.x, &(Mesh){0}); break;
    case ALONG: points_along(out, face, greater(n.x, face_length(face) / 200), n.y, b[3] % 4); break;
    case SCATTER: points_scattered(out, face, lesser(n.x, 100), n.y, b[3]); break;
    case SOLID: add_primitive(out, face, &scope, b[3] % 4, b[3] / 16, "R"); break;
    default: {
        Transform transform =
            (operation == TURN ? transform_rotation : transform_scaling)(&scope, (Vec3){0}, n);
        Face moved = face_transformed(face, &transform);
        mesh_add(out, &moved);
    }
    }
}

typedef struct Terrain {
    Surface surface;
    GroundFacets facets;
} Terrain;

static GroundFacets all_facets(Surface *surface, Ring over)
{
    return ((const Terrain *)surface)->facets;
}

static double sea_level(Surface *surface, Vec3 point)
{
    return 0;
}

static void stand_on(Mesh *out, const Face *face, const Mesh *ground, const uint8_t *b)
{
    Terrain terrain = {{.facets = all_facets, .nearest = sea_level}, {0}};
    each_face (part, ground)
        facets_add(&terrain.facets, part);
    Face level = place_level(&terrain.surface, face), placed = place_points(&terrain.surface, face);
    drape(out, &terrain.surface, face, number(b[0]));
    mesh_add(out, &level);
    mesh_add(out, &placed);
}

static void hide(Mesh *out, const Face *face, const Mesh *others, double reach)
{
    Sight sight = sight_along_normal(face, reach);
    Mesh covers = {0};
    each_face (other, others) {
        face_distance(face, other, reach);
        Ring slab = other->form == FORM_POLYGON ? sight_slab(&sight, other, 0, false) : (Ring){0};
        if (slab.count >= 3)
            mesh_add(&covers, &(Face){.points = slab.points, .count = slab.count, .rings = 1, .normal = UP});
    }
    cut_hidden(out, face, &sight, &covers, "R");
}

static Mesh all_lines(const Spanning *spanning, Vec3 point)
{
    return *(const Mesh *)spanning->data;
}

static double valley(const Spanning *spanning, Vec3 point)
{
    return fabs(fmod(point.x, 20));
}

/* For these, the face's own mesh is its surroundings. */
static void relate(Mesh *out, const Face *face, Mesh *mesh, Operation operation, const uint8_t *b)
{
    double reach = clamped(number(b[1]), 0.1, 1000);
    if (operation == DRAPE)
        stand_on(out, face, mesh, b);
    else if (operation == SMOOTH)
        smooth_surface(out, mesh, mapping_stretched(face));
    else if (operation == HIDE && face->form == FORM_POLYGON)
        hide(out, face, mesh, reach);
    else if (operation == FRONT && face->form == FORM_POLYGON)
        face_fronting(face, mesh, reach, NEW_ARRAY(bool, face->count));
    else if (operation == SPAN && face->form == FORM_LINE) {
        Face deck = span_line(face, &(Spanning){all_lines, valley, number(b[0]), reach, mesh});
        mesh_add(out, &deck);
    }
}

static double area_along(const Mesh *mesh, Vec3 normal)
{
    return vec3_dot(mesh_area_vector(mesh), normal);
}

void fuzz(const char *data, size_t size)
{
    Reader in = {data, data + size, "input"};
    const uint8_t *step = (const uint8_t *)reader_take(&in, STEPS * STEP_BYTES);
    Mesh mesh = read_outline(&in);
    for (int i = 0; i < STEPS && mesh.count; i++, step += STEP_BYTES) {
        const Face *face = &mesh.faces[step[1] % mesh.count];
        Operation operation = step[0] % OPERATIONS;
        Mesh out = {0};
        if (operation >= HIDE)
            relate(&out, face, &mesh, operation, step + 2);
        else
            (operation <= OFFSET ? part : shape)(&out, face, operation, step + 2);
        if (!in_range(&out) || out.count > MOST_FACES) /* the server fails the rule, or it would be slow */
            return;
        if (operation <= TRIANGULATE && i == 0)
            REQUIRE(fabs(area_along(&out, face->normal) - vec3_dot(face_area_vector(face), face->normal)) <
                    0.01);
        use_mesh(&out);
        mesh = out;
    }
}
