#include "modelling/faces/smooth.h"

#include "geometry/weld.h"

bool is_surface(const Face *face)
{
    return face->form == FORM_POLYGON && face->normal.z > EPSILON;
}

/* Normals are weighted by the angle at each corner, so that how a surface is cut up does not matter (Thürmer
 * and Wüthrich, 1998). */
static const double *corner_angles(const Face *face)
{
    Vec3 *arriving = NEW_ARRAY(Vec3, face->count);
    double *angles = NEW_ARRAY(double, face->count);
    each_edge (a, b, face)
        arriving[b] = vec3_sub(face->points[b], face->points[a]);
    each_edge (a, b, face)
        angles[a] = M_PI - atan2(vec3_dot(vec3_cross(arriving[a], arriving[b]), face->normal),
                                 vec3_dot(arriving[a], arriving[b]));
    return angles;
}

static void add_normals(Vec3 *sums, const int *numbers, const Face *face)
{
    const double *angles = corner_angles(face);
    for (int i = 0; i < face->count; i++)
        sums[numbers[i]] = vec3_step(sums[numbers[i]], face->normal, angles[i]);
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

/* One polygon's corner, in the list of those at its point. */
typedef struct Meeting {
    const Vec3 *normal;
    double angle;
    int point, next; /* next: a meeting's number plus one */
} Meeting;

void smooth_by_angle(Mesh *out, const Mesh *in, double degrees)
{
    if (degrees < 0 || degrees > 180)
        refuse(FAULT_VALUE, "the angle must be from 0 to 180 degrees, not %g", degrees);
    Weld weld = weld_begin(in->count, EPSILON);
    SEQ(Meeting) meetings = {0};
    SEQ(int) heads = {0};
    each_face (face, in) {
        const double *angles = face->form == FORM_POLYGON ? corner_angles(face) : NULL;
        for (int i = 0; angles && i < face->count; i++) {
            int point = weld_add(&weld, face->points[i]);
            if (point == heads.count)
                seq_push(heads, 0);
            seq_push(meetings, (Meeting){&face->normal, angles[i], point, heads.items[point]});
            heads.items[point] = meetings.count;
        }
    }
    double least = cos(to_radians(degrees)) - EPSILON;
    const Meeting *own = meetings.items;
    mesh_reserve(out, in->count);
    each_face (face, in) {
        Face *smooth = mesh_add(out, face);
        if (face->form != FORM_POLYGON)
            continue;
        poll_host();
        Vec3 *normals = NEW_ARRAY(Vec3, face->count);
        bool bent = false;
        for (int i = 0; i < face->count; i++, own++) {
            Vec3 sum = {0};
            for (int other = heads.items[own->point]; other; other = meetings.items[other - 1].next)
                if (vec3_dot(*meetings.items[other - 1].normal, face->normal) >= least)
                    sum = vec3_step(sum, *meetings.items[other - 1].normal, meetings.items[other - 1].angle);
            normals[i] = vec3_length(sum) < EPSILON ? face->normal : vec3_unit(sum, face->normal);
            bent |= vec3_distance(normals[i], face->normal) > 1e-4;
        }
        if (bent || face->corners)
            face_edit_corners(smooth)->normals = bent ? normals : NULL;
    }
}
