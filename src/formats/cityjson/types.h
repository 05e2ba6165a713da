/* What CityJSON calls things, as told from the names of layers and symbols. */
#pragma once

#include <stdbool.h>

typedef struct ObjectType {
    const char *name;
    const char *words; /* a layer whose name has one of these holds such objects */
    bool surfaces_only;
} ObjectType;

extern const ObjectType *const building_type, *const generic_type;

/* NULL if the name does not tell. */
const ObjectType *type_of_layer(const char *layer);

typedef enum Purpose { FOR_ANY, FOR_WALL, FOR_LEDGE, FOR_WINDOW, FOR_DOOR, FOR_ROOF, PURPOSES } Purpose;

Purpose purpose_of_symbol(const char *symbol);
