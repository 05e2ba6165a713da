#include "formats/tiles3d/tileset.h"

#include <inttypes.h>
#include <stdlib.h>

#include "formats/scene/globe.h"
#include "formats/text/document.h"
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
    json_t *json;
    Bounds bounds;
    double error;
} Branch;

typedef SEQ(Branch) Branches;

typedef struct Tree {
    const Tiles *levels;
    int *next; /* for each level, its first tile that is not yet in the tree */
} Tree;

static double four_places(double value)
{
    return rint(value * 1e4) / 1e4;
}

/* Once it has all its children. */
static Branch close_tile(Branch branch)
{
    Bounds bounds = bounds_grown(branch.bounds, MARGIN);
    Vec3 centre = vec3_lerp(bounds.low, bounds.high, 0.5), half = vec3_sub(bounds.high, centre);
    double box[] = {centre.x, centre.y, centre.z, half.x, 0, 0, 0, half.y, 0, 0, 0, half.z};
    for (int i = 0; i < COUNT_OF(box); i++)
        box[i] = four_places(box[i]);
    document_set(branch.json, "boundingVolume",
                 document_pack("{sO}", "box", document_numbers(box, COUNT_OF(box))));
    document_set(branch.json, "geometricError", document_number(ceil(branch.error * 1e4) / 1e4));
    return branch;
}

static Branch with_child(Branch parent, Branch child)
{
    if (!json_object_get(parent.json, "children"))
        document_set(parent.json, "children", document_pack("[]"));
    document_append(json_object_get(parent.json, "children"), child.json);
    return (Branch){parent.json, bounds_join(parent.bounds, child.bounds),
                    greater(parent.error, child.error)};
}

/* Appends the level's tiles that begin before `end`, each with the finer ones that replace it. */
static void add_tiles(Tree *tree, int level, int64_t end, Branches *branches)
{
    const Tiles *tiles = &tree->levels[level];
    while (tree->next[level] < tiles->count && tiles->items[tree->next[level]].from < end) {
        const Tile *tile = &tiles->items[tree->next[level]++];
        Branches children = {0};
        for (int finer = level - 1; finer >= 0; finer--)
            add_tiles(tree, finer, tile->to, tile->skipped ? branches : &children);
        if (tile->skipped)
            continue;
        Branch branch = {document_pack("{s{ss}}", "content", "uri", tile_path(tile)), tile->bounds,
                         tile->error};
        each_item (child, children)
            branch = with_child(branch, *child);
        seq_push(*branches, close_tile(branch));
    }
}

/* The branches under a tile that has no content and begins as `json`. */
static Branch group_of(const Branch *branches, int count, json_t *json)
{
    Branch group = {json, count ? NO_BOUNDS : (Bounds){.low = {0}}, 0};
    int children = count < CHILDREN ? count : CHILDREN;
    for (int i = 0; i < children; i++) {
        int share = count / children + (i < count % children);
        group = with_child(group, share == 1 ? *branches : group_of(branches, share, document_pack("{}")));
        branches += share;
    }
    group.error =
        greater(2 * group.error, ERROR_PER_METRE * vec3_distance(group.bounds.low, group.bounds.high));
    return close_tile(group);
}

static json_t *transform_of(Scope frame)
{
    double matrix[] = {frame.x.x, frame.x.y, frame.x.z, 0, frame.y.x,      frame.y.y,      frame.y.z,      0,
                       frame.z.x, frame.z.y, frame.z.z, 0, frame.origin.x, frame.origin.y, frame.origin.z, 1};
    return document_numbers(matrix, COUNT_OF(matrix));
}

void tileset_write(const Scene *scene, const Tiles *levels, int count, const char *extras)
{
    Tree tree = {levels, NEW_ZEROED(int, count)};
    Branches tops = {0};
    for (int level = count - 1; level >= 0; level--)
        add_tiles(&tree, level, END_OF_KEYS, &tops);
    json_t *transform = scene->globe ? transform_of(globe_frame(scene->globe)) : NULL;
    Branch root = group_of(tops.items, tops.count,
                           document_pack("{ss sO*}", "refine", "REPLACE", "transform", transform));
    json_t *about = document_parse(text_printf("{\"generator\":\"pg3d\",%s}", scene_placement_json(scene)));
    json_t *tileset = document_pack("{s{ss sO} sO sO sO}", "asset", "version", "1.1", "extras", about, "root",
                                    root.json, "geometricError", document_number(ceil(16 * root.error + 1)),
                                    "extras", document_parse(text_printf("{%s}", extras)));
    output_puts(scene->output, TILESET_PATH, text_printf("%s\n", document_text(tileset)));
}
