#include "modelling/plans/outlines.h"

#include "geometry/planar/boundary.h"
#include "geometry/planar/load.h"

void fill_ring(Mesh *out, const Face *face)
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

void level_at(Mesh *out, const Face *face, double z)
{
    if (face->form == FORM_INSTANCE || !vec3_in_range((Vec3){0, 0, z}))
        refuse(FAULT_VALUE, "this cannot be laid flat at a height of %g", z);
    if (face->form == FORM_POLYGON && fabs(face->normal.z) < EPSILON)
        return;
    Face level = face->normal.z < 0 ? face_reversed(face) : *face;
    Vec3 *points = COPY(Vec3, level.points, level.count);
    for (int i = 0; i < level.count; i++)
        points[i].z = z;
    level.points = points;
    face_orient(&level, UP);
    mesh_add(out, &level);
}

void remove_slivers(Mesh *out, const Face *face, double width)
{
    if (face->form != FORM_POLYGON || width <= 0) {
        mesh_add(out, face);
        return;
    }
    Scope scope = face_scope(face);
    const Planar *whole = planar_valid(planar_of_face(face, &scope));
    const Planar *wide = planar_mitred(planar_mitred(whole, -width / 2), width / 2);
    if (fabs(planar_area(whole) - planar_area(wide)) < 1e-4)
        mesh_add(out, face);
    else
        planar_to_faces(out, wide, &scope, face);
}

void add_extent(Mesh *out, const Mesh *in, double margin)
{
    Bounds tight = mesh_bounds(in), box = bounds_grown(tight, margin);
    if (box.high.x - box.low.x < EPSILON || box.high.y - box.low.y < EPSILON)
        return;
    Vec3 *corners = NEW_ARRAY(Vec3, 4);
    for (int i = 0; i < 4; i++)
        corners[i] =
            (Vec3){i == 1 || i == 2 ? box.high.x : box.low.x, i >= 2 ? box.high.y : box.low.y, tight.low.z};
    Face rectangle = face_offshoot(in->faces, corners, 4);
    rectangle.x = EAST;
    mesh_add(out, &rectangle);
}
