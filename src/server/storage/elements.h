/* The rows of a shape's polygons and vertices, for the tables and the views alike. */
#pragma once

#include "server/pg/module.h"

#include "geometry/mesh.h"

/* A unit's ids count up from its first feature's id times this. */
#define IDS_PER_FEATURE INT64CONST(10000000)

/* The ids of one shape's polygons and vertices. */
typedef struct Numbering {
    int64 base;
    int first_polygon;
    int first_vertex;    /* that no earlier shape of the unit has */
    const int *vertices; /* for each corner of each surface; new ones come in rising order */
} Numbering;

/* Values in the current arena. */
Datum arena_text(const char *text);
Datum datum_of_numbering(const Numbering *numbering, const Mesh *surfaces);

/* The id of a shape's first polygon, from its own id and its `numbering`. */
int64 first_polygon_of(int64 shape, Datum numbering);

enum { POLYGON_TAGS, POLYGON_COLOR, POLYGON_VERTEX_IDS, POLYGON_GEOM, POLYGON_VALUES };

/* Fills those values. With a `previous` face, `values` holds its, and what is the same is kept. */
void polygon_values(Datum *values, const Face *face, const Face *previous, int64 base, const int *vertices,
                    int srid);
