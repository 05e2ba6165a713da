/* How an algorithm finds the shapes around the one that it works on, without knowing where they are kept. */
#pragma once

#include "geometry/mesh.h"

/* One face of a shape that a search found. It is good only during the visit. */
typedef struct Other {
    const Face *face;
    uint64_t shape;     /* the same for all the faces of one shape */
    bool own;           /* the shape is the one at hand, or an ancestor of it */
    const void *handle; /* the finder's */
} Other;

/* Returns true to end the search. It must not search. */
typedef bool (*OtherVisit)(const Other *other, void *data);

/* The shapes of one symbol. */
typedef struct Others {
    /* Visits, in no promised order, the faces that meet `bounds`. Returns whether a visit ended it. */
    bool (*search)(const struct Others *others, Bounds bounds, OtherVisit visit, void *data);
    /* Copies of those faces that are not own, in a repeatable order. */
    Mesh (*gather)(const struct Others *others, Bounds bounds);
    /* Whether both come from one source row. */
    bool (*is_kin)(const Face *face, const Other *other);
    const char *symbol;
    void *finder;
} Others;

static inline bool others_search(const Others *others, Bounds bounds, OtherVisit visit, void *data)
{
    return others->search(others, bounds, visit, data);
}

static inline Mesh others_gather(const Others *others, Bounds bounds)
{
    return others->gather(others, bounds);
}
