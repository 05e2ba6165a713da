/*
 * The solid model: a mesh's polygons with their points welded, their T-junctions mended, and the closed
 * shells among them found. validity.h judges it, and boolean.h combines it. It lives in the current arena,
 * and points into the mesh that it was made of.
 */
#pragma once

#include "geometry/mesh.h"
#include "geometry/weld.h"

/* The usual tolerance, which is val3dity's too: points nearer than a millimetre are one. */
#define SNAP 0.001

enum { LOOSE = -1 };

typedef struct Facet {
    Face face;          /* at the welded points. Its corner values are its source's until solid_mesh() */
    const int *numbers; /* of those points in the solid */
    const Face *source; /* the face that it is, or is a part of */
    int shell;          /* or LOOSE */
} Facet;

typedef SEQ(Facet) Facets;

/* Facets that are joined along their edges, face one way, and leave no gap. */
typedef struct Hull {
    SEQ(int) facets;
    double volume; /* negative if it faces inward */
    Bounds bounds;
    int around; /* for a void, the shell that it is a void of; otherwise LOOSE */
} Hull;

typedef struct Solid {
    Weld weld; /* holds the points. Some may belong to no facet */
    Facets facets;
    SEQ(Hull) shells;
    int loose; /* how many facets are in no shell: those of open surfaces, and what is stuck onto a solid */
    double tolerance;
    struct Topology *topology;
} Solid;

/*
 * Takes the mesh's polygons, in order, but for those that shrink to nothing. Solids that only touch stay
 * separate shells. To snap to a grid, round the points and pass the grid's step as the tolerance.
 */
Solid solid_of(const Mesh *mesh, double tolerance);

/* Only its first step: the facets, without mending, topology or shells. */
Solid solid_welded(const Mesh *mesh, double tolerance);

/* Mends also along edges that seem paired, as where a cornice meets a roof above a wall that was cut. */
void solid_mend_every_edge(Solid *solid);

/* Whether two neighbours in one plane may become one polygon. */
typedef bool (*Mergeable)(const Face *a, const Face *b);

/* True if nothing but their outlines tells them apart. */
bool faces_merge_unseen(const Face *a, const Face *b);

/*
 * Merges neighbouring facets that lie in one plane, or are parts of one face, and drops the corners that this
 * leaves along straight edges. A merged facet takes after the first of its parts.
 */
void solid_merge(Solid *solid, Mergeable mergeable);

/* Closes each flat opening with a polygon that takes after `lid`. Returns whether no facet is left loose. */
bool solid_close(Solid *solid, const Face *lid);

/* Appends the facets as faces. A texture stays where it lay on the source. */
void solid_mesh(Mesh *out, const Solid *solid);

/* Likewise, but a facet that SFCGAL would refuse goes as its triangles. */
void solid_polyhedron(Mesh *out, const Solid *solid);

/* That of its shells, less their voids. */
double solid_volume(const Solid *solid);

/* The volume that a mesh's polygons enclose, or NAN if they are not closed. */
double enclosed_volume(const Mesh *mesh);
