/* What the kernel's and the compiler's tests share: seeded outlines, and checks that do not use what they
 * check. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/hash.h"
#include "geometry/mesh.h"

#define assert_near(got, want, tolerance)                                                                    \
    do {                                                                                                     \
        double got_ = (got), want_ = (want);                                                                 \
        if (!(fabs(got_ - want_) <= (tolerance)))                                                            \
            fail_msg("%s is %.12g, not %.12g", #got, got_, want_);                                           \
    } while (0)

static inline int open_arena(void **state)
{
    arena_switch(*state = arena_create());
    return 0;
}

static inline int close_arena(void **state)
{
    arena_destroy(*state);
    return 0;
}

#define ARENA_TEST(test) cmocka_unit_test_setup_teardown(test, open_arena, close_arena)

static inline void assert_refused(void (*body)(void *), void *argument, Fault fault, const char *words)
{
    Failure failure = {0};
    assert_false(attempt(body, argument, &failure));
    assert_int_equal(failure.fault, fault);
    if (!strstr(failure.message, words))
        fail_msg("\"%s\" does not say \"%s\"", failure.message, words);
}

static inline double between(uint64_t *seed, double low, double high)
{
    return low + (high - low) * next_chance(seed);
}

static inline Face rectangle(double width, double depth)
{
    return face_new(COPY(Vec3, ((Vec3[]){{0, 0, 0}, {width, 0, 0}, {width, depth, 0}, {0, depth, 0}}), 4), 4);
}

typedef struct Contours {
    SEQ(Vec3) points;
    SEQ(int) ends;
} Contours;

/* A ring that every ray from its centre crosses once, so it never crosses itself. */
static inline void add_star(Contours *rings, uint64_t *seed, Vec2 centre, double radius, int count, int sense)
{
    for (int i = 0; i < count; i++) {
        double angle = sense * 2 * M_PI * (i + between(seed, 0, 0.5)) / count;
        double reach = radius * between(seed, 0.5, 1);
        seq_push(rings->points, (Vec3){centre.x + reach * cos(angle), centre.y + reach * sin(angle), 0});
    }
    seq_push(rings->ends, rings->points.count);
}

/* A skyline on whole metres: cuts run along its edges and through its corners, and some corners are straight.
 */
static inline void add_comb(Contours *rings, uint64_t *seed, int teeth)
{
    seq_push(rings->points, (Vec3){-6, -6, 0});
    seq_push(rings->points, (Vec3){-6 + 6 * teeth, -6, 0});
    for (int i = teeth; i > 0; i--) {
        double height = floor(between(seed, 6, 10));
        if (rings->points.items[rings->points.count - 1].y != height)
            seq_push(rings->points, (Vec3){-6 + 6 * i, height, 0});
        seq_push(rings->points, (Vec3){-12 + 6 * i, height, 0});
    }
    seq_push(rings->ends, rings->points.count);
}

/* A level, valid outline near the origin: mostly concave, of 3 to 150 corners, with up to three holes. */
static inline Face random_outline(uint64_t *seed)
{
    Contours rings = {0};
    double kind = next_chance(seed);
    if (kind < 0.2)
        add_star(&rings, seed, (Vec2){0, 0}, 20, (int)between(seed, 3, 6), 1);
    else if (kind < 0.6)
        add_star(&rings, seed, (Vec2){0, 0}, 20, (int)between(seed, 8, kind < 0.3 ? 150 : 30), 1);
    else
        add_comb(&rings, seed, (int)between(seed, 2, 9));
    for (int hole = kind < 0.2 ? 0 : (int)between(seed, -2, 4); hole > 0; hole--)
        add_star(&rings, seed, (Vec2){(hole - 2) * 3.5, 0}, 1.5, (int)between(seed, 4, 8), -1);
    Face face = face_new(rings.points.items, rings.ends.items[0]);
    face.count = rings.points.count;
    face.rings = rings.ends.count;
    face.ends = face.rings > 1 ? rings.ends.items : NULL;
    face.x = EAST;
    return face;
}

/* The outline, tilted about its x, turned about the vertical, and moved. */
static inline Face placed(const Face *face, double tilt, double turn, Vec3 offset)
{
    Face moved = *face;
    Vec3 *points = NEW_ARRAY(Vec3, face->count);
    for (int i = 0; i < face->count; i++)
        points[i] = vec3_add(vec3_rotate(vec3_rotate(face->points[i], EAST, tilt), UP, turn), offset);
    moved.points = points;
    moved.normal = vec3_rotate(vec3_rotate(face->normal, EAST, tilt), UP, turn);
    moved.x = vec3_rotate(face->x, UP, turn);
    return moved;
}

/* Level, sloping or upright, anywhere in a UTM zone. */
static inline Face placed_by_chance(const Face *face, uint64_t *seed)
{
    double tilt = floor(between(seed, 0, 3)) * M_PI / 4, turn = between(seed, 0, 2 * M_PI);
    double east = between(seed, 2e5, 8e5), north = between(seed, 0, 1e7);
    return placed(face, tilt, turn, (Vec3){east, north, between(seed, -50, 3000)});
}

/* By the shoelace formula; negative if the face is wound against `normal`. */
static inline double area_along(const Face *face, Vec3 normal)
{
    double twice = 0;
    const Vec3 *p = face->points;
    each_edge (a, b, face)
        twice += vec3_dot(vec3_cross(vec3_sub(p[a], p[0]), vec3_sub(p[b], p[0])), normal);
    return twice / 2;
}

static inline bool has_tag(const Face *face, const char *pattern)
{
    return tags_match(face->tags, tag_pattern(pattern));
}

static inline double tagged_area(const Mesh *mesh, const char *pattern)
{
    double area = 0;
    each_face (face, mesh)
        area += has_tag(face, pattern) ? area_along(face, face->normal) : 0;
    return area;
}
