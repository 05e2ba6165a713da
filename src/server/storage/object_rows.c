#include "server/storage/object_rows.h"

#include "utils/array.h"
#include "utils/tuplestore.h"

#include "analysis/objects/bodies.h"
#include "analysis/objects/extents.h"
#include "formats/text/span.h"
#include "geometry/ewkb.h"
#include "server/pg/json.h"
#include "server/pg/mesh_type.h"
#include "server/pg/postgis.h"
#include "server/storage/elements.h"

Objects objects_of_unit(bool by_row)
{
    return (Objects){current_arena, by_row ? KEEP_OWN_PLAN : KEEP_FORM, .one_row = by_row};
}

/* A mesh may come from anywhere, so what is not plainly JSON stays text: a worker cannot catch an error. */
static JsonbValue json_of_fact(const Fact *fact)
{
    if (fact->kind == FACT_NUMBER)
        return json_from_number(fact->number);
    if (fact->kind == FACT_TEXT || !is_json(fact->text))
        return json_from_text(fact->text);
    JsonbValue value;
    Jsonb *parsed = DatumGetJsonbP(DirectFunctionCall1(jsonb_in, CStringGetDatum(fact->text)));
    return JsonbExtractScalar(&parsed->root, &value) ? value : json_whole(parsed);
}

Datum datum_of_facts(const Fact *facts)
{
    JsonMembers members = {0};
    for (; facts; facts = facts->next)
        seq_push(members, (JsonMember){facts->name, json_of_fact(facts)});
    return JsonbPGetDatum(json_finish(json_from_members(members)));
}

static void set_text(ObjectRow *row, int column, const char *text)
{
    if (text)
        object_row_set(row, column, arena_text(text));
}

static void set_measures(ObjectRow *row, const GatheredObject *object, bool one_row)
{
    bool on_demand = one_row && !object->parent && object->mesh.count;
    object_row_set(row, FOOTPRINT_ON_DEMAND, BoolGetDatum(on_demand));
    if (on_demand || object->mesh.count == 0)
        return;
    double volume = bodies_volume(&object->mesh);
    object_row_set(row, FOOTPRINT_CLOSED, BoolGetDatum(!isnan(volume)));
    if (!isnan(volume))
        object_row_set(row, FOOTPRINT_VOLUME, Float8GetDatum(rounded(volume)));
}

void object_rows_visit(Objects *objects, const char *layer, int64 base, int srid,
                       void (*visit)(ObjectRow *row, const GatheredObject *object, void *data), void *data)
{
    objects_guess_types(objects, layer);
    const Extent *extent = objects_extents(objects);
    for (int i = 0; i < objects->all.count; i++, extent++) {
        CHECK_FOR_INTERRUPTS();
        const GatheredObject *object = objects->all.items[i];
        if (!object->object.type)
            continue;
        ObjectRow row;
        memset(row.nulls, true, sizeof row.nulls);
        object_row_set(&row, FOOTPRINT_ID, Int64GetDatum(base + i + 1));
        if (object->parent && object->parent->object.type)
            object_row_set(&row, FOOTPRINT_PARENT, Int64GetDatum(base + object->parent->number + 1));
        object_row_set(&row, FOOTPRINT_BASE, Float8GetDatum(rounded(extent->bounds.low.z)));
        object_row_set(&row, FOOTPRINT_TOP, Float8GetDatum(rounded(extent->bounds.high.z)));
        set_measures(&row, object, objects->one_row);
        set_text(&row, FOOTPRINT_NAME, object->object.id);
        set_text(&row, FOOTPRINT_TYPE, object->object.type);
        set_text(&row, FOOTPRINT_LOD, object->object.lod);
        Bytes ewkb = varlena_begin();
        ewkb_write_plan(&ewkb, &extent->footprint, srid);
        object_row_set(&row, FOOTPRINT_GEOM, geometry_of_ewkb(&ewkb));
        visit(&row, object, data);
    }
}

/* The items of an array of values whose length varies. A NULL is 0. */
static Datum *items_of(Datum array, int *count)
{
    ArrayType *given = DatumGetArrayTypeP(array);
    Datum *items = NULL;
    bool *nulls = NULL;
    deconstruct_array(given, ARR_ELEMTYPE(given), -1, false, TYPALIGN_INT, &items, &nulls, count);
    return items;
}

/* Returns their SRID. `symbols` and `keys` may be NULL, or hold NULLs. */
static int gather(Objects *objects, const Datum *meshes, const Datum *symbols, const Datum *keys, int count)
{
    int srid = 0;
    Arena *scratch = arena_child(current_arena), *outer = arena_switch(scratch);
    for (int i = 0; i < count; i++) {
        CHECK_FOR_INTERRUPTS();
        Mesh mesh = meshes[i] ? mesh_of_datum(meshes[i], &srid) : (Mesh){0};
        Origin origin = {keys && keys[i] ? text_of_datum(keys[i]) : NULL};
        for (int k = 0; origin.key && k < mesh.count; k++)
            mesh.faces[k].origin = &origin;
        objects_add(objects, &mesh, symbols && symbols[i] ? text_of_datum(symbols[i]) : NULL);
        arena_reset(scratch);
    }
    arena_switch(outer);
    return srid;
}

/* (leaves): the volume of their row's own object. */
SQL_FUNCTION(pg3d_own_volume)
{
    int count = 0;
    const Datum *meshes = items_of(PG_GETARG_DATUM(0), &count);
    Objects objects = {current_arena, KEEP_FORM, .one_row = true};
    gather(&objects, meshes, NULL, NULL, count);
    double volume = objects.all.count ? bodies_volume(&objects.all.items[0]->mesh) : NAN;
    if (isnan(volume))
        PG_RETURN_NULL();
    PG_RETURN_FLOAT8(rounded(volume));
}

static void return_row(ObjectRow *row, const GatheredObject *object, void *data)
{
    const ReturnSetInfo *rows = data;
    set_text(row, FOOTPRINT_KEY, object->origin ? object->origin->key : NULL);
    tuplestore_putvalues(rows->setResult, rows->setDesc, row->values, row->nulls);
}

/* (leaves, symbols, keys, base, by_row, layer): the rows of a unit that was stored without them. */
SQL_FUNCTION(pg3d_unit_objects)
{
    ReturnSetInfo *rows = begin_rows(fcinfo);
    int counts[3] = {0};
    const Datum *meshes = items_of(PG_GETARG_DATUM(0), &counts[0]),
                *symbols = items_of(PG_GETARG_DATUM(1), &counts[1]),
                *keys = items_of(PG_GETARG_DATUM(2), &counts[2]);
    Objects objects = objects_of_unit(PG_GETARG_BOOL(4));
    objects.by_key = true;
    int srid = gather(&objects, meshes, symbols, keys, Min(counts[0], Min(counts[1], counts[2])));
    object_rows_visit(&objects, text_of_datum(PG_GETARG_DATUM(5)), PG_GETARG_INT64(3) & PG_INT64_MAX / 2,
                      srid, return_row, rows);
    return 0;
}

SQL_FUNCTION(pg3d_surfaces)
{
    ReturnSetInfo *rows = begin_rows(fcinfo);
    int srid = 0;
    Mesh mesh = mesh_of_datum(PG_GETARG_DATUM(0), &srid), surfaces = mesh_surfaces(&mesh);
    each_face (face, &surfaces) {
        CHECK_FOR_INTERRUPTS();
        Semantics meaning = face_meaning(face);
        CityObject object = meaning.object ? *meaning.object : (CityObject){0};
        const char *texts[] = {meaning.surface, object.id, object.type, object.lod};
        Bytes ewkb = varlena_begin();
        ewkb_write_face(&ewkb, face, srid);
        Datum values[] = {Int32GetDatum(face - surfaces.faces + 1),
                          0,
                          0,
                          0,
                          0,
                          datum_of_facts(meaning.facts),
                          datum_of_mesh(&(Mesh){(Face *)face, 1}, srid, true),
                          geometry_of_ewkb(&ewkb)};
        bool nulls[COUNT_OF(values)] = {0};
        for (int i = 0; i < COUNT_OF(texts); i++)
            if (!(nulls[1 + i] = !texts[i]))
                values[1 + i] = arena_text(texts[i]);
        tuplestore_putvalues(rows->setResult, rows->setDesc, values, nulls);
    }
    return 0;
}
