#include "formats/cityjson/read_geometry.h"

#include "analysis/objects/types.h"
#include "base/hash.h"
#include "formats/text/spelling.h"
#include "geometry/color.h"
#include "geometry/pack.h"
#include "geometry/transform.h"

enum { MAX_IMPORTED_POINTS = 10000000 };

static void read_numbers(Span array, double *numbers, int count, const char *what)
{
    Span items = span_inside(array, '[', what);
    for (int i = 0; i < count; i++)
        numbers[i] = span_number(span_next_item(&items), what);
}

Vec3 read_vector(Span array, const char *what)
{
    double n[3];
    read_numbers(array, n, 3, what);
    return (Vec3){n[0], n[1], n[2]};
}

static Spans items_of(Span array, const char *what)
{
    Spans items = {0};
    each_span (item, array, what)
        seq_push(items, item);
    return items;
}

Stock stock_read(Span vertices, Span appearance, Vec3 scale, Vec3 translate)
{
    Stock stock = {0};
    each_span (vertex, vertices, "vertices") {
        Vec3 p = read_vector(vertex, "a vertex");
        seq_push(stock.vertices, vec3_add((Vec3){p.x * scale.x, p.y * scale.y, p.z * scale.z}, translate));
    }
    Span materials, textures, uvs;
    SPAN_MEMBERS(appearance, "appearance", {"materials", &materials}, {"textures", &textures},
                 {"vertices-texture", &uvs}, {"default-theme-material", &stock.material_theme},
                 {"default-theme-texture", &stock.texture_theme});
    stock.materials = items_of(materials, "materials");
    stock.textures = items_of(textures, "textures");
    each_span (uv, uvs, "vertices-texture") {
        double n[2];
        read_numbers(uv, n, 2, "a texture's vertex");
        seq_push(stock.uvs, (Vec2){n[0], n[1]});
    }
    return stock;
}

const Fact *read_facts(Span object, const char *const *except)
{
    const Fact *first = NULL, **link = &first;
    each_member (name, value, object, "attributes") {
        const char *const *left_out = except;
        while (*left_out && !span_says(name, *left_out))
            left_out++;
        if (*left_out)
            continue;
        Fact *fact = NEW(Fact);
        fact->name = span_text(name);
        fact->kind = span_is(value, '"') ? FACT_TEXT : FACT_JSON; /* a number keeps its digits */
        Bytes json = {0};
        if (fact->kind == FACT_JSON)
            put_span(&json, value);
        fact->text = fact->kind == FACT_JSON ? bytes_text(&json) : span_text(value);
        *link = fact;
        link = &fact->next;
    }
    return first;
}

/* One geometry. The values of its semantics, material and texture nest as its boundaries do. */
typedef struct Nest {
    Span boundaries, surface, material, texture;
} Nest;

typedef struct Walk {
    Assembly *assembly;
    const Stock *stock;
    const Semantics *unnamed;
    SEQ(Semantics) surfaces;
    FaceForm form;
    int material; /* of the latest face, which has `look` */
    const Look *look;
} Walk;

static Color read_color(Span array, Color otherwise)
{
    if (span_is_null(array))
        return otherwise;
    Vec3 color = vec3_scale(read_vector(array, "a colour"), 255);
    return color_of_numbers(color.x, color.y, color.z, 255);
}

static const Look *look_of(Walk *walk, Span value)
{
    if (span_is_null(value))
        return &plain_look;
    int number = span_index(value, walk->stock->materials.count, "a material");
    if (walk->look && walk->material == number)
        return walk->look;
    Span diffuse, emissive, transparency;
    SPAN_MEMBERS(walk->stock->materials.items[number], "a material", {"diffuseColor", &diffuse},
                 {"emissiveColor", &emissive}, {"transparency", &transparency});
    Look *look = COPY(Look, &plain_look, 1);
    look->color = read_color(diffuse, look->color);
    look->emission = read_color(emissive, look->emission);
    if (!span_is_null(transparency))
        look->color.a = (uint8_t)lrint(255 * (1 - clamped(span_number(transparency, "transparency"), 0, 1)));
    walk->material = number;
    return walk->look = look;
}

static const char *texture_name(Walk *walk, Span value)
{
    Assembly *assembly = walk->assembly;
    Span image;
    SPAN_MEMBERS(walk->stock->textures.items[span_index(value, walk->stock->textures.count, "a texture")],
                 "a texture", {"image", &image});
    const char *path = span_text(image);
    char *name = path ? dictionary_get(&assembly->textures, path) : NULL;
    if (path && !name) {
        uint64_t hash = mix_text(mix_text(0, assembly->folder ? assembly->folder : ""), path);
        name = text_printf("imported_%016llx", (unsigned long long)hash);
        dictionary_set(&assembly->textures, path, name);
        bytes_printf(&assembly->images, ",\"%s\":%s", name, json_quoted(path));
    }
    return name;
}

typedef struct Outline {
    SEQ(Vec3) points;
    SEQ(Vec2) uvs; /* as many, if it has a texture */
    SEQ(int) ends;
    const char *texture;
} Outline;

static bool coincide(Vec3 a, Vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static Vec3 vertex_at(Walk *walk, Span index)
{
    if (++walk->assembly->points > MAX_IMPORTED_POINTS)
        refuse(FAULT_LIMIT, "it passes the limit of %d points", MAX_IMPORTED_POINTS);
    Vec3 point = walk->stock->vertices.items[span_index(index, walk->stock->vertices.count, "a vertex")];
    if (!vec3_in_range(point))
        refuse(FAULT_VALUE, "a vertex lies beyond %g", MAX_COORDINATE);
    return point;
}

/* Without repeated points. False if too few are left. A hole that has no texture is given the corner of its
 * polygon's. */
static bool read_ring(Walk *walk, Outline *outline, Span ring, Span texture)
{
    Span uvs = span_inside(texture, '[', "a texture's values"), image = span_next_item(&uvs);
    int start = outline->points.count, *end = &outline->points.count;
    if (start == 0 && !span_is_null(image))
        outline->texture = texture_name(walk, image);
    each_span (index, ring, "a ring") {
        Vec3 point = vertex_at(walk, index);
        Span uv = span_next_item(&uvs);
        if (*end > start && coincide(point, outline->points.items[*end - 1]))
            continue;
        seq_push(outline->points, point);
        if (outline->texture)
            seq_push(
                outline->uvs,
                span_is_null(uv)
                    ? (Vec2){0}
                    : walk->stock->uvs.items[span_index(uv, walk->stock->uvs.count, "a texture's vertex")]);
    }
    if (walk->form == FORM_POLYGON && *end > start + 1 &&
        coincide(outline->points.items[start], outline->points.items[*end - 1]))
        --*end;
    bool enough = *end - start >= (walk->form == FORM_POLYGON ? 3 : 2);
    outline->uvs.count = *end = enough ? *end : start;
    walk->assembly->collapsed += !enough;
    if (enough)
        seq_push(outline->ends, *end);
    return enough;
}

/* Holes must run against the shell, and files do not always have them so. */
static void wind_holes(Face *face, Outline *outline)
{
    for (int ring = 1; ring < face->rings; ring++) {
        int start = ring_start(face, ring), end = ring_end(face, ring);
        Face hole = {.points = face->points + start, .count = end - start, .rings = 1};
        if (vec3_dot(face_area_vector(&hole), face->normal) <= 0)
            continue;
        hole.corners = outline->texture ? &(Corners){.uvs = outline->uvs.items + start} : NULL;
        Face back = face_reversed(&hole);
        memcpy(outline->points.items + start, back.points, back.count * sizeof(Vec3));
        if (back.corners)
            memcpy(outline->uvs.items + start, back.corners->uvs, back.count * sizeof(Vec2));
    }
}

static void read_face(Walk *walk, Nest nest)
{
    Outline outline = {0};
    if (walk->form == FORM_POINT) {
        seq_push(outline.points, vertex_at(walk, nest.boundaries));
        seq_push(outline.ends, 1);
    } else if (walk->form == FORM_LINE) {
        read_ring(walk, &outline, nest.boundaries, (Span){0});
    } else {
        Span textures = span_inside(nest.texture, '[', "a texture's values");
        each_span (ring, nest.boundaries, "a surface")
            if (!read_ring(walk, &outline, ring, span_next_item(&textures)) && outline.ends.count == 0)
                break;
    }
    if (outline.ends.count == 0)
        return;
    if (outline.points.count > MAX_FACE_POINTS)
        refuse(FAULT_LIMIT, "a polygon passes the limit of %d points", MAX_FACE_POINTS);
    Face face = face_new(outline.points.items, outline.ends.items[0]);
    face.form = walk->form, face.count = outline.points.count, face.rings = outline.ends.count;
    face.ends = face.rings > 1 ? outline.ends.items : NULL;
    wind_holes(&face, &outline);
    face.meaning =
        span_is_null(nest.surface)
            ? walk->unnamed
            : &walk->surfaces.items[span_index(nest.surface, walk->surfaces.count, "a semantic surface")];
    face.look = look_of(walk, nest.material);
    if (outline.texture) { /* it replaces the colour, which would otherwise tint it */
        Look *look = face_edit_look(&face);
        look->texture = outline.texture;
        look->color = (Color){255, 255, 255, look->color.a};
        face_edit_corners(&face)->uvs = outline.uvs.items;
    }
    mesh_add(&walk->assembly->mesh, &face);
}

/* A value that is no array, such as null, holds for all that is within. */
static Span next_value(Span values, Span *rest)
{
    return span_is(values, '[') ? span_next_item(rest) : values;
}

static Span inside_values(Span values)
{
    return span_is(values, '[') ? span_inside(values, '[', "values") : (Span){0};
}

static void read_nest(Walk *walk, Nest nest, int depth)
{
    if (depth == 0) {
        read_face(walk, nest);
        return;
    }
    Nest rest = {{0}, inside_values(nest.surface), inside_values(nest.material), inside_values(nest.texture)};
    each_span (item, nest.boundaries, "boundaries")
        read_nest(walk,
                  (Nest){item, next_value(nest.surface, &rest.surface),
                         next_value(nest.material, &rest.material), next_value(nest.texture, &rest.texture)},
                  depth - 1);
}

/* Those of the default theme, or else of the first. */
static Span theme_values(Span themes, Span preferred)
{
    Span chosen = {0}, values, value;
    each_member (name, theme, themes, "a material or texture")
        if (!chosen.at || (preferred.at && text_equal(span_text(name), span_text(preferred))))
            chosen = theme;
    SPAN_MEMBERS(chosen, "a theme", {"values", &values}, {"value", &value});
    return values.at ? values : value;
}

static Span template_of(const Assembly *assembly, Span number)
{
    return assembly->templates->items[span_index(number, assembly->templates->count, "a template")];
}

const char *geometry_lod(const Assembly *assembly, Span geometry)
{
    Span lod, template;
    SPAN_MEMBERS(geometry, "a geometry", {"lod", &lod}, {"template", &template});
    if (template.at)
        SPAN_MEMBERS(template_of(assembly, template), "a template", {"lod", &lod});
    return span_text(lod);
}

static void read_geometry(Assembly *assembly, Span geometry, const CityObject *object, const Stock *stock);

/* Replaces a template's polygons, from `first` on, by one instance of them where they stand. */
static void keep_as_instance(Mesh *mesh, int first, const CityObject *object)
{
    Mesh faces = mesh_tail(mesh, first);
    each_face (face, &faces)
        if (face->form != FORM_POLYGON)
            return;
    Bounds box = mesh_bounds(&faces);
    Vec3 low = box.low, size = vec3_sub(box.high, low);
    Original *original = NEW(Original);
    size = original->size = (Vec3){greater(size.x, 0.001), greater(size.y, 0.001), greater(size.z, 0.001)};
    if (!vec3_in_range(size))
        refuse(FAULT_VALUE, "a template is larger than %g", MAX_COORDINATE);
    each_face (face, &faces) {
        Face local = face_translated(face, vec3_scale(low, -1));
        mesh_add(&original->mesh, &local)->meaning = NULL;
    }
    Bytes packed = {0};
    mesh_pack(&packed, &original->mesh, 0, false);
    Vec3 corners[] = {
        low, vec3_step(low, EAST, size.x), {low.x, low.y + size.y, low.z}, vec3_step(low, UP, size.z)};
    mesh->count = first;
    mesh_add(mesh, &(Face){.points = COPY(Vec3, corners, 4),
                           .count = 4,
                           .rings = 1,
                           .normal = UP,
                           .x = EAST,
                           .look = &plain_look,
                           .model = text_printf("template_%016llx",
                                                (unsigned long long)mix_bytes(0, packed.data, packed.size)),
                           .meaning = COPY(Semantics, &(Semantics){object}, 1),
                           .siblings = 1,
                           .form = FORM_INSTANCE,
                           .original = original});
}

static void read_instance(Walk *walk, Span geometry, const CityObject *object)
{
    Assembly *assembly = walk->assembly;
    Span template, boundaries, matrix;
    SPAN_MEMBERS(geometry, "a geometry", {"template", &template}, {"boundaries", &boundaries},
                 {"transformationMatrix", &matrix});
    double m[12];
    read_numbers(matrix, m, COUNT_OF(m), "a transformationMatrix");
    boundaries = span_inside(boundaries, '[', "boundaries");
    Vec3 place = vec3_add(vertex_at(walk, span_next_item(&boundaries)), (Vec3){m[3], m[7], m[11]});
    Transform turn = {.x = {m[0], m[4], m[8]}, .y = {m[1], m[5], m[9]}, .z = {m[2], m[6], m[10]}};
    int first = assembly->mesh.count;
    read_geometry(assembly, template_of(assembly, template), object, assembly->template_stock);
    if (first == assembly->mesh.count)
        return;
    keep_as_instance(&assembly->mesh, first, object);
    each_face_from (face, &assembly->mesh, first) {
        Face turned = face_transformed(face, &turn);
        *face = face_translated(&turned, place);
        for (int i = 0; i < face->count; i++)
            if (!vec3_in_range(face->points[i]))
                refuse(FAULT_VALUE, "a vertex lies beyond %g", MAX_COORDINATE);
    }
}

static void read_geometry(Assembly *assembly, Span geometry, const CityObject *object, const Stock *stock)
{
    static const struct {
        const char *name;
        FaceForm form;
        int depth;
    } kinds[] = {{"Solid", FORM_POLYGON, 2},
                 {"MultiSurface", FORM_POLYGON, 1},
                 {"CompositeSurface", FORM_POLYGON, 1},
                 {"MultiSolid", FORM_POLYGON, 3},
                 {"CompositeSolid", FORM_POLYGON, 3},
                 {"MultiLineString", FORM_LINE, 1},
                 {"MultiPoint", FORM_POINT, 1}};
    Span type, semantics, surfaces, materials, textures;
    Nest nest;
    SPAN_MEMBERS(geometry, "a geometry", {"type", &type}, {"boundaries", &nest.boundaries},
                 {"semantics", &semantics}, {"material", &materials}, {"texture", &textures});
    Walk walk = {assembly, stock, COPY(Semantics, &(Semantics){object}, 1)};
    if (span_says(type, "GeometryInstance") && stock != assembly->template_stock) {
        read_instance(&walk, geometry, object);
        return;
    }
    int kind = 0;
    while (kind < COUNT_OF(kinds) && !span_says(type, kinds[kind].name))
        kind++;
    if (kind == COUNT_OF(kinds))
        refuse(FAULT_CORRUPT, "a geometry has an unknown type");
    SPAN_MEMBERS(semantics, "semantics", {"surfaces", &surfaces}, {"values", &nest.surface});
    each_span (surface, surfaces, "surfaces") {
        SPAN_MEMBERS(surface, "a semantic surface", {"type", &type});
        const char *given = span_text(type), *known = !given || *given == '+' ? given : surface_type(given);
        assembly->unknown = given && !known ? given : assembly->unknown;
        seq_push(walk.surfaces,
                 (Semantics){object, known,
                             read_facts(surface, (const char *const[]){"type", "parent", "children", NULL})});
    }
    nest.material = theme_values(materials, stock->material_theme);
    nest.texture = theme_values(textures, stock->texture_theme);
    walk.form = kinds[kind].form;
    read_nest(&walk, nest, kinds[kind].depth);
}

void geometry_read(Assembly *assembly, Span geometry, const CityObject *object)
{
    read_geometry(assembly, geometry, object, assembly->stock);
}
