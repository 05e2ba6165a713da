/* CityJSON 2.0, and CityJSONSeq, which has a line for each feature. Coordinates are whole millimetres. */
#include "formats/scene/writers.h"

#include "formats/cityjson/types.h"
#include "geometry/solid/shells.h"
#include "formats/text/spelling.h"
#include "geometry/color.h"
#include "geometry/weld.h"

/* A polygon is a wall until it leans this far: the sine of about 6 degrees. */
#define WALL_LEAN 0.1

/* A polygon that faces down is on the ground if it comes this near to its building's lowest point. */
#define GROUND_MARGIN 0.5

/* Millimetres. Without it, the copies of a corner at exactly half a millimetre could round apart. */
#define OFF_TIES 0.00123

typedef struct Copy {
    int template, point;
    Vec3 axes[3];
} Copy;

/* One feature, as its meshes arrive. */
typedef struct Object {
    Feature feature;
    Weld points;
    Shells solids;
    ShellFaces open, lines, dots;
    SEQ(Copy) copies;
    double lowest;
    bool has_wall, has_roof, has_slope;
    bool has_named[PURPOSES];
} Object;

/* Numbers count from the start of the file, or in CityJSONSeq from the start of the feature. */
typedef struct Palette {
    Arena *home;
    Dictionary numbers;
    Stream materials;
} Palette;

typedef struct City {
    Writer writer;
    Scene *scene;
    Arena *home, *arena; /* the second holds the object */
    bool sequence;
    Object object;
    Stream objects, vertices, templates, template_vertices;
    int64_t first_vertex;
    Palette palette;
    Dictionary template_numbers;
    Bounds extent;
} City;

static int point_number(City *city, Vec3 point)
{
    Vec3 local = vec3_scale(vec3_sub(point, city->scene->origin), 1000);
    local = vec3_add(local, (Vec3){OFF_TIES, OFF_TIES, OFF_TIES});
    local = (Vec3){rint(local.x) / 1000, rint(local.y) / 1000, rint(local.z) / 1000};
    city->object.lowest = lesser(city->object.lowest, local.z);
    return weld_add(&city->object.points, local);
}

/* Less the corners and rings that rounding does away with. It has no rings if that takes its outline. */
static ShellFace facet_of(City *city, const Face *face)
{
    int *corners = NEW_ARRAY(int, face->count), *ends = NEW_ARRAY(int, face->rings), count = 0;
    int fewest = face->form == FORM_POLYGON ? 3 : face->form == FORM_LINE ? 2 : 1;
    ShellFace facet = {corners, ends, 0, face->normal, face_mean_color(face)};
    for (int ring = 0; ring < face->rings && (ring == 0 || facet.rings); ring++) {
        int start = count;
        for (int i = ring_start(face, ring); i < ring_end(face, ring); i++) {
            corners[count] = point_number(city, face->points[i]);
            count += count == start || corners[count] != corners[count - 1];
        }
        count -= face->form == FORM_POLYGON && corners[count - 1] == corners[start];
        if (count - start >= fewest)
            ends[facet.rings++] = count;
        else
            count = start;
    }
    return facet;
}

static int template_number(City *city, const Prototype *prototype)
{
    const int *known = dictionary_get(&city->template_numbers, prototype->name);
    if (known)
        return *known;
    Weld points = weld_begin(prototype->model.mesh.count, 0);
    Bytes json = {0};
    each_face (face, &prototype->model.mesh)
        for (int i = 0; i < 3; i++)
            bytes_printf(&json, "%s%d%s",
                         i           ? ","
                         : json.size ? ",[["
                                     : "[[",
                         city->template_vertices.items + weld_add(&points, face->points[i]),
                         i < 2 ? "" : "]]");
    each_item (point, points.points) {
        Bytes item = {0};
        bytes_printf(&item, "[%.7g,%.7g,%.7g]", point->x, point->y, point->z);
        stream_item(&city->template_vertices, &item);
    }
    Bytes item = {0};
    bytes_printf(&item, "{\"type\":\"MultiSurface\",\"lod\":\"2\",\"boundaries\":[%s]}", bytes_text(&json));
    return remember(city->home, &city->template_numbers, prototype->name,
                    stream_item(&city->templates, &item));
}

static void add_copy(City *city, const Face *face)
{
    Copy copy = {template_number(city, scene_prototype(city->scene, face)),
                 point_number(city, face->points[0])};
    for (int i = 0; i < 3; i++)
        copy.axes[i] = vec3_sub(face->points[i + 1], face->points[0]);
    seq_push(city->object.copies, copy);
}

static void take_mesh(Writer *writer, const Mesh *mesh)
{
    City *city = (City *)writer;
    Object *object = &city->object;
    city->extent = bounds_join(city->extent, mesh_bounds(mesh));
    Arena *outer = arena_switch(city->arena);
    ShellFaces polygons = {0};
    Purpose purpose = FOR_ANY;
    each_face (face, mesh) {
        if (face == mesh->faces || face->symbol != face[-1].symbol)
            purpose = purpose_of_symbol(face->symbol);
        if (face->form == FORM_INSTANCE) {
            add_copy(city, face);
            continue;
        }
        ShellFace facet = facet_of(city, face);
        facet.purpose = purpose;
        ShellFaces *list = face->form == FORM_POLYGON ? &polygons
                           : face->form == FORM_LINE  ? &object->lines
                                                      : &object->dots;
        if (facet.rings)
            seq_push(*list, facet);
    }
    each_item (facet, polygons) {
        double rise = facet->normal.z;
        object->has_named[facet->purpose] = true;
        object->has_wall |= fabs(rise) <= WALL_LEAN;
        object->has_roof |= rise > WALL_LEAN;
        object->has_slope |= rise > WALL_LEAN && rise < 1 - EPSILON;
    }

    /* Solids that touch are told apart by being shapes of their own. */
    shells_find(&polygons, object->points.points.items, &object->solids, &object->open);
    arena_switch(outer);
}

static const ObjectType *type_of(const Object *object)
{
    bool polygons = object->open.count || object->solids.count;
    bool others = object->lines.count || object->dots.count || object->copies.count;
    const ObjectType *type = type_of_layer(object->feature.layer);
    if (!type)
        return object->has_wall && object->has_roof ? building_type : generic_type;
    return (type->surfaces_only && others) || (type == building_type && !polygons) ? generic_type : type;
}

static int color_number(Palette *palette, Color color)
{
    const char *name = color_text(color);
    const int *known = dictionary_get(&palette->numbers, name);
    if (known)
        return *known;
    Bytes item = {0};
    bytes_printf(&item, "{\"name\":\"%s\",\"diffuseColor\":[", name);
    const int parts[] = {color.r, color.g, color.b, 255 - color.a};
    for (int i = 0; i < COUNT_OF(parts); i++) {
        put_decimal(&item, parts[i] / 255.0, 4);
        bytes_puts(&item, (const char *[]){",", ",", "],\"transparency\":", "}"}[i]);
    }
    return remember(palette->home, &palette->numbers, name, stream_item(&palette->materials, &item));
}

static void put_number(Bytes *json, bool first, int64_t number)
{
    bytes_put(json, ",", !first);
    put_integer(json, number);
}

/* With `depth` of brackets around each facet's corners: 2 for polygons, 1 for lines and 0 for points. */
static void put_boundaries(const City *city, Bytes *json, const ShellFaces *facets, int depth)
{
    each_item (facet, *facets) {
        bytes_put(json, ",", facet != facets->items);
        bytes_put(json, "[[", depth);
        for (int ring = 0, start = 0; ring < facet->rings; start = facet->ends[ring++]) {
            bytes_puts(json, ring ? "],[" : "");
            for (int i = start; i < facet->ends[ring]; i++)
                put_number(json, i == start, city->first_vertex + facet->corners[i]);
        }
        bytes_put(json, "]]", depth);
    }
}

static const char *surface_type(const Object *object, const ShellFace *facet)
{
    if (facet->purpose == FOR_WINDOW || facet->purpose == FOR_DOOR)
        return facet->purpose == FOR_DOOR ? "Door" : "Window";
    if (fabs(facet->normal.z) <= WALL_LEAN)
        return "WallSurface";

    /* Where the rules name a roof, what they call a wall is one even if it faces up, as under a window. */
    if (facet->normal.z > 0)
        return facet->purpose == FOR_LEDGE                                 ? "OuterFloorSurface"
               : facet->purpose == FOR_WALL && object->has_named[FOR_ROOF] ? "WallSurface"
                                                                           : "RoofSurface";
    for (int i = 0; i < facet->ends[0]; i++)
        if (object->points.points.items[facet->corners[i]].z <= object->lowest + GROUND_MARGIN)
            return "GroundSurface";
    return "OuterCeilingSurface";
}

static void put_semantics(const Object *object, Bytes *json, const ShellFaces *facets, bool solid)
{
    SEQ(const char *) used = {0};
    bytes_puts(json, solid ? ",\"semantics\":{\"values\":[[" : ",\"semantics\":{\"values\":[");
    each_item (facet, *facets) {
        const char *type = surface_type(object, facet);
        int number = 0;
        while (number < used.count && !text_equal(used.items[number], type))
            number++;
        if (number == used.count)
            seq_push(used, type);
        put_number(json, facet == facets->items, number);
    }
    bytes_puts(json, solid ? "]],\"surfaces\":[" : "],\"surfaces\":[");
    each_item (type, used)
        bytes_printf(json, "%s{\"type\":\"%s\"}", type == used.items ? "" : ",", *type);
    bytes_puts(json, "]}");
}

static int lod_of(const Object *object)
{
    return object->has_named[FOR_WINDOW] || object->has_named[FOR_DOOR] ? 3 : object->has_slope ? 2 : 1;
}

/* These append an item to a list of geometries. */
static void put_surfaces(City *city, Bytes *json, const ShellFaces *facets, bool solid, bool semantics)
{
    if (facets->count == 0)
        return;
    bytes_printf(json, "%s{\"type\":\"%s\",\"lod\":\"%d\",\"boundaries\":%s", json->size ? "," : "",
                 solid ? "Solid" : "MultiSurface", lod_of(&city->object), solid ? "[[" : "[");
    put_boundaries(city, json, facets, 2);
    bytes_put(json, "]]", 1 + solid);
    if (semantics)
        put_semantics(&city->object, json, facets, solid);
    bytes_printf(json, ",\"material\":{\"color\":{\"values\":%s", solid ? "[[" : "[");
    for (int i = 0, number = 0; i < facets->count; i++) {
        if (i == 0 || memcmp(&facets->items[i].color, &facets->items[i - 1].color, sizeof(Color)) != 0)
            number = color_number(&city->palette, facets->items[i].color);
        put_number(json, i == 0, number);
    }
    bytes_puts(json, solid ? "]]}}}" : "]}}}");
}

static void put_others(const City *city, Bytes *json)
{
    const Object *object = &city->object;
    for (int depth = 1; depth >= 0; depth--) {
        const ShellFaces *facets = depth ? &object->lines : &object->dots;
        if (facets->count == 0)
            continue;
        bytes_printf(json, "%s{\"type\":\"%s\",\"lod\":\"0\",\"boundaries\":[", json->size ? "," : "",
                     depth ? "MultiLineString" : "MultiPoint");
        put_boundaries(city, json, facets, depth);
        bytes_puts(json, "]}");
    }
    each_item (copy, object->copies) {
        bytes_printf(json,
                     "%s{\"type\":\"GeometryInstance\",\"template\":%d,\"boundaries\":[%lld],"
                     "\"transformationMatrix\":[",
                     json->size ? "," : "", copy->template, (long long)city->first_vertex + copy->point);
        const Vec3 *axes = copy->axes;
        double matrix[] = {axes[0].x, axes[1].x, axes[2].x, 0,         axes[0].y, axes[1].y,
                           axes[2].y, 0,         axes[0].z, axes[1].z, axes[2].z, 0};
        for (int i = 0; i < COUNT_OF(matrix); i++) {
            put_decimal(json, matrix[i], 6);
            bytes_u8(json, ',');
        }
        bytes_puts(json, "0,0,0,1]}");
    }
}

/* Not by printf(), which is slow with long texts. */
static void put_within(Bytes *json, const char *before, const Bytes *text, const char *after)
{
    bytes_puts(json, before);
    bytes_put(json, text->data, text->size);
    bytes_puts(json, after);
}

typedef struct Family {
    const char *parent;
    Bytes names, objects; /* of its children; a comma comes before each object */
    int count;
} Family;

static void add_child(Family *family, const char *type, Bytes geometry)
{
    if (geometry.size == 0)
        return;
    const char *name = json_quoted(text_printf("%s#part%d", family->parent, ++family->count));
    bytes_printf(&family->names, "%s%s", family->names.size ? "," : "", name);
    bytes_printf(&family->objects, ",%s:{\"type\":\"%s\",\"parents\":[%s]", name, type,
                 json_quoted(family->parent));
    put_within(&family->objects, ",\"geometry\":[", &geometry, "]}");
}

static bool touches_ground(const Object *object, const ShellFaces *facets)
{
    each_item (facet, *facets)
        if (text_equal(surface_type(object, facet), "GroundSurface"))
            return true;
    return false;
}

/* Its several bodies become its parts. What is stuck onto closed bodies becomes an installation. */
static Bytes building_geometry(City *city, Family *family)
{
    Object *object = &city->object;
    ShellFaces open = {0};
    shells_mend(&object->open, object->points.points.items, object->points.points.count, &object->solids,
                &open);
    bool grounded = false;
    for (int i = 0; open.count && i < object->solids.count; i++)
        grounded |= touches_ground(object, &object->solids.items[i]);
    bool stuck_on = grounded && !touches_ground(object, &open);
    bool one_body = object->solids.count == 1 && (stuck_on || open.count == 0);
    Bytes own = {0}, trimmings = {0}, others = {0};
    each_item (solid, object->solids) {
        Bytes part = {0};
        put_surfaces(city, one_body ? &own : &part, solid, true, true);
        add_child(family, "BuildingPart", part);
    }
    put_surfaces(city, stuck_on ? &trimmings : &own, &open, false, true);
    add_child(family, "BuildingInstallation", trimmings);
    put_others(city, &others);
    add_child(family, "BuildingInstallation", others);
    return own;
}

/* One solid, or else one set of surfaces. */
static Bytes other_geometry(City *city, const ObjectType *type)
{
    Object *object = &city->object;
    ShellFaces open = {0};
    shells_find(&object->open, object->points.points.items, &object->solids, &open);
    bool solid = object->solids.count == 1 && open.count == 0 && !type->surfaces_only;
    each_item (shell, object->solids)
        each_item (facet, *shell)
            seq_push(open, *facet);
    Bytes json = {0};
    put_surfaces(city, &json, &open, solid, false);
    put_others(city, &json);
    return json;
}

static Bytes vertices_of(const Object *object)
{
    Bytes json = {0};
    each_item (point, object->points.points) {
        bytes_puts(&json, json.size ? ",[" : "[");
        put_number(&json, true, llrint(point->x * 1000));
        put_number(&json, false, llrint(point->y * 1000));
        put_number(&json, false, llrint(point->z * 1000));
        bytes_u8(&json, ']');
    }
    return json;
}

static void write_object(City *city)
{
    Object *object = &city->object;
    if (object->points.points.count == 0)
        return;
    if (city->sequence)
        city->palette = (Palette){.home = city->arena, .materials = stream_begin(NULL)};
    const ObjectType *type = type_of(object);
    Family family = {object->feature.name};
    Bytes geometry = type == building_type ? building_geometry(city, &family) : other_geometry(city, type);
    Bytes vertices = vertices_of(object), json = {0};
    const char *name = json_quoted(family.parent);
    if (city->sequence)
        bytes_printf(&json, "{\"type\":\"CityJSONFeature\",\"id\":%s,\"CityObjects\":{", name);
    bytes_printf(&json, "%s:{\"type\":\"%s\",\"attributes\":%s", name, type->name,
                 feature_json(city->scene, &object->feature));
    put_within(&json, ",\"geometry\":[", &geometry, "]");
    if (family.count)
        put_within(&json, ",\"children\":[", &family.names, "]");
    put_within(&json, "}", &family.objects, "");
    if (city->sequence) {
        put_within(&json, "},\"vertices\":[", &vertices, "]");
        put_within(&json, ",\"appearance\":{\"materials\":[", &city->palette.materials.tail, "]}}\n");
        stream_put(&city->objects, json.data, json.size);
        return;
    }
    stream_item(&city->objects, &json);
    stream_item(&city->vertices, &vertices);
    city->first_vertex += object->points.points.count;
}

/* Writes the object at hand, and begins one for `feature` unless that is NULL. */
static void take_feature(Writer *writer, const Feature *feature)
{
    City *city = (City *)writer;
    Arena *outer = arena_switch(city->arena);
    write_object(city);
    arena_reset(city->arena);
    if (feature)
        city->object = (Object){feature_copy(city->scene, feature), weld_begin(31, 0), .lowest = INFINITY};
    arena_switch(outer);
}

static const char *opening(const City *city)
{
    const Scene *scene = city->scene;
    Bytes metadata = {0};
    if (scene->authority)
        bytes_printf(&metadata, "\"referenceSystem\":%s",
                     json_quoted(text_printf("https://www.opengis.net/def/crs/%s/0/%s", scene->authority,
                                             scene->code)));
    Vec3 low = vec3_rounded(city->extent.low), high = vec3_rounded(city->extent.high);
    if (!bounds_empty(city->extent))
        bytes_printf(&metadata, "%s\"geographicalExtent\":[%s]", metadata.size ? "," : "",
                     JSON_NUMBERS(low.x, low.y, low.z, high.x, high.y, high.z));
    return text_printf(
        "{\"type\":\"CityJSON\",\"version\":\"2.0\",\"transform\":{\"scale\":[0.001,0.001,0.001],"
        "\"translate\":[%s]},\"metadata\":{%s},\"CityObjects\":{",
        JSON_NUMBERS(scene->origin.x, scene->origin.y, scene->origin.z), bytes_text(&metadata));
}

static void finish(Writer *writer)
{
    City *city = (City *)writer;
    take_feature(writer, NULL);
    Output *output = city->scene->output;
    const char *path = text_printf("%s.city.json%s", city->scene->name, city->sequence ? "l" : "");
    output_puts(output, path, opening(city));
    if (!city->sequence)
        stream_deliver(&city->objects, output, path);
    output_puts(output, path, "},\"vertices\":[");
    stream_deliver(&city->vertices, output, path);
    output_puts(output, path, "]");
    if (!city->sequence)
        stream_deliver_within(&city->palette.materials, output, path, ",\"appearance\":{\"materials\":[",
                              "]}");
    stream_deliver_within(&city->templates, output, path, ",\"geometry-templates\":{\"templates\":[", "]");
    stream_deliver_within(&city->template_vertices, output, path, ",\"vertices-templates\":[", "]}");
    output_puts(output, path, "}\n");
    if (city->sequence)
        stream_deliver(&city->objects, output, path);
}

static Writer *begin(Scene *scene, bool sequence)
{
    City *city = NEW(City);
    Stream empty = stream_begin(scene->output);
    *city = (City){.writer = {take_feature, take_mesh, finish},
                   .scene = scene,
                   .home = current_arena,
                   .arena = arena_child(current_arena),
                   .sequence = sequence,
                   .objects = empty,
                   .vertices = empty,
                   .templates = empty,
                   .template_vertices = empty,
                   .palette = {.home = current_arena, .materials = empty},
                   .extent = NO_BOUNDS};
    return &city->writer;
}

Writer *cityjson_writer(Scene *scene)
{
    return begin(scene, false);
}

Writer *cityjsonseq_writer(Scene *scene)
{
    return begin(scene, true);
}
