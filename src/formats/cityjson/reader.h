/* Reads CityJSON 1.0 to 2.0, and CityJSONSeq. All text is UTF-8. */
#pragma once

#include "geometry/mesh.h"

/* An object that has no parent, with all that are within it. It is good until the visit ends. */
typedef struct CityRow {
    const char *id, *type;
    const char *lod;        /* the highest that was kept */
    const char *attributes; /* these three are JSON objects, or NULL */
    const char *parts;      /* by id: the type, parents and attributes of each object within */
    const char *images;     /* by the name of each texture, its path */
    const char *problem;    /* what was left out, and why; or NULL */
    Mesh mesh;
} CityRow;

typedef struct CityReading {
    const char *lod;    /* NULL for the highest, "all", or the highest to keep */
    const char *folder; /* tells apart the textures of files that use the same paths; may be NULL */
    void (*visit)(const CityRow *row, void *data);
    void *data;
} CityReading;

/* The file's referenceSystem, or NULL. It refuses what is not CityJSON. */
const char *cityjson_crs(const char *data, size_t size);

/* The code in any spelling of an EPSG reference, or in the first of a compound one. 0 if it is none. */
int epsg_code(const char *reference);

/* It refuses a file whose first value is unreadable. Any later fault becomes a row's problem. */
void cityjson_read(const char *data, size_t size, const CityReading *reading);
