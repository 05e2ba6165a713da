/* Joining a tree's thousands of leaves exactly is slow, so a detailed model is drawn into a small picture. */
#include "analysis/sun/silhouette.h"

enum { EXACT_TRIANGLES = 100, PIXELS = 48 };

Scope sun_view(Vec3 origin, Vec3 sun)
{
    Vec3 x = vec3_unit(vec3_cross(UP, sun), (Vec3){1, 0, 0});
    return (Scope){origin, x, vec3_cross(sun, x), sun};
}

static Vec3 placed(const Face *instance, Vec3 point)
{
    const Vec3 *p = instance->points;
    return vec3_step(vec3_step(vec3_lerp(p[0], p[1], point.x), vec3_sub(p[2], p[0]), point.y),
                     vec3_sub(p[3], p[0]), point.z);
}

/* For each pixel, how near the sun the model comes; or minus infinity. */
typedef double Picture[PIXELS][PIXELS];

/* Its corners' x and y are in pixels. */
static void draw(Picture picture, const Vec3 p[3])
{
    Vec2 flat[] = {{p[0].x, p[0].y}, {p[1].x, p[1].y}, {p[2].x, p[2].y}};
    Bounds box = bounds_with(bounds_with((Bounds){p[0], p[0]}, p[1]), p[2]);
    double sign = vec2_turn(flat[0], flat[1], flat[2]) > 0 ? 1 : -1;
    for (int row = (int)greater(ceil(box.low.y - 0.5), 0); row < PIXELS && row + 0.5 <= box.high.y; row++)
        for (int column = (int)greater(ceil(box.low.x - 0.5), 0);
             column < PIXELS && column + 0.5 <= box.high.x; column++) {
            bool inside = true;
            for (int i = 0; i < 3; i++)
                inside &= sign * vec2_turn(flat[i], flat[(i + 1) % 3], (Vec2){column + 0.5, row + 0.5}) >= 0;
            if (inside)
                picture[row][column] = greater(picture[row][column], box.high.z);
        }
}

/* A rectangle for each run of pixels. */
static void add_runs(Mesh *out, Picture picture, const Scope *view, Vec2 pixel)
{
    for (int row = 0; row < PIXELS; row++)
        for (int column = 0; column < PIXELS; column++) {
            int first = column;
            double depth = -INFINITY;
            for (; column < PIXELS && !isinf(picture[row][column]); column++)
                depth = greater(depth, picture[row][column]);
            if (column == first)
                continue;
            const double lap = 0.01; /* so that rounding leaves no gap between rows */
            Vec3 *corners = NEW_ARRAY(Vec3, 4);
            for (int i = 0; i < 4; i++)
                corners[i] =
                    scope_to_world(view, (Vec3){(i == 1 || i == 2 ? column + lap : first - lap) * pixel.x,
                                                (i < 2 ? row - lap : row + 1 + lap) * pixel.y, depth});
            Face run = face_new(corners, 4);
            mesh_add(out, &run);
        }
}

void silhouette_add(Mesh *out, const Face *instance, GroundFacets model, Vec3 sun)
{
    Vec3(*corners)[3] = allocate(model.count, sizeof *corners);
    Scope view = sun_view(instance->points[0], sun);
    Bounds box = NO_BOUNDS;
    for (int i = 0; i < model.count; i++)
        for (int k = 0; k < 3; k++) {
            corners[i][k] = placed(instance, model.items[i].corners[k]);
            box = bounds_with(box, scope_to_local(&view, corners[i][k]));
        }
    if (model.count <= EXACT_TRIANGLES) {
        for (int i = 0; i < model.count; i++) {
            Face triangle = face_new(corners[i], 3);
            mesh_add(out, &triangle);
        }
        return;
    }
    view.origin = scope_to_world(&view, box.low);
    Vec2 pixel = {greater(box.high.x - box.low.x, EPSILON) / PIXELS,
                  greater(box.high.y - box.low.y, EPSILON) / PIXELS};
    Picture picture;
    for (int i = 0; i < PIXELS * PIXELS; i++)
        picture[i / PIXELS][i % PIXELS] = -INFINITY;
    for (int i = 0; i < model.count; i++) {
        for (Vec3 *p = corners[i]; p < corners[i] + 3; p++) {
            *p = scope_to_local(&view, *p);
            p->x /= pixel.x, p->y /= pixel.y;
        }
        draw(picture, corners[i]);
    }
    add_runs(out, picture, &view, pixel);
}
