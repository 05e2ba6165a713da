/* Rays against a block of triangles and instances, by Embree. That library is loaded when it is first needed.
 */
#pragma once

#include "base/arena.h"
#include "geometry/vec.h"

enum { NO_MODEL = -1 };

/* A triangle, or an instance as a Face has it. Its points are from its block's origin. */
typedef struct Obstacle {
    float points[4][3];
    int model; /* a number, or NO_MODEL */
} Obstacle;

/* Empty when zeroed. It holds memory that is not an arena's, until it is cleared. */
typedef struct Tracer {
    struct RTCSceneTy *scene;
} Tracer;

/* `model` gives the tracer of a model's triangles in the unit cube. It may be NULL if there are no instances.
 */
void tracer_build(Tracer *tracer, const Obstacle *obstacles, size_t count,
                  const Tracer *(*model)(int number, void *data), void *data);
void tracer_clear(void *tracer);

/* What all the tracers of this process hold. */
size_t tracers_memory(void);

/* Whether anything lies from `origin` up to `reach` times `direction`. Either side of a triangle counts. */
bool tracer_blocks(const Tracer *tracer, Vec3 origin, Vec3 direction, double reach);

/* Lowers `*z` to the lowest triangle over `foot`, if that is lower, and says then whether it faces up. */
void tracer_lowest(const Tracer *tracer, Vec3 foot, double *z, bool *faces_up);
