/* What pack.c and unpack.c agree on. It is stored, so it only ever grows at the end. */
#pragma once

#include "geometry/mesh.h"

/* A face's flags. The low two bits are its form; what is not flagged as NEW is as in the face before. */
enum {
    FORM_BITS = 3,
    NEW_TAGS = 1 << 2,
    NEW_LOOK = 1 << 3,
    HAS_UVS = 1 << 4,
    HAS_HOLES = 1 << 5,
    NEW_SYMBOL = 1 << 6,
    NEW_KEY = 1 << 7,
    HAS_COLORS = 1 << 8,
    HAS_NORMALS = 1 << 9,
    NEW_SURFACE = 1 << 10,
    NEW_OBJECT = 1 << 11,
    NEW_FACTS = 1 << 12,
    HAS_MATERIAL = 1 << 13, /* only with NEW_LOOK */
    HAS_ORIGINAL = 1 << 14, /* only for an instance */
    ALL_FLAGS = (1 << 15) - 1
};

static const Face no_face = {.normal = {0, 0, 1}, .x = {1, 0, 0}, .look = &plain_look, .siblings = 1};

/* A type or lod is one byte: none, or a text follows, or it is one of `common_names`. */
enum { NO_NAME, SPELT_NAME, FIRST_COMMON_NAME };

static const char *const common_names[] = {"Building",
                                           "WallSurface",
                                           "RoofSurface",
                                           "GroundSurface",
                                           "Window",
                                           "Door",
                                           "1",
                                           "2",
                                           "3",
                                           "BuildingPart",
                                           "BuildingInstallation",
                                           "OuterFloorSurface",
                                           "OuterCeilingSurface",
                                           "ClosureSurface",
                                           "Road",
                                           "TrafficArea",
                                           "AuxiliaryTrafficArea",
                                           "SolitaryVegetationObject",
                                           "CityFurniture",
                                           "LandUse",
                                           "WaterBody",
                                           "GenericCityObject"};
