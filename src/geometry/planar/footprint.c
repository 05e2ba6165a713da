/*
 * A union of every polygon would take longer than deriving them. So edges that two polygons share are
 * cancelled first, which for most things leaves one ring, and GEOS sees only what remains.
 */
#include "geometry/planar/footprint.h"

#include "geometry/clip.h"
#include "geometry/measure.h"
#include "geometry/planar/boundary.h"
#include "geometry/planar/load.h"
#include "geometry/planar/planar.h"
#include "geometry/weld.h"

#define HALF_STRIP 0.05
#define HAIRLINE 1e-4 /* cutting along the ground leaves cracks that are narrower */

/* In the list of the edges that leave a point. */
typedef struct Edge {
    int to, next;
} Edge;

typedef struct Rim {
    Weld points;
    int *first; /* for each point, its latest edge; or -1 */
    SEQ(Edge) edges;
} Rim;

/* An edge that is not found among a point's latest few stays, and becomes a loop of no area. */
static void add_edge(Rim *rim, int from, int to)
{
    int *link = &rim->first[to];
    for (int tries = 0; *link >= 0 && tries < 16; link = &rim->edges.items[*link].next, tries++)
        if (rim->edges.items[*link].to == from) {
            *link = rim->edges.items[*link].next;
            return;
        }
    seq_push(rim->edges, (Edge){to, rim->first[from]});
    rim->first[from] = rim->edges.count - 1;
}

static Rim rim_of(const Mesh *plan)
{
    int corners = 0;
    each_face (face, plan)
        corners += face->count;
    Rim rim = {weld_begin(corners, HAIRLINE), memset(NEW_ARRAY(int, corners), -1, corners * sizeof(int))};
    each_face (face, plan) {
        int *numbers = NEW_ARRAY(int, face->count);
        for (int i = 0; i < face->count; i++)
            numbers[i] = weld_add(&rim.points, (Vec3){face->points[i].x, face->points[i].y, 0});
        each_edge (a, b, face)
            if (numbers[a] != numbers[b])
                add_edge(&rim, numbers[face->normal.z > 0 ? a : b], numbers[face->normal.z > 0 ? b : a]);
    }
    return rim;
}

static bool is_in_line(Vec3 a, Vec3 b, Vec3 c)
{
    Vec3 chord = vec3_sub(c, a);
    return fabs(vec3_cross(chord, vec3_sub(b, a)).z) <= HAIRLINE * vec3_length(chord);
}

/* Without corners that do not turn, which also removes the slits that T-junctions leave. */
static void add_loop(Mesh *loops, const Rim *rim, const int *numbers, int count)
{
    Vec3 *p = NEW_ARRAY(Vec3, count);
    int start = 0, end = 0;
    for (int i = 0; i < count; i++) {
        Vec3 point = rim->points.points.items[numbers[i]];
        while (end >= 2 && is_in_line(p[end - 2], p[end - 1], point))
            end--;
        p[end++] = point;
    }
    while (end - start >= 3)
        if (is_in_line(p[end - 2], p[end - 1], p[start]))
            end--;
        else if (is_in_line(p[end - 1], p[start], p[start + 1]))
            start++;
        else
            break;
    if (end - start < 3)
        return;
    Face loop = face_new(p + start, end - start);
    if (face_area(&loop) > HAIRLINE * face_length(&loop))
        mesh_add(loops, &loop);
}

/* Loops that meet no point twice. Those of holes face down. */
static Mesh loops_of(const Mesh *plan)
{
    Rim rim = rim_of(plan);
    int known = rim.points.points.count, *path = NEW_ARRAY(int, known + 1), *place = NEW_ZEROED(int, known);
    Mesh loops = {0};
    for (int start = 0; start < known; start++) {
        int length = place[start] = 1;
        path[0] = start;
        for (int at = start; rim.first[at] >= 0;) {
            Edge edge = rim.edges.items[rim.first[at]];
            rim.first[at] = edge.next;
            at = edge.to;
            if (!place[at]) {
                path[length++] = at;
                place[at] = length;
                continue;
            }
            add_loop(&loops, &rim, path + place[at] - 1, length - place[at] + 1);
            while (length > place[at])
                place[path[--length]] = 0;
        }
        place[start] = 0;
    }
    return loops;
}

/* The least shell that holds the middle of the hole's first edge, or -1. */
static int shell_around(const Mesh *shells, const Bounds *boxes, const Face *hole)
{
    Vec3 point = vec3_lerp(hole->points[0], hole->points[1], 0.5);
    int least = -1;
    for (int i = 0; i < shells->count; i++)
        if (bounds_plan_gap(boxes[i], point) == 0 && face_covers(&shells->faces[i], point) &&
            (least < 0 || face_area(&shells->faces[i]) < face_area(&shells->faces[least])))
            least = i;
    return least;
}

static Face with_holes(const Face *shell, const Mesh *holes)
{
    SEQ(Vec3) points = {0};
    int *ends = NEW_ARRAY(int, holes->count + 1);
    for (int i = -1; i < holes->count; i++) {
        const Face *ring = i < 0 ? shell : &holes->faces[i];
        for (int j = 0; j < ring->count; j++)
            seq_push(points, ring->points[j]);
        ends[i + 1] = points.count;
    }
    Face face = face_piece(shell, points.items, points.count);
    face.rings = holes->count + 1, face.ends = holes->count ? ends : NULL;
    return face;
}

/* Gives each shell its holes. False if one has no shell, or a polygon is not valid. */
static bool nest(Mesh *shells, const Mesh *loops)
{
    SEQ(Bounds) boxes = {0};
    each_face (loop, loops)
        if (loop->normal.z > 0)
            seq_push(boxes, face_bounds(mesh_add(shells, loop)));
    Mesh *holes = NEW_ZEROED(Mesh, shells->count);
    each_face (loop, loops) {
        poll_host();
        if (loop->normal.z > 0)
            continue;
        int shell = shell_around(shells, boxes.items, loop);
        if (shell < 0)
            return false;
        mesh_add(&holes[shell], loop);
    }
    for (int i = 0; i < shells->count; i++)
        if (holes[i].count) {
            shells->faces[i] = with_holes(&shells->faces[i], &holes[i]);
            if (!planar_is_valid(planar_of_face(&shells->faces[i], NULL)))
                return false;
        }
    return true;
}

/* Whether they are a valid multipolygon as they stand, which is far quicker to see than to unite them. */
static bool lie_apart(const Mesh *polygons)
{
    GEOSGeometry **parts = NEW_ARRAY(GEOSGeometry *, polygons->count);
    for (int i = 0; i < polygons->count; i++)
        parts[i] = planar_of_face(&polygons->faces[i], NULL);
    for (int i = 0; i < polygons->count; i++)
        parts[i] = GEOSGeom_clone_r(geos(), parts[i]);
    return planar_is_valid(
        planar_own(GEOSGeom_createCollection_r(geos(), GEOS_MULTIPOLYGON, parts, polygons->count)));
}

static const Face ground = {.normal = {0, 0, 1}, .x = {1, 0, 0}, .look = &plain_look};

static Mesh cover_of(const Mesh *polygons)
{
    Mesh cover = {0};
    planar_to_faces(&cover, planar_cover(polygons, NULL), NULL, &ground);
    return cover;
}

static Mesh joined(Mesh polygons)
{
    return polygons.count == 0 || lie_apart(&polygons) ? polygons : cover_of(&polygons);
}

/* GEOS's buffer takes time in the square of its separate pieces, so it gets a batch at a time. */
static Mesh strips_of(const Mesh *faces)
{
    enum { BATCH = 256 };
    Mesh strips = {0};
    SEQ(const Planar *) parts = {0};
    each_face (face, faces) {
        Face line = {.points = face->points,
                     .count = ring_end(face, 0),
                     .rings = 1,
                     .form = face->count > 1 ? FORM_LINE : FORM_POINT};
        seq_push(parts, planar_of_face(&line, NULL));
        if (parts.count < BATCH && face + 1 < faces->faces + faces->count)
            continue;
        planar_to_faces(&strips, planar_grown(planar_collect(parts.items, parts.count), HALF_STRIP, 1), NULL,
                        &ground);
        parts.count = 0;
    }
    return faces->count > BATCH ? joined(strips) : strips;
}

/* The polygons that face up, or those that face down if they cover more. */
static Mesh plan_of(const Mesh *faces)
{
    Mesh sides[2] = {{0}}, surfaces = mesh_surfaces(faces);
    double areas[2] = {0};
    each_face (face, &surfaces)
        if (fabs(face->normal.z) > EPSILON) {
            mesh_add(&sides[face->normal.z < 0], face);
            areas[face->normal.z < 0] += fabs(face_area_vector(face).z);
        }
    return sides[areas[1] > areas[0] + EPSILON];
}

typedef struct Job {
    const Mesh *faces;
    Mesh out;
} Job;

static void trace(void *argument)
{
    Job *job = argument;
    Mesh plan = plan_of(job->faces), loops = loops_of(&plan);
    Mesh polygons = {0};
    if (loops.count == 1 && loops.faces->normal.z > 0 && face_is_plainly_valid(loops.faces))
        job->out = loops;
    else
        job->out = nest(&polygons, &loops) ? joined(polygons) : cover_of(&plan);
    if (job->out.count == 0)
        job->out = strips_of(job->faces);
}

Mesh footprint_of(const Mesh *faces)
{
    Job job = {faces};
    Failure failure;
    if (faces->count == 0 || attempt(trace, &job, &failure))
        return job.out;
    if (failure.fault == FAULT_MEMORY)
        refuse(FAULT_MEMORY, "%s", failure.message);
    Bounds box = bounds_grown(mesh_bounds(faces), HALF_STRIP);
    Vec3 corners[] = {{box.low.x, box.low.y, 0},
                      {box.high.x, box.low.y, 0},
                      {box.high.x, box.high.y, 0},
                      {box.low.x, box.high.y, 0}};
    Face rectangle = face_new(COPY(Vec3, corners, 4), 4);
    return mesh_of(COPY(Face, &rectangle, 1));
}
