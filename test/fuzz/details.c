/* The operations for detail, one after another, each on all that the last one made. */
#include "harness/outline.h"

#include "geometry/bearing.h"
#include "geometry/transform.h"
#include "modelling/faces/edges.h"
#include "modelling/faces/extrude.h"
#include "modelling/faces/loft.h"
#include "modelling/faces/points.h"
#include "modelling/faces/rhythm.h"
#include "modelling/faces/smooth.h"
#include "modelling/faces/sweep.h"
#include "modelling/faces/wrap.h"
#include "modelling/plans/areas.h"
#include "modelling/plans/openings.h"

enum { STEPS = 4, STEP_BYTES = 5, MOST_FACES = 300 };

typedef enum Operation {
    EDGES,
    OUTLINE,
    CORNERS,
    SWEEP,
    RHYTHM,
    AREAS,
    ARCH,
    FIGURE,
    LOFT,
    LATHE,
    EXTRUDE,
    MERGE,
    LOFT_THROUGH,
    SMOOTH,
    WRAP,
    TURN_SCOPE,
    OPERATIONS
} Operation;

static void on_face(Mesh *out, const Face *face, Operation operation, Vec3 n, uint8_t choice)
{
    const char *names[] = {"A", "B", choice & 2 ? "A" : "C"};
    const Piece pieces[] = {{greater(n.x, 1), 0}, {0, n.y}, {n.z, 0}};
    const Vec2 figure[] = {{0, 0}, {n.x, n.y}, {n.z, 0}, {0, 0}};
    const CrossSection sections[] = {{0, 1, 0}, {n.x, n.y, choice / 50.0}, {n.z, choice & 1, 0}};
    int first = out->count;
    switch (operation) {
    case EDGES: add_edges(out, face, "R"); break;
    case OUTLINE: add_outlines(out, face, "R"); break;
    case CORNERS: points_at_corners(out, face); break;
    case SWEEP: sweep(out, face, figure, 3 + choice % 2, "R"); break;
    case RHYTHM: {
        Rhythm rhythm = rhythm_along(lesser(face_scope(face).size.x, 100), pieces, names, 3);
        slice(out, face, choice & 1, rhythm.pieces, rhythm.names, rhythm.count, "R");
        break;
    }
    case AREAS: slice(out, face, AXIS_X, widths_for_areas(face, pieces, 3), names, 3, "R"); break;
    case ARCH:
        cut_arch(out, face, choice & 1 ? NAN : n.x, choice / 16, parting_for(face, "R", "In", "Out"));
        break;
    case FIGURE: cut_outline(out, face, figure, 4, parting_for(face, "R", "In", "Out")); break;
    case LOFT: loft(out, face, sections, 3, "R"); break;
    case LATHE: lathe(out, face, sections, 3, choice / 16, "R"); break;
    default:
        extrude(out, face, vec3_scale(face->normal, lesser(n.x, 1e4)), "R");
        name_walls(out, first, face);
    }
}

static void on_mesh(Mesh *out, const Mesh *mesh, Operation operation, Vec3 n)
{
    Scope scope = mesh_scope(mesh);
    Transform turn = transform_rotation(&scope, (Vec3){0}, n);
    switch (operation) {
    case MERGE: merge(out, mesh); break;
    case LOFT_THROUGH: loft_through(out, mesh, "R"); break;
    case SMOOTH: smooth_by_angle(out, mesh, n.x); break;
    case WRAP: wrap_uvs(out, mesh, (Vec2){clamped(n.x, EPSILON, 1e9), clamped(n.y, EPSILON, 1e9)}); break;
    default: mesh_append(out, mesh); mesh_set_axes(out, 0, axes_moved(&(Axes){scope.x, scope.z}, &turn));
    }
}

void fuzz(const char *data, size_t size)
{
    Reader in = {data, data + size, "input"};
    const uint8_t *step = (const uint8_t *)reader_take(&in, STEPS * STEP_BYTES);
    Mesh mesh = read_outline(&in);
    for (int i = 0; i < STEPS && mesh.count; i++, step += STEP_BYTES) {
        Operation operation = step[0] % OPERATIONS;
        Vec3 n = {number(step[1]), number(step[2]), number(step[3])};
        Mesh out = {0};
        if (operation >= MERGE)
            on_mesh(&out, &mesh, operation, n);
        for (int k = 0; operation < MERGE && k < mesh.count && out.count <= MOST_FACES; k++)
            on_face(&out, &mesh.faces[k], operation, n, step[4]);
        if (!in_range(&out) || out.count > MOST_FACES) /* the server fails the rule, or it would be slow */
            return;
        use_mesh(&out);
        mesh = out;
    }
}
