/* A city's triangles and instances on shelves, and the tracers of those that were last used. */
#pragma once

#include "server/analysis/shelves.h"

#include "analysis/rays/blocks.h"
#include "formats/gltf/model.h"

/* What one process keeps in tracers. */
enum { TRACER_BYTES = 256 << 20 };

typedef struct Obstacles {
    Shelves *shelves;
    const char *project;
    Dictionary models; /* their shelves, by name */
    uint64 uses;
} Obstacles;

/* In the current arena, with names that point into the instance. */
Model model_of_instance(const char *project, const Face *instance);

/* Files a polygon or an instance. */
void obstacles_add(Obstacles *obstacles, const Face *face);

void obstacles_put_triangle(Obstacles *obstacles, Shelf *shelf, const Vec3 corners[3]);

/* The point that a shelf's obstacles are measured from. */
Vec3 obstacles_origin(const Shelf *shelf);

/* An empty list, to which shelves are then added. */
Blocks obstacles_blocks(Obstacles *obstacles);
void blocks_add_shelf(Blocks *blocks, Shelf *shelf);
