/*
 * Points go in one by one (Lawson, 1977), then the rings' edges are flipped into being (Sloan, 1993). Points
 * lie on an integer grid as fine as a double, so which side of a line one lies on is always known exactly.
 */
#include "geometry/delaunay.h"

#include "base/hash.h"
#include "geometry/half_edges.h"
#include "geometry/segment.h"

enum { GRID_BITS = 50 };

typedef struct Vertex {
    int64_t x, y;
    int leaving; /* one of its half-edges */
} Vertex;

/* What a half-edge is marked with. */
enum { BORDER = 1, SEEN = 2, CREASE = 4 };

typedef SEQ(int) Numbers;

typedef struct Web {
    Vertex *vertices; /* the face's points, then the corners of a triangle around them */
    Halves halves;
    int points;
    Numbers doubtful, crossed;
    Numbers wanted; /* pairs of vertices that are yet to be joined by a border */
    int bends_left;
    bool creasing; /* the borders are laid, and what is wanted now parts nothing */
    uint64_t chance;
} Web;

static int next(const Web *web, int half)
{
    return half_next(&web->halves, half);
}

static int from(const Web *web, int half)
{
    return half_from(&web->halves, half);
}

static int apex(const Web *web, int half)
{
    return half_apex(&web->halves, half);
}

/* 1 if c lies left of the line from a to b, -1 if right, 0 if on it. */
static int side(const Web *web, int a, int b, int c)
{
    const Vertex *p = &web->vertices[a], *q = &web->vertices[b], *r = &web->vertices[c];
    __int128 turn = (__int128)(q->x - p->x) * (r->y - p->y) - (__int128)(q->y - p->y) * (r->x - p->x);
    return (turn > 0) - (turn < 0);
}

static Vec2 step(const Web *web, int a, int b)
{
    return (Vec2){(double)(web->vertices[b].x - web->vertices[a].x),
                  (double)(web->vertices[b].y - web->vertices[a].y)};
}

/* Only beyond the doubt that rounding leaves, so that flipping always comes to an end. */
static bool in_circle(const Web *web, int a, int b, int c, int point)
{
    Vec2 v[] = {step(web, point, a), step(web, point, b), step(web, point, c)};
    double sum = 0, scale = 0;
    for (int i = 0; i < 3; i++) {
        Vec2 p = v[(i + 1) % 3], q = v[(i + 2) % 3];
        sum += vec2_dot(v[i], v[i]) * vec2_cross(p, q);
        scale += vec2_dot(v[i], v[i]) * (fabs(p.x * q.y) + fabs(p.y * q.x));
    }
    return sum > 1e-14 * scale;
}

static bool is_marked(const Web *web, int half, int mark)
{
    return web->halves.items[half].mark & mark;
}

static int add_edge(Web *web, int a, int b)
{
    return web->vertices[a].leaving = halves_add_edge(&web->halves, a, b);
}

static void flip(Web *web, int half)
{
    web->vertices[from(web, half)].leaving = next(web, half ^ 1);
    web->vertices[from(web, half ^ 1)].leaving = next(web, half);
    halves_flip(&web->halves, half);
}

static void doubt_around(Web *web, int half)
{
    for (int i = 0; i < 2; i++) {
        seq_push(web->doubtful, next(web, half ^ i));
        seq_push(web->doubtful, next(web, next(web, half ^ i)));
    }
}

static void settle(Web *web)
{
    for (unsigned turn = 1; web->doubtful.count > 0; turn++) {
        int half = web->doubtful.items[--web->doubtful.count];
        if (turn % 65536 == 0)
            poll_host();
        /* The first three edges are the outer triangle's. */
        if (half >= 6 && !is_marked(web, half, BORDER | CREASE) &&
            in_circle(web, from(web, half), from(web, half ^ 1), apex(web, half), apex(web, half ^ 1))) {
            flip(web, half);
            doubt_around(web, half);
        }
    }
}

/* A half-edge of the triangle that holds the point. Leaving by a side picked by chance cannot go round
 * forever. */
static int locate(Web *web, int half, int point)
{
    for (int passed = 0; passed < 3;) {
        if (side(web, from(web, half), from(web, half ^ 1), point) < 0) {
            half = next(web, half ^ 1);
            half = mix(0, web->chance++) & 1 ? next(web, half) : half;
            passed = 0;
        } else {
            half = next(web, half);
            passed++;
        }
    }
    return half;
}

/* Returns the point, or the one that already stands in its place. */
static int insert(Web *web, int point, int near)
{
    int sides[3], spokes[4];
    sides[0] = locate(web, web->vertices[near].leaving, point);
    sides[1] = next(web, sides[0]), sides[2] = next(web, sides[1]);
    for (int i = 0; i < 3; i++) {
        const Vertex *corner = &web->vertices[from(web, sides[i])];
        if (corner->x == web->vertices[point].x && corner->y == web->vertices[point].y)
            return from(web, sides[i]);
    }
    for (int i = 0; i < 3; i++)
        spokes[i] = add_edge(web, point, from(web, sides[i]));
    spokes[3] = spokes[0];
    halves_close_fan(&web->halves, spokes, sides, 3);
    for (int i = 0; i < 3; i++)
        if (side(web, from(web, sides[i]), from(web, sides[i] ^ 1), point) == 0) {
            flip(web, sides[i]);
            doubt_around(web, sides[i]);
        } else {
            seq_push(web->doubtful, sides[i]);
        }
    settle(web);
    return point;
}

static void mark_laid(Web *web, int half)
{
    for (int i = 0; i < 2; i++) {
        int mark = web->halves.items[half ^ i].mark;
        web->halves.items[half ^ i].mark = web->creasing ? mark | CREASE : mark ^ BORDER;
    }
}

static void want(Web *web, int a, int b)
{
    seq_push(web->wanted, a);
    seq_push(web->wanted, b);
}

static double distance_to_edge(const Web *web, int point, int a, int b)
{
    return vec2_distance_to_segment(step(web, a, point), (Vec2){0}, step(web, a, b));
}

/* Two borders cross, mostly by a rounding error where rings touch. The least bend parts them. */
static void bend(Web *web, int a, int b, int border)
{
    if (web->creasing || web->bends_left-- <= 0)
        return;
    int ends[] = {a, b, from(web, border), from(web, border ^ 1)}, best = 0;
    double least = INFINITY;
    for (int i = 0; i < 4; i++) {
        double distance = distance_to_edge(web, ends[i], ends[i < 2 ? 2 : 0], ends[i < 2 ? 3 : 1]);
        if (distance < least)
            least = distance, best = i;
    }
    if (best < 2) {
        mark_laid(web, border);
        want(web, a, b);
    }
    want(web, ends[best < 2 ? 2 : 0], ends[best]);
    want(web, ends[best], ends[best < 2 ? 3 : 1]);
}

/* Flips the crossed edges until none crosses from a to b. */
static void clear_way(Web *web, int a, int b)
{
    while (web->crossed.count > 0) {
        int kept = 0;
        poll_host();
        for (int i = 0; i < web->crossed.count; i++) {
            int half = web->crossed.items[i], p = apex(web, half), q = apex(web, half ^ 1);
            bool convex = side(web, p, q, from(web, half)) * side(web, p, q, from(web, half ^ 1)) < 0;
            if (convex)
                flip(web, half);
            if (!convex || side(web, a, b, p) * side(web, a, b, q) < 0)
                web->crossed.items[kept++] = half;
            else
                seq_push(web->doubtful, half);
        }
        web->crossed.count = kept;
    }
}

/* The half-edge from a that leads straight towards b, or else the last before that way, anticlockwise. */
static int set_out(const Web *web, int a, int b)
{
    for (int half = web->vertices[a].leaving;; half = next(web, next(web, half)) ^ 1)
        if (side(web, a, from(web, half ^ 1), b) >= 0 && side(web, a, apex(web, half), b) < 0)
            return half;
}

/* Lays a border from a towards b, as far as the first vertex on the way. */
static void lay_border(Web *web, int a, int b)
{
    int half = set_out(web, a, b), reached = from(web, half ^ 1);
    if (side(web, a, b, reached) != 0) {
        web->crossed.count = 0;
        for (half = next(web, half);; half = side(web, a, b, reached) > 0 ? half : next(web, half)) {
            if (is_marked(web, half, BORDER | CREASE)) {
                bend(web, a, b, half);
                return;
            }
            seq_push(web->crossed, half);
            reached = apex(web, half ^ 1);
            if (side(web, a, b, reached) == 0)
                break;
            half = next(web, half ^ 1);
        }
        clear_way(web, a, reached);
        half = set_out(web, a, reached);
    }
    mark_laid(web, half);
    settle(web);
    if (reached != b)
        want(web, reached, b);
}

/* Spreads from the outside; each border that is crossed leads in or out. */
static void collect(Triangles *triangles, Web *web)
{
    Numbers *stack = &web->doubtful; /* twice a half-edge, plus one if its triangle is inside */
    seq_push(*stack, 0);
    while (stack->count > 0) {
        int item = stack->items[--stack->count], half = item / 2;
        if (is_marked(web, half, SEEN))
            continue;
        Triangle triangle;
        bool inside = item & 1, own = true;
        for (int i = 0; i < 3; i++, half = next(web, half)) {
            web->halves.items[half].mark |= SEEN;
            triangle.corners[i] = from(web, half);
            own &= triangle.corners[i] < web->points;
            if (half >= 6 && !is_marked(web, half ^ 1, SEEN))
                seq_push(*stack, 2 * (half ^ 1) + (inside != is_marked(web, half, BORDER)));
        }
        if (inside && own)
            seq_push(*triangles, triangle);
    }
}

static Web web_around(const Vec2 *flat, int count, Bounds box)
{
    Web web = {.vertices = NEW_ARRAY(Vertex, count + 3),
               .halves = {NEW_ARRAY(Half, 6 * count + 6), 0, 6 * count + 6},
               .points = count,
               .bends_left = 4 * count + 64};
    int exponent = 0;
    frexp(greater(greater(box.high.x - box.low.x, box.high.y - box.low.y), EPSILON), &exponent);
    double scale = ldexp(1, GRID_BITS - exponent);
    for (int i = 0; i < count; i++)
        web.vertices[i] =
            (Vertex){llrint((flat[i].x - box.low.x) * scale), llrint((flat[i].y - box.low.y) * scale), 0};
    int64_t far = (int64_t)1 << GRID_BITS;
    web.vertices[count] = (Vertex){-far, -far, 0};
    web.vertices[count + 1] = (Vertex){5 * far, -far, 0};
    web.vertices[count + 2] = (Vertex){-far, 5 * far, 0};
    for (int i = 0; i < 3; i++)
        add_edge(&web, count + i, count + (i + 1) % 3);
    halves_close_triangle(&web.halves, 0, 2, 4);
    return web;
}

/*
 * Every other point, then those between, and so on: each is near one that is in, and changes little. Batches
 * come in a scattered order, since a long row of points beside another would flip the same edges again and
 * again.
 */
static int *insert_all(Web *web)
{
    enum { BATCH = 16 };
    int *vertex_of = NEW_ARRAY(int, web->points), stride = 1;
    while (stride * 2 < web->points)
        stride *= 2;
    vertex_of[0] = insert(web, 0, web->points);
    for (int slots = 1; stride > 0; stride /= 2, slots *= 2) {
        unsigned leap = (unsigned)(0.618 * slots / BATCH) | 1;
        for (int turn = 0; turn < slots; turn++) {
            int slot = (int)((turn / BATCH * leap * BATCH + turn % BATCH) % slots),
                point = (2 * slot + 1) * stride;
            poll_host();
            if (point < web->points)
                vertex_of[point] = insert(web, point, vertex_of[point - stride]);
        }
    }
    return vertex_of;
}

static void join(Web *web, int a, int b)
{
    for (want(web, a, b); web->wanted.count > 0;) {
        web->wanted.count -= 2;
        const int *ends = web->wanted.items + web->wanted.count;
        poll_host();
        if (ends[0] != ends[1])
            lay_border(web, ends[0], ends[1]);
    }
}

static Bounds box_around(const Vec2 *flat, int count)
{
    Bounds box = NO_BOUNDS;
    for (int i = 0; i < count; i++)
        box = bounds_with(box, (Vec3){flat[i].x, flat[i].y, 0});
    return box;
}

void delaunay(Triangles *triangles, const Face *face, const Vec2 *flat)
{
    Web web = web_around(flat, face->count, box_around(flat, face->count));
    const int *vertex_of = insert_all(&web);
    each_edge (a, b, face)
        join(&web, vertex_of[a], vertex_of[b]);
    collect(triangles, &web);
}

void delaunay_creased(Triangles *triangles, const Creased *plan)
{
    Web web = web_around(plan->points, plan->point_count, box_around(plan->points, plan->point_count));
    const int *vertex_of = insert_all(&web);
    for (int i = 0; i < plan->ring_count; i++)
        join(&web, vertex_of[plan->ring[i]], vertex_of[plan->ring[(i + 1) % plan->ring_count]]);
    web.creasing = true;
    for (int i = 0; i + 1 < plan->end_count; i += 2)
        join(&web, vertex_of[plan->ends[i]], vertex_of[plan->ends[i + 1]]);
    collect(triangles, &web);
}
