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
} Tile;

/* In the order of their keys. Each lies within one tile of the next coarser level. */
typedef SEQ(Tile) Tiles;

const char *tile_path(const Tile *tile);

/* False if the path is not one that tile_path() gives. */
bool tile_of_path(const char *path, Tile *tile);

/*
 * `error` is by how many metres level 1 differs from level 0; each further level has four times as much.
 * `extras` are members of a JSON object.
 */
void tileset_write(const Scene *scene, const Tiles *levels, int count, double error, const char *extras);
