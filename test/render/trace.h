/* Ray tracing through Embree, with a sun, its shadows, and a sky. */
#pragma once

#include "geometry/mesh.h"
#include "scene.h"

typedef struct Camera {
    Vec3 eye, forward, right, up;
    double reach; /* from the picture's middle to its top, a metre ahead */
    int width, height;
    Vec3 sun;
    bool edges, backs;
} Camera;

/* The pixels, row by row from the top. */
Color *trace_picture(const Scene *scene, const Camera *camera);
