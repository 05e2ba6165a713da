/* A geometry's semantic surfaces. Polygons share one, unless they have something of their own to say. */
#include "formats/cityjson/write_geometry.h"

#include "formats/text/spelling.h"
#include "geometry/box_tree.h"
#include "geometry/measure.h"

/* How far a window may be set into its wall, or stand out from it. */
#define DEEPEST_REVEAL 0.6

const char *surface_of(const Face *face, const Style *style)
{
    const char *named = face_meaning(face).surface;
    if (named || !style->guesses)
        return named ? surface_type(named) : NULL;
    Purpose purpose = purpose_of_symbol(face->symbol);
    if (purpose == FOR_WINDOW || purpose == FOR_DOOR)
        return purpose == FOR_DOOR ? "Door" : "Window";

    /* Where there is a roof, what the rules call a wall is one even if it faces up, as under a window. */
    if (face->normal.z > WALL_LEAN && (purpose == FOR_LEDGE || (purpose == FOR_WALL && style->has_roof)))
        return purpose == FOR_LEDGE ? "OuterFloorSurface" : "WallSurface";
    return surface_by_slope(face, style->base);
}

typedef struct Surface {
    const char *type;
    int parent; /* a face, or -1 */
    SEQ(int) children;
} Surface;

static bool wants_facts(const Page *page)
{
    return page->delivery->all || page->delivery->wanted.count;
}

static bool is_opening(const char *type)
{
    return text_equal(type, "Window") || text_equal(type, "Door");
}

typedef struct Search {
    const Mesh *faces;
    const int *walls; /* the faces that the tree holds */
    const Face *opening;
    int best;
    double nearest;
} Search;

/* The wall that it is cut from has a corner across from its own. One that it is stuck onto has its box around
 * it. */
static bool weigh_wall(int item, void *data)
{
    Search *search = data;
    const Face *wall = &search->faces->faces[search->walls[item]], *opening = search->opening;
    double depth = vec3_dot(vec3_sub(wall->points[0], opening->points[0]), wall->normal);
    if (vec3_dot(wall->normal, opening->normal) < 0.95 || fabs(depth) > DEEPEST_REVEAL)
        return false;
    Vec3 centre = vec3_step(face_centre(opening), wall->normal, depth);
    Bounds box = face_bounds(wall);
    double gap =
        bounds_plan_gap(box, centre) + greater(0, greater(box.low.z - centre.z, centre.z - box.high.z));
    double distance = gap + fabs(depth) / 100;
    if (distance < search->nearest)
        search->best = search->walls[item], search->nearest = distance;
    return false;
}

static void find_parents(Surface *surfaces, const Mesh *faces)
{
    SEQ(Bounds) boxes = {0};
    SEQ(int) walls = {0};
    for (int i = 0; i < faces->count; i++)
        if (text_equal(surfaces[i].type, "WallSurface") || text_equal(surfaces[i].type, "RoofSurface")) {
            seq_push(walls, i);
            seq_push(boxes, face_bounds(&faces->faces[i]));
        }
    if (walls.count == 0)
        return;
    BoxTree tree = box_tree_build(boxes.items, boxes.count, false);
    for (int i = 0; i < faces->count; i++) {
        Search search = {faces, walls.items, &faces->faces[i], -1, INFINITY};
        poll_host();
        if (is_opening(surfaces[i].type))
            box_tree_search(&tree, bounds_grown(face_bounds(search.opening), DEEPEST_REVEAL), weigh_wall,
                            &search);
        if ((surfaces[i].parent = search.best) >= 0)
            seq_push(surfaces[search.best].children, i);
    }
}

static void put_measure(Bytes *json, const char *name, const Fact *facts, const Delivery *delivery,
                        double value)
{
    if (facts_find(facts, name) && (delivery->all || dictionary_get(&delivery->wanted, name)))
        return;
    bytes_puts(json, ",\"");
    bytes_puts(json, name);
    bytes_puts(json, "\":");
    put_decimal(json, value, 2);
}

static void put_roof(Bytes *json, Page *page, const Face *face)
{
    const Fact *facts = face_meaning(face).facts;
    Vec3 normal = face->normal;
    double slope = to_degrees(atan2(hypot(normal.x, normal.y), normal.z));
    put_measure(json, "slope", facts, page->delivery, slope);
    if (slope >= 0.005) {
        if (isnan(page->north))
            page->north =
                page->delivery->north(page->scene->srid, vec3_add(page->scene->origin, face->points[0]));
        double bearing = to_degrees(atan2(normal.x, normal.y)) - page->north;
        put_measure(json, "azimuth", facts, page->delivery, fmod(rint((bearing + 720) * 100), 36000) / 100);
    }
    put_measure(json, "area", facts, page->delivery, face_area(face));
}

/* A value of one of these names would change what the surface is. */
static const Fact *without_reserved(const Fact *facts)
{
    const Fact *kept = NULL;
    for (; facts; facts = facts->next)
        if (!text_equal(facts->name, "type") && !text_equal(facts->name, "parent") &&
            !text_equal(facts->name, "children")) {
            Fact *copy = COPY(Fact, facts, 1);
            copy->next = kept;
            kept = copy;
        }
    return kept;
}

static void put_entry(Bytes *json, Page *page, const Surface *surface, const Face *face, const int *numbers)
{
    bytes_puts(json, json->size ? ",{\"type\":\"" : ",\"surfaces\":[{\"type\":\"");
    bytes_puts(json, surface->type);
    bytes_u8(json, '"');
    if (text_equal(surface->type, "RoofSurface"))
        put_roof(json, page, face);
    if (surface->parent >= 0) {
        bytes_puts(json, ",\"parent\":");
        put_integer(json, numbers[surface->parent]);
    }
    each_item (child, surface->children) {
        bytes_puts(json, child == surface->children.items ? ",\"children\":[" : ",");
        put_integer(json, numbers[*child]);
    }
    bytes_put(json, "]", surface->children.count > 0);
    if (wants_facts(page))
        put_facts(json, page, without_reserved(face_meaning(face).facts));
    bytes_u8(json, '}');
}

int *put_surfaces(Bytes *json, Page *page, const Style *style, const Mesh *faces)
{
    Surface *surfaces = NEW_ARRAY(Surface, faces->count);
    bool openings = false;
    for (int i = 0; i < faces->count; i++) {
        surfaces[i] = (Surface){surface_of(&faces->faces[i], style), -1};
        openings |= is_opening(surfaces[i].type);
    }
    if (openings)
        find_parents(surfaces, faces);

    int *numbers = NEW_ARRAY(int, faces->count), count = 0;
    Dictionary shared = {0};
    for (int i = 0; i < faces->count; i++) {
        const char *type = surfaces[i].type;
        bool own = is_opening(type) || text_equal(type, "RoofSurface") || surfaces[i].children.count ||
                   (wants_facts(page) && face_meaning(&faces->faces[i]).facts);
        const int *known = type && !own ? dictionary_get(&shared, type) : NULL;
        numbers[i] = !type ? -1 : known ? *known : count++;
        if (type && !own && !known)
            dictionary_set(&shared, type, &numbers[i]);
    }
    for (int i = 0, next = 0; i < faces->count; i++)
        if (numbers[i] == next) {
            put_entry(json, page, &surfaces[i], &faces->faces[i], numbers);
            next++;
        }
    bytes_put(json, "]", count > 0);
    return numbers;
}
