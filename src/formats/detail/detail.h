/*
 * Coarser stand-ins for a feature, each made from the one before by geometry alone:
 *
 *   1  Facades flatten, and calm textures become colours. Windows and signs lie on their wall; what sticks
 * out of it a little is gone, and so are small pieces such as chimneys. 2  A building is a block. If no block
 * comes near it, it has plain walls and roofs, and no small pieces. 3  The same, more loosely.
 *
 * Sheets such as terrain lose triangles at each level and keep their borders, so neighbours still meet.
 */
#pragma once

#include "formats/scene/scene.h"

enum { COARSE_LEVELS = 3 };

/* A mesh, and by how many metres at most it differs from the finest. */
typedef struct Coarse {
    Mesh mesh;
    double error;
} Coarse;

/* How far a level may stray from the one before, if the first may by `first`. */
static inline double level_tolerance(double first, int level)
{
    return level == 1 ? first : first * pow(4, level);
}

/* `finer` is the level before, or for level 1 what strips_join() gives. */
Coarse coarsen(Scene *scene, Coarse finer, int level, double first_tolerance);

/* With the polygons of each small part that a rule shared, such as a window, in place of its instance. */
Mesh small_originals_placed(const Mesh *mesh);

/* What something that walks or drives can hit: level 1 without looks, and each model as its box. */
Mesh collision_mesh(const Mesh *mesh, double tolerance);

/* The steps. Each raises `*error` to what it has caused. */

/* facades.c. What differs from its wall is `laid_on` it, or else is mixed into its colour, or else is left
 * out. */
typedef enum Overlays { OVERLAYS_KEPT, OVERLAYS_MIXED, OVERLAYS_DROPPED } Overlays;
Mesh facades_flatten(const Mesh *mesh, double depth, Overlays overlays, Mesh *laid_on, double *error);

/* sheets.c */
Mesh sheets_simplify(const Mesh *mesh, double tolerance, double *error);

/* block.c. The mesh itself, unless a box is simpler and within the tolerance. */
Mesh block_for(Scene *scene, const Mesh *mesh, double tolerance, double *error);

/* From afar: its texture's mean, tinted. */
Color face_seen_color(Scene *scene, const Face *face);

/* A mean of colours by area. */
typedef struct Blend {
    double sums[3], area;
} Blend;

void blend_add(Blend *blend, Color color, double area);
Color blend_color(const Blend *blend);
