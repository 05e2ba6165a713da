/* A stored generation or scenario, as analysis reads it. */
#pragma once

#include "server/source/ground.h"

#include "analysis/sun/sun.h"

typedef struct City {
    const char *project, *generation;
    const char *shapes, *features; /* qualified */
    int srid;
    Ground *ground; /* or NULL */
    Run run;        /* only as much of one as grounds and regions need */
} City;

/* `ground` names a table. NULL is the one that the rules stood on, and '' is none. */
City *city_open(const char *project, const char *generation, const char *ground);

/* Where a point of a CRS is on the earth. */
Site site_at(int srid, Vec3 point);

/* Of all that it has, in plan. */
Bounds city_extent(const City *city);

/* The height of the ground where there is no table of it: 0, unless the sources had heights of their own. */
double city_level(const City *city);

/* The faces of a geometry argument, in the city's CRS. */
Mesh city_load(const City *city, Datum geometry, bool *has_z);

/* A boundary argument; NULL for NULL. */
Region *city_boundary(City *city, const char *boundary);

/* Conditions on the shapes `s`. An index serves the first. */
const char *shapes_meeting(const City *city, Bounds box);
const char *shapes_rising(const City *city, Bounds from, double slope);

/* Whether it is one of them. NULL allows all. */
bool symbols_allow(const Names *symbols, const char *symbol);

typedef struct Leaf {
    int64 id;
    int64 first_polygon; /* its id, if the reading is `numbered` */
    const char *layer, *symbol, *source_id;
    Datum mesh; /* not yet detoasted */
} Leaf;

typedef struct LeafReading {
    const char *condition; /* or NULL */
    bool numbered;
    bool whole_units; /* all of each unit that has a shape that meets the condition, in the order of ids */
    void (*visit)(const Leaf *leaf, void *data); /* with a scratch arena current */
    void *data;
} LeafReading;

void city_read(const City *city, LeafReading reading);
