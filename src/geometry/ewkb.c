#include "geometry/ewkb.h"

enum {
    WKB_POINT = 1,
    WKB_LINE = 2,
    WKB_POLYGON = 3,
    WKB_MULTI = 3, /* added to one of the three above */
    WKB_MULTIPOLYGON = 6,
    WKB_COLLECTION = 7,
    WKB_ARCS = 8,
    WKB_COMPOUND = 9,
    WKB_CURVE_POLYGON = 10,
    WKB_MULTICURVE = 11,
    WKB_MULTISURFACE = 12,
    WKB_POLYHEDRON = 15,
    WKB_TIN = 16,
    WKB_TRIANGLE = 17,
    MAX_NESTING = 32
};

#define HAS_Z 0x80000000U
#define HAS_M 0x40000000U
#define HAS_SRID 0x20000000U

typedef SEQ(Vec3) Points;

typedef struct Parser {
    Reader in;
    double tolerance;
    uint32_t flags; /* of the last header */
    int srid;
    Sketch sketch;
} Parser;

static uint32_t take_u32(Parser *parser)
{
    uint32_t value = 0;
    reader_copy(&parser->in, &value, sizeof value);
    return value;
}

static int take_count(Parser *parser, size_t item_size)
{
    return reader_fits(&parser->in, take_u32(parser), item_size);
}

static int take_header(Parser *parser)
{
    if (reader_u8(&parser->in) != 1)
        reader_refuse(&parser->in, "it is not little-endian");
    parser->flags = take_u32(parser);
    if (parser->flags & HAS_SRID)
        parser->srid = (int)(take_u32(parser) & INT32_MAX);
    parser->sketch.has_z |= (parser->flags & HAS_Z) != 0;
    return (int)(parser->flags & 0xffff);
}

static Vec3 take_point(Parser *parser)
{
    Vec3 point = {0};
    reader_copy(&parser->in, &point, parser->flags & HAS_Z ? 24 : 16);
    reader_take(&parser->in, parser->flags & HAS_M ? 8 : 0);
    return point;
}

static void check_points(double count)
{
    if (count > MAX_FACE_POINTS)
        refuse(FAULT_LIMIT, "a polygon or line passes the limit of %d points", MAX_FACE_POINTS);
}

static void take_points(Parser *parser, Points *points)
{
    int count = take_count(parser, 16);
    check_points(points->count + count);
    if (points->capacity == 0)
        *points = (Points){NEW_ARRAY(Vec3, count), 0, count};
    for (int i = 0; i < count; i++)
        seq_push(*points, take_point(parser));
}

/* Adds the arc from a through b to c, without a. */
static void stroke(Points *points, Vec3 a, Vec3 b, Vec3 c, double tolerance)
{
    Vec2 ab = {b.x - a.x, b.y - a.y}, ac = {c.x - a.x, c.y - a.y};
    double turn = vec2_cross(ab, ac), bb = vec2_dot(ab, ab), cc = vec2_dot(ac, ac);
    bool circle = cc == 0 && bb > 0;
    if (circle || fabs(turn) > 1e-9 * sqrt(bb * cc)) {
        Vec2 centre = circle ? vec2_scale(ab, 0.5)
                             : vec2_scale((Vec2){ac.y * bb - ab.y * cc, ab.x * cc - ac.x * bb}, 0.5 / turn);
        double radius = vec2_length(centre), start = atan2(-centre.y, -centre.x);
        double sweep = circle ? 2 * M_PI : atan2(ac.y - centre.y, ac.x - centre.x) - start;
        if (!circle && sweep * turn <= 0)
            sweep += copysign(2 * M_PI, turn);
        double steps = ceil(fabs(sweep) / lesser(2 * acos(greater(1 - tolerance / radius, 0)), M_PI / 4));
        check_points(points->count + steps);
        for (int i = 1; i < steps; i++) {
            double t = i / steps, angle = start + sweep * t;
            seq_push(*points,
                     (Vec3){a.x + centre.x + radius * cos(angle), a.y + centre.y + radius * sin(angle),
                            t < 0.5 ? a.z + (b.z - a.z) * 2 * t : c.z + (b.z - c.z) * 2 * (1 - t)});
        }
    } else {
        seq_push(*points, b);
    }
    seq_push(*points, c);
}

static void take_curve(Parser *parser, int type, Points *points)
{
    if (type == WKB_LINE) {
        take_points(parser, points);
    } else if (type == WKB_ARCS) {
        Points arcs = {0};
        take_points(parser, &arcs);
        if (arcs.count)
            seq_push(*points, arcs.items[0]);
        for (int i = 2; i < arcs.count; i += 2)
            stroke(points, arcs.items[i - 2], arcs.items[i - 1], arcs.items[i], parser->tolerance);
    } else if (type == WKB_COMPOUND) {
        for (int parts = take_count(parser, 9); parts > 0; parts--) {
            int part = take_header(parser);
            take_curve(parser, part == WKB_COMPOUND ? 0 : part, points);
        }
    } else {
        reader_refuse(&parser->in, "a curve has a part that is no curve");
    }
}

static void add_face(Parser *parser, FaceForm form, Points points, const int *ends, int rings)
{
    if (points.count)
        mesh_add(&parser->sketch.mesh, &(Face){.form = form,
                                               .points = points.items,
                                               .count = points.count,
                                               .ends = rings > 1 ? ends : NULL,
                                               .rings = rings});
}

static void take_polygon(Parser *parser, bool curved)
{
    int stored = take_count(parser, 4), rings = 0;
    int *ends = NEW_ARRAY(int, stored);
    Points points = {0};
    for (int i = 0; i < stored; i++) {
        int start = points.count;
        take_curve(parser, curved ? take_header(parser) : WKB_LINE, &points);
        if (points.count > start)
            ends[rings++] = points.count;
    }
    add_face(parser, FORM_POLYGON, points, ends, rings);
}

static void take_geometry(Parser *parser, int depth)
{
    Points points = {0};
    int type = take_header(parser);
    if (depth == 0)
        parser->sketch.multipolygon = type == WKB_MULTIPOLYGON || type == WKB_MULTISURFACE;
    switch (type) {
    case WKB_POINT:
        seq_push(points, take_point(parser));
        if (!isnan(points.items->x) || !isnan(points.items->y)) /* both: POINT EMPTY */
            add_face(parser, FORM_POINT, points, NULL, 1);
        break;
    case WKB_LINE:
    case WKB_ARCS:
    case WKB_COMPOUND:
        take_curve(parser, type, &points);
        add_face(parser, FORM_LINE, points, NULL, 1);
        break;
    case WKB_POLYGON:
    case WKB_TRIANGLE:
    case WKB_CURVE_POLYGON: take_polygon(parser, type == WKB_CURVE_POLYGON); break;
    case WKB_MULTI + WKB_POINT:
    case WKB_MULTI + WKB_LINE:
    case WKB_MULTIPOLYGON:
    case WKB_COLLECTION:
    case WKB_MULTICURVE:
    case WKB_MULTISURFACE:
    case WKB_POLYHEDRON:
    case WKB_TIN:
        if (depth == MAX_NESTING)
            refuse(FAULT_LIMIT, "collections are nested past the limit of %d", MAX_NESTING);
        for (int parts = take_count(parser, 9); parts > 0; parts--)
            take_geometry(parser, depth + 1);
        break;
    default: reader_refuse(&parser->in, text_printf("its type, %d, is unknown", type));
    }
}

int ewkb_srid(const char *data, size_t size)
{
    Parser parser = {.in = {data, data + size, "geometry"}};
    take_header(&parser);
    return parser.srid;
}

Sketch ewkb_read(const char *data, size_t size, double tolerance)
{
    Parser parser = {.in = {data, data + size, "geometry"}, .tolerance = tolerance};
    take_geometry(&parser, 0);
    return parser.sketch;
}

static void put_header(Bytes *out, uint32_t type, int srid)
{
    bytes_u8(out, 1);
    bytes_u32(out, type | HAS_Z | (srid ? HAS_SRID : 0));
    if (srid)
        bytes_u32(out, srid);
}

void ewkb_write_point(Bytes *out, Vec3 point, int srid)
{
    put_header(out, WKB_POINT, srid);
    bytes_put(out, &point, sizeof point);
}

static uint32_t type_of(const Face *face)
{
    return face->form == FORM_POLYGON ? WKB_POLYGON : face->form == FORM_LINE ? WKB_LINE : WKB_POINT;
}

void ewkb_write_face(Bytes *out, const Face *face, int srid)
{
    if (type_of(face) == WKB_POINT) {
        ewkb_write_point(out, face->points[0], srid);
        return;
    }
    bool closed = face->form == FORM_POLYGON;
    put_header(out, type_of(face), srid);
    if (closed)
        bytes_u32(out, face->rings);
    for (int ring = 0; ring < face->rings; ring++) {
        const Vec3 *first = face->points + ring_start(face, ring);
        int count = ring_end(face, ring) - ring_start(face, ring);
        bytes_u32(out, count + closed);
        bytes_put(out, first, count * sizeof(Vec3));
        if (closed)
            bytes_put(out, first, sizeof(Vec3));
    }
}

static void put_collection(Bytes *out, uint32_t type, const Mesh *mesh, int srid)
{
    size_t size = 16;
    each_face (face, mesh)
        size += 9 + face->count * sizeof(Vec3) + face->rings * (4 + sizeof(Vec3));
    bytes_reserve(out, size);
    put_header(out, type, srid);
    bytes_u32(out, mesh->count);
    each_face (face, mesh)
        ewkb_write_face(out, face, 0);
}

void ewkb_write_polyhedron(Bytes *out, const Mesh *polygons, int srid)
{
    put_collection(out, WKB_POLYHEDRON, polygons, srid);
}

void ewkb_write_plan(Bytes *out, const Mesh *polygons, int srid)
{
    bytes_u8(out, 1);
    bytes_u32(out, WKB_MULTIPOLYGON | HAS_SRID);
    bytes_u32(out, srid);
    bytes_u32(out, polygons->count);
    each_face (face, polygons) {
        bytes_u8(out, 1);
        bytes_u32(out, WKB_POLYGON);
        bytes_u32(out, face->rings);
        for (int ring = 0; ring < face->rings; ring++) {
            int start = ring_start(face, ring), end = ring_end(face, ring);
            bytes_u32(out, end - start + 1);
            for (int i = start; i <= end; i++)
                bytes_put(out, &face->points[i < end ? i : start], sizeof(Vec2));
        }
    }
}

void ewkb_write_mesh(Bytes *out, const Mesh *mesh, int srid)
{
    uint32_t type = mesh->count ? WKB_MULTI + type_of(mesh->faces) : WKB_MULTIPOLYGON;
    each_face (face, mesh)
        if (type_of(face) != type_of(mesh->faces))
            type = WKB_COLLECTION;
    put_collection(out, type, mesh, srid);
}
