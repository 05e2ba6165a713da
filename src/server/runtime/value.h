/*
 * Values as bindings see them. In generated code numbers, booleans, text, sizes, colours and arrays are
 * plain SQL values. The rest are handles: by-value numbers that mean something only within one rule
 * application, and are checked on every use, so a stored or forged one is an error and no more.
 */
#pragma once

#include "server/pg/module.h"

#include "compiler/syntax/kind.h"
#include "geometry/planar/prepared.h"
#include "modelling/faces/slice.h"

/* A working copy, which operations change in place; or a choice among the polygons of one. */
typedef struct View {
    const struct Shape *shape;
    Mesh mesh;
    bool *picked;       /* for each face; NULL for all */
    struct View *whole; /* the working copy that it picks from, or itself */
    bool *taken;        /* by the arms of the selector at hand; NULL for none */
    uint32 editor;      /* the application that may still add to it */
    bool has_scope;
    Scope scope;
} View;

/* The language's `geometry`. Read it through server/runtime/region.h. */
typedef struct Region {
    Bytes ewkb;
    Arena *home; /* a boundary's, in which what is worked out on demand is kept; NULL for any other */
    const Mesh *mesh;
    const Prepared *prepared;
    struct Outline *outlines; /* see server/runtime/boundary.h */
} Region;

typedef struct Val {
    Kind kind;
    bool null;
    union {
        int64 integer;
        double number;
        bool truth;
        const char *text;
        Piece piece;
        Color color;
        Vec3 vector;
        Vec2 uv;
        const Scope *scope;
        Region *region;
        View *view;
        const struct Row *row;
        struct { /* a polygon or vertex */
            const Face *face;
            int corner;
            uint32 editor;
        };
        struct { /* an array, or arguments */
            const struct Val *items;
            int count;
        };
    };
} Val;

#define NULL_VAL ((Val){.null = true})

/* NaN and infinity become NULL. */
static inline Val val_float(double number)
{
    return (Val){KIND_FLOAT, !isfinite(number), .number = number};
}

/* A size, area or position, rounded as rules read it. */
static inline Val val_measure(double number)
{
    return val_float(fabs(number) < 1e12 ? rounded(number) : number);
}

/* A search that finds nothing gives its very limit, so that a rule can compare the two. */
static inline Val val_distance(double distance, double limit)
{
    return distance < limit ? val_measure(distance) : val_float(limit);
}
static inline Val val_integer(int64 integer)
{
    return (Val){KIND_INTEGER, .integer = integer};
}

/* To the nearest integer, halves away from zero. */
static inline Val val_rounded(double number)
{
    return fabs(number) < 9e18 ? val_integer(llround(number)) : NULL_VAL;
}
static inline Val val_boolean(bool truth)
{
    return (Val){KIND_BOOLEAN, .truth = truth};
}
static inline Val val_text(const char *text)
{
    return (Val){KIND_TEXT, !text, .text = text};
}
static inline Val val_color(Color color)
{
    return (Val){KIND_COLOR, .color = color};
}
static inline Val val_vector(Vec3 v)
{
    return (Val){KIND_VECTOR, !isfinite(v.x + v.y + v.z), .vector = v};
}
static inline Val val_uv(Vec2 uv)
{
    return (Val){KIND_UV, !isfinite(uv.x + uv.y), .uv = uv};
}
static inline Val val_scope(Scope scope)
{
    return (Val){KIND_SCOPE, .scope = COPY(Scope, &scope, 1)};
}
static inline Val val_polygon(const Face *face)
{
    return (Val){KIND_POLYGON, !face, .face = face};
}
static inline Val val_array(Kind item, const Val *items, int count)
{
    return (Val){item | KIND_ARRAY, .items = items, .count = count};
}

static inline void view_set(View *view, Mesh mesh)
{
    view->mesh = mesh, view->picked = view->taken = NULL, view->editor = 0, view->has_scope = false;
}

static inline bool view_picks(const View *view, int face)
{
    return !view->picked || view->picked[face];
}

static inline bool view_picks_any(const View *view)
{
    return view->picked ? memchr(view->picked, true, view->mesh.count) != NULL : view->mesh.count > 0;
}

/* With every polygon picked. */
static inline Val val_shape(const struct Shape *shape, Mesh mesh)
{
    View *view = NEW_ARRAY(View, 1);
    view->shape = shape, view->whole = view;
    view_set(view, mesh);
    return (Val){KIND_SHAPE, .view = view};
}

/* Of a shape or a polygon. */
static inline Mesh val_mesh(const Val *value)
{
    return value->kind == KIND_SHAPE ? value->view->mesh : mesh_of(value->face);
}

const Scope *view_scope(View *view);

/* The picked polygons. */
Mesh view_picked(const View *view);

/* As text() shows it. */
const char *val_to_text(const Val *value);

/* A field's text read as the kind of `fallback`, or else `fallback`. */
Val val_or_default(const char *text, Val fallback);

/* The items of a text array that holds no NULL. */
const char **val_texts(const Val *array);
