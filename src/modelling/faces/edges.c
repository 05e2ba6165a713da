#include "modelling/faces/edges.h"

#include "geometry/bearing.h"
#include "geometry/clip.h"
#include "geometry/planar/tidy.h"
#include "geometry/solid/solid.h"
#include "modelling/faces/slice.h"

static Face *add_line(Mesh *out, const Face *parent, const Vec3 *points, int count)
{
    Face line = face_piece(parent, points, count);
    static const Bearing drawn = {.wall = -1};
    line.form = FORM_LINE;
    if (parent->form == FORM_POLYGON && !line.bearing)
        line.bearing = &drawn;
    return mesh_add(out, &line);
}

static void require_edges(const Face *face)
{
    if (face->form != FORM_LINE && face->form != FORM_POLYGON)
        refuse(FAULT_VALUE, "it works on lines and polygons only");
}

void add_edges(Mesh *out, const Face *face, const char *rule)
{
    static const char *const names[2][4] = {{"Bottom", "Right", "Top", "Left"},
                                            {"Front", "Right", "Back", "Left"}};
    require_edges(face);
    bool level = face_is_level(face);
    Tagger tagger = tagger_for(face->tags, rule, names[level], 4);
    int first = out->count;
    each_edge (a, b, face) {
        Vec3 way = vec3_sub(face->points[b], face->points[a]);
        if (vec3_length(way) < EPSILON || (face->form == FORM_LINE && b < a))
            continue;
        Face *edge = add_line(out, face, COPY(Vec3, ((Vec3[]){face->points[a], face->points[b]}), 2), 2);
        edge->tags = tagger_give(&tagger, names[level][side_of_edge(face, way)]);
        if (level)
            edge->x = vec3_unit((Vec3){way.x, way.y, 0}, face->x);
    }
    number_pieces(out, first);
    name_walls(out, first, face);
}

void add_outlines(Mesh *out, const Face *face, const char *rule)
{
    require_edges(face);
    if (face->form == FORM_LINE) {
        mesh_add(out, face);
        return;
    }
    Tagger tagger = TAGGER(face->tags, rule, "Outer", "Hole");
    for (int i = 0; i < face->rings; i++) {
        Ring ring = face_ring(face, i);
        Vec3 *points = memcpy(NEW_ARRAY(Vec3, ring.count + 1), ring.points, ring.count * sizeof(Vec3));
        points[ring.count] = points[0];
        add_line(out, face, points, ring.count + 1)->tags = tagger_give(&tagger, i ? "Hole" : "Outer");
    }
}

/* For each line, the one that goes on from its end, or -1. None goes on from two. */
static int *find_followers(const Mesh *lines, bool *follows)
{
    int count = lines->count, *followers = NEW_ARRAY(int, count), *others = NEW_ARRAY(int, count);
    int *starting = NEW_ZEROED(int, 2 * (size_t)count); /* at each place: a line's number plus one */
    Weld places = weld_begin(count, EPSILON);
    for (int i = count - 1; i >= 0; i--) {
        int place = weld_add(&places, lines->faces[i].points[0]);
        others[i] = starting[place], starting[place] = i + 1;
    }
    for (int i = 0; i < count; i++) {
        int place = weld_add(&places, lines->faces[i].points[lines->faces[i].count - 1]);
        followers[i] = starting[place] - 1;
        if (followers[i] >= 0)
            follows[followers[i]] = true, starting[place] = others[followers[i]];
    }
    return followers;
}

static void join_lines(Mesh *out, const Mesh *lines)
{
    bool *follows = NEW_ZEROED(bool, lines->count), *used = NEW_ZEROED(bool, lines->count);
    const int *followers = find_followers(lines, follows);
    for (int rings = 0; rings < 2; rings++)
        for (int first = 0; first < lines->count; first++) {
            if (used[first] || (follows[first] && !rings))
                continue;
            SEQ(Vec3) points = {0};
            for (int line = first; line >= 0 && !used[line]; line = followers[line]) {
                used[line] = true;
                for (int i = line != first; i < lines->faces[line].count; i++)
                    seq_push(points, lines->faces[line].points[i]);
            }
            add_line(out, &lines->faces[first], points.items, points.count);
        }
}

/* Planes are one if their normals and distances agree to this many times EPSILON. */
#define PLANE_SLACK 100

static void join_polygons(Mesh *out, const Mesh *polygons)
{
    Weld normals = weld_begin(polygons->count, EPSILON), planes = weld_begin(polygons->count, EPSILON);
    Mesh *groups = NEW_ZEROED(Mesh, polygons->count);
    each_face (face, polygons) {
        int normal = weld_add(&normals, face->normal);
        double distance =
            vec3_dot(normals.points.items[normal], vec3_sub(face->points[0], polygons->faces->points[0]));
        mesh_add(&groups[weld_add(&planes, (Vec3){normal, distance / PLANE_SLACK, 0})], face);
    }
    for (const Mesh *group = groups; group < groups + planes.points.count; group++) {
        poll_host();
        if (group->count == 1) {
            mesh_append(out, group);
            continue;
        }
        /* Where one's corner lies on another's edge, rounding would leave a crack for the overlay to keep. */
        Solid sheet = solid_of(group, 10 * EPSILON);
        Mesh mended = {0};
        solid_mesh(&mended, &sheet);
        Scope plane = face_scope(group->faces);
        add_tidied(out, planar_cover(&mended, &plane), &plane, group->faces);
    }
}

void merge(Mesh *out, const Mesh *in)
{
    Mesh lines = {0}, polygons = {0}, rest = {0};
    each_face (face, in)
        mesh_add(face->form == FORM_LINE ? &lines : face->form == FORM_POLYGON ? &polygons : &rest, face);
    join_polygons(out, &polygons);
    join_lines(out, &lines);
    mesh_append(out, &rest);
}
