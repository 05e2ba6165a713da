/*
 * Most of a detailed building is motifs: an upright rectangle such as a window, or some sides of an upright
 * box, such as a window's reveals, a balcony or a cornice. Those that differ only in place and size become
 * instances of one unit square or cube. Whether there are enough of a kind is known when the batch closes.
 */
#include "formats/scene/gathering.h"

#include "base/hash.h"
#include "formats/detail/strips.h"
#include "geometry/uv.h"

/* A face narrower than this shows too little of a calm texture to need more than its mean colour. */
#define SLIVER 0.16

/* In steps. An instance is so much larger all round, which closes most gaps that rounding opens around it. */
#define OVERLAP 0.22

/* Fewer faces than FEWEST save less than their node and its draw call cost. */
enum { SIDES = 6, FEWEST = 72 };

/* All that the motifs of one kind share. A corner's bits are its x, y and z in the unit cube, y up. */
typedef struct Likeness {
    Primitive *primitive;
    Color color;
    int faces;
    uint8_t corners[SIDES][4];
    float uvs[SIDES][4][2];
} Likeness;

/* In steps, not yet rounded. */
typedef struct Fit {
    Vec3 foot, along, across;
    float height, feature;
} Fit;

typedef struct Motif {
    Likeness likeness;
    SEQ(Fit) fits;
} Motif;

/* An upright box, as it is being found. */
typedef struct Box {
    Vec3 posts[4];
    double levels[2];
    int post_count, level_count;
} Box;

/* Gives each of the face's corners a post and a level, or returns false if the box cannot have them all. */
static bool box_take(Box *box, const Face *face, uint8_t *codes)
{
    for (int i = 0; i < 4; i++) {
        Vec3 point = face->points[i];
        int post = 0, level = 0;
        while (post < box->post_count &&
               fabs(box->posts[post].x - point.x) + fabs(box->posts[post].y - point.y) > 4 * EPSILON)
            post++;
        while (level < box->level_count && fabs(box->levels[level] - point.z) > 2 * EPSILON)
            level++;
        if (post == 4 || level == 2)
            return false;
        if (post == box->post_count)
            box->posts[box->post_count++] = (Vec3){point.x, point.y, 0};
        if (level == box->level_count)
            box->levels[box->level_count++] = point.z;
        codes[i] = post << 1 | level;
    }
    double tilt = fabs(face->normal.z);
    return tilt < 1e-4 || tilt > 1 - 1e-8;
}

static bool is_plain_quad(const Face *face)
{
    return face->count == 4 && face->form == FORM_POLYGON &&
           !(face->corners && (face->corners->colors || face->corners->normals));
}

/* How many of the faces are sides of one box, if at least three are. Sets their corners, and its edges. */
static int find_box(const Face *faces, int most, Likeness *likeness, Vec3 *foot, Vec3 *edges)
{
    Box box = {.post_count = 0};
    int count = 0;
    for (; count < most && count < SIDES && faces[count].look == faces->look && is_plain_quad(&faces[count]);
         count++) {
        int posts = box.post_count, levels = box.level_count;
        if (!box_take(&box, &faces[count], likeness->corners[count])) {
            box.post_count = posts, box.level_count = levels;
            break;
        }
    }
    if (count < 3 || box.post_count < 4 || box.level_count < 2)
        return 0;

    /* The first two posts end an edge of the first face, and z runs to the right of x, seen from above. */
    Vec3 along = vec3_sub(box.posts[1], box.posts[0]);
    int beside =
        fabs(vec3_dot(vec3_sub(box.posts[2], box.posts[0]), along)) < vec3_dot(along, along) / 2 ? 2 : 3;
    Vec3 across = vec3_sub(box.posts[beside], box.posts[0]);
    if (vec3_distance(vec3_add(box.posts[1], across), box.posts[5 - beside]) > 1e-4 ||
        fabs(vec3_dot(along, across)) > 1e-4 * lesser(vec3_length(along), vec3_length(across)))
        return 0;
    bool left = vec3_cross(along, across).z > 0, falling = box.levels[1] < box.levels[0];
    uint8_t bits[4] = {0, 1};
    bits[beside] = 4, bits[5 - beside] = 5;
    for (int i = 0; i < count; i++)
        for (uint8_t *code = likeness->corners[i]; code < likeness->corners[i] + 4; code++)
            *code = (bits[*code >> 1] ^ (left ? 4 : 0)) | ((*code & 1) ^ falling) << 1;
    *foot = box.posts[left ? beside : 0];
    foot->z = box.levels[falling];
    edges[0] = along;
    edges[1] = (Vec3){0, 0, fabs(box.levels[1] - box.levels[0])};
    edges[2] = vec3_scale(across, left ? -1 : 1);
    return count;
}

/* A texture that runs on from its neighbours is never the same twice. */
static int find_rectangle(const Face *face, Likeness *likeness, Vec3 *foot, Vec3 *edges)
{
    static const uint8_t square[] = {0, 1, 3, 2};
    int start = upright_rectangle_start(face);
    if (start < 0)
        return 0;
    const Vec2 *uvs = look_has_images(face->look) ? face_uvs(face) : NULL;
    if (uvs && fabs(uvs[start].x) + fabs(uvs[start].y) + fabs(uvs[(start + 2) & 3].y - 1) > 1e-4)
        return 0;
    for (int i = 0; i < 4; i++)
        likeness->corners[0][i] = square[(i - start) & 3];
    *foot = face->points[start];
    edges[0] = vec3_sub(face->points[(start + 1) & 3], *foot);
    edges[1] = vec3_sub(face->points[(start + 3) & 3], *foot);
    edges[2] = (Vec3){0};
    return 1;
}

/* Whether each face is narrow: it is, if it has the box's shortest edge. */
static bool are_slivers(const Likeness *likeness, const Vec3 *edges)
{
    int narrow = 0;
    for (int axis = 0; axis < 3; axis++)
        narrow |= (vec3_dot(edges[axis], edges[axis]) < SLIVER * SLIVER) << axis;
    for (int i = 0; i < likeness->faces; i++)
        if (!((likeness->corners[i][0] ^ likeness->corners[i][2]) & narrow))
            return false;
    return true;
}

/* Sets the primitive and the colour, which most motifs have as the one before has. */
static void dress(Gathering *gathering, Likeness *likeness, const Face *face, bool sliver)
{
    Outfit *outfit = &gathering->outfits[sliver];
    if (outfit->look != face->look) {
        const Texture *texture = sliver ? scene_texture(gathering->scene, face->look->texture) : NULL;
        Face shown = *face;
        if (texture && texture_is_calm(texture)) {
            Look *look = face_edit_look(&shown);
            look->color = color_tinted(look->color, texture_mean_color(texture));
            look->texture = look->material = NULL;
            memset(look->maps, 0, sizeof look->maps);
        }
        *outfit = (Outfit){face->look, gathering_primitive(gathering, &shown, NULL),
                           gathering->coloring == COLOR_VERTICES ? shown.look->color : plain_look.color};
    }
    likeness->primitive = outfit->primitive;
    likeness->color = outfit->color;
}

static Motif *motif_like(Gathering *gathering, const Likeness *likeness)
{
    size_t size = offsetof(Likeness, uvs) +
                  (likeness->primitive->uv_sets ? likeness->faces * sizeof likeness->uvs[0] : 0);
    uint64_t hash = mix_bytes(0, likeness, size);
    char key[12] = {0};
    for (int i = 0; i < 10; i++, hash >>= 6)
        key[i] = (char)('0' + (hash & 63));
    Motif *motif = dictionary_get(&gathering->motif_keys, key);
    if (!motif) {
        motif = COPY(Motif, &(Motif){*likeness}, 1);
        dictionary_set(&gathering->motif_keys, text_copy(key, strlen(key)), motif);
        seq_push(gathering->motifs, motif);
    }
    return motif;
}

int motifs_add(Gathering *gathering, const Face *faces, int most)
{
    if (gathering->lattice != LATTICE_UPRIGHT || gathering->scene->instancing != INSTANCE_GPU ||
        !is_plain_quad(faces))
        return 0;
    Likeness likeness;
    Vec3 foot, edges[3];
    int count = find_box(faces, most, &likeness, &foot, edges);
    likeness.faces = count;
    bool slivers = count && are_slivers(&likeness, edges);

    /* A box's textures seldom suit another of its kind, but a side's may. */
    if (count == 0 || (look_has_images(faces->look) && !slivers))
        likeness.faces = count = find_rectangle(faces, &likeness, &foot, edges);
    if (count == 0 || vec3_length(vec3_add(vec3_add(edges[0], edges[1]), edges[2])) * gathering->place.z.y >
                          gathering->longest_motif)
        return 0;
    memset(likeness.corners[count], 0, (SIDES - count) * sizeof likeness.corners[0]);
    dress(gathering, &likeness, faces, slivers);
    for (int i = 0; likeness.primitive->uv_sets && i < count; i++) {
        const Vec2 *uvs = face_uvs(&faces[i]);
        for (int k = 0; k < 4; k++)
            primitive_round_uv(likeness.primitive, likeness.uvs[i][k], uvs[k]);
    }
    Arena *outer = arena_switch(gathering->arena);
    Motif *motif = motif_like(gathering, &likeness);
    seq_push(motif->fits, (Fit){upright_point(gathering, foot), upright_vector(gathering, edges[0]),
                                upright_vector(gathering, edges[2]),
                                (float)upright_vector(gathering, edges[1]).y, gathering_feature(gathering)});
    arena_switch(outer);
    gathering->weight += count * sizeof(Vertex);
    return count;
}

/* Appends the motif's faces where `fit` puts them. */
static void expand(Primitive *primitive, const Likeness *likeness, const Fit *fit)
{
    for (int i = 0; i < likeness->faces; i++) {
        Vec3 points[4];
        for (int k = 0; k < 4; k++) {
            int code = likeness->corners[i][k];
            points[k] = vec3_step(vec3_step(fit->foot, fit->along, code & 1), fit->across, code >> 2);
            points[k].y += code & 2 ? fit->height : 0;
        }
        Vertex vertex = {.color = likeness->color, .feature = fit->feature};
        to_floats(vertex.normal,
                  vec3_unit(vec3_cross(vec3_sub(points[2], points[0]), vec3_sub(points[3], points[1])), UP));
        int first = primitive->loose_vertices.count;
        for (int k = 0; k < 4; k++) {
            to_floats(vertex.position, (Vec3){whole(points[k].x), whole(points[k].y), whole(points[k].z)});
            if (primitive->uv_sets)
                memcpy(vertex.uv[0], likeness->uvs[i][k], sizeof vertex.uv[0]);
            seq_push(primitive->loose_vertices, vertex);
        }
        primitive_close_quad(primitive, first);
    }
    primitive->colored |= memcmp(&likeness->color, &plain_look.color, sizeof(Color)) != 0;
}

static Placement placement_of(const Fit *fit)
{
    double width = vec3_length(fit->along), depth = vec3_length(fit->across);
    Vec3 x = vec3_scale(fit->along, 1 / width),
         z = depth > 0 ? vec3_scale(fit->across, 1 / depth) : (Vec3){0};
    Placement placement = {.feature = fit->feature};

    /* Half the turn about y that takes the x axis there. */
    placement.rotation[1] = (float)copysign(sqrt(greater(1 - x.x, 0) / 2), -x.z);
    placement.rotation[3] = (float)sqrt(greater(1 + x.x, 0) / 2);
    to_floats(placement.translation, vec3_step(fit->foot, (Vec3){x.x + z.x, 1, x.z + z.z}, -OVERLAP));
    to_floats(placement.scale,
              (Vec3){width + 2 * OVERLAP, fit->height + 2 * OVERLAP, depth > 0 ? depth + 2 * OVERLAP : 1});
    return placement;
}

static Crowd *crowd_of(const Motif *motif)
{
    const Primitive *like = motif->likeness.primitive;
    Primitive unit = {.material = like->material,
                      .lattice = LATTICE_UPRIGHT,
                      .uv_sets = like->uv_sets,
                      .uv_bits = like->uv_bits};
    expand(&unit, &motif->likeness, &(Fit){.along = {1, 0, 0}, .across = {0, 0, 1}, .height = 1});
    unit.vertex_count = unit.loose_vertices.count;
    unit.index_count = unit.loose_indices.count;
    seq_push(unit.strips, (Strip){unit.loose_vertices.items, unit.loose_indices.items, unit.vertex_count,
                                  unit.index_count});
    Crowd *crowd = COPY(Crowd, &(Crowd){.motif = COPY(Primitive, &unit, 1)}, 1);
    crowd->placements.items = NEW_ARRAY(Placement, motif->fits.count);
    each_item (fit, motif->fits)
        crowd->placements.items[crowd->placements.count++] = placement_of(fit);
    return crowd;
}

void motifs_close(Gathering *gathering)
{
    Arena *outer = arena_switch(gathering->arena);
    each_item (each, gathering->motifs) {
        const Motif *motif = *each;
        if (motif->fits.count * motif->likeness.faces >= FEWEST)
            seq_push(gathering->batch.crowds, crowd_of(motif));
        else
            each_item (fit, motif->fits)
                expand(motif->likeness.primitive, &motif->likeness, fit);
    }
    arena_switch(outer);
    gathering->motif_keys = (Dictionary){0};
    memset(&gathering->motifs, 0, sizeof gathering->motifs);
}
