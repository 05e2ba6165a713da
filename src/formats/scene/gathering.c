#include "formats/scene/gathering.h"

#include <meshoptimizer.h>

#include "geometry/triangulate.h"
#include "geometry/uv.h"

enum { STRIP_VERTICES = 2048 }; /* welded together, while they are in the processor's cache */

static const Color white = {255, 255, 255, 255};

void gathering_choose_lattice(Gathering *gathering, const Mesh *mesh, Bounds bounds)
{
    gathering->lattice = LATTICE_SHARED;
    memset(gathering->outfits, 0, sizeof gathering->outfits);
    if (gathering->step == 0 || !mesh)
        return;
    int walls = 0, triangles = 0;
    each_face (face, mesh) {
        walls += face->form == FORM_POLYGON && fabs(face->normal.z) < EPSILON;
        triangles += face->count == 3;
    }
    const Batch *batch = &gathering->batch;
    double step = batch->steps[LATTICE_UPRIGHT];
    Vec3 centre = vec3_lerp(bounds.low, bounds.high, 0.5), half = vec3_sub(bounds.high, centre);
    Vec3 up = vec3_unit(local_vector(gathering, centre, UP), UP);
    if (walls < 3 || 2 * triangles > mesh->count)
        return;
    double allowed = step * sqrt(3) / 2 * (1 - UPRIGHT_SHARE) / UPRIGHT_SHARE;
    double tilt = vec3_distance(up, batch->upright.y),
           sag = gathering->globe ? vec3_dot(half, half) / (2 * LEAST_RADIUS) : 0;
    gathering->leans = tilt * half.z + sag > allowed;
    gathering->longest_motif =
        (allowed - (gathering->leans ? 0 : tilt * half.z + sag)) / greater(tilt * step, 1e-100);
    Vec3 axes[] = {local_vector(gathering, centre, EAST), local_vector(gathering, centre, (Vec3){0, 1, 0}),
                   vec3_sub(local_point(gathering, centre), batch->anchor)};
    for (int i = 0; i < COUNT_OF(axes); i++)
        axes[i] = vec3_scale(scope_to_local(&batch->upright, axes[i]), 1 / step);
    gathering->lattice = LATTICE_UPRIGHT;
    gathering->centre = centre;
    gathering->place = (Scope){.origin = axes[2], .x = axes[0], .y = axes[1], .z = {0, 1 / step, 0}};
}

static inline void set_position(const Gathering *gathering, float *to, Vec3 point)
{
    Vec3 at;
    if (gathering->lattice == LATTICE_UPRIGHT) {
        at = upright_point(gathering, point);
    } else {
        at = vec3_sub(local_point(gathering, point), gathering->batch.anchor);
        at = gathering->step > 0 ? vec3_scale(at, 1 / gathering->step) : at;
    }
    to_floats(to, gathering->step > 0 ? (Vec3){whole(at.x), whole(at.y), whole(at.z)} : at);
}

/* Rounded, so that the pieces of one plane weld. */
static void set_normal(const Gathering *gathering, float *to, Vec3 point, Vec3 normal)
{
    to_floats(to, vec3_unit(gathering->lattice == LATTICE_UPRIGHT ? upright_vector(gathering, normal)
                                                                  : local_vector(gathering, point, normal),
                            (Vec3){0, 1, 0}));
    for (int i = 0; i < 3; i++)
        to[i] = (to[i] + 192.0F) - 192.0F; /* floats this large are 2^-16 apart */
}

static void weld(Gathering *gathering, Primitive *primitive)
{
    int loose = primitive->loose_vertices.count;
    if (loose == 0)
        return;
    Strip strip = {primitive->loose_vertices.items, primitive->loose_indices.items, loose,
                   primitive->loose_indices.count};
    unsigned *remap = NULL;

    /* Walls share few vertices, and compress better with each face's own in order. */
    if (primitive->lattice == LATTICE_SHARED) {
        remap = NEW_ARRAY(unsigned, loose);
        strip.vertex_count =
            (int)meshopt_generateVertexRemap(remap, NULL, loose, strip.vertices, loose, sizeof(Vertex));
    }
    Arena *outer = arena_switch(gathering->arena);
    if (remap) {
        strip.vertices = NEW_ARRAY(Vertex, strip.vertex_count);
        strip.indices = NEW_ARRAY(uint32_t, strip.index_count);
        for (int i = 0; i < loose; i++)
            strip.vertices[remap[i]] = primitive->loose_vertices.items[i];
        for (int i = 0; i < strip.index_count; i++)
            strip.indices[i] = remap[primitive->loose_indices.items[i]] + primitive->vertex_count;
    }
    seq_push(primitive->strips, strip);
    arena_switch(outer);
    primitive->vertex_count += strip.vertex_count;
    primitive->index_count += strip.index_count;
    primitive->loose_vertices.count = primitive->loose_indices.count = 0;
}

void gathering_close(Gathering *gathering)
{
    Batch *batch = &gathering->batch;
    int kept = 0;
    motifs_close(gathering);
    each_item (primitive, batch->primitives) {
        weld(gathering, *primitive);
        if ((*primitive)->index_count)
            batch->primitives.items[kept++] = *primitive;
    }
    batch->primitives.count = kept;
}

float gathering_feature(Gathering *gathering)
{
    if (!gathering->feature.name)
        return 0;
    if (!gathering->feature_listed) {
        seq_push(gathering->batch.features, feature_copy(gathering->scene, &gathering->feature));
        for (int i = 0; i < gathering->scene->fields.count; i++)
            gathering->weight += gathering->feature.values[i] ? strlen(gathering->feature.values[i]) : 0;
    }
    gathering->feature_listed = true;
    return gathering->scene->fields.count ? (float)(gathering->batch.features.count - 1) : 0;
}

static Primitive *primitive_for(Gathering *gathering, const SceneMaterial *material, FaceForm form)
{
    Dictionary *known = &gathering->primitives[gathering->lattice][form];
    Primitive *primitive = dictionary_get(known, material->key);
    if (!primitive) {
        primitive = NEW(Primitive);
        *primitive = (Primitive){.material = material, .form = form, .lattice = gathering->lattice};
        primitive->uv_sets =
            gathering->whole_models && material->source ? material->source->uv_sets : material->texels > 0;

        /* Half a texel. A model's own may be scaled by its material, so they stay as they are. */
        if (gathering->step > 0 && !material->source)
            primitive->uv_bits = (int)ceil(log2(greater(material->texels, 64)));
        dictionary_set(known, material->key, primitive);
        seq_push(gathering->batch.primitives, primitive);
    }
    return primitive;
}

/* For a face of one colour. */
static bool tints_vertices(const Gathering *gathering, const Face *face)
{
    return gathering->coloring == COLOR_VERTICES ||
           (gathering->coloring == COLOR_EITHER && face->form == FORM_POLYGON && face->look->texture);
}

Primitive *gathering_primitive(Gathering *gathering, const Face *face, const ModelMaterial *source)
{
    const Color *colors = face->corners ? face->corners->colors : NULL;
    bool blend = !colors && face->look->color.a < 255;
    for (int i = 0; colors && i < face->count; i++)
        blend |= colors[i].a < 255;
    Look look = *face->look;
    if (gathering->coloring == COLOR_MATERIALS)
        look.color = face_mean_color(face);
    else if (colors || tints_vertices(gathering, face))
        look.color = white;
    if (face->form != FORM_POLYGON) {
        look.texture = NULL;
        memset(look.maps, 0, sizeof look.maps);
    }
    const SceneMaterial *material = scene_material(gathering->scene, &look, blend, source);
    Arena *outer = arena_switch(gathering->arena);
    Primitive *primitive = primitive_for(gathering, material, face->form);
    arena_switch(outer);
    return primitive;
}

/* Taking these off changes nothing that shows, and leaves glTF's u and v small and positive, which
 * compresses. */
static Vec2 whole_repeats(const Vec2 *uvs, int count)
{
    Vec2 corner = uvs[0];
    for (int i = 1; i < count; i++)
        corner = (Vec2){lesser(corner.x, uvs[i].x), greater(corner.y, uvs[i].y)};
    return (Vec2){whole(corner.x - 0.499), whole(corner.y - 0.501)};
}

static void add_vertices(Gathering *gathering, Primitive *primitive, const Face *face, const Vec2 *uvs,
                         const ModelTriangle *source)
{
    Corners corners = face->corners ? *face->corners : (Corners){0};
    Vertex vertex = {.color = tints_vertices(gathering, face) ? face->look->color : white,
                     .feature = gathering_feature(gathering)};
    if (face->form == FORM_POLYGON)
        set_normal(gathering, vertex.normal, face->points[0], face->normal);
    bool shifted = uvs && primitive->uv_bits && gathering->lattice == LATTICE_UPRIGHT;
    Vec2 repeats = shifted ? whole_repeats(uvs, face->count) : (Vec2){0};
    for (int i = 0; i < face->count; i++) {
        set_position(gathering, vertex.position, face->points[i]);
        if (corners.normals && face->form == FORM_POLYGON)
            set_normal(gathering, vertex.normal, face->points[i], corners.normals[i]);
        if (corners.colors && gathering->coloring != COLOR_MATERIALS)
            vertex.color = corners.colors[i];
        if (uvs)
            primitive_round_uv(primitive, vertex.uv[0], vec2_sub(uvs[i], repeats));
        if (primitive->uv_sets > 1)
            primitive_round_uv(primitive, vertex.uv[1], source->uvs[1][i]);
        primitive->colored |= memcmp(&vertex.color, &white, sizeof white) != 0;
        seq_push(primitive->loose_vertices, vertex);
    }
}

/* As it will be written: rounding can leave a sliver with none. */
static bool has_area(const Vertex *vertices, const Triangle *triangle)
{
    Vec3 corner = vec3_of_floats(vertices[triangle->corners[0]].position);
    Vec3 across = vec3_cross(vec3_sub(vec3_of_floats(vertices[triangle->corners[1]].position), corner),
                             vec3_sub(vec3_of_floats(vertices[triangle->corners[2]].position), corner));
    return vec3_dot(across, across) > 0;
}

/* Lists those triangles that have area, of the face whose loose vertices begin at `first`. */
static void primitive_close_face(Primitive *primitive, int first, Triangles triangles)
{
    Vertex *vertices = primitive->loose_vertices.items + first;
    int count = primitive->loose_vertices.count - first, from = primitive->loose_indices.count, used = 0;
    bool in_order = true;
    each_item (triangle, triangles)
        for (int i = has_area(vertices, triangle) ? 0 : 3; i < 3; i++) {
            in_order &= triangle->corners[i] <= used;
            used += triangle->corners[i] == used;
            seq_push(primitive->loose_indices, first + triangle->corners[i]);
        }

    /* meshoptimizer takes a byte for a triangle only while vertices come in the order of their first use. */
    if (!in_order) {
        ArenaMark mark = arena_mark(current_arena);
        const Vertex *before = COPY(Vertex, vertices, count);
        int *places = NEW_ZEROED(int, count);
        uint32_t *indices = primitive->loose_indices.items;
        used = 0;
        for (int i = from; i < primitive->loose_indices.count; i++) {
            int corner = (int)indices[i] - first;
            if (!places[corner]) {
                vertices[used] = before[corner];
                places[corner] = ++used;
            }
            indices[i] = first + places[corner] - 1;
        }
        arena_release(current_arena, mark);
    }
    primitive->loose_vertices.count = first + used;
}

/* About how many bytes it takes to go from one vertex to the next. */
static inline int step_cost(const Vertex *a, const Vertex *b)
{
    return (a->position[0] != b->position[0]) + (a->position[1] != b->position[1]) +
           (a->position[2] != b->position[2]) + (a->uv[0][0] != b->uv[0][0]) + (a->uv[0][1] != b->uv[0][1]);
}

void primitive_close_quad(Primitive *primitive, int first)
{
    static Triangle halves[] = {{{0, 1, 2}}, {{0, 2, 3}}};
    Vertex *vertices = primitive->loose_vertices.items + first;
    int start = 0, least = INT32_MAX;
    for (int i = 0; first > 0 && i < 4; i++) {
        int cost = step_cost(vertices - 1, vertices + i) - step_cost(vertices + ((i + 3) & 3), vertices + i);
        if (cost < least)
            start = i, least = cost;
    }
    Vertex before[4];
    memcpy(before, vertices, start ? sizeof before : 0);
    for (int i = 0; start && i < 4; i++)
        vertices[i] = before[(start + i) & 3];
    primitive_close_face(primitive, first, (Triangles){halves, 2, 2});
}

Primitive *gathering_add(Gathering *gathering, const Face *face, const ModelTriangle *source,
                         Primitive *previous)
{
    bool quad = gathering->lattice == LATTICE_UPRIGHT && face->count == 4 && face->form == FORM_POLYGON &&
                !source && !(face->corners && (face->corners->colors || face->corners->normals)) &&
                face_is_convex(face);
    Triangles triangles = quad ? (Triangles){0} : triangulate(face);
    if (face->form == FORM_POLYGON && !quad && triangles.count == 0)
        return previous;
    Primitive *primitive =
        previous ? previous : gathering_primitive(gathering, face, source ? source->material : NULL);
    const Vec2 *uvs = primitive->uv_sets ? face_uvs(face) : NULL;

    Arena *outer = arena_switch(gathering->arena);
    int first = primitive->loose_vertices.count;
    add_vertices(gathering, primitive, face, uvs, source);
    if (quad)
        primitive_close_quad(primitive, first);
    else if (face->form == FORM_POLYGON)
        primitive_close_face(primitive, first, triangles);
    for (int i = 0; face->form == FORM_LINE && i < 2 * (face->count - 1); i++)
        seq_push(primitive->loose_indices, first + (i + 1) / 2);
    if (face->form == FORM_POINT)
        seq_push(primitive->loose_indices, first);
    arena_switch(outer);
    gathering->weight += face->count * sizeof(Vertex);
    if (primitive->lattice == LATTICE_SHARED && primitive->loose_vertices.count >= STRIP_VERTICES)
        weld(gathering, primitive);
    return primitive;
}
