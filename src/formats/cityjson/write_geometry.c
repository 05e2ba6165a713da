#include "formats/cityjson/write_geometry.h"

#include "formats/text/span.h"
#include "formats/text/spelling.h"
#include "geometry/color.h"

int page_vertex(Page *page, Vec3 point)
{
    Vec3 local = vec3_scale(point, 1000);
    return weld_add(&page->points, (Vec3){rint(local.x), rint(local.y), rint(local.z)});
}

void put_facts(Bytes *json, const Page *page, const Fact *facts)
{
    for (const Fact *fact = facts; fact; fact = fact->next) {
        const char *name = scene_text(page->scene, fact->name),
                   *text = fact->kind == FACT_NUMBER ? NULL : scene_text(page->scene, fact->text);
        if (!page->delivery->all && !dictionary_get(&page->delivery->wanted, name))
            continue;
        bytes_u8(json, ',');
        put_json_text(json, name);
        bytes_u8(json, ':');
        if (!text || (fact->kind == FACT_JSON && is_json(text)))
            bytes_puts(json, text ? text : text_of_number(fact->number));
        else
            put_json_text(json, text);
    }
}

static int color_number(Palette *palette, Color color)
{
    const char *name = color_text(color);
    const int *known = dictionary_get(&palette->colors, name);
    if (known)
        return *known;
    Bytes item = {0};
    bytes_printf(&item, "{\"name\":\"%s\",\"diffuseColor\":[", name);
    const int parts[] = {color.r, color.g, color.b, 255 - color.a};
    for (int i = 0; i < COUNT_OF(parts); i++) {
        put_decimal(&item, parts[i] / 255.0, 4);
        bytes_puts(&item, (const char *[]){",", ",", "],\"transparency\":", "}"}[i]);
    }
    return remember(palette->home, &palette->colors, name, stream_item(&palette->materials, &item));
}

static int image_number(Page *page, const char *name)
{
    Palette *palette = &page->palette;
    const int *known = dictionary_get(&palette->images, name);
    if (known)
        return *known;
    const Texture *texture = scene_texture(page->scene, name);
    if (!dictionary_get(&page->named_files, texture->path)) {
        Arena *outer = arena_switch(page->scene->arena);
        dictionary_set(&page->named_files, texture->path, page);
        seq_push(page->files, texture);
        arena_switch(outer);
    }
    Bytes item = {0};
    bytes_printf(&item, "{\"type\":\"%s\",\"image\":%s,\"wrapMode\":\"wrap\"}",
                 strstr(texture->mime, "png") ? "PNG" : "JPG", json_quoted(texture->path));
    return remember(palette->home, &palette->images, name, stream_item(&palette->textures, &item));
}

static void put_number(Bytes *json, bool first, int64_t number)
{
    bytes_put(json, ",", !first);
    put_integer(json, number);
}

static bool is_textured(const Face *face)
{
    return face->look->texture && face->corners && face->corners->uvs;
}

/* A geometry's polygons, which its boundaries and each kind of its values list in the same way. */
typedef struct Listing {
    Page *page;
    Shells shells;
    int depth;
    const int *surfaces;
    int place; /* of the face at hand */
    Color color;
    int color_number;
} Listing;

static void put_each(Bytes *json, Listing *listing, void (*put)(Bytes *, Listing *, const Face *))
{
    int inner = listing->depth - 1;
    listing->place = 0;
    bytes_u8(json, '[');
    each_item (shell, listing->shells) {
        bytes_put(json, ",", shell != listing->shells.items);
        bytes_put(json, "[[", inner);
        each_face (face, shell) {
            bytes_put(json, ",", face != shell->faces);
            put(json, listing, face);
            listing->place++;
        }
        bytes_put(json, "]]", inner);
    }
    bytes_u8(json, ']');
}

static void put_rings(Bytes *json, Listing *listing, const Face *face)
{
    for (int ring = 0; ring < face->rings; ring++) {
        bytes_puts(json, ring ? "],[" : "[[");
        for (int start = ring_start(face, ring), i = start; i < ring_end(face, ring); i++)
            put_number(json, i == start,
                       listing->page->first_vertex + page_vertex(listing->page, face->points[i]));
    }
    bytes_puts(json, "]]");
}

static void put_surface(Bytes *json, Listing *listing, const Face *face)
{
    if (listing->surfaces[listing->place] < 0)
        bytes_puts(json, "null");
    else
        put_integer(json, listing->surfaces[listing->place]);
}

static void put_color(Bytes *json, Listing *listing, const Face *face)
{
    if (listing->place == 0 || memcmp(&face->look->color, &listing->color, sizeof(Color)) != 0)
        listing->color_number = color_number(&listing->page->palette, listing->color = face->look->color);
    put_integer(json, listing->color_number);
}

static void put_uvs(Bytes *json, Listing *listing, const Face *face)
{
    for (int ring = 0; ring < face->rings; ring++) {
        bytes_puts(json, ring ? "],[" : "[[");
        if (!is_textured(face)) {
            bytes_puts(json, "null");
            continue;
        }
        put_integer(json, image_number(listing->page, face->look->texture));
        for (int i = ring_start(face, ring); i < ring_end(face, ring); i++) {
            Bytes item = {0};
            bytes_u8(&item, '[');
            put_decimal(&item, face->corners->uvs[i].x, 6);
            bytes_u8(&item, ',');
            put_decimal(&item, face->corners->uvs[i].y, 6);
            bytes_u8(&item, ']');
            put_number(json, false, stream_item(&listing->page->palette.uvs, &item));
        }
    }
    bytes_puts(json, "]]");
}

void put_polygons(Bytes *json, Page *page, const Style *style, const char *type, Shells shells, int depth)
{
    Mesh faces = {0};
    bool textured = false;
    each_item (shell, shells)
        mesh_append(&faces, shell);
    each_face (face, &faces)
        textured |= is_textured(face);
    if (faces.count == 0)
        return;
    Bytes surfaces = {0};
    Listing listing = {page, shells, depth, put_surfaces(&surfaces, page, style, &faces)};
    bytes_printf(json, "%s{\"type\":\"%s\",\"lod\":\"%s\",\"boundaries\":", json->size ? "," : "", type,
                 style->lod);
    put_each(json, &listing, put_rings);
    if (surfaces.size) {
        bytes_puts(json, ",\"semantics\":{\"values\":");
        put_each(json, &listing, put_surface);
        bytes_put(json, surfaces.data, surfaces.size);
        bytes_u8(json, '}');
    }
    bytes_puts(json, ",\"material\":{\"color\":{\"values\":");
    put_each(json, &listing, put_color);
    if (textured) {
        bytes_puts(json, "}},\"texture\":{\"image\":{\"values\":");
        put_each(json, &listing, put_uvs);
    }
    bytes_puts(json, "}}}");
}

void put_strokes(Bytes *json, Page *page, const Mesh *faces, FaceForm form)
{
    bool line = form == FORM_LINE, any = false;
    each_face (face, faces) {
        if (face->form != form)
            continue;
        int *numbers = NEW_ARRAY(int, face->count), count = 0;
        for (int i = 0; i < face->count; i++) {
            numbers[count] = page_vertex(page, face->points[i]);
            count += count == 0 || numbers[count] != numbers[count - 1];
        }
        if (line && count < 2)
            continue;
        if (!any)
            bytes_printf(json, "%s{\"type\":\"%s\",\"lod\":\"0\",\"boundaries\":", json->size ? "," : "",
                         line ? "MultiLineString" : "MultiPoint");
        bytes_u8(json, any ? ',' : '[');
        bytes_put(json, "[", line);
        for (int i = 0; i < count; i++)
            put_number(json, i == 0, page->first_vertex + numbers[i]);
        bytes_put(json, "]", line);
        any = true;
    }
    bytes_puts(json, any ? "]}" : "");
}
