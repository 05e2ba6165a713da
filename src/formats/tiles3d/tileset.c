#include "formats/tiles3d/tileset.h"

#include <inttypes.h>
#include <stdlib.h>

#include "formats/scene/globe.h"
#include "formats/text/spelling.h"
#include "geometry/hilbert.h"

/* A group's error is this part of its diagonal, so viewers show it once it is some 64 pixels across. */
#define ERROR_PER_METRE 0.25

/* More than floats and the globe's lattice can move a vertex. */
#define MARGIN 0.01

enum { CHILDREN = 4 };

int64_t tile_key(Vec2 point)
{
    uint32_t x = (uint32_t)(clamped(point.x, -MAX_COORDINATE, MAX_COORDINATE) + 0x1p30);
    uint32_t y = (uint32_t)(clamped(point.y, -MAX_COORDINATE, MAX_COORDINATE) + 0x1p30);
    return (int64_t)hilbert_distance(x, y, 31);
}

const char *tile_path(const Tile *tile)
{
    return text_printf("tiles/%d-%" PRIx64 "-%" PRIx64 ".glb", tile->level, tile->from, tile->to);
}

bool tile_of_path(const char *path, Tile *tile)
{
    char *at = strchr(path, '/');
    uint64_t parts[3] = {0};
    for (int i = 0; i < 3 && at && *at; i++)
        parts[i] = strtoull(at + 1, &at, i ? 16 : 10);
    *tile = (Tile){(int)(parts[0] & 0xffff), (int64_t)parts[1], (int64_t)parts[2], NO_BOUNDS};
    return parts[1] < parts[2] && parts[2] <= END_OF_KEYS && strcmp(tile_path(tile), path) == 0;
}

typedef struct Branch {
    Bounds bounds;
    double error;
} Branch;

typedef struct Tree {
    const Tiles *levels;
    double error;
    int *next; /* for each level, its first tile that is not yet written */
    Bytes json;
} Tree;

/* Ends a tile's object, whose children have been written. */
static Branch close_tile(Tree *tree, Branch branch)
{
    Bounds bounds = bounds_grown(branch.bounds, MARGIN);
    Vec3 centre = vec3_lerp(bounds.low, bounds.high, 0.5), half = vec3_sub(bounds.high, centre);
    double box[] = {centre.x, centre.y, centre.z, half.x, 0, 0, 0, half.y, 0, 0, 0, half.z};
    bytes_puts(&tree->json, "\"boundingVolume\":{\"box\":[");
    for (int i = 0; i < COUNT_OF(box); i++) {
        bytes_put(&tree->json, ",", i > 0);
        put_decimal(&tree->json, box[i], 4);
    }
    bytes_puts(&tree->json, "]},\"geometricError\":");
    put_decimal(&tree->json, branch.error, 4);
    bytes_u8(&tree->json, '}');
    return branch;
}

static Branch with_child(Branch parent, Branch child)
{
    return (Branch){bounds_join(parent.bounds, child.bounds), greater(parent.error, 2 * child.error)};
}

/* The level's next tile, and the finer ones that replace it. Like put_group(), it follows an open brace. */
static Branch put_tile(Tree *tree, int level)
{
    const Tile *tile = &tree->levels[level].items[tree->next[level]++];
    Branch branch = {tile->bounds, level ? tree->error * pow(4, level - 1) : 0};
    bytes_printf(&tree->json, "\"content\":{\"uri\":\"%s\"},", tile_path(tile));
    int children = 0;
    for (int finer = level - 1; finer >= 0; finer--)
        while (tree->next[finer] < tree->levels[finer].count &&
               tree->levels[finer].items[tree->next[finer]].from < tile->to) {
            bytes_puts(&tree->json, children++ ? ",{" : "\"children\":[{");
            branch = with_child(branch, put_tile(tree, finer));
        }
    bytes_puts(&tree->json, children ? "]," : "");
    return close_tile(tree, branch);
}

/* The level's next `count` tiles, under one that has no content. */
static Branch put_group(Tree *tree, int level, int count)
{
    Branch branch = {count ? NO_BOUNDS : (Bounds){.low = {0}}, 0};
    int children = count < CHILDREN ? count : CHILDREN;
    for (int i = 0; i < children; i++) {
        int share = count / children + (i < count % children);
        bytes_puts(&tree->json, i ? ",{" : "\"children\":[{");
        branch = with_child(branch, share == 1 ? put_tile(tree, level) : put_group(tree, level, share));
    }
    bytes_puts(&tree->json, children ? "]," : "");
    branch.error =
        greater(branch.error, ERROR_PER_METRE * vec3_distance(branch.bounds.low, branch.bounds.high));
    return close_tile(tree, branch);
}

void tileset_write(const Scene *scene, const Tiles *levels, int count, double error, const char *extras)
{
    Tree tree = {levels, error, NEW_ZEROED(int, count)};
    bytes_printf(&tree.json,
                 "{\"asset\":{\"version\":\"1.1\",\"extras\":{\"generator\":\"pg3d\",%s}},"
                 "\"root\":{\"refine\":\"REPLACE\",",
                 scene_placement_json(scene));
    if (scene->globe) {
        Scope frame = globe_frame(scene->globe);
        bytes_printf(&tree.json, "\"transform\":[%s],",
                     JSON_NUMBERS(frame.x.x, frame.x.y, frame.x.z, 0, frame.y.x, frame.y.y, frame.y.z, 0,
                                  frame.z.x, frame.z.y, frame.z.z, 0, frame.origin.x, frame.origin.y,
                                  frame.origin.z, 1));
    }
    int coarsest = count - 1;
    while (coarsest > 0 && levels[coarsest].count == 0)
        coarsest--;
    Branch root = put_group(&tree, coarsest, levels[coarsest].count);
    bytes_printf(&tree.json, ",\"geometricError\":%.0f,\"extras\":{%s}}\n", ceil(16 * root.error + 1),
                 extras);
    scene->output->write(scene->output, TILESET_PATH, tree.json.data, tree.json.size);
}
