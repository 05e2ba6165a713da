#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/image/png.h"
#include "trace.h"

static const char usage[] =
    "Usage: render [OPTION...] IN.glb... OUT.png\n"
    "Positions are in metres from the file's origin: x east, y north, z up.\n"
    "  --size WIDTHxHEIGHT   in pixels (1000x700)\n"
    "  --azimuth DEGREES     where the camera stands, clockwise from north (210)\n"
    "  --elevation DEGREES   how high it stands (30)\n"
    "  --zoom FACTOR         goes so much nearer than where it sees everything\n"
    "  --target X,Y,Z        what it looks at (the middle)\n"
    "  --eye X,Y,Z           where it stands, for a view from the street\n"
    "  --fov DEGREES         from the picture's top to its bottom (30, or 60 with --eye)\n"
    "  --sun AZIMUTH,HEIGHT  in degrees (behind the camera's right shoulder)\n"
    "  --edges               draws creases, outlines and changes of colour\n"
    "  --backs               paints the backs of faces magenta; otherwise they are invisible\n"
    "  --quiet               does not print the number of triangles and their bounds\n";

enum { SIZE, AZIMUTH, ELEVATION, ZOOM, TARGET, EYE, FOV, SUN, EDGES, BACKS, QUIET, OPTION_COUNT };

/* Up to three numbers for each option; NaN where there is none. */
static Vec3 given[OPTION_COUNT];

static bool read_options(int count, char **arguments)
{
    static const struct option options[] = {{"size", 1},   {"azimuth", 1}, {"elevation", 1}, {"zoom", 1},
                                            {"target", 1}, {"eye", 1},     {"fov", 1},       {"sun", 1},
                                            {"edges", 0},  {"backs", 0},   {"quiet", 0},     {0}};
    for (int i = 0; i < OPTION_COUNT; i++)
        given[i] = (Vec3){NAN, NAN, NAN};
    for (int which = 0, result; (result = getopt_long(count, arguments, "", options, &which)) != -1;) {
        Vec3 *numbers = &given[which];
        int wanted = which == TARGET || which == EYE ? 3 : which == SIZE || which == SUN ? 2 : 1;
        numbers->x = 1;
        if (result != 0 ||
            (optarg && sscanf(optarg, "%lf%*[,x]%lf,%lf", &numbers->x, &numbers->y, &numbers->z) != wanted))
            return false;
    }
    return count - optind >= 2;
}

static double or_else(double value, double fallback)
{
    return isnan(value) ? fallback : value;
}

static Vec3 towards(double azimuth, double elevation)
{
    double level = cos(to_radians(elevation));
    return (Vec3){level * sin(to_radians(azimuth)), level * cos(to_radians(azimuth)),
                  sin(to_radians(elevation))};
}

/* The nearest place from which the camera sees every vertex. */
static Vec3 eye_to_fit(const Scene *scene, const Camera *camera)
{
    Vec3 axes[] = {camera->right, camera->up}, eye = {0};
    double depth = INFINITY;
    for (int i = 0; i < 2; i++) {
        double reach = 0.92 * camera->reach * (i ? 1 : (double)camera->width / camera->height);
        double low = INFINITY, high = -INFINITY;
        each_item (vertex, scene->vertices) {
            Vec3 point = vec3_of_floats(vertex->position);
            double aside = vec3_dot(point, axes[i]), allowed = reach * vec3_dot(point, camera->forward);
            low = lesser(low, aside + allowed);
            high = greater(high, aside - allowed);
        }
        eye = vec3_step(eye, axes[i], (low + high) / 2);
        depth = lesser(depth, (low - high) / (2 * reach));
    }
    return vec3_step(eye, camera->forward, depth);
}

static Camera place_camera(const Scene *scene)
{
    bool standing = !isnan(given[EYE].x);
    Vec3 middle = vec3_lerp(scene->bounds.low, scene->bounds.high, 0.5);
    Vec3 target = isnan(given[TARGET].x) ? middle : given[TARGET];
    Vec3 back = standing ? vec3_unit(vec3_sub(given[EYE], target), EAST)
                         : towards(or_else(given[AZIMUTH].x, 210),
                                   clamped(or_else(given[ELEVATION].x, 30), -89.9, 89.9));
    Camera camera = {.forward = vec3_scale(back, -1),
                     .right = vec3_unit(vec3_cross(UP, back), EAST),
                     .reach = tan(to_radians(or_else(given[FOV].x, standing ? 60 : 30)) / 2),
                     .width = (int)clamped(or_else(given[SIZE].x, 1000), 1, 8000),
                     .height = (int)clamped(or_else(given[SIZE].y, 700), 1, 8000),
                     .sun = towards(or_else(given[SUN].x, to_degrees(atan2(back.x, back.y)) - 55),
                                    or_else(given[SUN].y, 42)),
                     .edges = !isnan(given[EDGES].x),
                     .backs = !isnan(given[BACKS].x)};
    camera.up = vec3_cross(back, camera.right);
    camera.eye = standing ? given[EYE] : eye_to_fit(scene, &camera);
    if (!standing && !(isnan(given[TARGET].x) && isnan(given[ZOOM].x)))
        camera.eye = vec3_step(target, back, vec3_distance(camera.eye, middle) / or_else(given[ZOOM].x, 1));
    return camera;
}

int main(int count, char **arguments)
{
    if (!read_options(count, arguments))
        return fputs(usage, stderr), 2;
    arena_switch(arena_create());
    Scene scene = {.bounds = NO_BOUNDS};
    for (int i = optind; i < count - 1; i++)
        scene_read(&scene, arguments[i]);
    if (scene.triangles.count == 0)
        refuse(FAULT_VALUE, "there are no triangles to draw");
    Vec3 low = scene.bounds.low, high = scene.bounds.high;
    if (isnan(given[QUIET].x))
        printf("%d triangles from %.1f,%.1f,%.1f to %.1f,%.1f,%.1f\n", scene.triangles.count, low.x, low.y,
               low.z, high.x, high.y, high.z);

    Camera camera = place_camera(&scene);
    Bytes png = {0};
    picture_write_png(&png, trace_picture(&scene, &camera), camera.width, camera.height);
    FILE *file = fopen(arguments[count - 1], "wb");
    if (!file || fwrite(png.data, png.size, 1, file) != 1 || fclose(file) != 0)
        return perror(arguments[count - 1]), 1;
    return 0;
}
