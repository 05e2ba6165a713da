#include "modelling/faces/skin.h"

void add_facet(Mesh *out, const Face *parent, const Vec3 *corners, int count)
{
    Vec3 *points = NEW_ARRAY(Vec3, count);
    int kept = 0;
    for (int i = 0; i < count; i++)
        if (vec3_distance(corners[i], corners[(i + 1) % count]) > EPSILON)
            points[kept++] = corners[i];
    Face bare = {.points = points, .count = kept, .rings = 1};
    if (kept < 3 || vec3_length(face_area_vector(&bare)) < EPSILON)
        return;
    Face face = face_offshoot(parent, points, kept);
    face.index = parent->index, face.siblings = parent->siblings;
    if (kept == 4 && fabs(vec3_dot(face.normal, vec3_sub(points[1], points[0]))) > EPSILON) {
        add_facet(out, parent, points, 3);
        add_facet(out, parent, (Vec3[]){points[0], points[2], points[3]}, 3);
    } else {
        mesh_add(out, &face);
    }
}

void join_rings(Mesh *out, Face parent, const Vec3 *from, const Vec3 *to, int count)
{
    parent.siblings = count - 1;
    for (int i = 0; i + 1 < count; i++) {
        parent.index = i;
        add_facet(out, &parent, (Vec3[]){from[i], from[i + 1], to[i + 1], to[i]}, 4);
    }
}

void add_ends(Mesh *out, const Face *parent, const Vec3 *first, const Vec3 *last, int count)
{
    Vec3 *backward = NEW_ARRAY(Vec3, count);
    for (int i = 0; i < count; i++)
        backward[i] = first[count - 1 - i];
    add_facet(out, parent, backward, count);
    add_facet(out, parent, last, count);
}
