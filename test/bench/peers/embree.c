/*
 * Embree's bare rate, on one core: rays to the sky from all over a GLB's roofs and walls, with nothing else
 * done. It prints the milliseconds that 100 million take. Usage: embree CITY.glb
 */
#include <embree3/rtcore.h>
#include <stdio.h>
#include <time.h>

#include "../../render/scene.h"
#include "base/hash.h"

enum { BEAMS = 128, POINTS = 200000 };

static RTCScene build(const Scene *city)
{
    RTCDevice device = rtcNewDevice("threads=1");
    RTCScene scene = rtcNewScene(device);
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, city->vertices.items,
                               0, sizeof(Vertex), city->vertices.count);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, city->triangles.items, 0,
                               sizeof(Triangle), city->triangles.count);
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene, geometry);
    rtcCommitScene(scene);
    return scene;
}

static Vec3 corner(const Scene *city, const Triangle *triangle, int number)
{
    return vec3_of_floats(city->vertices.items[triangle->vertices[number]].position);
}

static Vec3 area_vector(const Scene *city, const Triangle *triangle)
{
    Vec3 first = corner(city, triangle, 0);
    return vec3_cross(vec3_sub(corner(city, triangle, 1), first), vec3_sub(corner(city, triangle, 2), first));
}

/* Returns how many of the beams lie in front of the triangle. */
static int trace_from(RTCScene scene, const Scene *city, const Triangle *triangle, const Vec3 *beams,
                      uint64_t chance)
{
    Vec3 normal = vec3_unit(area_vector(city, triangle), (Vec3){0, 0, 1});
    Vec3 on_edge =
        vec3_lerp(corner(city, triangle, 1), corner(city, triangle, 2), unit_chance(mix(chance, 1)));
    Vec3 from = vec3_step(vec3_lerp(corner(city, triangle, 0), on_edge, sqrt(unit_chance(mix(chance, 2)))),
                          normal, 0.01);
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    int rays = 0;
    for (const Vec3 *beam = beams; beam < beams + BEAMS; beam++) {
        if (vec3_dot(*beam, normal) <= 0)
            continue;
        struct RTCRay ray = {.org_x = (float)from.x,
                             .org_y = (float)from.y,
                             .org_z = (float)from.z,
                             .dir_x = (float)beam->x,
                             .dir_y = (float)beam->y,
                             .dir_z = (float)beam->z,
                             .tfar = INFINITY,
                             .mask = ~0U};
        rtcOccluded1(scene, &context, &ray);
        rays++;
    }
    return rays;
}

int main(int count, char **arguments)
{
    if (count != 2)
        return 2;
    arena_switch(arena_create());
    Scene city = {.bounds = NO_BOUNDS};
    scene_read(&city, arguments[1]);
    RTCScene scene = build(&city);

    Vec3 beams[BEAMS]; /* a spiral up the sky */
    for (int i = 0; i < BEAMS; i++) {
        double height = (i + 0.5) / BEAMS, out = sqrt(1 - height * height);
        beams[i] = (Vec3){out * cos(2.39996 * i), out * sin(2.39996 * i), height};
    }
    double area = 0, passed = 0, rays = 0;
    each_item (triangle, city.triangles)
        area += vec3_length(area_vector(&city, triangle));

    clock_t began = clock();
    int point = 0;
    each_item (triangle, city.triangles)
        for (passed += vec3_length(area_vector(&city, triangle)); point < POINTS * passed / area; point++)
            rays += trace_from(scene, &city, triangle, beams, point);
    printf("%.1f\n", 1000.0 * (double)(clock() - began) / CLOCKS_PER_SEC * 1e8 / rays);
    return 0;
}
