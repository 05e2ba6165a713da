#include "modelling/faces/primitive.h"

#include "geometry/bearing.h"
#include "geometry/measure.h"

/* A face that leans less than 15 degrees from upright is a wall. */
#define WALL_NORMAL_Z 0.2588

Scope box_on_face(const Face *face, Vec3 size)
{
    if (lesser(size.x, lesser(size.y, size.z)) < EPSILON)
        refuse(FAULT_VALUE, "each size must be above 0");
    const Axes *chosen = face_axes(face);
    Axes axes = chosen ? *chosen : (Axes){face_level_x(face), UP};
    Scope box = {.x = axes.x, .y = vec3_cross(axes.z, axes.x), .z = axes.z, .size = size};
    double upward = vec3_dot(face->normal, box.z);
    Vec3 corner = {-size.x / 2, -size.y / 2, 0};
    if (face->form == FORM_INSTANCE) {
        const Vec3 *p = face->points;
        box.origin = vec3_lerp(p[1], p[2], 0.5);
    } else if (face->form == FORM_POLYGON && fabs(upward) < WALL_NORMAL_Z) {
        Scope wall = face_scope(face);
        box.origin = scope_to_world(&wall, (Vec3){wall.size.x / 2, 0, 0});
        corner.y = -size.y;
    } else {
        box.origin = face_centre(face);
        corner.z = upward < 0 && face->form == FORM_POLYGON ? -size.z : 0;
    }
    box.origin = scope_to_world(&box, corner);
    return box;
}

Vec3 size_in_proportion(Vec3 wanted, Vec3 natural)
{
    double scale = INFINITY;
    scale = wanted.x != 0 ? lesser(scale, wanted.x / natural.x) : scale;
    scale = wanted.y != 0 ? lesser(scale, wanted.y / natural.y) : scale;
    scale = wanted.z != 0 ? lesser(scale, wanted.z / natural.z) : scale;
    Vec3 kept = vec3_scale(natural, isinf(scale) ? 1 : scale);
    return (Vec3){wanted.x != 0 ? wanted.x : kept.x, wanted.y != 0 ? wanted.y : kept.y,
                  wanted.z != 0 ? wanted.z : kept.z};
}

bool mesh_is_solid(const Mesh *mesh)
{
    if (mesh->count < 4)
        return false;
    double area = mesh_area(mesh);
    return vec3_length(mesh_area_vector(mesh)) < EPSILON * area && mesh_volume(mesh) > EPSILON * area;
}

void add_instance(Mesh *out, const Face *parent, const Scope *box, const char *model)
{
    Vec3 points[] = {box->origin, vec3_step(box->origin, box->x, box->size.x),
                     vec3_step(box->origin, box->y, box->size.y),
                     vec3_step(box->origin, box->z, box->size.z)};
    Face instance = face_piece(parent, COPY(Vec3, points, 4), 4);
    instance.form = FORM_INSTANCE;
    instance.model = model;
    instance.look = &plain_look;
    instance.mapping = NULL;
    face_orient(&instance, box->z);
    instance.x = box->x;
    mesh_add(out, &instance);
}

/* A level of a turned solid, in a box from -1 to 1 across and from 0 to 1 up. */
typedef struct Level {
    double radius, height;
    double outward, upward; /* its normal there */
} Level;

typedef struct Lathe {
    Mesh *out;
    const Face *parent;
    const Scope *box;
    Tagger tagger;
    int sides;
    const Vec2 *circle;
} Lathe;

static Vec3 turned_point(const Lathe *lathe, Level level, int side)
{
    Vec2 at = vec2_scale(lathe->circle[side % lathe->sides], level.radius);
    Vec3 size = lathe->box->size;
    return scope_to_world(lathe->box,
                          (Vec3){(at.x + 1) * size.x / 2, (at.y + 1) * size.y / 2, level.height * size.z});
}

static Vec3 turned_normal(const Lathe *lathe, Level level, int side)
{
    const Scope *box = lathe->box;
    Vec2 at = vec2_scale(lathe->circle[side % lathe->sides], 2 * level.outward);
    Vec3 normal = vec3_step(vec3_scale(box->x, at.x / box->size.x), box->y, at.y / box->size.y);
    return vec3_unit(vec3_step(normal, box->z, level.upward / box->size.z), UP);
}

static void add_cap(const Lathe *lathe, Level level, bool top)
{
    Vec3 *points = NEW_ARRAY(Vec3, lathe->sides);
    for (int i = 0; i < lathe->sides; i++)
        points[i] = turned_point(lathe, level, top ? i : lathe->sides - i);
    Face cap = face_offshoot(lathe->parent, points, lathe->sides);
    cap.tags = tagger_give(&lathe->tagger, top ? "Top" : "Bottom");
    mesh_add(lathe->out, &cap);
}

static void add_band(const Lathe *lathe, Level low, Level high)
{
    const Tag *tags = tagger_give(&lathe->tagger, "Side");
    for (int side = 0; side < lathe->sides; side++) {
        Vec3 *points = NEW_ARRAY(Vec3, 4), *normals = NEW_ARRAY(Vec3, 4);
        int count = 0;
        for (int corner = 0; corner < 4; corner++) {
            Level level = corner < 2 ? low : high;
            int around = side + (corner == 1 || corner == 2);
            if (level.radius > 0 || corner % 2 == 0) {
                points[count] = turned_point(lathe, level, around);
                normals[count++] = turned_normal(lathe, level, around);
            }
        }
        Face face = face_offshoot(lathe->parent, points, count);
        face.tags = tags;
        face_edit_corners(&face)->normals = normals;
        mesh_add(lathe->out, &face);
    }
}

static Level sphere_level(int level, int levels)
{
    double angle = M_PI * level / levels, radius = level % levels ? sin(angle) : 0;
    return (Level){radius, (1 - cos(angle)) / 2, radius, -2 * cos(angle)};
}

static void add_box(Mesh *out, const Face *parent, const Scope *box, const Tagger *tagger)
{
    Vec3 edges[] = {vec3_scale(box->x, box->size.x), vec3_scale(box->y, box->size.y),
                    vec3_scale(box->z, box->size.z)};
    mesh_add_box(out, parent, box->origin, edges);
    for (int i = 0; i < 6; i++)
        out->faces[out->count - 6 + i].tags = tagger_give(tagger, i == 0   ? "Top"
                                                                  : i == 5 ? "Bottom"
                                                                           : "Side");
}

static void add_solid(Mesh *out, const Face *parent, const Scope *box, Primitive primitive, int64_t sides,
                      const char *rule)
{
    Tagger tagger = TAGGER(parent->tags, rule, "Top", "Side", "Bottom");
    if (lesser(box->size.x, lesser(box->size.y, box->size.z)) < EPSILON)
        refuse(FAULT_VALUE, "the shape is flat, so give a size or extrude it first");
    if (primitive == PRIMITIVE_BOX) {
        add_box(out, parent, box, &tagger);
        return;
    }
    if (sides < 3 || sides > MAX_SIDES)
        refuse(FAULT_VALUE, "there must be from 3 to %d sides", MAX_SIDES);
    Vec2 *circle = NEW_ARRAY(Vec2, sides);
    Lathe lathe = {out, parent, box, tagger, (int)sides, circle};
    for (int i = 0; i < sides; i++)
        circle[i] = (Vec2){cos(2 * M_PI * i / lathe.sides), sin(2 * M_PI * i / lathe.sides)};

    if (primitive == PRIMITIVE_SPHERE) {
        int levels = (lathe.sides + 3) / 4 * 2;
        for (int level = 0; level < levels; level++)
            add_band(&lathe, sphere_level(level, levels), sphere_level(level + 1, levels));
        return;
    }
    bool cone = primitive == PRIMITIVE_CONE;
    Level low = {1, 0, 1, cone}, high = {!cone, 1, 1, cone};
    if (!cone)
        add_cap(&lathe, high, true);
    add_band(&lathe, low, high);
    add_cap(&lathe, low, false);
}

void add_primitive(Mesh *out, const Face *parent, const Scope *box, Primitive primitive, int64_t sides,
                   const char *rule)
{
    int first = out->count;
    add_solid(out, parent, box, primitive, sides, rule);
    name_walls(out, first, parent);
    if (face_axes(parent))
        mesh_set_axes(out, first, (Axes){box->x, box->z});
}
