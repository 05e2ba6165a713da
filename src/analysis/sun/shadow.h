/* The shadow that one object throws on the ground. */
#pragma once

#include "geometry/planar/planar.h"
#include "modelling/terrain/surface.h"

enum { MAX_SHADOW_METRES = 10000 };

typedef struct Lighting {
    Vec3 sun;        /* towards it, and up */
    Surface *ground; /* NULL: it is flat, at `level` */
    double level;
    GroundFacets (*model)(const Face *instance, void *data); /* its triangles, in the unit cube */
    void *data;
} Lighting;

/* In plan, with what the object stands on. It is empty for an object that lies on the ground or under it. */
const Planar *shadow_of(const Mesh *object, const Lighting *lighting);
