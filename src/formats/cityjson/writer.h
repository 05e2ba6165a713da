/* Writes CityJSON 2.0, and CityJSONSeq, which has a line for each feature. Coordinates are whole millimetres.
 */
#pragma once

#include "formats/cityjson/delivery.h"
#include "formats/scene/scene.h"

Writer *cityjson_writer(Scene *scene, Delivery *delivery, bool sequence);

/* Ends a lod, to tell apart the generations of one export: `2.2#1`, or `#1` if it is to be guessed. */
#define LEVEL_MARK '#'
