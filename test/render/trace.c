#include "trace.h"

#include <embree3/rtcore.h>

#include "geometry/color.h"

enum { SAMPLES = 2 /* each way in a pixel */, MAX_LAYERS = 12 };

typedef struct Tracer {
    const Scene *scene;
    const Camera *camera;
    RTCScene embree;
    double nudge; /* beyond the noise of floats */
    double linear[256];
} Tracer;

/* What a ray sees, and of its first surface what tells an edge. */
typedef struct Sample {
    Vec3 light, point, normal, paint;
    bool hit;
} Sample;

static Vec3 times(Vec3 a, Vec3 b)
{
    return (Vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

static struct RTCRay ray_from(Vec3 from, Vec3 along)
{
    return (struct RTCRay){from.x, from.y, from.z, 0, along.x, along.y, along.z, 0, INFINITY, ~0U};
}

static void skip_backs(const struct RTCFilterFunctionNArguments *arguments)
{
    const struct RTCRay *ray = (const void *)arguments->ray;
    const struct RTCHit *hit = (const void *)arguments->hit;
    const Scene *scene = arguments->geometryUserPtr;
    if (ray->dir_x * hit->Ng_x + ray->dir_y * hit->Ng_y + ray->dir_z * hit->Ng_z > 0 &&
        !scene->triangles.items[hit->primID].material->two_sided)
        arguments->valid[0] = 0;
}

static RTCScene build(const Scene *scene, bool backs)
{
    RTCDevice device = rtcNewDevice(NULL);
    RTCScene embree = rtcNewScene(device);
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, scene->vertices.items,
                               0, sizeof(Vertex), scene->vertices.count);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, scene->triangles.items,
                               0, sizeof(Triangle), scene->triangles.count);
    rtcSetGeometryUserData(geometry, (void *)scene);
    rtcSetGeometryIntersectFilterFunction(geometry, backs ? NULL : skip_backs);
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(embree, geometry);
    rtcSetSceneFlags(embree, RTC_SCENE_FLAG_ROBUST);
    rtcCommitScene(embree);
    return embree;
}

static bool in_shadow(const Tracer *tracer, Vec3 point, Vec3 normal)
{
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    struct RTCRay ray = ray_from(vec3_step(point, normal, tracer->nudge), tracer->camera->sun);
    rtcOccluded1(tracer->embree, &context, &ray);
    return ray.tfar < 0;
}

static int wrapped(double coordinate, int size)
{
    return (int)clamped((coordinate - floor(coordinate)) * size, 0, size - 1);
}

/* The triangle's vertices mixed at the hit, with the material's colour and texture in the colour. */
static Vertex surface_at(const Tracer *tracer, const struct RTCHit *hit)
{
    const Triangle *triangle = &tracer->scene->triangles.items[hit->primID];
    const Material *material = triangle->material;
    float shares[] = {1 - hit->u - hit->v, hit->u, hit->v};
    Vertex mixed = {0};
    for (int k = 0; k < 3; k++) {
        const Vertex *vertex = &tracer->scene->vertices.items[triangle->vertices[k]];
        for (int i = 0; i < 4; i++)
            mixed.color[i] += shares[k] * vertex->color[i] * material->color[i];
        for (int i = 0; i < 3; i++) {
            mixed.position[i] += shares[k] * vertex->position[i];
            mixed.normal[i] += shares[k] * vertex->normal[i];
        }
        for (int i = 0; i < 2; i++)
            mixed.uv[i] += shares[k] * vertex->uv[i];
    }
    if (material->texels) {
        size_t row = wrapped(mixed.uv[1], material->height), column = wrapped(mixed.uv[0], material->width);
        const uint8_t *texel = material->texels + 4 * (row * material->width + column);
        for (int i = 0; i < 4; i++)
            mixed.color[i] *= i < 3 ? tracer->linear[texel[i]] : texel[i] / 255.0;
    }
    if (material->opaque)
        mixed.color[3] = 1;
    return mixed;
}

static Vec3 light_at(const Tracer *tracer, Vec3 point, Vec3 flat, Vec3 normal)
{
    Vec3 sun = tracer->camera->sun;
    Vec3 sky = vec3_lerp((Vec3){0.24, 0.22, 0.20}, (Vec3){0.36, 0.39, 0.45}, normal.z / 2 + 0.5);
    sky = vec3_scale(sky, 1 + 0.2 * (normal.x * sun.y - normal.y * sun.x)); /* tells shaded walls apart */
    double direct = vec3_dot(normal, sun);
    bool lit = direct > 0 && vec3_dot(flat, sun) > 0 && !in_shadow(tracer, point, flat);
    return vec3_step(sky, (Vec3){0.76, 0.72, 0.64}, lit ? direct : 0);
}

/* The sky, and below it a white floor that only shows shadows. */
static Vec3 background(const Tracer *tracer, Vec3 from, Vec3 along)
{
    double distance = (tracer->scene->bounds.low.z - from.z) / along.z;
    if (along.z >= 0)
        return vec3_lerp((Vec3){1, 1, 1}, (Vec3){0.12, 0.38, 0.9}, sqrt(along.z));
    bool shaded = distance > 0 && distance < 1e6 && in_shadow(tracer, vec3_step(from, along, distance), UP);
    return shaded ? (Vec3){0.72, 0.74, 0.78} : (Vec3){1, 1, 1};
}

static Sample trace(const Tracer *tracer, Vec3 from, Vec3 along, int layer)
{
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    struct RTCRayHit query = {.ray = ray_from(from, along), .hit.geomID = RTC_INVALID_GEOMETRY_ID};
    rtcIntersect1(tracer->embree, &context, &query);
    if (query.hit.geomID == RTC_INVALID_GEOMETRY_ID)
        return (Sample){.light = background(tracer, from, along)};

    const Triangle *triangle = &tracer->scene->triangles.items[query.hit.primID];
    const Material *material = triangle->material;
    Vertex surface = surface_at(tracer, &query.hit);
    Vec3 flat = vec3_unit((Vec3){query.hit.Ng_x, query.hit.Ng_y, query.hit.Ng_z}, UP);
    double side = vec3_dot(flat, along) > 0 ? -1 : 1;
    Vec3 color = side < 0 && !material->two_sided ? (Vec3){1, 0, 1} : vec3_of_floats(surface.color);
    Sample sample = {.hit = true,
                     .point = vec3_of_floats(surface.position),
                     .normal = vec3_scale(vec3_unit(vec3_of_floats(surface.normal), flat), side),
                     .paint = material->texels ? vec3_of_floats(material->color) : color};
    sample.light =
        vec3_add(times(color, light_at(tracer, sample.point, vec3_scale(flat, side), sample.normal)),
                 vec3_of_floats(material->emission));
    if (surface.color[3] < 0.999 && layer < MAX_LAYERS) {
        Sample behind = trace(tracer, vec3_step(sample.point, flat, -side * tracer->nudge), along, layer + 1);
        sample.light = vec3_lerp(behind.light, sample.light, surface.color[3]);
    }
    return sample;
}

static bool is_edge(const Tracer *tracer, const Sample *a, const Sample *b)
{
    if (!a->hit || !b->hit)
        return a->hit != b->hit;
    Vec3 step = vec3_sub(b->point, a->point);
    return vec3_dot(a->normal, b->normal) < 0.995 || vec3_distance(a->paint, b->paint) > 0.03 ||
           fabs(vec3_dot(step, a->normal)) > 0.5 * vec3_length(step) + tracer->nudge;
}

static double encoded(double light)
{
    return 255 * (light > 0.0031308 ? 1.055 * pow(light, 1 / 2.4) - 0.055 : 12.92 * light);
}

Color *trace_picture(const Scene *scene, const Camera *camera)
{
    double farthest = greater(vec3_length(scene->bounds.low), vec3_length(scene->bounds.high));
    Tracer tracer = {scene, camera, build(scene, camera->backs), 2e-6 * farthest + 1e-4};
    for (int i = 0; i < 256; i++)
        tracer.linear[i] = i > 10 ? pow((i / 255.0 + 0.055) / 1.055, 2.4) : i / 255.0 / 12.92;

    int columns = camera->width * SAMPLES, rows = camera->height * SAMPLES;
    Vec3 *sums = NEW_ZEROED(Vec3, (size_t)camera->width * camera->height);
    Sample *line = NEW_ZEROED(Sample, columns);
    for (int y = 0; y < rows; y++)
        for (int x = 0; x < columns; x++) {
            Vec3 along =
                vec3_step(camera->forward, camera->right, (2 * x + 1 - columns) * camera->reach / rows);
            along = vec3_step(along, camera->up, (rows - 2 * y - 1) * camera->reach / rows);
            Sample sample = trace(&tracer, camera->eye, vec3_unit(along, UP), 0);
            bool edge = camera->edges && ((y && is_edge(&tracer, &sample, &line[x])) ||
                                          (x && is_edge(&tracer, &sample, &line[x - 1])));
            line[x] = sample;
            Vec3 *sum = &sums[y / SAMPLES * camera->width + x / SAMPLES];
            *sum = vec3_step(*sum, sample.light, (edge ? 0.05 : 1.0) / (SAMPLES * SAMPLES));
        }
    Color *pixels = NEW_ARRAY(Color, (size_t)camera->width * camera->height);
    for (int i = 0; i < camera->width * camera->height; i++)
        pixels[i] = color_of_numbers(encoded(sums[i].x), encoded(sums[i].y), encoded(sums[i].z), 255);
    return pixels;
}
