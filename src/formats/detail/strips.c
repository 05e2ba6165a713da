#include "formats/detail/strips.h"

#include "geometry/uv.h"

#define UV_SLACK 2e-4

enum { MAX_PROBES = 128 }; /* very many rectangles at one corner are not worth a search */

static bool is_above(Vec3 high, Vec3 low)
{
    return (fabs(high.x - low.x) < EPSILON) & (fabs(high.y - low.y) < EPSILON) & (high.z > low.z);
}

int upright_rectangle_start(const Face *face)
{
    if (face->count != 4 || face->form != FORM_POLYGON || fabs(face->normal.z) > 1e-3 ||
        (face->corners && (face->corners->colors || face->corners->normals)))
        return -1;
    const Vec3 *p = face->points;
    for (int i = 0; i < 4; i++)
        if (is_above(p[(i + 3) & 3], p[i]))
            return is_above(p[(i + 2) & 3], p[(i + 1) & 3]) && fabs(p[i].z - p[(i + 1) & 3].z) < EPSILON &&
                           fabs(p[(i + 2) & 3].z - p[(i + 3) & 3].z) < EPSILON
                       ? i
                       : -1;
    return -1;
}

/* Anticlockwise from the lower left. */
typedef struct Rectangle {
    Vec3 points[4];
    Vec2 uvs[4];
    const Face *face;
    bool mapped, grown, gone;
    bool is_wall; /* it is opaque, and its texture may run on */
} Rectangle;

static unsigned slot_of(Vec3 point)
{
    /* The odd offset keeps round coordinates off the borders of cells. */
    uint64_t hash = (uint64_t)(int64_t)(point.x * 256 + 0.4171) * 0x9e3779b97f4a7c15ULL +
                    (uint64_t)(int64_t)(point.y * 256 + 0.4171) * 0xc2b2ae3d27d4eb4fULL +
                    (uint64_t)(int64_t)(point.z * 256 + 0.4171) * 0x165667b19e3779f9ULL;
    return hash >> 36;
}

static bool same_point(Vec3 a, Vec3 b)
{
    return (fabs(a.x - b.x) < EPSILON) & (fabs(a.y - b.y) < EPSILON) & (fabs(a.z - b.z) < EPSILON);
}

static bool same_uv(Vec2 a, Vec2 b)
{
    return fabs(a.x - b.x) < UV_SLACK && fabs(a.y - b.y) < UV_SLACK;
}

/* Which corners lie on the side that a strip grows by, and which of its own they face. */
typedef struct Way {
    int leading[2], trailing[2];
} Way;

static bool looks_alike(const Rectangle *a, const Rectangle *b)
{
    return vec3_dot(a->face->normal, b->face->normal) > 1 - 1e-12 &&
           looks_equal(a->face->look, b->face->look);
}

static bool continues(const Rectangle *strip, const Rectangle *next, const Way *way)
{
    for (int i = 0; i < 2; i++)
        if (!same_point(strip->points[way->leading[i]], next->points[way->trailing[i]]))
            return false;
    if (!looks_alike(strip, next))
        return false;
    if (!strip->mapped)
        return true;
    Vec3 start = strip->points[way->trailing[0]];
    double share = vec3_distance(start, strip->points[way->leading[0]]) /
                   vec3_distance(start, next->points[way->leading[0]]);
    for (int i = 0; i < 2; i++) {
        Vec2 from = strip->uvs[way->trailing[i]], seam = strip->uvs[way->leading[i]];
        if (!same_uv(seam, next->uvs[way->trailing[i]]) ||
            !same_uv(seam, vec2_add(from, vec2_scale(vec2_sub(next->uvs[way->leading[i]], from), share))))
            return false;
    }
    return true;
}

/* `slots` lists the strips by their lower left corner, which growing never moves. */
static void grow(Rectangle *strip, Rectangle *all, const int *slots, unsigned mask, const Way *way)
{
    for (unsigned slot = slot_of(strip->points[way->leading[0]]), probes = 0;
         slots[slot & mask] && probes < MAX_PROBES; slot++, probes++) {
        Rectangle *next = &all[slots[slot & mask] - 1];
        if (next->gone || next == strip || !continues(strip, next, way))
            continue;
        for (int i = 0; i < 2; i++) {
            strip->points[way->leading[i]] = next->points[way->leading[i]];
            strip->uvs[way->leading[i]] = next->uvs[way->leading[i]];
        }
        next->gone = strip->grown = true;
        slot = slot_of(strip->points[way->leading[0]]) - 1;
        probes = 0;
    }
}

static void add_strip(Mesh *out, const Rectangle *strip)
{
    Face *face = mesh_add(out, strip->face);
    if (!strip->grown)
        return;
    face->points = strip->points;
    face->corners = strip->mapped ? COPY(Corners, &(Corners){.uvs = strip->uvs}, 1) : NULL;
}

/* A rectangle on that side of `before`, which and `covers` its heights or has just those. */
static Rectangle *next_along(const Rectangle *band, const Rectangle *before, int side, bool covers,
                             Rectangle *all, const int *slots, unsigned mask)
{
    Vec3 foot = before->points[side];
    double low = band->points[0].z, high = band->points[3].z;
    for (unsigned slot = slot_of((Vec3){foot.x, foot.y, 0}), last = slot + MAX_PROBES;
         slots[slot & mask] && slot < last; slot++) {
        Rectangle *next = &all[slots[slot & mask] - 1];
        double below = low - next->points[0].z, above = next->points[3].z - high;
        if (next->gone || lesser(below, above) < -EPSILON || (greater(below, above) > EPSILON) != covers ||
            !same_point((Vec3){next->points[!side].x, next->points[!side].y, foot.z}, foot) ||
            !looks_alike(band, next))
            continue;
        if (!band->mapped)
            return next;

        /* Its texture must be the band's, continued. */
        Vec2 along = vec2_sub(band->uvs[1], band->uvs[0]);
        Vec3 way = vec3_sub(band->points[1], band->points[0]);
        way = vec3_scale(way, 1 / vec3_dot(way, way));
        Vec2 up = vec2_scale(vec2_sub(band->uvs[3], band->uvs[0]), 1 / (high - low));
        bool agrees = true;
        for (int i = 0; i < 3; i++) {
            Vec3 offset = vec3_sub(next->points[i], band->points[0]);
            Vec2 miss =
                vec2_sub(vec2_sub(next->uvs[i], band->uvs[0]),
                         vec2_add(vec2_scale(up, offset.z), vec2_scale(along, vec3_dot(offset, way))));
            agrees &= fabs(miss.x) + fabs(miss.y) < 10 * UV_SLACK;
        }
        if (agrees)
            return next;
    }
    return NULL;
}

static void insert(int *slots, unsigned mask, Vec3 point, int number)
{
    unsigned slot = slot_of(point), last = slot + MAX_PROBES;
    while (slots[slot & mask] && slot < last)
        slot++;
    slots[slot & mask] = number + 1;
}

/* Moves its left (0) or right (1) side to the same side of a taller rectangle that continues it. */
static void stretch_over(Rectangle *band, const Rectangle *pier, int side)
{
    Vec3 to = pier->points[side];
    Vec3 along = vec3_sub(band->points[1], band->points[0]), offset = vec3_sub(to, band->points[0]);
    double share = (along.x * offset.x + along.y * offset.y) / vec3_dot(along, along);
    Vec2 foot = vec2_add(band->uvs[0], vec2_scale(vec2_sub(band->uvs[1], band->uvs[0]), share));
    band->uvs[3 - side] = vec2_add(foot, vec2_sub(band->uvs[3], band->uvs[0]));
    band->uvs[side] = foot;
    band->points[side] = (Vec3){to.x, to.y, band->points[side].z};
    band->points[3 - side] = (Vec3){to.x, to.y, band->points[3 - side].z};
    band->grown = true;
}

/*
 * Lets each rectangle run on across the taller ones beside it, to take in those beyond that are like it. Its
 * ends run on too, so that the bands of two floors come to share a side. Returns whether any did.
 */
static bool bridge(Rectangle *all, int count, int *slots, unsigned mask)
{
    bool any = false;
    for (int side = 1; side >= (any ? 0 : 1); side--) {
        memset(slots, 0, ((size_t)mask + 1) * sizeof *slots);
        for (int i = 0; i < count; i++)
            if (all[i].is_wall && !all[i].gone)
                insert(slots, mask, (Vec3){all[i].points[!side].x, all[i].points[!side].y, 0}, i);
        for (Rectangle *band = all; band < all + count; band++)
            for (Rectangle *pier, *next; band->is_wall && !band->gone &&
                                         (pier = next_along(band, band, side, true, all, slots, mask));) {
                next = side ? next_along(band, pier, side, false, all, slots, mask) : NULL;
                stretch_over(band, next ? next : pier, side);
                any = true;
                if (!next)
                    break;
                next->gone = true;
            }
    }
    return any;
}

Mesh strips_join(const Mesh *mesh, bool overlapping)
{
    static const Way ways[] = {{{3, 2}, {0, 1}}, {{1, 2}, {0, 3}}};
    unsigned capacity = 16;
    while (capacity < 3U * mesh->count)
        capacity *= 2;
    int *slots = NEW_ZEROED(int, capacity), count = 0;
    Rectangle *strips = NEW_ARRAY(Rectangle, mesh->count);
    Mesh out = {0};
    mesh_reserve(&out, mesh->count);
    each_face (face, mesh) {
        int start = upright_rectangle_start(face);
        if (start < 0)
            continue;
        Rectangle *strip = &strips[count++];
        const Vec2 *uvs = look_has_images(face->look) ? face_uvs(face) : NULL;
        strip->face = face;
        strip->mapped = uvs;
        strip->grown = strip->gone = false;
        for (int i = 0; i < 4; i++) {
            strip->points[i] = face->points[(start + i) & 3];
            strip->uvs[i] = uvs ? uvs[(start + i) & 3] : (Vec2){0};
        }
        bool fitted = uvs && fabs(strip->uvs[0].x) + fabs(strip->uvs[0].y) + fabs(strip->uvs[2].x - 1) +
                                     fabs(strip->uvs[2].y - 1) <
                                 UV_SLACK;
        strip->is_wall = !fitted && face->look->color.a == 255 && face->look->alpha != ALPHA_BLEND;
        insert(slots, capacity - 1, strip->points[0], count - 1);
    }
    for (const Way *way = ways; way < ways + COUNT_OF(ways); way++)
        for (int i = 0; i < count; i++)
            if (!strips[i].gone)
                grow(&strips[i], strips, slots, capacity - 1, way);
    if (overlapping && bridge(strips, count, slots, capacity - 1)) {
        memset(slots, 0, capacity * sizeof *slots);
        for (int i = 0; i < count; i++)
            if (!strips[i].gone && strips[i].grown)
                insert(slots, capacity - 1, strips[i].points[0], i);
        for (int i = 0; i < count; i++)
            if (!strips[i].gone && strips[i].grown)
                grow(&strips[i], strips, slots, capacity - 1, ways);
    }
    const Rectangle *next = strips;
    each_face (face, mesh)
        if (next == strips + count || next->face != face)
            mesh_add(&out, face);
        else if (!next++->gone)
            add_strip(&out, next - 1);
    return out;
}
