/* Facets made ready for questions: what lies on one, what passes its edges, and what they enclose together.
 */
#pragma once

#include "geometry/box_tree.h"
#include "geometry/solid/topology.h"

typedef struct Sheet {
    const Facet *facet;
    Scope frame;      /* its z is the normal */
    double thickness; /* how far its points stray from that plane */
    Bounds bounds;
    const Vec2 *flat;
    const int *onward;    /* for each corner, the next around its ring */
    const BoxTree *edges; /* in the frame; NULL if they are few */
} Sheet;

typedef struct Sheets {
    Sheet *items;
    int count;
    BoxTree tree;
} Sheets;

/* With some x and y that suit the normal. */
Scope plane_frame(Vec3 origin, Vec3 normal);

/* The facets must stay where they are. */
Sheets sheets_of(const Facets *facets);

static inline double sheet_height(const Sheet *sheet, Vec3 point)
{
    return vec3_dot(vec3_sub(point, sheet->frame.origin), sheet->frame.z);
}

/* Whether the point lies within the polygon, seen along its normal. On an edge, it may or may not. */
bool sheet_covers(const Sheet *sheet, Vec3 point);

typedef SEQ(int) Numbers;

/* Sets `corners` to those whose edges may come within `reach` of the segment. */
void sheet_edges_near(const Sheet *sheet, Vec3 from, Vec3 to, double reach, Numbers *corners);

/* Sets `found` to the sheets whose boxes meet `bounds`. */
void sheets_near(const Sheets *sheets, Bounds bounds, Numbers *found);

/* Sets `found` to the sheets that a ray from the point crosses on its way out. */
void sheets_above(const Sheets *sheets, Vec3 point, Numbers *found);

/* How many times closed surfaces wind around a point that lies on none: 1 inside a solid, and 0 outside. */
int sheets_winding(const Sheets *sheets, Vec3 point);

/* A point of the polygon, well away from its edges. */
Vec3 facet_inner_point(const Facet *facet);

/* Appends the facet's Delaunay triangles. Returns how many degrees they turn from each other. */
double facet_triangles(Facets *out, const Solid *solid, const Facet *facet);

/* The sheets' facets, with each that is thicker than `thickness` as its triangles. */
Facets facets_flat(const Solid *solid, const Sheets *sheets, double thickness);
