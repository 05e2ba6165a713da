/*
 * 3D Tiles 1.1. A tile holds the features along one stretch of a Hilbert curve that is fixed in the CRS, and
 * is named after that stretch, so it can be made again from its path alone.
 */
#pragma once

#include "formats/scene/scene.h"

#define TILESET_PATH "tileset.json"
#define END_OF_KEYS ((int64_t)1 << 62)

/* Where the metre square that holds a point is along the curve. */
int64_t tile_key(Vec2 point);

typedef struct Tile {
    int level;        /* of detail: 0 is the finest */
    int64_t from, to; /* keys, `to` not included */
    Bounds bounds;    /* in the tileset's frame */
    double error;     /* by how many metres it differs from the finest */
    bool skipped;     /* it has no file, and the finer ones stand in its place */
} Tile;

/* In the order of their keys. Each lies within one tile of the next coarser level. */
typedef SEQ(Tile) Tiles;

const char *tile_path(const Tile *tile);

/* False if the path is not one that tile_path() gives. */
bool tile_of_path(const char *path, Tile *tile);

/* `extras` are members of a JSON object. */
void tileset_write(const Scene *scene, const Tiles *levels, int count, const char *extras);
