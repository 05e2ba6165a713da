/* A Fibonacci lattice: equal steps through the area one way, and steps of the golden ratio across it. */
#include "analysis/rays/samples.h"

#define GOLDEN_STEP 0.6180339887498949

Vec3 facet_area_vector(const GroundFacet *facet)
{
    const Vec3 *p = facet->corners;
    return vec3_scale(vec3_cross(vec3_sub(p[1], p[0]), vec3_sub(p[2], p[0])), 0.5);
}

Sampler sampler_begin(const GroundFacet *facets, int count, double area, int64_t points)
{
    double step = area / (double)points;
    return (Sampler){facets, facets + count - 1, step, step / 2, 0.5};
}

Vec3 sampler_next(Sampler *sampler, double lift)
{
    Vec3 normal = facet_area_vector(sampler->facet);
    while (sampler->reached > vec3_length(normal) && sampler->facet < sampler->last) {
        sampler->reached -= vec3_length(normal);
        normal = facet_area_vector(++sampler->facet);
    }
    const Vec3 *p = sampler->facet->corners;
    double outward = sqrt(lesser(sampler->reached / vec3_length(normal), 1));
    Vec3 point = vec3_lerp(p[0], vec3_lerp(p[1], p[2], sampler->turn), outward);
    sampler->reached += sampler->step;
    sampler->turn += GOLDEN_STEP - (sampler->turn + GOLDEN_STEP >= 1);
    return vec3_step(point, vec3_unit(normal, UP), lift);
}
