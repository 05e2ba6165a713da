/* From a solid back to a mesh: each facet gets the texture, colours and normals of its place on its source.
 */
#include "geometry/solid/sheet.h"
#include "geometry/triangulate.h"
#include "geometry/uv.h"

/* A source's triangles, kept while its parts follow one another. */
typedef struct Blend {
    const Face *source;
    Triangles triangles;
    BoxTree tree;
    Vec3 point;
    const Triangle *best;
    double weights[3], least;
} Blend;

static Blend blend_begin(const Face *source)
{
    Blend blend = {source, triangulate(source)};
    Bounds *boxes = NEW_ARRAY(Bounds, blend.triangles.count);
    for (int i = 0; i < blend.triangles.count; i++) {
        const int *corners = blend.triangles.items[i].corners;
        boxes[i] = bounds_with(segment_bounds(source->points[corners[0]], source->points[corners[1]], 0),
                               source->points[corners[2]]);
    }
    blend.tree = box_tree_build(boxes, blend.triangles.count, false);
    return blend;
}

/* Keeps the triangle that the point lies deepest in. */
static bool weigh(int item, void *data)
{
    Blend *blend = data;
    const Triangle *triangle = &blend->triangles.items[item];
    double weights[3], sum = 0;
    for (int i = 0; i < 3; i++) {
        Vec3 a = vec3_sub(blend->source->points[triangle->corners[(i + 1) % 3]], blend->point);
        Vec3 b = vec3_sub(blend->source->points[triangle->corners[(i + 2) % 3]], blend->point);
        sum += weights[i] = vec3_dot(vec3_cross(a, b), blend->source->normal);
    }
    if (fabs(sum) < EPSILON * EPSILON)
        return false;
    double least = lesser(lesser(weights[0] / sum, weights[1] / sum), weights[2] / sum);
    if (least > blend->least) {
        blend->least = least, blend->best = triangle;
        for (int i = 0; i < 3; i++)
            blend->weights[i] = weights[i] / sum;
    }
    return least >= 0;
}

static const Corners *blended_corners(Blend *blend, const Face *part)
{
    const Corners *given = blend->source->corners;
    Color *colors = given->colors ? NEW_ARRAY(Color, part->count) : NULL;
    Vec3 *normals = given->normals ? NEW_ARRAY(Vec3, part->count) : NULL;
    Vec2 *uvs = given->uvs ? NEW_ARRAY(Vec2, part->count) : NULL;
    double side = vec3_dot(part->normal, blend->source->normal) < 0 ? -1 : 1;
    for (int i = 0; i < part->count; i++) {
        blend->point = part->points[i], blend->least = -INFINITY, blend->best = NULL;
        box_tree_search(&blend->tree, segment_bounds(blend->point, blend->point, 20 * SNAP), weigh, blend);
        if (!blend->best)
            box_tree_search(&blend->tree, segment_bounds(blend->point, blend->point, INFINITY), weigh, blend);
        if (!blend->best)
            return NULL;
        double color[4] = {0};
        Vec3 normal = {0};
        Vec2 uv = {0};
        for (int k = 0; k < 3; k++) {
            int corner = blend->best->corners[k];
            double weight = blend->weights[k];
            Color own = corner_color(blend->source, corner);
            color[0] += own.r * weight, color[1] += own.g * weight;
            color[2] += own.b * weight, color[3] += own.a * weight;
            normal = vec3_step(normal, corner_normal(blend->source, corner), weight * side);
            uv = uvs ? vec2_add(uv, vec2_scale(given->uvs[corner], weight)) : uv;
        }
        for (int k = 0; k < 4; k++)
            color[k] = rint(clamped(color[k], 0, 255));
        if (colors)
            colors[i] = (Color){(uint8_t)color[0], (uint8_t)color[1], (uint8_t)color[2], (uint8_t)color[3]};
        if (normals)
            normals[i] = vec3_unit(normal, part->normal);
        if (uvs)
            uvs[i] = uv;
    }
    return COPY(Corners, (&(Corners){colors, normals, uvs}), 1);
}

void solid_mesh(Mesh *out, const Solid *solid)
{
    Blend blend = {0};
    mesh_reserve(out, solid->facets.count);
    each_item (facet, solid->facets) {
        Face *face = mesh_add(out, &facet->face);
        const Face *source = facet->source;
        if (face->points == source->points)
            continue;
        face->corners = NULL;
        if (source->corners) {
            if (blend.source != source)
                blend = blend_begin(source);
            face->corners = blended_corners(&blend, face);
        }
        if (look_has_images(face->look) && !face->mapping && !(face->corners && face->corners->uvs))
            face_set_mapping(face, mapping_stretched(source));
    }
}
