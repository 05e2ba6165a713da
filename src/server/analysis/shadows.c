/* pg3d_shadows. A unit's shapes come together, so only one unit is held at a time. */
#include "server/runtime/boundary.h"
#include "server/analysis/arguments.h"

#include "utils/memutils.h"

#include "analysis/sun/shadow.h"
#include "server/analysis/obstacles.h"
#include "server/pg/mesh_type.h"
#include "server/pg/postgis.h"
#include "server/pg/query.h"
#include "server/runtime/region.h"
#include "server/storage/elements.h"

typedef struct Object {
    const char *layer, *key;
    Mesh mesh;
} Object;

typedef struct Shadows {
    City *city;
    double moment;
    const Names *symbols;
    Region *boundary;
    double lowest; /* of the ground within the boundary */
    bool elevated; /* sources have heights of their own */
    ReturnSetInfo *rows;
    Arena *home;
    Dictionary models;

    Arena *unit_arena;
    int64 unit;
    Dictionary by_key;
    SEQ(Object *) objects;
} Shadows;

static GroundFacets model_facets(const Face *instance, void *data)
{
    Shadows *shadows = data;
    GroundFacets *facets = dictionary_get(&shadows->models, instance->model);
    if (facets)
        return *facets;
    Model model = model_of_instance(shadows->city->project, instance);
    Arena *outer = arena_switch(shadows->home);
    facets = NEW(GroundFacets);
    each_face (face, &model.mesh)
        seq_push(*facets, (GroundFacet){{face->points[0], face->points[1], face->points[2]}});
    dictionary_set(&shadows->models, text_printf("%s", instance->model), facets);
    arena_switch(outer);
    return *facets;
}

/* What a box shades, down to `lowest`. With the sun turned round, what could shade the box. */
static Bounds swept(Bounds box, Vec3 sun, double lowest)
{
    double length = clamped((box.high.z - lowest) / sun.z, 0, MAX_SHADOW_METRES);
    return bounds_column(
        bounds_join(box, (Bounds){vec3_step(box.low, sun, -length), vec3_step(box.high, sun, -length)}));
}

static Vec3 sun_over(const Shadows *shadows, Bounds box)
{
    return sun_at(site_at(shadows->city->srid, vec3_lerp(box.low, box.high, 0.5)), shadows->moment).direction;
}

static void put_shadow(Shadows *shadows, const Object *object)
{
    City *city = shadows->city;
    Mesh surfaces = mesh_surfaces(&object->mesh), pieces = {0};
    Bounds box = mesh_bounds(&surfaces);
    Vec3 sun = surfaces.count ? sun_over(shadows, box) : (Vec3){0};
    double level = shadows->elevated ? box.low.z : 0;
    if (sun.z <= 0 ||
        (shadows->boundary && !bounds_meet(swept(box, sun, city->ground ? shadows->lowest : level),
                                           mesh_bounds(region_mesh(&city->run, shadows->boundary)))))
        return;
    Lighting lighting = {sun, city->ground ? &city->ground->surface : NULL, level, model_facets, shadows};
    planar_to_faces(&pieces, shadow_of(&object->mesh, &lighting), NULL, surfaces.faces);
    if (pieces.count == 0 || (shadows->boundary && !boundary_meets(&city->run, shadows->boundary, &pieces)))
        return;
    MemoryContext outer = MemoryContextSwitchTo(conversion_memory());
    Datum values[] = {object->key ? arena_text(object->key) : 0, multipolygon_of_mesh(&pieces, city->srid),
                      object->layer ? arena_text(object->layer) : 0};
    MemoryContextSwitchTo(outer);
    tuplestore_putvalues(shadows->rows->setResult, shadows->rows->setDesc, values,
                         (bool[]){!object->key, false, !object->layer});
    MemoryContextReset(conversion_memory());
}

static void end_unit(Shadows *shadows)
{
    each_item (object, shadows->objects) {
        ArenaMark mark = arena_mark(current_arena);
        put_shadow(shadows, *object);
        arena_release(current_arena, mark);
    }
    arena_reset(shadows->unit_arena);
    shadows->by_key = (Dictionary){0};
    shadows->objects.count = shadows->objects.capacity = 0;
}

static const char *copy_of(const char *text)
{
    return text ? text_printf("%s", text) : NULL;
}

static void take_leaf(const Leaf *leaf, void *data)
{
    Shadows *shadows = data;
    if (leaf->id / IDS_PER_FEATURE != shadows->unit)
        end_unit(shadows);
    shadows->unit = leaf->id / IDS_PER_FEATURE;
    Arena *outer = arena_switch(shadows->unit_arena);
    const bytea *packed = DatumGetByteaPP(leaf->mesh);
    Mesh mesh = mesh_unpack(duplicate(VARDATA_ANY(packed), VARSIZE_ANY_EXHDR(packed), 1),
                            VARSIZE_ANY_EXHDR(packed), &(int){0});
    each_face (face, &mesh) {
        if (!symbols_allow(shadows->symbols, face->symbol ? face->symbol : leaf->symbol))
            continue;
        const char *key = face->origin ? face->origin->key : leaf->source_id;
        Object *object = dictionary_get(&shadows->by_key, key ? key : "");
        if (!object) {
            object = COPY(Object, (&(Object){copy_of(leaf->layer), copy_of(key)}), 1);
            dictionary_set(&shadows->by_key, key ? object->key : "", object);
            seq_push(shadows->objects, object);
        }
        mesh_add(&object->mesh, face);
    }
    arena_switch(outer);
}

/* A condition on the shapes that could shade the boundary. */
static const char *towards_sun(Shadows *shadows)
{
    City *city = shadows->city;
    const Mesh *area = region_mesh(&city->run, shadows->boundary);
    Bounds box = mesh_bounds(area);
    if (bounds_empty(box))
        return "false";
    shadows->lowest = INFINITY;
    for (int i = 0; city->ground && i < area->count; i++)
        shadows->lowest = lesser(shadows->lowest, surface_range(&city->ground->surface, &area->faces[i]).low);
    Vec3 sun = sun_over(shadows, box);
    enum { SLACK_METRES = 50 }; /* the sun's bearing differs a little from place to place */
    return shapes_meeting(city, bounds_grown(swept(box, (Vec3){-sun.x, -sun.y, 1}, -INFINITY), SLACK_METRES));
}

/* (project, generation, moment, symbols, boundary, ground) */
SQL_FUNCTION(pg3d_shadows)
{
    City *city = city_argument(fcinfo, 5);
    require_place(city);
    Shadows shadows = {
        city,
        moment_argument(fcinfo, 2, "moment"),
        names_in_argument(fcinfo, 3),
        city_boundary(city, optional_text_argument(fcinfo, 4)),
        .elevated =
            query_read(text_printf("SELECT FROM %s WHERE elevated LIMIT 1", city->features), NULL).rows > 0,
        .rows = begin_rows(fcinfo),
        .home = current_arena,
        .unit_arena = arena_child(current_arena)};
    city_read(city, (LeafReading){shadows.boundary ? towards_sun(&shadows) : NULL, .whole_units = true,
                                  .visit = take_leaf, .data = &shadows});
    arena_switch(arena_child(current_arena));
    end_unit(&shadows);
    return 0;
}
