#include "modelling/roofs/dormer.h"

#include "geometry/measure.h"
#include "geometry/solid/solid.h"

static void add_part(Mesh *out, const Face *face, const Vec3 *points, int count, const Tag *tags)
{
    Face part = face_offshoot(face, COPY(Vec3, points, count), count);
    mesh_add(out, &part)->tags = tags;
}

static void add_corner(Mesh *out, const Face *face, Vec3 a, Vec3 b, Vec3 c)
{
    Face corner = face_piece(face, COPY(Vec3, ((Vec3[]){a, b, c}), 3), 3);
    mesh_add(out, &corner);
}

/* By its area alone, a rectangle that lacks a centimetre of one corner would pass, and leave a gap. */
static bool fills_its_box(const Face *face, const Scope *box)
{
    int corners = 0;
    for (int i = 0; i < face->count; i++) {
        Vec3 p = scope_to_local(box, face->points[i]);
        if (lesser(p.x, box->size.x - p.x) < SNAP && lesser(p.y, box->size.y - p.y) < SNAP)
            corners |= 1 << ((p.x > box->size.x / 2) + 2 * (p.y > box->size.y / 2));
    }
    return corners == 15 && face_area(face) >= box->size.x * box->size.y * (1 - 1e-4);
}

void add_dormer(Mesh *out, const Face *face, double degrees, const char *rule)
{
    Scope box = face_scope(face);
    double wide = box.size.x, high = box.size.y * box.y.z;
    if (face->form != FORM_POLYGON || face->normal.z < 0.01 || fabs(box.x.z) > EPSILON || high < 0.01 ||
        !fills_its_box(face, &box))
        refuse(FAULT_VALUE, "a dormer needs a rectangle of a slope, with a level foot");
    if (!(degrees >= 1 && degrees <= 89.9))
        refuse(FAULT_VALUE, "a dormer's angle must be from 1 to 89.9 degrees, not %g", degrees);
    double eaves = high - lesser(wide / 2 * tan(to_radians(degrees)), high / 2);
    Vec3 foot[2], top[2], front[2], back[2];
    for (int side = 0; side < 2; side++) {
        foot[side] = vec3_step(box.origin, box.x, side * wide);
        top[side] = vec3_step(foot[side], box.y, box.size.y);
        front[side] = vec3_step(foot[side], UP, eaves);
        back[side] = vec3_lerp(foot[side], top[side], eaves / high);
    }
    Vec3 peak = vec3_step(vec3_lerp(foot[0], foot[1], 0.5), UP, high), end = vec3_lerp(top[0], top[1], 0.5);
    Tagger tagger = TAGGER(face->tags, rule, "Front", "Cheek", "Cap");
    const Tag *cheek = tagger_give(&tagger, "Cheek"), *cap = tagger_give(&tagger, "Cap");
    add_part(out, face, (Vec3[]){foot[0], foot[1], front[1], peak, front[0]}, 5,
             tagger_give(&tagger, "Front"));
    add_part(out, face, (Vec3[]){foot[0], front[0], back[0]}, 3, cheek);
    add_part(out, face, (Vec3[]){foot[1], back[1], front[1]}, 3, cheek);
    add_part(out, face, (Vec3[]){front[0], peak, end, back[0]}, 4, cap);
    add_part(out, face, (Vec3[]){front[1], back[1], end, peak}, 4, cap);
    add_corner(out, face, back[0], end, top[0]);
    add_corner(out, face, back[1], top[1], end);
}
