#include "geometry/measure.h"

double face_area(const Face *face)
{
    return vec3_length(face_area_vector(face));
}

double mesh_area(const Mesh *mesh)
{
    double area = 0;
    each_face (face, mesh)
        area += face_area(face);
    return area;
}

Vec3 mesh_area_vector(const Mesh *mesh)
{
    Vec3 sum = {0};
    each_face (face, mesh)
        sum = vec3_add(sum, face_area_vector(face));
    return sum;
}

double mesh_volume(const Mesh *mesh)
{
    double floor = mesh_bounds(mesh).low.z, volume = 0;
    each_face (face, mesh) {
        const Vec3 *p = face->points;
        if (face->form == FORM_POLYGON)
            each_edge (a, b, face)
                volume += vec3_cross(vec3_sub(p[a], p[0]), vec3_sub(p[b], p[0])).z / 2 *
                          ((p[0].z + p[a].z + p[b].z) / 3 - floor);
    }
    return volume;
}

Vec3 face_centre(const Face *face)
{
    const Vec3 *p = face->points;
    Vec3 sum = {0};
    double total = 0;
    if (face->form == FORM_POLYGON)
        each_edge (a, b, face) {
            Vec3 u = vec3_sub(p[a], p[0]), v = vec3_sub(p[b], p[0]);
            double weight = vec3_dot(vec3_cross(u, v), face->normal);
            sum = vec3_step(sum, vec3_add(u, v), weight / 3);
            total += weight;
        }
    if (fabs(total) < EPSILON * EPSILON) {
        sum = (Vec3){0};
        total = face->count;
        for (int i = 0; i < face->count; i++)
            sum = vec3_add(sum, vec3_sub(p[i], p[0]));
    }
    return vec3_step(p[0], sum, 1 / total);
}

double face_length(const Face *face)
{
    double length = 0;
    each_edge (a, b, face)
        if (face->form == FORM_POLYGON || (face->form == FORM_LINE && a < b))
            length += vec3_distance(face->points[a], face->points[b]);
    return length;
}
