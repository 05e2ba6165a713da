/* One call of pg3d_export. All of it lives in the scene's arena. */
#pragma once

#include "server/pg/json.h"

#include "compiler/syntax/program.h"
#include "formats/tiles3d/tileset.h"

/* For queries that run under the caller's search path. */
#define IS " OPERATOR(pg_catalog.=) "
#define BELOW " OPERATOR(pg_catalog.<) "
#define FROM_ON " OPERATOR(pg_catalog.>=) "
#define TIMES " OPERATOR(pg_catalog.*) "
#define TEXT "::pg_catalog.text"

/* The generation that is exported, or one of its coarser stand-ins. */
typedef struct Level {
    const char *name;
    Jsonb *record;                 /* its row of pg3d_generations */
    const char *shapes, *features; /* qualified */
    const char *among;             /* the ids of the features that the boundary takes, as SQL; or NULL */
    const char *attributes;        /* a query of (id, v0, v1, ...) for its features; or NULL */
    const char *columns;           /* what is read from its shapes `u`, after a comma; or NULL */
} Level;

typedef enum Identify { IDENTIFY_ROW, IDENTIFY_SHAPE, IDENTIFY_NONE } Identify;
typedef enum GroupBy { GROUP_MATERIAL, GROUP_FEATURE, GROUP_CHUNK, GROUP_OBJECT } GroupBy;

/* A feature's values begin with its row's, and then its shape's if shapes are told apart. */
enum { ROW_FIELDS = 2, SHAPE_FIELDS = 5 };

/* Options that were not given are NULL, or empty. */
typedef struct Export {
    Scene scene;
    const char *project;
    SEQ(Level) levels; /* the finest first */

    const Names *layers, *symbols;
    const char *iteration;
    const char *features; /* an int8range */
    bool tree;
    Identify identify;
    int attributes; /* how many of the scene's last fields are those */
    const Names *row_attributes;
    Names columns;             /* that users added to the shapes */
    struct Delivery *delivery; /* for CityJSON, or else NULL */
    bool needs_names, needs_symbols;
    Dictionary twins; /* ids of features that have the key of an earlier one */

    bool *found; /* whether any face was selected */

    GroupBy grouping;
    int chunk_size;
    int coarse_levels; /* that are made from the generation itself */
    bool collision, weld;

    const char *options; /* the arguments that an update should repeat, as members of a JSON object */
    double height_offset;
    const Names *paths;
    Jsonb *since;
    size_t tile_bytes;
    double lod_error;
} Export;

/* Text of the database's, as UTF-8. It may be the same pointer, or else palloc'd. */
const char *utf8_of(const char *text);

/* selection.c */

/* A shape, or the part of it that came from one row. It is good until the visit ends. */
typedef struct Portion {
    Feature feature;
    bool begins; /* it is its feature's first */
    int64 row;   /* a number for its source row */
    int64 key;   /* a tile_key(), if tiles are being read */
    const char *mesh;
    size_t size;
    const char *symbol; /* if the format tells surfaces by it */
    size_t weight;      /* how much of a tile it fills */

    /* For a row's coarser stand-in. */
    bool coarse;
    double error;
    size_t corners, replaces; /* its own; on a finer tile's first, those that a viewer loads for that tile */
} Portion;

typedef void (*PortionVisit)(const Portion *portion, void *data);

/* Checks the filters and gives the scene its fields, but for attributes. */
void selection_prepare(Export *export, const char *boundary);

/*
 * Visits the selected shapes, feature by feature, with a scratch arena current. With `stretch`, just those
 * between its keys, in the order of keys.
 */
void selection_read(const Export *export, const Level *level, const Tile *stretch, PortionVisit visit,
                    void *data);

/* Its selected faces, in the current arena. */
Mesh portion_mesh(const Export *export, const Portion *portion);

/* attributes.c: adds a field for each name, and gives each level its query. */
void attributes_prepare(Export *export, const Names *names);

PropertyType property_type_of(Oid type);

/*
 * columns.c: takes the shapes' own columns out of `attributes`, and returns the rest. If that is NULL, and
 * `by_default`, it takes all those of a painted copy.
 */
const Names *columns_choose(Export *export, const Names *attributes, bool by_default);

/* Adds a field for each if features are shapes, and else gives their values to the faces. */
void columns_prepare(Export *export);

/* delivery.c, for CityJSON: once the levels are known, and before the filters. `vertical_crs` may be NULL. */
void delivery_prepare(Export *export, const char *vertical_crs);

/* The scene must be an export's. */
Writer *delivery_file(Scene *scene);
Writer *delivery_sequence(Scene *scene);

/* heights.c: puts the scene on the globe. `vertical_crs` may be NULL. */
void heights_prepare(Export *export, const char *vertical_crs, bool announce);

/* The vertical CRS that was named, or else that the sources have; NULL if it is not known. */
const struct PJconsts *heights_known(const Export *export, const char *vertical_crs);
bool crs_runs_west_and_south(int srid);

/* chunks.c */
void chunks_export(Export *export);

/* tile_files.c */
void tiles_export(Export *export);
