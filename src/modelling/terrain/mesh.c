/* Greedy insertion into a Delaunay triangulation of cells (Garland and Heckbert, 1995). */
#include "modelling/terrain/terrain.h"

#include "geometry/measure.h"
#include "modelling/textures/noise.h"
#include "geometry/planar/prepared.h"

enum { NONE = -1 };

typedef struct Cell {
    int64_t x, y;
} Cell;

/* Triangle t has edges 3t, 3t + 1 and 3t + 2, in the turning sense that makes turn() positive. */
typedef struct Edge {
    uint16_t x, y; /* where it starts */
    int twin;
} Edge;

typedef struct Tin {
    const Raster *terrain;
    double max_error;
    SEQ(Edge) edges;
    SEQ(bool) waiting; /* for each triangle: changed since it was measured */
    SEQ(int) queue;
    SEQ(int) suspects; /* edges that may need flipping */
} Tin;

static int next_edge(int edge)
{
    return edge % 3 == 2 ? edge - 2 : edge + 1;
}

static Cell start_of(const Tin *tin, int edge)
{
    return (Cell){tin->edges.items[edge].x, tin->edges.items[edge].y};
}

static double height_of(const Tin *tin, Cell cell)
{
    return tin->terrain->values[cell.y * tin->terrain->width + cell.x];
}

static int64_t turn(Cell a, Cell b, Cell c)
{
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

static bool in_circle(Cell a, Cell b, Cell c, Cell point)
{
    Cell corners[] = {a, b, c};
    __int128 sum = 0;
    for (int i = 0; i < 3; i++) {
        int64_t x = corners[i].x - point.x, y = corners[i].y - point.y;
        sum += (__int128)(x * x + y * y) * turn(point, corners[(i + 1) % 3], corners[(i + 2) % 3]);
    }
    return sum > 0;
}

static int new_triangle(Tin *tin)
{
    if (tin->waiting.count == MAX_TERRAIN_TRIANGLES)
        refuse(FAULT_LIMIT, "the mesh passes the limit of %d triangles; allow a larger error",
               MAX_TERRAIN_TRIANGLES);
    for (int i = 0; i < 3; i++)
        seq_push(tin->edges, (Edge){0});
    seq_push(tin->waiting, false);
    return tin->waiting.count - 1;
}

static void join(Tin *tin, int edge, int twin)
{
    tin->edges.items[edge].twin = twin;
    if (twin != NONE)
        tin->edges.items[twin].twin = edge;
}

/* Makes a triangle of `apex` and an outer edge, which becomes its first. */
static void set_triangle(Tin *tin, int triangle, Edge outer, Cell end, Cell apex)
{
    Edge *edges = tin->edges.items + (ptrdiff_t)triangle * 3;
    edges[0] = outer;
    edges[1] = (Edge){end.x, end.y, NONE};
    edges[2] = (Edge){apex.x, apex.y, NONE};
    join(tin, triangle * 3, outer.twin);
    seq_push(tin->suspects, triangle * 3);
    if (!tin->waiting.items[triangle])
        seq_push(tin->queue, triangle);
    tin->waiting.items[triangle] = true;
}

/* Replaces some triangles by a fan from `apex` to `count` of their edges, which follow one another. */
static void make_fan(Tin *tin, Cell apex, const int *rim, int count, bool closed)
{
    Edge outer[4];
    Cell ends[4];
    int triangles[4];
    for (int i = 0; i < count; i++) {
        outer[i] = tin->edges.items[rim[i]];
        ends[i] = start_of(tin, next_edge(rim[i]));
        triangles[i] = i > 0 && rim[i] / 3 == rim[i - 1] / 3 ? new_triangle(tin) : rim[i] / 3;
    }
    for (int i = 0; i < count; i++)
        set_triangle(tin, triangles[i], outer[i], ends[i], apex);
    for (int i = 0; i < count - !closed; i++)
        join(tin, triangles[i] * 3 + 1, triangles[(i + 1) % count] * 3 + 2);
}

/* Flips edges opposite the new point until the triangulation is Delaunay again. */
static void legalise(Tin *tin)
{
    while (tin->suspects.count) {
        int edge = tin->suspects.items[--tin->suspects.count], twin = tin->edges.items[edge].twin;
        if (twin == NONE)
            continue;
        int first = next_edge(twin), second = next_edge(first);
        Cell a = start_of(tin, edge), b = start_of(tin, edge + 1), apex = start_of(tin, edge + 2);
        Cell far = start_of(tin, second);
        if (!in_circle(a, b, apex, far))
            continue;
        int after_b = tin->edges.items[edge + 1].twin, before_a = tin->edges.items[edge + 2].twin;
        Edge from_a = tin->edges.items[first], from_far = tin->edges.items[second];
        int left = edge / 3, right = twin / 3;
        set_triangle(tin, left, from_a, far, apex);
        set_triangle(tin, right, from_far, b, apex);
        join(tin, left * 3 + 1, right * 3 + 2);
        join(tin, left * 3 + 2, before_a);
        join(tin, right * 3 + 1, after_b);
    }
}

static void insert(Tin *tin, int triangle, Cell point)
{
    int edge = triangle * 3;
    while (edge < triangle * 3 + 3 && turn(start_of(tin, edge), start_of(tin, next_edge(edge)), point) != 0)
        edge++;
    if (edge == triangle * 3 + 3) {
        make_fan(tin, point, (int[]){edge - 3, edge - 2, edge - 1}, 3, true);
    } else {
        int twin = tin->edges.items[edge].twin;
        int rim[] = {next_edge(edge), next_edge(next_edge(edge)), next_edge(twin),
                     next_edge(next_edge(twin))};
        make_fan(tin, point, rim, twin == NONE ? 2 : 4, twin != NONE);
    }
    legalise(tin);
}

/* The columns of a row that lie in a triangle. */
static void row_span(const Cell corners[3], int64_t y, int64_t *first, int64_t *last)
{
    double low = INFINITY, high = -INFINITY;
    for (int i = 0; i < 3; i++) {
        Cell a = corners[i], b = corners[(i + 1) % 3];
        if (a.y != b.y && (y - a.y) * (y - b.y) <= 0) {
            double x = (double)a.x + (double)((y - a.y) * (b.x - a.x)) / (double)(b.y - a.y);
            low = lesser(low, x), high = greater(high, x);
        }
    }
    *first = (int64_t)ceil(low), *last = (int64_t)high;
}

/* Finds the cell that a triangle misses by most, if that is too much. */
static bool worst_cell(const Tin *tin, int triangle, Cell *worst)
{
    Cell a = start_of(tin, triangle * 3), b = start_of(tin, triangle * 3 + 1);
    Cell c = start_of(tin, triangle * 3 + 2);
    double area = (double)turn(a, b, c), most = tin->max_error;
    double base = height_of(tin, a), to_b = height_of(tin, b) - base, to_c = height_of(tin, c) - base;
    double per_x = (to_b * (double)(c.y - a.y) - to_c * (double)(b.y - a.y)) / area;
    double per_y = (to_c * (double)(b.x - a.x) - to_b * (double)(c.x - a.x)) / area;
    int64_t top = a.y < b.y ? a.y : b.y, bottom = a.y + b.y - top;
    for (Cell at = {0, c.y < top ? c.y : top}; at.y <= (c.y > bottom ? c.y : bottom); at.y++) {
        int64_t last = 0;
        for (row_span((Cell[]){a, b, c}, at.y, &at.x, &last); at.x <= last; at.x++) {
            double plane = base + per_x * (double)(at.x - a.x) + per_y * (double)(at.y - a.y);
            double height = height_of(tin, at), error = fabs(plane - height);
            /* A triangle is all data or all gap. Splitting at random keeps the work down. */
            if (isnan(plane) != isnan(height))
                error = MAX_COORDINATE * (4 + unit_chance(lattice_hash(0, at.x, at.y)));
            if (error > most && memcmp(&at, &a, sizeof at) != 0 && memcmp(&at, &b, sizeof at) != 0 &&
                memcmp(&at, &c, sizeof at) != 0)
                most = error, *worst = at;
        }
    }
    return most > tin->max_error;
}

static void refine(Tin *tin)
{
    int right = tin->terrain->width - 1, bottom = tin->terrain->height - 1;
    set_triangle(tin, new_triangle(tin), (Edge){right, bottom, NONE}, (Cell){0, 0}, (Cell){right, 0});
    set_triangle(tin, new_triangle(tin), (Edge){0, 0, 0}, (Cell){right, bottom}, (Cell){0, bottom});
    tin->suspects.count = 0;
    for (int done = 0; done < tin->queue.count; done++) {
        poll_host();
        int triangle = tin->queue.items[done];
        tin->waiting.items[triangle] = false;
        Cell worst = {0};
        if (worst_cell(tin, triangle, &worst))
            insert(tin, triangle, worst);
    }
}

void terrain_mesh(Mesh *out, const Raster *terrain, double max_error, const Face *parent)
{
    if (!(max_error >= 0))
        refuse(FAULT_VALUE, "max_error must not be negative");
    if (terrain->width < 2 || terrain->height < 2)
        return;
    Tin tin = {.terrain = terrain, .max_error = clamped(max_error, 1e-9, 3 * MAX_COORDINATE)};
    refine(&tin);
    bool mirrored = vec2_cross(terrain->across, terrain->down) < 0;
    mesh_reserve(out, tin.waiting.count);
    for (int first = 0; first < tin.edges.count; first += 3) {
        Vec3 *points = NEW_ARRAY(Vec3, 3);
        for (int i = 0; i < 3; i++) {
            Cell cell = start_of(&tin, first + (mirrored ? 2 - i : i));
            Vec2 at = raster_to_world(terrain, (Vec2){(double)cell.x + 0.5, (double)cell.y + 0.5});
            points[i] = (Vec3){at.x, at.y, height_of(&tin, cell)};
        }
        if (!isnan(points[0].z + points[1].z + points[2].z)) {
            Face face = face_offshoot(parent, points, 3);
            mesh_add(out, &face);
        }
    }
}

void terrain_mesh_within(Mesh *out, const Raster *terrain, double max_error, const Face *face)
{
    Mesh whole = {0}, outline = mesh_of(face);
    terrain_mesh(&whole, terrain, max_error, face);
    const Planar *area = planar_cover(&outline, NULL);
    const Prepared *prepared = planar_prepare(area);
    each_face (triangle, &whole) {
        const Planar *plan = planar_of_face(triangle, NULL);
        if (planar_prepared_covers(prepared, plan)) {
            mesh_add(out, triangle);
        } else if (planar_prepared_intersects(prepared, plan)) {
            int first = out->count;
            planar_to_faces(out, planar_intersection(plan, area), NULL, triangle);
            for (const Face *piece = out->faces + first; piece < out->faces + out->count; piece++)
                for (Vec3 *point = (Vec3 *)piece->points; point < piece->points + piece->count; point++)
                    point->z -= vec3_dot(vec3_sub(*point, triangle->points[0]), triangle->normal) /
                                triangle->normal.z;
        }
    }
}

const Cover *terrain_cover(const Face *face, double rock_slope, double snow_line)
{
    static const Cover grass = {"Grass", {106, 142, 72, 255}}, rock = {"Rock", {132, 124, 114, 255}};
    static const Cover snow = {"Snow", {244, 246, 250, 255}};
    if (rounded(to_degrees(acos(clamped(face->normal.z, -1, 1)))) > rock_slope)
        return &rock;
    return face_centre(face).z > snow_line ? &snow : &grass;
}
