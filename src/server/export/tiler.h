/* The one tiler, behind exports, pg3d_tileset and the tile server. */
#pragma once

#include "server/export/export.h"

/* What the tiler asks of its caller. */
typedef struct TileFiles {
    bool known_before; /* whether `wanted` needs the fingerprint. If not, it is asked after the writing */
    bool with_content;
    bool (*wanted)(struct TileFiles *files, const char *path, uint64_t fingerprint);
} TileFiles;

/* Cuts the whole selection, and returns the tiles of each level, in the scene's arena. */
const Tiles *tiler_run(Export *export, TileFiles *files);

/* Writes the tile that holds a stretch. */
void tiler_write(Export *export, Tile tile);

static inline int tile_levels(const Export *export)
{
    return export->levels.count + export->coarse_levels;
}
