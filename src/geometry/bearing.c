#include "geometry/bearing.h"

#include "geometry/uv.h"

static Aspect side_in_plan(double right, double back)
{
    return fabs(back) >= fabs(right) - EPSILON ? (back < 0 ? SIDE_FRONT : SIDE_BACK)
                                               : (right > 0 ? SIDE_RIGHT : SIDE_LEFT);
}

Aspect side_of_direction(const Scope *scope, Vec3 direction)
{
    double x = vec3_dot(direction, scope->x), y = vec3_dot(direction, scope->y),
           z = vec3_dot(direction, scope->z);
    if (fabs(z) >= hypot(x, y) - EPSILON)
        return z > 0 ? SIDE_TOP : SIDE_BOTTOM;
    return side_in_plan(x, y);
}

Aspect side_of_edge(const Face *face, Vec3 way)
{
    return side_in_plan(vec3_dot(way, vec3_cross(face->normal, face->x)), -vec3_dot(way, face->x));
}

int face_front_edge(const Face *face)
{
    int best = 0;
    double longest = 0;
    each_edge (a, b, face) {
        Vec3 way = vec3_sub(face->points[b], face->points[a]);
        if (a_ring == 0 && side_of_edge(face, way) == SIDE_FRONT && vec3_length(way) > longest + EPSILON)
            best = a, longest = vec3_length(way);
    }
    return best;
}

Aspect face_side(const Face *face)
{
    if (face->bearing && face->bearing->wall >= 0)
        return face->bearing->side;
    if (face_is_level(face))
        return face->normal.z > 0 ? SIDE_TOP : SIDE_BOTTOM;
    return side_in_plan(face->normal.x, face->normal.y);
}

static bool is_wall(const Face *face)
{
    return face->form == FORM_LINE || (face->form == FORM_POLYGON && !face_is_level(face));
}

void name_walls(Mesh *mesh, int first, const Face *plan)
{
    bool edge = plan->form == FORM_LINE && plan->count == 2 && plan->bearing && plan->bearing->wall >= 0;
    if (edge || !face_is_level(plan) || plan->form == FORM_INSTANCE)
        return;
    Bearing *bearings = NEW_ARRAY(Bearing, mesh->count - first);
    Vec3 y = vec3_cross(UP, plan->x);
    int count = 0, start = 0, shell = plan->rings > 1 ? ring_end(plan, 0) : mesh->count;
    double longest = 0;
    each_face_from (face, mesh, first) {
        if (!is_wall(face))
            continue;
        Aspect side = side_in_plan(vec3_dot(face->x, y), -vec3_dot(face->x, plan->x));
        Vec3 foot = vec3_sub(face->points[1], face->points[0]);
        double length = side == SIDE_FRONT && count < shell ? fabs(vec3_dot(foot, face->x)) : 0;
        if (length > longest + EPSILON)
            start = count, longest = length;
        bearings[count] = (Bearing){face_axes(face), count, side};
        face->bearing = &bearings[count++];
    }
    shell = shell < count ? shell : count;
    for (int i = 0; i < shell; i++)
        bearings[i].wall = (i + shell - start) % shell;
}

Vec3 face_longest_way(const Face *face)
{
    Vec3 best = face->x;
    double longest = 0;
    each_edge (a, b, face) {
        Vec3 way = vec3_sub(face->points[b], face->points[a]);
        double length = vec3_length(vec3_cross(way, face->normal));
        if (length > longest + EPSILON && (face->form == FORM_POLYGON || (face->form == FORM_LINE && b > a)))
            best = vec3_unit(way, best), longest = length;
    }
    return best;
}

Axes axes_from(Vec3 x, Vec3 z)
{
    z = vec3_unit(z, UP);
    Vec3 y = vec3_cross(z, x);
    if (vec3_length(y) < EPSILON)
        refuse(FAULT_VALUE, "a scope's x and z must point different ways");
    return (Axes){vec3_cross(vec3_unit(y, y), z), z};
}

void face_set_axes(Face *face, const Axes *axes)
{
    Bearing bearing = face->bearing ? *face->bearing : (Bearing){.wall = -1};
    bearing.axes = axes;
    face->bearing = COPY(Bearing, &bearing, 1);
    Vec3 before = face->x;
    face->x = axes && axes_lie_in(axes, face) ? axes_from(axes->x, face->normal).x : face_level_x(face);
    if (face->mapping && !face->mapping->overhead) {
        Mapping *mapping = COPY(Mapping, face->mapping, 1);
        mapping->angle += face_angle_to(face, before);
        face->mapping = mapping;
    }
}

void mesh_set_axes(Mesh *mesh, int first, Axes axes)
{
    const Axes *shared = COPY(Axes, &axes, 1);
    each_face_from (face, mesh, first)
        if (face == mesh->faces + first || face->form != FORM_POLYGON || axes_lie_in(shared, face))
            face_set_axes(face, shared);
        else if (face_axes(face))
            face_set_axes(face, NULL);
}
