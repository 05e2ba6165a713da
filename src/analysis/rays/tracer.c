#include "analysis/rays/tracer.h"

#include <dlfcn.h>

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#define LIBRARY "libembree4.so.4"
#define TRACE(function, scene, ray) embree.function(scene, ray, NULL)
#else
#include <embree3/rtcore.h>
#define LIBRARY "libembree3.so.3"
#define TRACE(function, scene, ray)                                                                          \
    embree.function(scene, &(struct RTCIntersectContext){.instID = {RTC_INVALID_GEOMETRY_ID}}, ray)
#endif

/* clang-format off */
#define FUNCTIONS(X) \
    X(rtcNewDevice) X(rtcGetDeviceError) X(rtcSetDeviceMemoryMonitorFunction) X(rtcNewScene) X(rtcSetSceneFlags) \
    X(rtcCommitScene) X(rtcReleaseScene) X(rtcNewGeometry) X(rtcSetNewGeometryBuffer) X(rtcSetGeometryTransform) \
    X(rtcSetGeometryInstancedScene) X(rtcCommitGeometry) X(rtcAttachGeometry) X(rtcReleaseGeometry) \
    X(rtcOccluded1) X(rtcIntersect1)
/* clang-format on */

#define DECLARE(name) __typeof__(name) *(name);
static struct {
    FUNCTIONS(DECLARE)
    RTCDevice device;
    ssize_t memory;
} embree;

static void *required(void *found)
{
    if (!found)
        refuse(FAULT_VALUE, "light and sight need Embree, and the server could not load it: %s", dlerror());
    return found;
}

static bool count_memory(void *data, ssize_t bytes, bool after)
{
    embree.memory += bytes;
    return true;
}

static void check_embree(void)
{
    enum RTCError error = embree.rtcGetDeviceError(embree.device);
    if (error != RTC_ERROR_NONE)
        refuse(error == RTC_ERROR_OUT_OF_MEMORY ? FAULT_MEMORY : FAULT_VALUE, "Embree failed with error %d",
               error);
}

static void load_embree(void)
{
    void *library = required(dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL));
#define FIND(name) embree.name = required(dlsym(library, #name));
    FUNCTIONS(FIND)
    /* That one thread is the caller's own: a PostgreSQL process must have no other. */
    embree.device = embree.rtcNewDevice("threads=1,hugepages=0");
    check_embree();
    embree.rtcSetDeviceMemoryMonitorFunction(embree.device, count_memory, NULL);
}

size_t tracers_memory(void)
{
    return embree.memory;
}

/* The scene owns it from here on, whatever fails later. */
static RTCGeometry add_geometry(RTCScene scene, enum RTCGeometryType type)
{
    RTCGeometry geometry = embree.rtcNewGeometry(embree.device, type);
    check_embree();
    embree.rtcAttachGeometry(scene, geometry);
    embree.rtcReleaseGeometry(geometry);
    check_embree();
    return geometry;
}

static void add_triangles(RTCScene scene, const Obstacle *obstacles, size_t count)
{
    size_t triangles = 0;
    for (size_t i = 0; i < count; i++)
        triangles += obstacles[i].model == NO_MODEL;
    if (triangles == 0)
        return;
    RTCGeometry geometry = add_geometry(scene, RTC_GEOMETRY_TYPE_TRIANGLE);
    float(*points)[3] = embree.rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                                       sizeof *points, 3 * triangles);
    unsigned *corners = embree.rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                                       3 * sizeof *corners, triangles);
    check_embree();
    for (size_t i = 0, corner = 0; i < count; i++)
        for (int k = 0; obstacles[i].model == NO_MODEL && k < 3; k++, corner++) {
            memcpy(points[corner], obstacles[i].points[k], sizeof *points);
            corners[corner] = corner;
        }
    embree.rtcCommitGeometry(geometry);
}

static void add_instance(RTCScene scene, const Obstacle *instance, const Tracer *model)
{
    float columns[4][3];
    for (int axis = 0; axis < 3; axis++) {
        for (int edge = 0; edge < 3; edge++)
            columns[edge][axis] = instance->points[edge + 1][axis] - instance->points[0][axis];
        columns[3][axis] = instance->points[0][axis];
    }
    RTCGeometry geometry = add_geometry(scene, RTC_GEOMETRY_TYPE_INSTANCE);
    embree.rtcSetGeometryInstancedScene(geometry, model->scene);
    embree.rtcSetGeometryTransform(geometry, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, columns);
    embree.rtcCommitGeometry(geometry);
}

void tracer_build(Tracer *tracer, const Obstacle *obstacles, size_t count,
                  const Tracer *(*model)(int number, void *data), void *data)
{
    if (!embree.device)
        load_embree();
    tracer->scene = embree.rtcNewScene(embree.device);
    check_embree();
    embree.rtcSetSceneFlags(tracer->scene, RTC_SCENE_FLAG_ROBUST); /* or rays slip between triangles */
    add_triangles(tracer->scene, obstacles, count);
    for (size_t i = 0; i < count; i++)
        if (obstacles[i].model != NO_MODEL)
            add_instance(tracer->scene, &obstacles[i], model(obstacles[i].model, data));
    embree.rtcCommitScene(tracer->scene);
    check_embree();
}

void tracer_clear(void *tracer)
{
    RTCScene *scene = &((Tracer *)tracer)->scene;
    if (*scene)
        embree.rtcReleaseScene(*scene);
    *scene = NULL;
}

static inline struct RTCRay ray_of(Vec3 origin, Vec3 direction, double reach)
{
    return (struct RTCRay){.org_x = (float)origin.x,
                           .org_y = (float)origin.y,
                           .org_z = (float)origin.z,
                           .dir_x = (float)direction.x,
                           .dir_y = (float)direction.y,
                           .dir_z = (float)direction.z,
                           .tfar = (float)reach,
                           .mask = ~0U};
}

bool tracer_blocks(const Tracer *tracer, Vec3 origin, Vec3 direction, double reach)
{
    struct RTCRay ray = ray_of(origin, direction, reach);
    TRACE(rtcOccluded1, tracer->scene, &ray);
    return ray.tfar < 0;
}

void tracer_lowest(const Tracer *tracer, Vec3 foot, double *z, bool *faces_up)
{
    while (foot.z < *z) {
        struct RTCRayHit query = {ray_of(foot, UP, *z - foot.z),
                                  {.geomID = RTC_INVALID_GEOMETRY_ID, .instID = {RTC_INVALID_GEOMETRY_ID}}};
        TRACE(rtcIntersect1, tracer->scene, &query);
        if (query.hit.geomID == RTC_INVALID_GEOMETRY_ID)
            return;
        foot.z += query.ray.tfar;
        if (query.hit.instID[0] == RTC_INVALID_GEOMETRY_ID)
            *z = foot.z, *faces_up = query.hit.Ng_z > 0;
        foot.z += 0.001 + 1e-6 * fabs(foot.z);
    }
}
