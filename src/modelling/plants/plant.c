#include "modelling/plants/lsystem.h"

#include <strings.h>

#include "geometry/color.h"
#include "base/hash.h"

enum { MAX_PLANT_PARTS = 50000, MOST_SIDES = 7 };

#define THINNEST 0.06 /* a twig's radius, as a share of the trunk's */

typedef struct Builder {
    Mesh *out;
    const Plant *plant;
    Face branch, leaf; /* what new faces inherit */
    Vec3 foot;
    double scale;
    Bounds crown; /* of the buds, in the world */
    uint64_t chance;
} Builder;

Foliage foliage_named(const char *name)
{
    static const char *const names[] = {"none", "leaves", "clumps", "cones"};
    for (int i = 0; i < COUNT_OF(names); i++)
        if (strcasecmp(name, names[i]) == 0)
            return i;
    refuse(FAULT_VALUE, "foliage must be 'leaves', 'clumps', 'cones' or 'none', not '%s'", name);
}

static Vec3 placed(const Builder *builder, Vec3 point)
{
    return vec3_step(builder->foot, point, builder->scale);
}

static double stray(Builder *builder, double by)
{
    return by * (2 * next_chance(&builder->chance) - 1);
}

/* Spoke `i` of `count` around a unit axis. */
static Vec3 spoke(Vec3 axis, double i, int count)
{
    Vec3 first = vec3_unit(vec3_cross(axis, fabs(axis.z) < 0.9 ? UP : EAST), EAST);
    return vec3_rotate(first, axis, 2 * M_PI * i / count);
}

static void add_tube(Builder *builder, Vec3 from, Vec3 to, double wide, double narrow)
{
    if (vec3_distance(from, to) < 100 * EPSILON)
        return;
    Vec3 axis = vec3_unit(vec3_sub(to, from), UP);
    int sides = (int)clamped(3 + 4 * wide / builder->plant->trunk, 3, MOST_SIDES);
    for (int i = 0; i < sides; i++) {
        Vec3 a = spoke(axis, i, sides), b = spoke(axis, (i + 1) % sides, sides);
        Vec3 points[] = {vec3_step(from, a, wide), vec3_step(from, b, wide), vec3_step(to, b, narrow),
                         vec3_step(to, a, narrow)};
        Face face = face_offshoot(&builder->branch, COPY(Vec3, points, 4), 4);
        face.corners = COPY(Corners, &(Corners){.normals = COPY(Vec3, ((Vec3[]){a, b, b, a}), 4)}, 1);
        mesh_add(builder->out, &face);
    }
}

/* A branch's cross-section follows the length of wood that it carries, as in Leonardo's rule. */
static void add_branches(Builder *builder, const Figure *figure)
{
    int count = figure->segments.count;
    const Segment *segments = figure->segments.items;
    double *carried = NEW_ZEROED(double, count), *beyond = NEW_ZEROED(double, count), most = 0;
    for (int i = count - 1; i >= 0; i--) {
        carried[i] += vec3_distance(segments[i].ends[0], segments[i].ends[1]);
        most = greater(most, carried[i]);
        int parent = segments[i].parent;
        if (parent < 0)
            continue;
        carried[parent] += carried[i];
        if (vec3_distance(segments[i].ends[0], segments[parent].ends[1]) < EPSILON)
            beyond[parent] += carried[i];
    }
    double trunk = builder->plant->trunk;
    for (int i = 0; i < count; i++)
        add_tube(builder, placed(builder, segments[i].ends[0]), placed(builder, segments[i].ends[1]),
                 trunk * greater(sqrt(carried[i] / most), THINNEST),
                 trunk * greater(0.75 * sqrt(beyond[i] / most), THINNEST));
}

/* Lit partly as one round crown and darker underneath, which hides how few faces there are. */
static void add_foliage_face(Builder *builder, const Vec3 *points, int count, Vec3 centre, double tone)
{
    Bounds crown = bounds_grown(builder->crown, builder->plant->leaf_size / 2);
    Vec3 heart = vec3_lerp(crown.low, crown.high, 0.5), *normals = NEW_ARRAY(Vec3, count);
    Face face = face_offshoot(&builder->leaf, COPY(Vec3, points, count), count);
    Color *colors = NEW_ARRAY(Color, count), leaf = builder->plant->leaf;
    for (int i = 0; i < count; i++) {
        Vec3 own = vec3_unit(vec3_sub(points[i], centre), UP);
        Vec3 round = vec3_step(own, vec3_unit(vec3_sub(points[i], heart), UP), 0.6);
        normals[i] = vec3_unit(vec3_step(round, face.normal, 0.7), UP);
        double height = clamped((points[i].z - crown.low.z) / (crown.high.z - crown.low.z), 0, 1);
        double light = tone * (0.8 + 0.3 * height + 0.1 * own.z);
        colors[i] = color_of_numbers(leaf.r * light * tone, leaf.g * light, leaf.b * light, leaf.a);
    }
    face.corners = COPY(Corners, (&(Corners){.colors = colors, .normals = normals}), 1);
    mesh_add(builder->out, &face);
}

/* A kite with two sides. */
static void add_leaf(Builder *builder, Bud bud, double size, double tone)
{
    Vec3 left = vec3_rotate(bud.left, bud.heading, stray(builder, 1));
    Vec3 widest = vec3_step(bud.at, bud.heading, size * 0.4), tip = vec3_step(bud.at, bud.heading, size);
    Vec3 a = vec3_step(widest, left, -size * 0.3), b = vec3_step(widest, left, size * 0.3);
    Vec3 below = vec3_step(widest, UP, -size);
    add_foliage_face(builder, (Vec3[]){bud.at, a, tip, b}, 4, below, tone);
    add_foliage_face(builder, (Vec3[]){bud.at, b, tip, a}, 4, below, tone);
}

/* A dented icosahedron: two poles, and two rings of five between them. */
static void add_clump(Builder *builder, Bud bud, double size, double tone)
{
    Vec3 axis = vec3_unit((Vec3){stray(builder, 1), stray(builder, 1), 1}, UP), points[12];
    for (int i = 0; i < 12; i++) {
        Vec3 out = i < 10 ? vec3_step(vec3_scale(spoke(axis, i, 10), 0.894), axis, i % 2 ? -0.447 : 0.447)
                          : vec3_scale(axis, i % 2 ? -1 : 1);
        out.z *= 0.82;
        points[i] = vec3_step(bud.at, out, size / 2 * (1 + stray(builder, 0.18)));
    }
    for (int i = 0; i < 10; i++) {
        Vec3 a = points[i % 2 ? (i + 2) % 10 : i], b = points[i % 2 ? i : (i + 2) % 10];
        add_foliage_face(builder, (Vec3[]){a, b, points[10 + i % 2]}, 3, bud.at, tone);
        add_foliage_face(builder, (Vec3[]){b, a, points[(i + 1) % 10]}, 3, bud.at, tone);
    }
}

/* A ragged skirt of needles, the smaller the higher it is. */
static void add_cone(Builder *builder, Bud bud, double size, double tone)
{
    enum { POINTS = 12 };
    double span = builder->crown.high.z - builder->crown.low.z;
    size *= 1 - (span > EPSILON ? 0.78 * (bud.at.z - builder->crown.low.z) / span : 0);
    Vec3 apex = vec3_step(bud.at, bud.heading, builder->plant->leaf_size * 0.2 + size * 0.3), hem[POINTS];
    double twist = stray(builder, POINTS);
    for (int i = 0; i < POINTS; i++) {
        double reach = (i % 2 ? 0.36 : 0.5) + stray(builder, 0.05);
        hem[i] = vec3_step(vec3_step(bud.at, spoke(bud.heading, i + twist, POINTS), size * reach),
                           bud.heading, -size * reach * 0.4);
    }
    for (int i = 0; i < POINTS; i++) {
        Vec3 a = hem[i], b = hem[(i + 1) % POINTS];
        add_foliage_face(builder, (Vec3[]){a, b, apex}, 3, vec3_step(bud.at, bud.heading, -size / 2), tone);
        add_foliage_face(builder, (Vec3[]){b, a, bud.at}, 3, apex, tone);
    }
}

/* A word without an L has a bud at the end of each branch. */
static void bud_at_tips(Figure *figure)
{
    bool *forks = NEW_ZEROED(bool, figure->segments.count);
    each_item (segment, figure->segments)
        if (segment->parent >= 0 &&
            vec3_distance(segment->ends[0], figure->segments.items[segment->parent].ends[1]) < EPSILON)
            forks[segment->parent] = true;
    each_item (segment, figure->segments)
        if (!forks[segment - figure->segments.items]) {
            Vec3 heading = vec3_unit(vec3_sub(segment->ends[1], segment->ends[0]), UP);
            seq_push(figure->buds, (Bud){segment->ends[1], heading, spoke(heading, 0, 1)});
        }
}

static void add_foliage(Builder *builder, const Figure *figure)
{
    static void (*const add[])(Builder *, Bud, double, double) = {
        [FOLIAGE_LEAVES] = add_leaf, [FOLIAGE_CLUMPS] = add_clump, [FOLIAGE_CONES] = add_cone};
    builder->crown = NO_BOUNDS;
    each_item (bud, figure->buds)
        builder->crown = bounds_with(builder->crown, placed(builder, bud->at));
    each_item (bud, figure->buds) {
        double size = builder->plant->leaf_size * (1 + stray(builder, 0.15)), tone = 1 + stray(builder, 0.09);
        add[builder->plant->foliage](builder, (Bud){placed(builder, bud->at), bud->heading, bud->left}, size,
                                     tone);
    }
}

static Face part_like(const Face *parent, const Tagger *tagger, const char *tag, Color color)
{
    Look look = plain_look;
    look.color = color;
    return (Face){.x = EAST,
                  .tags = tagger_give(tagger, tag),
                  .look = COPY(Look, &look, 1),
                  .origin = parent->origin,
                  .meaning = parent->meaning};
}

void plant_mesh(Mesh *out, const Figure *drawn, const Plant *plant, Vec3 foot, const Face *parent,
                const char *rule)
{
    if (!(plant->height >= 0.01 && plant->height <= 1e4 && plant->trunk >= 1e-4 && plant->trunk <= 1e3 &&
          plant->leaf_size >= 1e-4 && plant->leaf_size <= 1e4))
        refuse(FAULT_VALUE, "height must be from 0.01 to 10000 m, and trunk and leaf_size positive");
    Figure figure = *drawn;
    if (figure.buds.count == 0)
        bud_at_tips(&figure);
    if (figure.segments.count + figure.buds.count > MAX_PLANT_PARTS)
        refuse(FAULT_LIMIT, "the plant passes the limit of %d branches and leaves", MAX_PLANT_PARTS);
    double top = 0;
    each_item (segment, figure.segments)
        top = greater(top, segment->ends[1].z);
    if (top < EPSILON)
        refuse(FAULT_VALUE, "the plant has no height: no F rises above the ground");
    Tagger tagger = TAGGER(parent->tags, rule, "Branch", "Leaf");
    Builder builder = {.out = out,
                       .plant = plant,
                       .branch = part_like(parent, &tagger, "Branch", plant->bark),
                       .leaf = part_like(parent, &tagger, "Leaf", plant->leaf),
                       .foot = foot,
                       .scale = plant->height / top,
                       .chance = mix_text(plant->seed, "foliage")};
    add_branches(&builder, &figure);
    if (plant->foliage != FOLIAGE_NONE)
        add_foliage(&builder, &figure);
}

/* A crown that is mostly on one side is meant to be. */
static double evened(double value, double low, double high)
{
    if (!(high < -3 * low && -low < 3 * high))
        return value;
    return value * (high - low) / 2 / (value < 0 ? -low : high);
}

void plant_centre(const Mesh *plant)
{
    Bounds bounds = mesh_bounds(plant);
    each_face (face, plant)
        for (Vec3 *point = (Vec3 *)face->points; point < face->points + face->count; point++) {
            point->x = evened(point->x, bounds.low.x, bounds.high.x);
            point->y = evened(point->y, bounds.low.y, bounds.high.y);
        }
}
