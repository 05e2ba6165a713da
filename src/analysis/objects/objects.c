#include "analysis/objects/objects.h"

#include "analysis/objects/levels.h"

/* Past this many, an object's symbols do not sway the guess at its type. */
enum { MAX_SYMBOLS = 64 };

static const char *key_of(const Objects *objects, const Origin *origin, const char *id)
{
    Bytes key = {0};
    origin = objects->one_row ? NULL : origin;
    if (objects->by_key && origin)
        bytes_printf(&key, "%zu %s", strlen(origin->key), origin->key);
    else if (origin)
        bytes_printf(&key, "%p", (const void *)origin);
    bytes_u8(&key, id ? '/' : '.');
    bytes_puts(&key, id ? id : "");
    return bytes_text(&key);
}

GatheredObject *objects_find(const Objects *objects, const Origin *origin, const char *id)
{
    ArenaMark mark = arena_mark(current_arena);
    GatheredObject *found = dictionary_get(&objects->known, key_of(objects, origin, id));
    arena_release(current_arena, mark);
    return found;
}

static GatheredObject *new_object(Objects *objects, const Origin *origin, GatheredObject *parent)
{
    GatheredObject *made = NEW(GatheredObject);
    *made = (GatheredObject){parent, origin, .number = objects->all.count, .bounds = NO_BOUNDS};
    if (objects->by_key && origin)
        made->origin = COPY(Origin, &(Origin){text_keep(origin->key)}, 1);
    seq_push(objects->all, made);
    return made;
}

/* Of the types that an object's faces give it, the first stands. */
static GatheredObject *find_object(Objects *objects, const Origin *origin, const CityObject *object)
{
    bool own = object_is_own(object);
    GatheredObject *parent = own ? NULL : find_object(objects, origin, object->parent), *found = NULL;
    const char *id = own ? NULL : object->id;
    if (own && objects->one_row)
        found = objects->all.count ? objects->all.items[0] : new_object(objects, origin, NULL);
    else if (!(found = objects_find(objects, origin, id)))
        dictionary_set(&objects->known, key_of(objects, origin, id),
                       found = new_object(objects, origin, parent));
    CityObject *kept = &found->object;
    if (object && object->id && !kept->id) {
        kept->id = text_keep(object->id);
        kept->imported = object->imported;
        kept->facts = facts_copy(object->facts);
    }
    if (object && !kept->type)
        kept->type = text_keep(object->type);
    return found;
}

static const char *count_symbol(GatheredObject *object, const char *symbol, int faces)
{
    each_item (share, object->symbols)
        if (strcmp(share->symbol, symbol) == 0) {
            share->faces += faces;
            return share->symbol;
        }
    symbol = text_keep(symbol);
    if (object->symbols.count < MAX_SYMBOLS)
        seq_push(object->symbols, (SymbolShare){symbol, faces});
    return symbol;
}

static const Look *look_copy(const Look *look)
{
    Look *copy = COPY(Look, look, 1);
    copy->texture = text_keep(look->texture);
    copy->material = text_keep(look->material);
    for (MapKind kind = 0; kind < MAP_KINDS; kind++)
        copy->maps[kind] = text_keep(look->maps[kind]);
    return copy;
}

static void keep_face(GatheredObject *object, const Face *face, const Semantics *meaning, const char *symbol,
                      bool whole)
{
    const Look *last = object->mesh.count ? object->mesh.faces[object->mesh.count - 1].look : &plain_look;
    Face *kept = mesh_add(&object->mesh, face);
    kept->points = COPY(Vec3, face->points, face->count);
    kept->ends = face->ends ? COPY(int, face->ends, face->rings) : NULL;
    kept->tags = NULL, kept->mapping = NULL, kept->corners = NULL, kept->origin = NULL, kept->original = NULL;
    kept->meaning = meaning, kept->symbol = symbol;
    kept->model = text_keep(face->model);
    kept->look = !whole || looks_equal(face->look, last) ? last : look_copy(face->look);
    if (whole && face->corners && face->corners->colors)
        face_blend_colors(kept, face);
    if (whole && face->corners && face->corners->uvs && object->object.imported)
        face_edit_corners(kept)->uvs = COPY(Vec2, face->corners->uvs, face->count);
}

/* Its object holds only the lod. */
static const Semantics *meaning_copy(const GatheredObject *object, Semantics given, bool whole)
{
    const char *lod = given.object ? given.object->lod : NULL;
    Semantics last =
        object->mesh.count ? face_meaning(&object->mesh.faces[object->mesh.count - 1]) : (Semantics){0};
    Semantics copy = {last.object && text_equal(last.object->lod, lod)
                          ? last.object
                          : COPY(CityObject, &(CityObject){.lod = text_keep(lod)}, 1),
                      text_equal(last.surface, given.surface) ? last.surface : text_keep(given.surface),
                      whole ? facts_copy(given.facts) : NULL};
    return COPY(Semantics, &copy, 1);
}

/* Faces that have no lod belong to every one. */
static void drop_coarser(GatheredObject *object)
{
    int kept = 0;
    each_face (face, &object->mesh)
        if (!face->meaning->object->lod)
            object->mesh.faces[kept++] = *face;
    if (kept == object->mesh.count)
        return;
    object->mesh.count = kept;
    object->bounds = mesh_bounds(&object->mesh);
    object->has_roof = false;
}

/* Faces that share their row, meaning and symbol. */
static void add_run(Objects *objects, const Mesh *run, const char *symbol)
{
    Semantics given = face_meaning(run->faces);
    GatheredObject *object = find_object(objects, run->faces->origin, given.object);
    bool whole = objects->keeping == KEEP_ALL, plan = objects->keeping == KEEP_OWN_PLAN && !object->parent;
    const char *lod = given.object ? given.object->lod : NULL;
    int finer = lod_compare(lod, object->object.lod);
    if (finer > 0)
        object->object.lod = text_keep(lod);
    if (!whole && lod && finer < 0)
        return;
    if (!whole && finer > 0)
        drop_coarser(object);
    symbol = whole || !object->object.type ? count_symbol(object, symbol, run->count) : NULL;
    const Semantics *meaning = NULL;
    if (!plan)
        mesh_reserve(&object->mesh, run->count);
    each_face (face, run) {
        bool polygon = face->form == FORM_POLYGON, upright = polygon && fabs(face->normal.z) < EPSILON;
        object->bounds = bounds_join(object->bounds, face_bounds(face));
        object->has_wall |= polygon && fabs(face->normal.z) <= WALL_LEAN;
        object->has_roof |= polygon && face->normal.z > WALL_LEAN;
        if (plan && upright && object->has_roof)
            continue;
        meaning = meaning ? meaning : meaning_copy(object, given, whole);
        keep_face(object, face, meaning, symbol, whole);
    }
}

void objects_add(Objects *objects, const Mesh *mesh, const char *symbol)
{
    Arena *outer = arena_switch(objects->home);
    for (int first = 0, end = 0; first < mesh->count; first = end) {
        const Face *lead = &mesh->faces[first];
        while (end < mesh->count && mesh->faces[end].origin == lead->origin &&
               mesh->faces[end].meaning == lead->meaning && mesh->faces[end].symbol == lead->symbol)
            end++;
        add_run(objects, &(Mesh){(Face *)lead, end - first},
                lead->symbol ? lead->symbol
                : symbol     ? symbol
                             : "");
    }
    arena_switch(outer);
}

/* A building may stand among anything. Otherwise the symbol with the most faces decides. */
static const char *guess_type(const GatheredObject *object, const char *layer)
{
    bool built = object->has_wall && object->has_roof;
    const char *best = layer ? type_of_name(layer) : NULL;
    if (best)
        return best;
    int most = 0;
    each_item (share, object->symbols) {
        const char *type = type_of_name(share->symbol);
        bool building = text_equal(type, "Building");
        if (building && built)
            return type;
        if (type && !building && share->faces > most)
            best = type, most = share->faces;
    }
    return best ? best : built ? "Building" : "GenericCityObject";
}

void objects_guess_types(Objects *objects, const char *layer)
{
    for (int i = objects->all.count - 1; i >= 0; i--) {
        GatheredObject *object = objects->all.items[i];
        if (!object->object.type && object->mesh.count)
            object->object.type = guess_type(object, layer);
        const CityType *type =
            object->parent && !object->parent->object.type ? object_type(object->object.type) : NULL;
        if (type)
            object->parent->object.type = type->within;
    }
}
