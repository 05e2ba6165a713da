/* A building as one box: along its largest wall, and as high as its roofs are on average. */
#include "formats/detail/detail.h"

#include "geometry/clip.h"
#include "geometry/measure.h"

enum { SAMPLES = 3, MAX_FACES = 2000 }; /* along each edge of the box; more faces are no one building */

/* No less than the distance, which is to its edges unless the point is straight above or below it. */
static double gap_to_face(const Face *face, Vec3 point)
{
    double least = INFINITY;
    if (fabs(face->normal.z) > 0.1 && face_covers(face, point))
        least = fabs(vec3_dot(face->normal, vec3_sub(point, face->points[0])) / face->normal.z);
    each_edge (a, b, face) {
        Vec3 edge = vec3_sub(face->points[b], face->points[a]), offset = vec3_sub(point, face->points[a]);
        double along = clamped(vec3_dot(offset, edge) / greater(vec3_dot(edge, edge), 1e-100), 0, 1);
        least = lesser(least, vec3_length(vec3_step(offset, edge, -along)));
    }
    return least;
}

/* How far the mesh and the box's top stray from each other, at its corners and at samples of the top. */
static double error_of(const Mesh *mesh, const Scope *box, double enough)
{
    double error = 0;
    each_face (face, mesh)
        for (int i = 0; i < face->count; i++) {
            Vec3 at = scope_to_local(box, face->points[i]), size = box->size;
            double to_side = lesser(lesser(at.x, size.x - at.x), lesser(at.y, size.y - at.y));
            error =
                greater(error, at.z > size.z ? at.z - size.z : lesser(to_side, lesser(at.z, size.z - at.z)));
        }
    for (int i = 0; i < SAMPLES * SAMPLES && error <= enough; i++) {
        int column = i % SAMPLES, row = i / SAMPLES;
        Vec3 sample = scope_to_world(box, (Vec3){box->size.x * column / (SAMPLES - 1),
                                                 box->size.y * row / (SAMPLES - 1), box->size.z});
        double gap = INFINITY;
        for (int k = 0; k < mesh->count && gap > error; k++)
            gap = lesser(gap, gap_to_face(&mesh->faces[k], sample));
        error = greater(error, gap);
    }
    return error;
}

Mesh block_for(Scene *scene, const Mesh *mesh, double tolerance, double *error)
{
    Blend walls = {0}, roofs = {0};
    double heights = 0, largest = 0;
    Vec3 along = EAST;
    const Look *look = NULL;
    Color color = {0};
    if (mesh->count <= 6 || mesh->count > MAX_FACES)
        return *mesh;
    each_face (face, mesh) {
        if (face->form != FORM_POLYGON || face->look->color.a < 255)
            return *mesh;
        double area = face_area(face);
        if (face->look != look || (face->corners && face->corners->colors))
            color = face_seen_color(scene, face);
        look = face->corners && face->corners->colors ? NULL : face->look;
        if (face->normal.z > 0.1) {
            blend_add(&roofs, color, area * face->normal.z);
            heights += face_centre(face).z * area * face->normal.z;
        } else if (face->normal.z > -0.1) {
            blend_add(&walls, color, area);
            if (area > largest + EPSILON)
                largest = area, along = vec3_unit(vec3_cross(UP, face->normal), EAST);
        }
    }
    if (roofs.area == 0 || walls.area < 0.25 * roofs.area) /* a road or a field */
        return *mesh;
    Scope box = {mesh->faces->points[0], along, vec3_cross(UP, along), UP};
    Bounds bounds = NO_BOUNDS;
    each_face (face, mesh)
        for (int i = 0; i < face->count; i++)
            bounds = bounds_with(bounds, scope_to_local(&box, face->points[i]));
    box.origin = scope_to_world(&box, bounds.low);
    box.size = vec3_sub(bounds.high, bounds.low);
    box.size.z = heights / roofs.area - box.origin.z;
    double own = error_of(mesh, &box, tolerance);
    if (own > tolerance || box.size.z < EPSILON)
        return *mesh;
    *error = greater(*error, own);

    Face blank = {.normal = UP, .x = EAST, .look = &plain_look, .siblings = 1};
    Mesh out = {0};
    mesh_add_box(&out, &blank, box.origin,
                 (Vec3[]){vec3_scale(box.x, box.size.x), vec3_scale(box.y, box.size.y), {0, 0, box.size.z}});
    for (int i = 0; i < out.count; i++)
        face_edit_look(&out.faces[i])->color = blend_color(out.faces[i].normal.z > 0.5 ? &roofs : &walls);
    return out;
}
