#include "modelling/faces/smooth.h"

#include "geometry/weld.h"

bool is_surface(const Face *face)
{
    return face->form == FORM_POLYGON && face->normal.z > EPSILON;
}

/* Weights by the angle at each corner, so that how a surface is cut up does not matter (Thürmer and Wüthrich,
 * 1998). */
static void add_normals(Vec3 *sums, const int *numbers, const Face *face)
{
    Vec3 *arriving = NEW_ARRAY(Vec3, face->count);
    each_edge (a, b, face)
        arriving[b] = vec3_sub(face->points[b], face->points[a]);
    each_edge (a, b, face) {
        double turn = atan2(vec3_dot(vec3_cross(arriving[a], arriving[b]), face->normal),
                            vec3_dot(arriving[a], arriving[b]));
        sums[numbers[a]] = vec3_step(sums[numbers[a]], face->normal, M_PI - turn);
    }
}

void smooth_surface(Mesh *out, const Mesh *in, Mapping mapping)
{
    Weld weld = weld_begin(in->count, EPSILON);
    SEQ(int) numbers = {0};
    each_face (face, in)
        for (int i = 0; is_surface(face) && i < face->count; i++)
            seq_push(numbers, weld_add(&weld, face->points[i]));

    Vec3 *sums = NEW_ZEROED(Vec3, weld.points.count);
    const int *number = numbers.items;
    each_face (face, in)
        if (is_surface(face)) {
            add_normals(sums, number, face);
            number += face->count;
        }

    const Mapping *shared = COPY(Mapping, &mapping, 1);
    number = numbers.items;
    mesh_reserve(out, in->count);
    each_face (face, in) {
        Face *smooth = mesh_add(out, face);
        if (!is_surface(face))
            continue;
        Vec3 *points = NEW_ARRAY(Vec3, face->count), *normals = NEW_ARRAY(Vec3, face->count);
        for (int i = 0; i < face->count; i++, number++) {
            points[i] = weld.points.items[*number];
            normals[i] = vec3_unit(sums[*number], face->normal);
        }
        smooth->points = points;
        smooth->mapping = shared;
        Corners *corners = face_edit_corners(smooth);
        corners->normals = normals;
        corners->uvs = NULL;
    }
}
