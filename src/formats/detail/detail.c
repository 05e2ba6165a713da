#include "formats/detail/detail.h"

#include "base/groups.h"
#include "geometry/color.h"
#include "geometry/measure.h"
#include "geometry/uv.h"
#include "geometry/weld.h"

/* Roads and plinths lie just above the ground, so it may stray by only so much of the tolerance. */
#define SHEET_SHARE (1.0 / 16)

/* At level 1, a piece goes if its diagonal is within so many tolerances. */
#define SMALL_PIECE 3

enum { FEW_FACES = 16 }; /* a house with no more has no facade to flatten */

void blend_add(Blend *blend, Color color, double area)
{
    blend->sums[0] += color.r * area, blend->sums[1] += color.g * area, blend->sums[2] += color.b * area;
    blend->area += area;
}

Color blend_color(const Blend *blend)
{
    double area = greater(blend->area, EPSILON);
    return color_of_numbers(blend->sums[0] / area, blend->sums[1] / area, blend->sums[2] / area, 255);
}

Color face_seen_color(Scene *scene, const Face *face)
{
    Color color = face->corners && face->corners->colors ? face_mean_color(face) : face->look->color;
    if (!face->look->texture)
        return color;
    Color mean = texture_mean_color(scene_texture(scene, face->look->texture));
    mean.a = 255;
    return color_tinted(color, mean);
}

static double diagonal(Bounds bounds)
{
    return vec3_distance(bounds.low, bounds.high);
}

/* Whether one copy of its texture covers so little that only its mean colour shows. */
static bool has_fine_texture(Scene *scene, const Face *face, double tolerance, bool only_calm)
{
    const Texture *texture = scene_texture(scene, face->look->texture);
    if (only_calm ? !texture_is_calm(texture) : texture->has_alpha && face->look->alpha != ALPHA_OPAQUE)
        return false;
    const Vec2 *uvs = face_uvs(face);
    double copies = 0;
    each_edge (a, b, face)
        copies += vec2_cross(vec2_sub(uvs[a], uvs[0]), vec2_sub(uvs[b], uvs[0])) / 2;
    return face_area(face) <= greater(fabs(copies), 1) * 4 * tolerance * tolerance;
}

/* In place of fine textures and of maps, colours: most of a tile is then one draw call. */
static Mesh with_plain_looks(Scene *scene, const Mesh *mesh, double tolerance, bool only_calm)
{
    Mesh out = {0};
    mesh_append(&out, mesh);
    const Look *before = NULL, *after = NULL;
    each_face_from (face, &out, 0) {
        if (face->form != FORM_POLYGON ||
            (face->look->texture && ((face->corners && face->corners->colors) ||
                                     !has_fine_texture(scene, face, tolerance, only_calm))))
            continue;
        if (face->look != before) {
            Look *look = COPY(Look, &plain_look, 1);
            look->color = face->look->texture ? face_seen_color(scene, face) : face->look->color;
            look->emission = face->look->maps[MAP_EMISSION] ? plain_look.emission : face->look->emission;
            if (only_calm && !face->look->texture)
                look->roughness = face->look->roughness, look->metalness = face->look->metalness;
            look->color.a = face->look->alpha == ALPHA_OPAQUE ? 255 : look->color.a;
            before = face->look, after = look;
        }
        face->look = after;
        face->mapping = NULL;
        if (face->corners)
            face_edit_corners(face)->uvs = NULL;
    }
    return out;
}

/* For each face, the first of those that it is joined to through their corners. */
static const int *pieces_of(const Mesh *mesh)
{
    int corners = 0;
    each_face (face, mesh)
        corners += face->count;
    Weld weld = weld_begin(corners, EPSILON);
    int *parents = groups_apart(mesh->count), *owners = NEW_ARRAY(int, corners);
    for (int i = 0; i < mesh->count; i++)
        for (int k = 0; mesh->faces[i].form != FORM_INSTANCE && k < mesh->faces[i].count; k++) {
            int known = weld.points.count, point = weld_add(&weld, mesh->faces[i].points[k]);
            if (point == known)
                owners[point] = i;
            group_join(parents, i, owners[point]);
        }
    for (int i = 0; i < mesh->count; i++)
        parents[i] = group_of(parents, i);
    return parents;
}

/* The largest piece stays, so that every feature is at every level. */
static Mesh without_small_pieces(const Mesh *mesh, double size, bool models_too, double *error)
{
    const int *pieces = pieces_of(mesh);
    Bounds *bounds = NEW_ARRAY(Bounds, mesh->count);
    for (int i = 0; i < mesh->count; i++)
        bounds[pieces[i]] =
            bounds_join(pieces[i] == i ? NO_BOUNDS : bounds[pieces[i]], face_bounds(&mesh->faces[i]));
    int largest = 0;
    for (int i = 0; i < mesh->count; i++)
        if (pieces[i] == i && diagonal(bounds[i]) > diagonal(bounds[largest]))
            largest = i;
    Mesh out = {0};
    for (int i = 0; i < mesh->count; i++)
        if (pieces[i] == largest || (!models_too && mesh->faces[i].form == FORM_INSTANCE) ||
            diagonal(bounds[pieces[i]]) > size)
            mesh_add(&out, &mesh->faces[i]);
        else
            *error = greater(*error, diagonal(bounds[pieces[i]]));
    return out;
}

Mesh small_originals_placed(const Mesh *mesh)
{
    enum { SMALL = 64 };
    bool any = false;
    each_face (face, mesh)
        any |= face->form == FORM_INSTANCE && face->original;
    if (!any)
        return *mesh;
    Mesh out = {0};
    Model unit = {0};
    const Original *last = NULL;
    each_face (face, mesh) {
        const Original *original = face->form == FORM_INSTANCE ? face->original : NULL;
        if (!original || original->mesh.count > SMALL) {
            mesh_add(&out, face);
            continue;
        }
        if (original != last)
            unit.mesh = original_in_unit_cube(original);
        last = original;
        model_place(&out, &unit, face);
    }
    return out;
}

Coarse coarsen(Scene *scene, Coarse finer, int level, double first_tolerance)
{
    double tolerance = level_tolerance(first_tolerance, level), error = 0;
    Mesh mesh = finer.mesh, overlays = {0};
    if (level == 1) {
        mesh = small_originals_placed(&mesh);
        if (mesh.count > FEW_FACES) {
            mesh = facades_flatten(&mesh, tolerance, OVERLAYS_KEPT, &overlays, &error);
            mesh = without_small_pieces(&mesh, SMALL_PIECE * tolerance, false,
                                        &error); /* a model may fill a hole */
            mesh_append(&mesh, &overlays);
        }
        mesh = with_plain_looks(scene, &mesh, 2 * tolerance, true);
    } else {
        double merged = 0; /* the size of what has become part of a wall's colour */
        Mesh block = block_for(scene, &mesh, tolerance / 2, &error);
        if (block.faces == mesh.faces) {
            mesh = with_plain_looks(scene, &mesh, tolerance / 4, false);
            mesh = facades_flatten(&mesh, first_tolerance, OVERLAYS_MIXED, &overlays, &merged);
            mesh_append(&mesh, &overlays);
            mesh = without_small_pieces(&mesh, tolerance / 2, true, &error);
            double added = 0;
            block = block_for(scene, &mesh, tolerance / 2, &added);
            error = greater(error + added, lesser(merged, tolerance / 2));
        }
        mesh = block;
    }
    double sheet_error = 0;
    mesh = sheets_simplify(&mesh, SHEET_SHARE * tolerance, &sheet_error);
    each_face_from (face, &mesh, 0)
        face->tags = NULL, face->symbol = NULL, face->meaning = NULL;
    return (Coarse){mesh, finer.error + greater(error, sheet_error)};
}

Mesh collision_mesh(const Mesh *mesh, double tolerance)
{
    Mesh placed = small_originals_placed(mesh);
    Mesh flat = facades_flatten(&placed, tolerance, OVERLAYS_DROPPED, &(Mesh){0}, &(double){0}), out = {0};
    flat = mesh_surfaces(&flat);
    each_face (face, &flat) {
        Face *plain = mesh_add(&out, face);
        plain->look = &plain_look, plain->corners = NULL, plain->mapping = NULL;
    }
    return out;
}
