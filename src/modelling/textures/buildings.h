/* The textures of osm_buildings. Those of walls and roofs are pale greys, which a polygon's colour tints. */
#pragma once

#include "base/bytes.h"

/* Appends the PNG of that number, counting from 0, and returns its name. NULL past the last. */
const char *building_texture(int number, Bytes *png);
