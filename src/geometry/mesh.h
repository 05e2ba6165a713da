/*
 * Meshes as operations see them. Whatever a face points to is immutable and shared, so an operation copies
 * the small Face struct and replaces only what it changes. geometry/pack.h has the stored form.
 */
#pragma once

#include "base/arena.h"
#include "geometry/meaning.h"
#include "geometry/tags.h"
#include "geometry/vec.h"

enum { MAX_FACE_POINTS = 1000000 };

/* sRGB. */
typedef struct Color {
    uint8_t r, g, b, a;
} Color;

/* Images beside the texture, laid with its coordinates. */
typedef enum MapKind {
    MAP_NORMAL,
    MAP_ROUGHNESS,
    MAP_METALNESS,
    MAP_OCCLUSION,
    MAP_EMISSION,
    MAP_KINDS
} MapKind;

/* ALPHA_AUTO leaves it to the colour's and the texture's alpha. The others are glTF's. */
typedef enum AlphaMode { ALPHA_AUTO, ALPHA_OPAQUE, ALPHA_MASK, ALPHA_BLEND } AlphaMode;

typedef struct Look {
    Color color;
    Color emission;
    float roughness, metalness;
    const char *texture;         /* a name in the project or the library, or NULL */
    const char *material;        /* what exports call it, or NULL */
    const char *maps[MAP_KINDS]; /* named as the texture is; each may be NULL */
    AlphaMode alpha;
    float cutoff; /* for ALPHA_MASK: less alpha than this is a hole */
} Look;

extern const Look plain_look;

bool looks_equal(const Look *a, const Look *b);

/* Whether it has a texture or a map, and so needs texture coordinates. */
static inline bool look_has_images(const Look *look)
{
    bool any = look->texture;
    for (MapKind kind = 0; kind < MAP_KINDS; kind++)
        any |= look->maps[kind] != NULL;
    return any;
}

/* Lays a texture along a face's own x and y, so that the pieces of a face continue it. */
typedef struct Mapping {
    Vec3 origin;
    Vec2 size;      /* of one copy of the texture */
    double angle;   /* radians */
    bool stretched; /* fitted to one face: faces in other planes do not inherit it */
    bool overhead;  /* along the world's x and y instead */
    Vec2 offset;    /* added to u and v */
} Mapping;

/* The source row that a face came from. */
typedef struct Origin {
    const char *key;
} Origin;

/* The way out of a scope: the front is -y, the right +x and the top +z. */
typedef enum Aspect { SIDE_FRONT, SIDE_RIGHT, SIDE_BACK, SIDE_LEFT, SIDE_TOP, SIDE_BOTTOM } Aspect;

/* A scope's directions. */
typedef struct Axes {
    Vec3 x, z;
} Axes;

/* What rules know of a face and do not store: see geometry/bearing.h. */
typedef struct Bearing {
    const Axes *axes; /* of the scope of a shape that starts with this face; NULL for upright ones */
    int wall;         /* the number of the wall that it was made from, or -1 */
    Aspect side;      /* of that wall */
} Bearing;

typedef enum FaceForm {
    FORM_POLYGON, /* rings without a repeated end: from the front, the shell anticlockwise, holes clockwise */
    FORM_LINE,
    FORM_POINT,
    FORM_INSTANCE /* a model fitted to a box: four points, its least corner and the ends of its x, y and z
                     edges */
} FaceForm;

/* What few faces have: a value for each point. Each array may be NULL. */
typedef struct Corners {
    const Color *colors;
    const Vec3 *normals;
    const Vec2 *uvs;
} Corners;

typedef struct Face {
    const Vec3 *points;
    const int *ends; /* where each ring's points end; NULL if there is one ring */
    int count, rings;
    Vec3 normal;
    Vec3 x; /* the scope's x: horizontal, unless a rule turned it */
    const Tag *tags;
    const Look *look;
    const Mapping *mapping;   /* NULL: stretched over the scope */
    const Corners *corners;   /* or NULL */
    const Origin *origin;     /* or NULL */
    const char *model;        /* of an instance */
    const char *symbol;       /* of the leaf it came from, in a merged shape */
    const Semantics *meaning; /* or NULL */
    const Bearing *bearing;   /* or NULL */
    int index, siblings : 30; /* its place, from 0, among the pieces of the last cut */
    FaceForm form : 2;
    int operand; /* which shape of the last INLINE it came from, from 1; 0 if there was none */
    const struct Original *original; /* of an instance that a rule made; NULL for one of a stored model */
} Face;

/* Empty when zeroed. */
typedef struct Mesh {
    Face *faces;
    int count, capacity;
    Vec3 pivot; /* along the scope's axes, from its origin */
} Mesh;

/* Polygons that instances show in place of a stored model. Their `model` is a name for just this content. */
typedef struct Original {
    Mesh mesh; /* from the origin to `size` */
    Vec3 size;
} Original;

/* A box with unit axes. */
typedef struct Scope {
    Vec3 origin, x, y, z, size;
} Scope;

#define each_face(face, mesh)                                                                                \
    for (const Face *face = (mesh)->faces; face && face < (mesh)->faces + (mesh)->count; face++)

/* The faces from number `first` on, in place. */
static inline Mesh mesh_tail(const Mesh *mesh, int first)
{
    return (Mesh){first < mesh->count ? mesh->faces + first : NULL, mesh->count - first};
}

/* Over those, which it may change. */
#define each_face_from(face, mesh, first)                                                                    \
    for (Face *face = mesh_tail(mesh, first).faces; face && face < (mesh)->faces + (mesh)->count; face++)

static inline int ring_start(const Face *face, int ring)
{
    return ring ? face->ends[ring - 1] : 0;
}

static inline int ring_end(const Face *face, int ring)
{
    return face->ends ? face->ends[ring] : face->count;
}

/* Walks a polygon's edges, ring by ring: from points[a] to points[b], in ring <a>_ring. */
#define each_edge(a, b, face)                                                                                \
    for (int a = 0, a##_ring = 0, b = (face)->count > 1; a < (face)->count; a++,                             \
             a##_ring += a == ring_end(face, a##_ring) && a < (face)->count,                                 \
             b = a + 1 == ring_end(face, a##_ring) ? ring_start(face, a##_ring) : a + 1)

/* Whether the face lies across the axes' z. */
static inline bool axes_lie_in(const Axes *axes, const Face *face)
{
    return fabs(vec3_dot(axes->z, face->normal)) > 1 - 1e-9;
}

/* Makes room for `more` faces. */
void mesh_reserve(Mesh *mesh, int more);

/* Appends a copy of `face` and returns it; the next append may move it. */
static inline Face *mesh_add(Mesh *mesh, const Face *face)
{
    if (mesh->count >= mesh->capacity)
        mesh_reserve(mesh, 1);
    mesh->faces[mesh->count] = *face;
    return &mesh->faces[mesh->count++];
}

void mesh_append(Mesh *mesh, const Mesh *more);

/* Appends faces that were made of `parent` in another arena, which may then go. Tags are not copied. */
void mesh_adopt(Mesh *mesh, const Mesh *made, const Face *parent);

static inline Mesh mesh_of(const Face *face)
{
    return (Mesh){.faces = (Face *)face, .count = 1};
}

/* A white, untagged polygon of one ring. `points` is kept, not copied. */
Face face_new(const Vec3 *points, int count);

/* A piece has other corners than its parent, so it takes their mean colour. */
void face_blend_colors(Face *piece, const Face *parent);

/* A polygon of one ring in `parent`'s plane, which inherits the rest. Set `ends` and `rings` for holes. */
static inline Face face_piece(const Face *parent, const Vec3 *points, int count)
{
    Face piece = *parent;
    piece.form = FORM_POLYGON;
    piece.points = points;
    piece.count = count;
    piece.ends = NULL;
    piece.rings = 1;
    piece.corners = NULL;
    piece.model = NULL;
    piece.original = NULL;
    if (parent->corners && parent->corners->colors)
        face_blend_colors(&piece, parent);
    return piece;
}

/* Likewise in a plane of its own. */
Face face_offshoot(const Face *parent, const Vec3 *points, int count);

/* Sets the normal, and the x axis to suit it: a level face keeps the one it has. */
void face_orient(Face *face, Vec3 normal);

/* The same face seen from behind. */
Face face_reversed(const Face *face);

/* Area times normal, whatever `normal` says. */
Vec3 face_area_vector(const Face *face);

/* Whether its points lie within a centimetre of one plane: models are commonly stored to the millimetre. */
bool face_is_flat(const Face *face, Vec3 normal);

/* Whether it is one ring that never turns right. */
bool face_is_convex(const Face *face);

Scope face_scope(const Face *face);
Scope mesh_scope(const Mesh *mesh);
Bounds face_bounds(const Face *face);
Bounds mesh_bounds(const Mesh *mesh);
Bounds scope_bounds(const Scope *scope);

/* From the scope's frame, in metres, to the world, and back. */
static inline Vec3 scope_to_world(const Scope *scope, Vec3 local)
{
    Vec3 offset = vec3_step(vec3_step(vec3_scale(scope->x, local.x), scope->y, local.y), scope->z, local.z);
    return vec3_add(scope->origin, offset);
}

static inline Vec3 scope_to_local(const Scope *scope, Vec3 point)
{
    Vec3 offset = vec3_sub(point, scope->origin);
    return (Vec3){vec3_dot(offset, scope->x), vec3_dot(offset, scope->y), vec3_dot(offset, scope->z)};
}

/* A face's points as x and y in a scope. */
Vec2 *face_flat_points(const Face *face, const Scope *scope);

/* Appends the six outward polygons of the box at `corner` with those three edges. */
void mesh_add_box(Mesh *out, const Face *parent, Vec3 corner, const Vec3 edges[3]);

/* What PostGIS is shown: the polygons, and each instance as its box. */
Mesh mesh_surfaces(const Mesh *mesh);

/* A face's own copy of its look, to change. */
Look *face_edit_look(Face *face);

static inline Semantics face_meaning(const Face *face)
{
    return face->meaning ? *face->meaning : (Semantics){0};
}

/* A face's own copy of its meaning, to change. */
Semantics *face_edit_meaning(Face *face);

static inline Color corner_color(const Face *face, int corner)
{
    return face->corners && face->corners->colors ? face->corners->colors[corner] : face->look->color;
}

static inline Vec3 corner_normal(const Face *face, int corner)
{
    return face->corners && face->corners->normals ? face->corners->normals[corner] : face->normal;
}

/* A face's own copy of its corner arrays' pointers, to change. */
Corners *face_edit_corners(Face *face);
