/* Greedy insertion into a Delaunay triangulation of cells (Garland and Heckbert, 1995). */
#include "modelling/terrain/terrain.h"

#include "geometry/half_edges.h"
#include "geometry/measure.h"
#include "geometry/planar/prepared.h"
#include "modelling/textures/noise.h"

enum { NONE = -1 };

typedef struct Cell {
    int64_t x, y;
} Cell;

/* Triangles turn in the sense that makes turn() positive. A half-edge's mark is its triangle plus one. */
typedef struct Tin {
    const Raster *terrain;
    double max_error;
    Halves halves;
    SEQ(int) bases;    /* for each triangle: the half-edge opposite its newest point */
    SEQ(bool) waiting; /* for each triangle: changed since it was measured */
    SEQ(int) queue;
    SEQ(int) suspects; /* triangles whose bases may need flipping */
} Tin;

/* A vertex's number holds its column and row. */
static int vertex_of(Cell cell)
{
    return (int)(uint32_t)(cell.y << 16 | cell.x);
}

static Cell cell_of(int vertex)
{
    return (Cell){vertex & 0xffff, (uint32_t)vertex >> 16};
}

static int next_edge(const Tin *tin, int half)
{
    return half_next(&tin->halves, half);
}

static Cell start_of(const Tin *tin, int half)
{
    return cell_of(half_from(&tin->halves, half));
}

/* NONE outside the terrain. */
static int triangle_of(const Tin *tin, int half)
{
    return tin->halves.items[half].mark - 1;
}

static void corners_of(const Tin *tin, int triangle, Cell corners[3])
{
    for (int i = 0, half = tin->bases.items[triangle]; i < 3; i++, half = next_edge(tin, half))
        corners[i] = start_of(tin, half);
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
    seq_push(tin->bases, NONE);
    seq_push(tin->waiting, false);
    return tin->waiting.count - 1;
}

/* Gives a number to the triangle that `base` now belongs to. */
static void set_triangle(Tin *tin, int triangle, int base)
{
    tin->bases.items[triangle] = base;
    for (int i = 0, half = base; i < 3; i++, half = next_edge(tin, half))
        tin->halves.items[half].mark = triangle + 1;
    seq_push(tin->suspects, triangle);
    if (!tin->waiting.items[triangle])
        seq_push(tin->queue, triangle);
    tin->waiting.items[triangle] = true;
}

/* Replaces some triangles by a fan to `count` of their edges, which follow one another from `spoke`. */
static void make_fan(Tin *tin, int spoke, const int *rim, int count, bool closed)
{
    Halves *halves = &tin->halves;
    int spokes[5] = {spoke}, triangles[4];
    for (int i = 0; i < count; i++) {
        int old = triangle_of(tin, rim[i]);
        triangles[i] = i > 0 && old == triangle_of(tin, rim[i - 1]) ? new_triangle(tin) : old;
        spokes[i + 1] = closed && i == count - 1 ? spoke
                                                 : halves_add_edge(halves, half_from(halves, spoke),
                                                                   half_from(halves, rim[i] ^ 1));
    }
    halves_close_fan(halves, spokes, rim, count);
    for (int i = 0; i < count; i++)
        set_triangle(tin, triangles[i], rim[i]);
}

/* Flips edges opposite the new point until the triangulation is Delaunay again. */
static void legalise(Tin *tin)
{
    while (tin->suspects.count) {
        int left = tin->suspects.items[--tin->suspects.count], base = tin->bases.items[left];
        int right = triangle_of(tin, base ^ 1);
        if (right == NONE ||
            !in_circle(start_of(tin, base), start_of(tin, base ^ 1), cell_of(half_apex(&tin->halves, base)),
                       cell_of(half_apex(&tin->halves, base ^ 1))))
            continue;
        int first = next_edge(tin, base ^ 1), second = next_edge(tin, first);
        halves_flip(&tin->halves, base);
        set_triangle(tin, left, first);
        set_triangle(tin, right, second);
    }
}

static void insert(Tin *tin, int triangle, Cell point)
{
    int edge = tin->bases.items[triangle], passed = 0;
    for (; passed < 3 && turn(start_of(tin, edge), start_of(tin, edge ^ 1), point) != 0; passed++)
        edge = next_edge(tin, edge);
    int second = next_edge(tin, edge), third = next_edge(tin, second);
    if (passed == 3) {
        int spoke = halves_add_edge(&tin->halves, vertex_of(point), half_from(&tin->halves, edge));
        make_fan(tin, spoke, (int[]){edge, second, third}, 3, true);
    } else {
        /* The point lies on the edge, whose far part becomes the first spoke. */
        bool inner = triangle_of(tin, edge ^ 1) != NONE;
        int beyond = next_edge(tin, edge ^ 1);
        tin->halves.items[edge].from = vertex_of(point);
        make_fan(tin, edge, (int[]){second, third, beyond, next_edge(tin, beyond)}, inner ? 4 : 2, inner);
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
    Cell corners[3];
    corners_of(tin, triangle, corners);
    Cell a = corners[0], b = corners[1], c = corners[2];
    double area = (double)turn(a, b, c), most = tin->max_error;
    double base = height_of(tin, a), to_b = height_of(tin, b) - base, to_c = height_of(tin, c) - base;
    double per_x = (to_b * (double)(c.y - a.y) - to_c * (double)(b.y - a.y)) / area;
    double per_y = (to_c * (double)(b.x - a.x) - to_b * (double)(c.x - a.x)) / area;
    int64_t top = a.y < b.y ? a.y : b.y, bottom = a.y + b.y - top;
    /* A long triangle is cut near its middle if it can be, or even ripples would be split off one at a time.
     */
    enum { LONG = 1024 };
    Vec3 spots[] = {
        {(double)a.x, (double)a.y, 0}, {(double)b.x, (double)b.y, 0}, {(double)c.x, (double)c.y, 0}};
    Bounds box = bounds_with(bounds_with((Bounds){spots[0], spots[0]}, spots[1]), spots[2]);
    Vec3 size = vec3_sub(box.high, box.low), centre = vec3_lerp(box.low, box.high, 0.5);
    double length = greater(size.x, size.y);
    for (Cell at = {0, c.y < top ? c.y : top}; at.y <= (c.y > bottom ? c.y : bottom); at.y++) {
        int64_t last = 0;
        for (row_span(corners, at.y, &at.x, &last); at.x <= last; at.x++) {
            double plane = base + per_x * (double)(at.x - a.x) + per_y * (double)(at.y - a.y);
            double height = height_of(tin, at), error = fabs(plane - height);
            /* A triangle is all data or all gap. Splitting at random keeps the work down. */
            if (isnan(plane) != isnan(height))
                error = MAX_COORDINATE * (4 + unit_chance(lattice_hash(0, at.x, at.y)));
            if (length > LONG && error > tin->max_error &&
                fabs(size.x > size.y ? (double)at.x - centre.x : (double)at.y - centre.y) < length / 4)
                error += 8 * MAX_COORDINATE;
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
    int ends[] = {vertex_of((Cell){right, bottom}), vertex_of((Cell){0, 0})};
    int apexes[] = {vertex_of((Cell){right, 0}), vertex_of((Cell){0, bottom})};
    int diagonal = halves_add_edge(&tin->halves, ends[0], ends[1]);
    for (int i = 0; i < 2; i++) {
        int out = halves_add_edge(&tin->halves, ends[1 - i], apexes[i]);
        int back = halves_add_edge(&tin->halves, apexes[i], ends[i]);
        halves_close_triangle(&tin->halves, diagonal ^ i, out, back);
        set_triangle(tin, new_triangle(tin), diagonal ^ i);
    }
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
    for (int triangle = 0; triangle < tin.bases.count; triangle++) {
        Cell corners[3];
        corners_of(&tin, triangle, corners);
        Vec3 *points = NEW_ARRAY(Vec3, 3);
        for (int i = 0; i < 3; i++) {
            Cell cell = corners[mirrored ? 2 - i : i];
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
            each_face_from (piece, out, first)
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
