/*
 * Ground tables as surfaces. Each is read a page at a time into a cache of bounded size, which lasts for the
 * run.
 */
#pragma once

#include "server/runtime/call.h"

#include "modelling/terrain/surface.h"

/* A table on the search path or else in the project; with `custom`, in the project. An error if it is no
 * ground. */
Surface *ground_named(Run *run, const char *table, bool custom);

/* The rest is shared by the two kinds of ground. */

typedef struct Ground {
    Surface surface;
    Run *run;
    const Source *source;
    int srid;    /* the table's */
    double turn; /* to add to a western longitude, if the table counts from 0 to 360; or else 0 */
    Arena *cache, *scratch;
    Dictionary pages;
    void *last_page;
    int64 last_key[2];
    /* Returns a page in `cache`; it calls ground_make_room() first if the page has anything in it. */
    void *(*load)(struct Ground *ground, int64 column, int64 row);
} Ground;

/* Good until the next page is asked for. */
void *ground_page(Ground *ground, int64 column, int64 row);
void ground_make_room(Ground *ground);

/* Streams `what` for each row that may meet a box in the table's own CRS. */
void ground_read(const Ground *ground, const char *what, Bounds box,
                 void (*visit)(struct TupleTableSlot *, void *), void *data);

/* The box of the whole table in its own CRS, and how many rows it has. */
Bounds ground_extent(const Ground *ground, int64 *rows);

/*
 * Calls `search` for pages in rings around a point, which is in pages, while one within `extent` could hold
 * something nearer than what it returns, in pages too.
 */
void ground_search_outward(Bounds extent, Vec3 point, double (*search)(int64 column, int64 row, void *data),
                           void *data);

Surface *raster_ground(Ground base);
Surface *polygon_ground(Ground base);
