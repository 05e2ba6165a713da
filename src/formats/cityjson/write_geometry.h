/* The part of the writer that spells geometries. */
#pragma once

#include "analysis/objects/objects.h"
#include "formats/cityjson/delivery.h"
#include "formats/scene/scene.h"
#include "geometry/weld.h"

/* Items that geometries name by number, from the start of the file or, in a sequence, of the feature. */
typedef struct Palette {
    Arena *home;
    Dictionary colors, images;
    Stream materials, textures, uvs;
} Palette;

typedef struct Page {
    Scene *scene;
    const Delivery *delivery;
    Palette palette;
    Weld points;          /* the feature's, in millimetres from the scene's origin */
    int64_t first_vertex; /* the number of the first of those */
    double north;         /* NAN until a roof needs it */
    Dictionary named_files;
    SEQ(const Texture *) files; /* the images that it names, in the scene's arena */
} Page;

/* The same for all the geometries of an object at one level of detail. */
typedef struct Style {
    const char *lod;
    bool guesses;  /* at surfaces that have no type */
    bool has_roof; /* something faces up that its symbol calls no wall */
    double base;
} Style;

int page_vertex(Page *page, Vec3 point);

/* As it was set, or else guessed if the style does; or NULL. */
const char *surface_of(const Face *face, const Style *style);

typedef SEQ(Mesh) Shells;

/*
 * Appends an item to a list of geometries. `depth` is how deeply its polygons lie: 1 for surfaces, 2 for a
 * solid, whose shells they are, and 3 for solids of one shell each.
 */
void put_polygons(Bytes *json, Page *page, const Style *style, const char *type, Shells shells, int depth);

/* Likewise, those of the faces that have that form: lines or points. */
void put_strokes(Bytes *json, Page *page, const Mesh *faces, FaceForm form);

/* Those that are wanted, as members that each follow a comma. */
void put_facts(Bytes *json, const Page *page, const Fact *facts);

/* semantics.c: the member "surfaces", and for each face its number there, or -1. */
int *put_surfaces(Bytes *json, Page *page, const Style *style, const Mesh *faces);
