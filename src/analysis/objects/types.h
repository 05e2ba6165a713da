/* CityJSON's names for objects and surfaces, and the guesses that stand in where rules set none. */
#pragma once

#include "geometry/mesh.h"

/* A polygon is a wall until it leans this far: the sine of about 6 degrees. */
#define WALL_LEAN 0.1

/* A polygon that faces down is on the ground if it comes this near to its object's lowest point. */
#define GROUND_MARGIN 0.5

/* What geometry an object may have, beside surfaces. */
enum { TAKES_SOLIDS = 1, TAKES_LINES = 2, TAKES_POINTS = 4, TAKES_INSTANCES = 8, TAKES_ALL = 15 };

typedef struct CityType {
    const char *name;
    int takes;
    const char *within;              /* the type that it is only found inside, or NULL */
    const char *part, *installation; /* the types of its bodies and trimmings, if it is a construction */
} CityType;

/* Ignoring case. NULL for any other name, such as an extension's. */
const CityType *object_type(const char *name);

/* These give the proper spelling, and refuse a name that is neither CityJSON's nor an extension's. */
const char *checked_object_type(const char *name);
const char *checked_surface_type(const char *name);

/* Likewise, or NULL. */
const char *surface_type(const char *name);

/* Such as +Kiosk. */
bool is_extension(const char *name);
bool is_lod(const char *lod);

/* What a word in a symbol, or in the name that rules gave a layer, suggests; or NULL. */
const char *type_of_name(const char *name);

typedef enum Purpose { FOR_ANY, FOR_WALL, FOR_LEDGE, FOR_WINDOW, FOR_DOOR, FOR_ROOF, PURPOSES } Purpose;

Purpose purpose_of_symbol(const char *symbol);

/* By the way that it faces, in an object whose lowest point is at `base`. */
const char *surface_by_slope(const Face *face, double base);
