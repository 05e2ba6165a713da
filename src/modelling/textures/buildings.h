/* The textures of osm_buildings. Those of walls and roofs are pale greys, which a polygon's colour tints. */
#pragma once

#include "geometry/mesh.h"

typedef struct BuildingTexture {
    const char *name;
    const Color *pixels; /* row by row from the top */
    int width, height;
} BuildingTexture;

/* Paints the texture of that number, counting from 0. Past the last it has no name. */
BuildingTexture building_texture(int number);
