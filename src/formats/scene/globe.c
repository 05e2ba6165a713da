#include "formats/scene/globe.h"

#include <proj.h>

#include "base/hash.h"

/* A chord of a cell sags by CELL² / 8R along each axis: 0.3 mm. */
#define CELL 128.0
#define PROBE_HEIGHT 1000.0

enum { REMEMBERED = 1024 };

/* A vertical line of the lattice. */
typedef struct Post {
    Vec3 foot, up;
    double x, y;
    bool known;
} Post;

struct Globe {
    Geodetic geodetic;
    void *data;
    PJ *cartesian;
    Scope frame;
    Post corners[4]; /* of the cell last asked about */
    Post posts[REMEMBERED];
};

static void destroy_transformation(void *transformation)
{
    proj_destroy(transformation);
}

static void destroy_context(void *context)
{
    proj_context_destroy(context);
}

static Vec3 earth_centred(const Globe *globe, Vec3 place)
{
    PJ_COORD angles = proj_coord(to_radians(place.x), to_radians(place.y), place.z, 0);
    PJ_XYZ point = proj_trans(globe->cartesian, PJ_FWD, angles).xyz;
    return (Vec3){point.x, point.y, point.z};
}

Globe *globe_create(Geodetic geodetic, void *data, Vec3 origin)
{
    Globe *globe = NEW(Globe);
    globe->geodetic = geodetic;
    globe->data = data;
    PJ_CONTEXT *context = arena_own(proj_context_create(), destroy_context);
    globe->cartesian = arena_own(proj_create(context, "+proj=cart +ellps=WGS84"), destroy_transformation);
    if (!globe->cartesian)
        refuse(FAULT_MEMORY, "PROJ could not start");
    Vec3 place = geodetic(data, origin);
    double longitude = to_radians(place.x), latitude = to_radians(place.y);
    Vec3 east = {-sin(longitude), cos(longitude), 0};
    Vec3 up = {cos(latitude) * cos(longitude), cos(latitude) * sin(longitude), sin(latitude)};
    globe->frame =
        (Scope){.origin = earth_centred(globe, place), .x = east, .y = vec3_cross(up, east), .z = up};
    return globe;
}

Scope globe_frame(const Globe *globe)
{
    return globe->frame;
}

static Vec3 exact(const Globe *globe, Vec3 point)
{
    return scope_to_local(&globe->frame, earth_centred(globe, globe->geodetic(globe->data, point)));
}

static Post post_at(Globe *globe, double x, double y)
{
    Post *post = &globe->posts[mix((int64_t)x, (int64_t)y) % REMEMBERED];
    if (!post->known || post->x != x || post->y != y) {
        Vec3 foot = exact(globe, (Vec3){x * CELL, y * CELL, 0});
        Vec3 top = exact(globe, (Vec3){x * CELL, y * CELL, PROBE_HEIGHT});
        *post = (Post){foot, vec3_scale(vec3_sub(top, foot), 1 / PROBE_HEIGHT), x, y, true};
    }
    return *post;
}

/* Makes `corners` those of the point's cell, and returns its place within that, from 0 to 1. */
static Vec2 enter_cell(Globe *globe, Vec3 point)
{
    const Post *least = globe->corners;
    Vec2 within = {point.x / CELL - least->x, point.y / CELL - least->y};
    if (least->known && within.x >= 0 && within.x < 1 && within.y >= 0 && within.y < 1)
        return within;
    double x = floor(point.x / CELL), y = floor(point.y / CELL);
    for (int i = 0; i < 4; i++)
        globe->corners[i] = post_at(globe, x + (i & 1), y + (i >> 1));
    return (Vec2){point.x / CELL - x, point.y / CELL - y};
}

Vec3 globe_point(Globe *globe, Vec3 point)
{
    Vec2 within = enter_cell(globe, point);
    Vec3 level[4];
    for (int i = 0; i < 4; i++)
        level[i] = vec3_step(globe->corners[i].foot, globe->corners[i].up, point.z);
    return vec3_lerp(vec3_lerp(level[0], level[1], within.x), vec3_lerp(level[2], level[3], within.x),
                     within.y);
}

Vec3 globe_vector(Globe *globe, Vec3 point, Vec3 vector)
{
    enter_cell(globe, point);
    const Post *corners = globe->corners;
    Vec3 level = vec3_step(vec3_scale(vec3_sub(corners[1].foot, corners[0].foot), vector.x / CELL),
                           vec3_sub(corners[2].foot, corners[0].foot), vector.y / CELL);
    return vec3_step(level, corners[0].up, vector.z);
}

Bounds globe_bounds(Globe *globe, Bounds bounds)
{
    Bounds placed = NO_BOUNDS;
    for (int i = 0; i < 8; i++) {
        Vec3 corner = {i & 4 ? bounds.high.x : bounds.low.x, i & 2 ? bounds.high.y : bounds.low.y,
                       i & 1 ? bounds.high.z : bounds.low.z};
        placed = bounds_with(placed, globe_point(globe, corner));
    }
    double diagonal = vec3_distance(bounds.low, bounds.high);
    return bounds_grown(placed, diagonal * diagonal / (4 * LEAST_RADIUS));
}
