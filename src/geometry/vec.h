/* Vectors and boxes of doubles. World coordinates are too large for cglm's floats. */
#pragma once

#include <math.h>
#include <stdbool.h>

/* Lengths below a micrometre are noise. */
#define EPSILON 1.0E-06 /* spelt as PostgreSQL spells its own */

/* No coordinate is larger, so squares and micrometre grids cannot overflow. */
#define MAX_COORDINATE 1e9

typedef struct Vec2 {
    double x, y;
} Vec2;

typedef struct Vec3 {
    double x, y, z;
} Vec3;

typedef struct Bounds {
    Vec3 low, high;
} Bounds;

#define UP ((Vec3){0, 0, 1})
#define EAST ((Vec3){1, 0, 0})
#define NO_BOUNDS ((Bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline double lesser(double a, double b)
{
    return a < b ? a : b;
}
static inline double greater(double a, double b)
{
    return a > b ? a : b;
}
static inline double clamped(double value, double low, double high)
{
    return lesser(greater(value, low), high);
}
static inline double to_radians(double degrees)
{
    return degrees * (M_PI / 180);
}
static inline double to_degrees(double radians)
{
    return radians * (180 / M_PI);
}

/* To a millionth, as rules read every measure. Never -0. */
static inline double rounded(double value)
{
    return rint(value * 1e6) / 1e6 + 0.0;
}

static inline Vec2 vec2_add(Vec2 a, Vec2 b)
{
    return (Vec2){a.x + b.x, a.y + b.y};
}
static inline Vec2 vec2_sub(Vec2 a, Vec2 b)
{
    return (Vec2){a.x - b.x, a.y - b.y};
}
static inline Vec2 vec2_scale(Vec2 a, double k)
{
    return (Vec2){a.x * k, a.y * k};
}
static inline double vec2_dot(Vec2 a, Vec2 b)
{
    return a.x * b.x + a.y * b.y;
}
static inline double vec2_cross(Vec2 a, Vec2 b)
{
    return a.x * b.y - a.y * b.x;
}
static inline double vec2_length(Vec2 a)
{
    return sqrt(vec2_dot(a, a));
}

/* Twice the triangle's area: positive if it runs anticlockwise. */
static inline double vec2_turn(Vec2 a, Vec2 b, Vec2 c)
{
    return vec2_cross(vec2_sub(b, a), vec2_sub(c, a));
}

static inline Vec3 vec3_add(Vec3 a, Vec3 b)
{
    return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}
static inline Vec3 vec3_sub(Vec3 a, Vec3 b)
{
    return (Vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}
static inline Vec3 vec3_scale(Vec3 a, double k)
{
    return (Vec3){a.x * k, a.y * k, a.z * k};
}

/* a + k b */
static inline Vec3 vec3_step(Vec3 a, Vec3 b, double k)
{
    return vec3_add(a, vec3_scale(b, k));
}
static inline Vec3 vec3_lerp(Vec3 a, Vec3 b, double t)
{
    return vec3_step(a, vec3_sub(b, a), t);
}
static inline double vec3_dot(Vec3 a, Vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
static inline Vec3 vec3_cross(Vec3 a, Vec3 b)
{
    return (Vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
static inline double vec3_length(Vec3 a)
{
    return sqrt(vec3_dot(a, a));
}
static inline double vec3_distance(Vec3 a, Vec3 b)
{
    return vec3_length(vec3_sub(a, b));
}

/* `fallback` if the vector has no direction. */
static inline Vec3 vec3_unit(Vec3 a, Vec3 fallback)
{
    double length = vec3_length(a);
    return length > 1e-100 ? (Vec3){a.x / length, a.y / length, a.z / length} : fallback;
}

/* Anticlockwise about a unit axis (Rodrigues). */
static inline Vec3 vec3_rotate(Vec3 a, Vec3 axis, double radians)
{
    double cosine = cos(radians);
    Vec3 turned = vec3_step(vec3_scale(a, cosine), vec3_cross(axis, a), sin(radians));
    return vec3_step(turned, axis, vec3_dot(axis, a) * (1 - cosine));
}

/* False for NaN too. */
static inline bool vec3_in_range(Vec3 a)
{
    return fabs(a.x) <= MAX_COORDINATE && fabs(a.y) <= MAX_COORDINATE && fabs(a.z) <= MAX_COORDINATE;
}

static inline Bounds bounds_join(Bounds a, Bounds b)
{
    return (Bounds){{lesser(a.low.x, b.low.x), lesser(a.low.y, b.low.y), lesser(a.low.z, b.low.z)},
                    {greater(a.high.x, b.high.x), greater(a.high.y, b.high.y), greater(a.high.z, b.high.z)}};
}
static inline Bounds bounds_with(Bounds a, Vec3 point)
{
    return bounds_join(a, (Bounds){point, point});
}
static inline bool bounds_empty(Bounds a)
{
    return a.low.x > a.high.x;
}
static inline Bounds bounds_grown(Bounds a, double by)
{
    return (Bounds){vec3_sub(a.low, (Vec3){by, by, by}), vec3_add(a.high, (Vec3){by, by, by})};
}
static inline bool bounds_meet(Bounds a, Bounds b)
{
    return (a.low.x <= b.high.x) & (b.low.x <= a.high.x) & (a.low.y <= b.high.y) & (b.low.y <= a.high.y) &&
           a.low.z <= b.high.z && b.low.z <= a.high.z;
}

/* The same in plan, at any height. */
static inline Bounds bounds_column(Bounds a)
{
    return (Bounds){{a.low.x, a.low.y, -MAX_COORDINATE}, {a.high.x, a.high.y, MAX_COORDINATE}};
}

/* How far a point lies from a box, in plan. */
static inline double bounds_plan_gap(Bounds a, Vec3 point)
{
    return vec2_length(
        (Vec2){point.x - clamped(point.x, a.low.x, a.high.x), point.y - clamped(point.y, a.low.y, a.high.y)});
}
