/* The part of the reader that turns a geometry into faces. */
#pragma once

#include "base/dictionary.h"
#include "formats/text/span.h"
#include "geometry/mesh.h"

typedef SEQ(Span) Spans;

/* What the numbers in a geometry refer to: those of a file, of a feature, or of the templates. */
typedef struct Stock {
    SEQ(Vec3) vertices;
    SEQ(Vec2) uvs;
    Spans materials, textures;
    Span material_theme, texture_theme; /* the defaults */
} Stock;

Stock stock_read(Span vertices, Span appearance, Vec3 scale, Vec3 translate);

Vec3 read_vector(Span array, const char *what);

/* One row's faces, as they are read. */
typedef struct Assembly {
    const Stock *stock, *template_stock;
    const Spans *templates;
    const char *folder;
    Mesh mesh;
    int points, collapsed; /* how many it has, and how many rings it left out */
    const char *unknown;   /* a type of surface that it left out, or NULL */
    Dictionary textures;   /* by path, their names */
    Bytes images;          /* JSON members, each after a comma */
} Assembly;

/* As CityJSON 2.0 spells it; NULL if it has none. */
const char *geometry_lod(const Assembly *assembly, Span geometry);

void geometry_read(Assembly *assembly, Span geometry, const CityObject *object);

/* An object's members, but for those that have a name in `except`, which ends with NULL. */
const Fact *read_facts(Span object, const char *const *except);
