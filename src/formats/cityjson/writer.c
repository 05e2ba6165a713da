/*
 * A feature's faces are gathered by object. Each object becomes an entry, and where CityJSON lets it have
 * only one body, or no instances, the others become further entries.
 */
#include "formats/cityjson/writer.h"

#include "formats/cityjson/attributes.h"
#include "formats/cityjson/rounding.h"
#include "formats/cityjson/write_geometry.h"
#include "formats/text/document.h"
#include "formats/text/spelling.h"
#include "geometry/transform.h"

typedef struct Entry {
    const char *name, *type;
    const char *attributes; /* or NULL */
    Bytes geometry;
    struct Entry *parent;
    SEQ(struct Entry *) children;
    const GatheredObject *object; /* NULL for a further one */
    int further;                  /* how many of those it has */
} Entry;

typedef struct City {
    Writer writer;
    Delivery *delivery;
    Arena *home, *arena; /* the second holds the feature */
    bool sequence;
    Page page;
    Feature feature;
    Objects gathered;
    SEQ(Entry *) roots;
    Stream objects, vertices, templates, template_vertices;
    Dictionary template_numbers;
    Bounds extent;
} City;

static void add_template(City *city, const Face *instance)
{
    if (dictionary_get(&city->template_numbers, instance->model))
        return;
    const Prototype *prototype = scene_prototype(city->page.scene, instance);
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
    remember(city->home, &city->template_numbers, instance->model, stream_item(&city->templates, &item));
}

static void put_instance(City *city, Bytes *json, const Face *face)
{
    const Vec3 *p = face->points;
    const int *template = dictionary_get(&city->template_numbers, face->model);
    bytes_printf(
        json,
        "%s{\"type\":\"GeometryInstance\",\"template\":%d,\"boundaries\":[%lld],\"transformationMatrix\":[",
        json->size ? "," : "", *template,
        (long long)city->page.first_vertex + page_vertex(&city->page, p[0]));
    Vec3 x = vec3_sub(p[1], p[0]), y = vec3_sub(p[2], p[0]), z = vec3_sub(p[3], p[0]);
    double matrix[] = {x.x, y.x, z.x, 0, x.y, y.y, z.y, 0, x.z, y.z, z.z, 0};
    for (int i = 0; i < COUNT_OF(matrix); i++) {
        put_decimal(json, matrix[i], 6);
        bytes_u8(json, ',');
    }
    bytes_puts(json, "0,0,0,1]}");
}

static Entry *add_entry(City *city, Entry *parent, const char *name, const char *type)
{
    Entry *entry = NEW(Entry);
    *entry = (Entry){name, type, .parent = parent};
    if (parent)
        seq_push(parent->children, entry);
    else
        seq_push(city->roots, entry);
    return entry;
}

/* With no type, for what the entry cannot hold and no child of it could. */
static Bytes *further_geometry(City *city, Entry *entry, const char *type)
{
    const char *name = text_printf("%s#part%d", entry->name, ++entry->further);
    Entry *further = add_entry(city, type ? entry : NULL, name, type ? type : "GenericCityObject");
    further->attributes = type ? NULL : entry->attributes;
    return &further->geometry;
}

static void count_body(City *city, const Entry *entry, const Rounded *rounded)
{
    Delivery *delivery = city->delivery;
    delivery->bodies++;
    if (rounded->embodied || delivery->not_solid++)
        return;
    Arena *outer = arena_switch(city->home);
    delivery->first_not_solid = text_keep(entry->name);
    delivery->reason = text_keep(rounded->flaw);
    arena_switch(outer);
}

/* A building's several bodies become its parts, and its trimmings an installation. Anything else is one
 * geometry. */
static void write_polygons(City *city, Entry *entry, const CityType *type, const Mesh *faces,
                           const Style *style)
{
    Page *page = &city->page;
    bool imported = entry->object->object.imported, divides = type->part && !imported;
    Rounded rounded = round_polygons(
        faces, imported && text_equal(faces->faces->symbol, faces->faces[faces->count - 1].symbol),
        type->takes & TAKES_SOLIDS);
    if (type->part && *style->lod != '0')
        count_body(city, entry, &rounded);
    Shells rest = {&rounded.rest, 1}, outer = {0};
    bool whole = rounded.rest.count == 0 || (type->part && rounded.embodied && divides);
    if (whole && rounded.bodies.count == 1) {
        put_polygons(&entry->geometry, page, style, "Solid",
                     (Shells){rounded.bodies.items->items, rounded.bodies.items->count}, 2);
    } else if (divides) {
        each_item (body, rounded.bodies)
            put_polygons(further_geometry(city, entry, type->part), page, style, "Solid",
                         (Shells){body->items, body->count}, 2);
    } else {
        each_item (body, rounded.bodies)
            each_item (shell, *body)
                seq_push(outer, *shell);
        whole &= outer.count == rounded.bodies.count && (imported || type->takes == TAKES_ALL);
        if (rounded.rest.count)
            seq_push(outer, rounded.rest);
        const char *solids = type->takes == TAKES_ALL ? "MultiSolid" : "CompositeSolid";
        const char *surfaces = text_equal(type->name, "TINRelief") ? "CompositeSurface" : "MultiSurface";
        put_polygons(&entry->geometry, page, style, whole ? solids : surfaces, outer, whole ? 3 : 1);
        return;
    }
    if (rounded.rest.count)
        put_polygons(rounded.embodied ? further_geometry(city, entry, type->installation) : &entry->geometry,
                     page, style, "MultiSurface", rest, 1);
}

static void write_others(City *city, Entry *entry, const CityType *type, const Mesh *faces)
{
    static const int needs[] = {
        [FORM_LINE] = TAKES_LINES, [FORM_POINT] = TAKES_POINTS, [FORM_INSTANCE] = TAKES_INSTANCES};
    bool fits = true;
    each_face (face, faces)
        fits &= (type->takes & needs[face->form]) != 0;
    Bytes *json = fits ? &entry->geometry : further_geometry(city, entry, type->installation);
    put_strokes(json, &city->page, faces, FORM_LINE);
    put_strokes(json, &city->page, faces, FORM_POINT);
    each_face (face, faces)
        if (face->form == FORM_INSTANCE)
            put_instance(city, json, face);
}

/* Gives polygons the surface types that the style guesses, so that only those of one type merge. */
static Style settle_style(Mesh *polygons, const char *lod, bool guesses)
{
    Style style = {.guesses = guesses, .base = mesh_bounds(polygons).low.z};
    bool openings = false, slopes = false;
    for (int i = 0; guesses && !style.has_roof && i < polygons->count; i++) {
        const Face *face = &polygons->faces[i];
        Purpose purpose = face->normal.z > WALL_LEAN ? purpose_of_symbol(face->symbol) : FOR_WALL;
        style.has_roof = purpose == FOR_ROOF || purpose == FOR_ANY;
    }
    each_face_from (face, polygons, 0) {
        const char *surface = surface_of(face, &style);
        if (surface != face->meaning->surface)
            face_edit_meaning(face)->surface = surface;
        openings |= text_equal(surface, "Window") || text_equal(surface, "Door");
        slopes |= face->normal.z > WALL_LEAN && face->normal.z < 1 - EPSILON;
    }
    const char *given = lod ? text_copy(lod, strcspn(lod, (char[]){LEVEL_MARK, 0})) : "";
    style.lod = is_lod(given) ? given : openings || *given == '4' ? "3" : slopes ? "2" : "1";
    return style;
}

static void write_geometry(City *city, Entry *entry)
{
    static const CityType extension = {"", TAKES_ALL};
    const GatheredObject *object = entry->object;
    const CityType *type = object_type(entry->type) ? object_type(entry->type) : &extension;
    typedef struct Level {
        const char *lod;
        Mesh polygons;
    } Level;
    SEQ(Level *) levels = {0};
    Dictionary by_lod = {0};
    Mesh others = {0};
    each_face (face, &object->mesh) {
        const char *lod = face->meaning->object->lod ? face->meaning->object->lod : object->object.lod;
        Level *level = dictionary_get(&by_lod, lod ? lod : "");
        if (!level) {
            seq_push(levels, level = COPY(Level, &(Level){lod}, 1));
            dictionary_set(&by_lod, lod ? lod : "", level);
        }
        Face local = face_translated(face, vec3_scale(city->page.scene->origin, -1));
        if (face->form == FORM_POLYGON || !lod || !strchr(lod, LEVEL_MARK) || level == *levels.items)
            mesh_add(face->form == FORM_POLYGON ? &level->polygons : &others, &local);
    }
    Dictionary written = {0}; /* of generations that come to the same lod, the finest stands */
    each_item (level, levels) {
        Style style = settle_style(&(*level)->polygons, (*level)->lod,
                                   (type->part || type->within) && !object->object.imported);
        if ((*level)->polygons.count && !dictionary_get(&written, style.lod))
            write_polygons(city, entry, type, &(*level)->polygons, &style);
        dictionary_set(&written, style.lod, *level);
    }
    if (others.count)
        write_others(city, entry, type, &others);
}

/* Imported ids stay as they are if the row's key is its object's id. Otherwise the feature's name keeps them
 * unique. */
static const char *name_of(const City *city, const GatheredObject *object)
{
    const CityObject *own = &city->gathered.all.items[0]->object;
    const char *name = city->feature.name;
    if (!object->parent)
        return name;
    const char *id = scene_text(city->page.scene, object->object.id),
               *key = own->id ? scene_text(city->page.scene, own->id) : "";
    size_t length = strlen(name), before = length - strlen(key);
    bool keyed = object->object.imported && *key && before <= length && strcmp(name + before, key) == 0 &&
                 (before == 0 || name[before - 1] == '/');
    return keyed ? text_printf("%.*s%s", (int)before, name, id) : text_printf("%s#%s", name, id);
}

/* What may only be a part, and has nothing to be a part of, is written as a whole. */
static Entry *entry_of(City *city, const GatheredObject *object, Entry *outer)
{
    const char *name = object->object.type;
    const CityType *type = object_type(name), *around = outer ? object_type(outer->type) : NULL;
    name = type ? type->name : is_extension(name) ? name : "GenericCityObject";
    bool belongs = type && type->within
                       ? around && text_equal(around->within ? around->within : around->name, type->within)
                       : !type || (around && text_equal(around->name, "CityObjectGroup"));
    Entry *parent = belongs || object->object.imported ? outer : NULL;
    Entry *entry =
        add_entry(city, parent, name_of(city, object), !parent && type && type->within ? type->within : name);
    entry->object = object;
    return entry;
}

/* Not by printf(), which is slow with long texts. */
static void put_within(Bytes *json, const char *before, const Bytes *text, const char *after)
{
    bytes_puts(json, before);
    bytes_put(json, text->data, text->size);
    bytes_puts(json, after);
}

static void put_family(City *city, Bytes *json, Entry *entry)
{
    if (entry->object)
        write_geometry(city, entry);
    put_json_text(json, entry->name);
    bytes_printf(json, ":{\"type\":\"%s\"", entry->type);
    if (entry->attributes) {
        bytes_puts(json, ",\"attributes\":");
        bytes_puts(json, entry->attributes);
    }
    if (entry->parent)
        bytes_printf(json, ",\"parents\":[%s]", json_quoted(entry->parent->name));
    put_within(json, ",\"geometry\":[", &entry->geometry, "]");
    each_item (child, entry->children) {
        bytes_puts(json, child == entry->children.items ? ",\"children\":[" : ",");
        put_json_text(json, (*child)->name);
    }
    bytes_puts(json, entry->children.count                        ? "]}"
                     : text_equal(entry->type, "CityObjectGroup") ? ",\"children\":[]}"
                                                                  : "}");
    each_item (child, entry->children) {
        bytes_u8(json, ',');
        put_family(city, json, *child);
    }
}

static Bytes vertices_of(const Page *page)
{
    Bytes json = {0};
    each_item (point, page->points.points)
        for (int i = 0; i < 3; i++) {
            bytes_puts(&json, i ? "," : json.size ? ",[" : "[");
            put_integer(&json, (int64_t)(i == 0 ? point->x : i == 1 ? point->y : point->z));
            bytes_put(&json, "]", i == 2);
        }
    return json;
}

static Palette palette_begin(Output *scratch)
{
    return (Palette){current_arena, .materials = stream_begin(scratch), .textures = stream_begin(scratch),
                     .uvs = stream_begin(scratch)};
}

static void write_family(City *city, Entry *root)
{
    Page *page = &city->page;
    Palette *palette = &page->palette;
    Bytes json = {0};
    page->points = weld_begin(31, 0);
    if (city->sequence) {
        *palette = palette_begin(NULL);
        bytes_printf(&json, "{\"type\":\"CityJSONFeature\",\"id\":%s,\"CityObjects\":{",
                     json_quoted(root->name));
    }
    put_family(city, &json, root);
    Bytes vertices = vertices_of(page);
    if (!city->sequence) {
        stream_item(&city->objects, &json);
        if (vertices.size)
            stream_item(&city->vertices, &vertices);
        page->first_vertex += page->points.points.count;
        return;
    }
    put_within(&json, "},\"vertices\":[", &vertices, "]");
    put_within(&json, ",\"appearance\":{\"materials\":[", &palette->materials.tail, "]");
    if (palette->textures.items) {
        put_within(&json, ",\"textures\":[", &palette->textures.tail, "]");
        put_within(&json, ",\"vertices-texture\":[", &palette->uvs.tail, "]");
    }
    bytes_puts(&json, "}}\n");
    stream_put(&city->objects, json.data, json.size);
}

static void write_feature(City *city)
{
    const char *layer = city->feature.layer;
    if (city->gathered.all.count == 0)
        return;
    objects_guess_types(&city->gathered, dictionary_get(&city->delivery->named_layers, layer) ? layer : NULL);
    Attributes attributes = attributes_of(&city->page, &city->feature);
    Entry **entries = NEW_ZEROED(Entry *, city->gathered.all.count);
    each_item (item, city->gathered.all) {
        const GatheredObject *object = *item;
        if (!object->object.type)
            continue;
        Entry *entry = entries[object->number] =
            entry_of(city, object, object->parent ? entries[object->parent->number] : NULL);
        entry->attributes = attributes_json(&city->page, &attributes, object, entry->parent);
    }
    city->page.north = NAN;
    for (int i = 0; i < city->roots.count; i++) /* writing may add to them */
        write_family(city, city->roots.items[i]);
}

/* Writes the feature at hand, and begins `feature` unless that is NULL. */
static void take_feature(Writer *writer, const Feature *feature)
{
    City *city = (City *)writer;
    Arena *outer = arena_switch(city->arena);
    write_feature(city);
    arena_reset(city->arena);
    city->gathered = (Objects){city->arena, KEEP_ALL, .one_row = true};
    city->roots.count = city->roots.capacity = 0;
    if (feature)
        city->feature = feature_copy(city->page.scene, feature);
    arena_switch(outer);
}

static void take_mesh(Writer *writer, const Mesh *mesh)
{
    City *city = (City *)writer;
    city->extent = bounds_join(city->extent, mesh_bounds(mesh));
    each_face (face, mesh)
        if (face->form == FORM_INSTANCE)
            add_template(city, face);
    objects_add(&city->gathered, mesh, NULL);
}

/* The members that come before the objects. */
static const char *header(const City *city)
{
    const Delivery *delivery = city->delivery;
    json_t *metadata = document_pack("{}");
    if (delivery->authority)
        document_set(metadata, "referenceSystem",
                     document_pack("s+++", "https://www.opengis.net/def/crs/", delivery->authority, "/0/",
                                   delivery->code));
    if (delivery->vertical)
        document_set(metadata, "verticalReferenceSystem", document_pack("s", delivery->vertical));
    Vec3 low = city->extent.low, high = city->extent.high;
    double extent[] = {low.x, low.y, low.z, high.x, high.y, high.z};
    for (int i = 0; i < COUNT_OF(extent); i++) /* outward, to hold the rounded vertices */
        extent[i] = (i < 3 ? floor(extent[i] * 1000 + 0.01) : ceil(extent[i] * 1000 - 0.01)) / 1000;
    if (!bounds_empty(city->extent))
        document_set(metadata, "geographicalExtent", document_numbers(extent, COUNT_OF(extent)));
    return document_members(document_pack(
        "{ss ss s{s[fff] sO} sO}", "type", "CityJSON", "version", "2.0", "transform", "scale", 0.001, 0.001,
        0.001, "translate", document_numbers(&city->page.scene->origin.x, 3), "metadata", metadata));
}

static void finish(Writer *writer)
{
    City *city = (City *)writer;
    take_feature(writer, NULL);
    const Scene *scene = city->page.scene;
    const Palette *palette = &city->page.palette;
    Output *output = scene->output;
    const char *path = text_printf("%s.city.json%s", scene->name, city->sequence ? "l" : "");
    output_puts(output, path, text_printf("{%s,\"CityObjects\":{", header(city)));
    if (!city->sequence)
        stream_deliver(&city->objects, output, path);
    output_puts(output, path, "},\"vertices\":[");
    stream_deliver(&city->vertices, output, path);
    output_puts(output, path, "]");
    if (!city->sequence && palette->materials.items) {
        stream_deliver_within(&palette->materials, output, path, ",\"appearance\":{\"materials\":[", "]");
        stream_deliver_within(&palette->textures, output, path, ",\"textures\":[", "]");
        stream_deliver_within(&palette->uvs, output, path, ",\"vertices-texture\":[", "]");
        output_puts(output, path, "}");
    }
    stream_deliver_within(&city->templates, output, path, ",\"geometry-templates\":{\"templates\":[", "]");
    stream_deliver_within(&city->template_vertices, output, path, ",\"vertices-templates\":[", "]}");
    output_puts(output, path, "}\n");
    if (city->sequence)
        stream_deliver(&city->objects, output, path);
    each_item (file, city->page.files)
        output->write(output, (*file)->path, (*file)->content.data, (*file)->content.size);
    city->delivery->announce(city->delivery);
}

Writer *cityjson_writer(Scene *scene, Delivery *delivery, bool sequence)
{
    City *city = NEW(City);
    Stream empty = stream_begin(scene->output);
    *city = (City){.writer = {take_feature, take_mesh, finish},
                   .delivery = delivery,
                   .home = current_arena,
                   .arena = arena_child(current_arena),
                   .sequence = sequence,
                   .page = {scene, delivery, palette_begin(scene->output)},
                   .objects = empty,
                   .vertices = empty,
                   .templates = empty,
                   .template_vertices = empty,
                   .extent = NO_BOUNDS};
    return &city->writer;
}
