#include "server/storage/tuples.h"

#include "access/htup_details.h"
#include "catalog/namespace.h"
#include "utils/geo_decls.h"
#include "utils/memutils.h"
#include "utils/numeric.h"
#include "utils/typcache.h"

#include "geometry/ewkb.h"
#include "geometry/weld.h"
#include "server/context/links.h"
#include "server/storage/elements.h"
#include "server/storage/object_rows.h"
#include "server/pg/mesh_type.h"
#include "server/pg/postgis.h"

const char *const table_names[TABLE_COUNT] = {"shapes",   "polygons", "vertices",
                                              "features", "problems", "footprints"};

typedef struct Writer {
    Sink sink;
    Run *run;
    Outbox *outbox;
    TupleDesc columns[TABLE_COUNT];
    MemoryContext memory; /* reset after each shape */
    Arena *arena;         /* reset for each unit */
    Unit *unit;
    size_t before_unit; /* the outbox's size */
    Datum layer;
    int64 base;
    int shapes, polygons;
    Weld vertices;
    Shape *merged; /* one for each row, and a last for polygons of none */
    Objects objects;
    const Fact **reports; /* for each of those, once the unit is derived */
} Writer;

TupleDesc table_columns(RecordType table)
{
    const char *type = text_printf("%s_row", table_names[table]);
    return lookup_rowtype_tupdesc_copy(type_in(get_namespace_oid(LIBRARY, false), type), -1);
}

/* As heap_form_tuple(), but in place. */
static void write_tuple(const Writer *writer, RecordType table, Datum *values, bool *nulls)
{
    TupleDesc columns = writer->columns[table];
    bool any_null = memchr(nulls, true, columns->natts);
    size_t header = MAXALIGN(SizeofHeapTupleHeader + (any_null ? BITMAPLEN(columns->natts) : 0));
    size_t size = heap_compute_data_size(columns, values, nulls);
    if (header + size > MaxAllocSize / 2)
        raise_error(ERRCODE_PROGRAM_LIMIT_EXCEEDED,
                    "one shape passes the limit of 512 MB; split it with %%each or %%row");
    HeapTupleHeader tuple = memset(outbox_add(writer->outbox, table, header + size), 0, header + size);
    HeapTupleHeaderSetNatts(tuple, columns->natts);
    ItemPointerSetInvalid(&tuple->t_ctid);
    tuple->t_hoff = header;
    heap_fill_tuple(columns, values, nulls, (char *)tuple + header, size, &tuple->t_infomask,
                    any_null ? tuple->t_bits : NULL);
    if (writer->sink.settled)
        outbox_flush(writer->outbox, false);
}

static Numbering number_elements(Writer *writer, const Mesh *surfaces)
{
    int corners = 0;
    each_face (face, surfaces)
        corners += face->count;
    int *vertices = NEW_ARRAY(int, corners);
    Numbering numbering = {writer->base, writer->polygons + 1, writer->vertices.points.count + 1, vertices};
    Arena *outer = arena_switch(writer->arena);
    if (writer->vertices.points.count == 0) /* a merged shape's are then all that it will hold */
        writer->vertices = weld_begin(corners, EPSILON);
    each_face (face, surfaces)
        for (int i = 0; i < face->count; i++)
            *vertices++ = weld_add(&writer->vertices, face->points[i]) + 1;
    arena_switch(outer);
    writer->polygons += surfaces->count;
    return numbering;
}

static void end_batch(const Writer *writer, ArenaMark mark)
{
    CHECK_FOR_INTERRUPTS();
    MemoryContextReset(writer->memory);
    arena_release(current_arena, mark);
}

/* In batches, so that a huge shape's temporary values do not pile up. */
static void write_elements(const Writer *writer, const Shape *shape, bool leaf, const Mesh *surfaces,
                           Numbering numbering)
{
    enum { OWN = 6, BATCH = 256 };
    int srid = writer->run->srid;
    Datum values[OWN + POLYGON_VALUES] = {0, Int64GetDatum(shape->id), BoolGetDatum(leaf), writer->layer,
                                          arena_text(shape->symbol)};
    bool nulls[OWN + POLYGON_VALUES] = {0};
    ArenaMark mark = arena_mark(current_arena);
    for (int i = 0; i < surfaces->count; i++) {
        const Face *face = &surfaces->faces[i], *previous = i % BATCH ? face - 1 : NULL;
        if (!previous)
            end_batch(writer, mark);
        values[0] = Int64GetDatum(writer->base + numbering.first_polygon + i);
        nulls[5] = !face->origin;
        if (face->origin && (!previous || previous->origin != face->origin))
            values[5] = arena_text(face->origin->key);
        polygon_values(values + OWN, face, previous, writer->base, numbering.vertices, srid);
        write_tuple(writer, TABLE_POLYGONS, values, nulls);
        numbering.vertices += face->count;
    }
    for (int i = numbering.first_vertex; i <= writer->vertices.points.count; i++) {
        if (i % BATCH == 0)
            end_batch(writer, mark);
        write_tuple(writer, TABLE_VERTICES,
                    (Datum[]){Int64GetDatum(writer->base + i),
                              point_geometry(writer->vertices.points.items[i - 1], srid)},
                    (bool[2]){0});
    }
}

static void write_shape(Writer *writer, Shape *shape, bool leaf)
{
    const Run *run = writer->run;
    ArenaMark mark = arena_mark(current_arena);
    MemoryContext outer = MemoryContextSwitchTo(writer->memory);
    Mesh surfaces = mesh_surfaces(&shape->mesh);
    Numbering numbering = number_elements(writer, &surfaces);
    bool tables = run->settings.store == STORE_ALL;
    ArenaMark numbered = arena_mark(current_arena);
    int64 parent = shape->parent ? shape->parent->id : 0;
    shape->id = writer->base + ++writer->shapes;

    Datum values[] = {Int64GetDatum(shape->id),
                      Int64GetDatum(parent),
                      Int64GetDatum(shape->row ? shape->row->number : 0),
                      Int32GetDatum(shape->iteration),
                      Int32GetDatum(shape->line),
                      BoolGetDatum(leaf),
                      writer->layer,
                      arena_text(shape->symbol),
                      shape->row ? arena_text(shape->row->origin.key) : 0,
                      tables ? 0 : datum_of_numbering(&numbering, &surfaces),
                      datum_of_mesh(&shape->mesh, run->srid, !shape->row),
                      multipolygon_of_mesh(&surfaces, run->srid)};
    bool nulls[COUNT_OF(values)] = {
        [1] = !parent, [2] = !shape->row, [4] = !shape->line, [8] = !shape->row, [9] = tables};
    write_tuple(writer, TABLE_SHAPES, values, nulls);
    end_batch(writer, numbered);
    if (tables)
        write_elements(writer, shape, leaf, &surfaces, numbering);
    MemoryContextSwitchTo(outer);
    end_batch(writer, mark);
}

/* A merged shape takes the symbol of its first leaf's root. */
static void merge(Writer *writer, const Shape *shape)
{
    Arena *outer = arena_switch(writer->arena);
    each_face (face, &shape->mesh) {
        Row *row = row_of(face);
        Shape *merged = &writer->merged[row ? row - writer->unit->rows : writer->unit->count];
        for (const Shape *root = shape; root && merged->mesh.count == 0; root = root->parent)
            merged->symbol = root->symbol;
        merged->row = row;
        merged->iteration = Max(merged->iteration, shape->iteration);
        mesh_add(&merged->mesh, face)->symbol = shape->symbol;
    }
    arena_switch(outer);
}

static void take_shape(Sink *sink, Shape *shape, bool leaf)
{
    Writer *writer = (Writer *)sink;
    each_face (face, &shape->mesh)
        if (row_of(face))
            row_of(face)->bounds = bounds_join(row_of(face)->bounds, face_bounds(face));
    if (leaf)
        objects_add(&writer->objects, &shape->mesh, shape->symbol);
    if (writer->merged)
        merge(writer, shape);
    else
        write_shape(writer, shape, leaf);
}

static void note_made(Sink *sink, const Shape *shape)
{
    const Writer *writer = (Writer *)sink;
    links_publish(writer->unit->links, writer->run->context, shape);
}

static void restart(Sink *sink)
{
    Writer *writer = (Writer *)sink;
    arena_reset(writer->arena);
    Arena *outer = arena_switch(writer->arena);
    writer->outbox->bytes.size = writer->before_unit;
    writer->layer = arena_text(writer->unit->layer->name);
    writer->shapes = writer->polygons = 0;
    if (writer->unit->links)
        links_forget_published(writer->unit->links);
    writer->vertices = weld_begin(31, EPSILON);
    writer->objects = objects_of_unit(writer->unit->layer->by_row);
    writer->merged = sink->keeps_shapes ? NEW_ZEROED(Shape, writer->unit->count + 1) : NULL;
    for (int i = 0; i < writer->unit->count; i++)
        writer->unit->rows[i].bounds = NO_BOUNDS;
    arena_switch(outer);
}

Sink *tuples_create(Run *run, Outbox *outbox)
{
    Writer *writer = NEW(Writer);
    *writer = (Writer){.sink = {take_shape, restart, run->settings.store == STORE_MERGED,
                                .made = run->context ? note_made : NULL},
                       .run = run,
                       .outbox = outbox,
                       .arena = arena_child(current_arena)};
    writer->memory = conversion_memory();
    for (RecordType table = 0; table < TABLE_COUNT; table++)
        writer->columns[table] = table_columns(table);
    return &writer->sink;
}

static Datum reports_json(const Row *row)
{
    JsonbParseState *state = NULL;
    pushJsonbValue(&state, WJB_BEGIN_OBJECT, NULL);
    each_item (report, row->reports) {
        JsonbValue key = json_from_text(report->name), value = json_from_text(val_to_text(&report->value));
        if (report->value.null)
            value.type = jbvNull;
        else if (report->value.kind == KIND_FLOAT)
            value =
                (JsonbValue){.type = jbvNumeric,
                             .val.numeric = DatumGetNumeric(DirectFunctionCall1(
                                 float8_numeric, Float8GetDatum(val_measure(report->value.number).number)))};
        pushJsonbValue(&state, WJB_KEY, &key);
        pushJsonbValue(&state, WJB_VALUE, &value);
    }
    return JsonbPGetDatum(JsonbValueToJsonb(pushJsonbValue(&state, WJB_END_OBJECT, NULL)));
}

static Datum box_of(Bounds bounds, bool *null)
{
    *null = bounds_empty(bounds);
    return BoxPGetDatum(COPY(BOX, (&(BOX){{bounds.high.x, bounds.high.y}, {bounds.low.x, bounds.low.y}}), 1));
}

/* The unit's links go with its first feature. */
static void write_feature(const Writer *writer, const Row *row, Links *links)
{
    Bytes packed = varlena_begin();
    if (links)
        links_pack(links, &packed);
    Bounds loaded = mesh_bounds(&row->mesh);
    bool elevated = row->on_ground || (row->mesh.count && (loaded.low.z != 0 || loaded.high.z != 0));
    bool nulls[11] = {[5] = !row->geometry.data, [10] = !links};
    Datum values[] = {Int64GetDatum(row->number),
                      UInt64GetDatum(row_hash(row)),
                      box_of(row->bounds, &nulls[2]),
                      box_of(links ? links_bounds(links, false) : NO_BOUNDS, &nulls[3]),
                      box_of(writer->run->context ? loaded : NO_BOUNDS, &nulls[4]),
                      Int32GetDatum(nulls[5] ? 0 : ewkb_srid(row->geometry.data, row->geometry.size)),
                      BoolGetDatum(elevated),
                      writer->layer,
                      arena_text(row->origin.key),
                      reports_json(row),
                      varlena_finish(&packed)};
    write_tuple(writer, TABLE_FEATURES, values, nulls);
}

/* What is reported within an object counts for those around it too. The row's own has the row's reports. */
static const Fact **object_reports(const Writer *writer)
{
    const Fact **lists = NEW_ARRAY(const Fact *, writer->objects.all.count);
    each_item (object, writer->objects.all)
        lists[(*object)->number] = (*object)->object.facts;
    for (const Row *row = writer->unit->rows; row < writer->unit->rows + writer->unit->count; row++)
        each_item (report, row->object_reports)
            for (const GatheredObject *object = objects_find(&writer->objects, &row->origin, report->object);
                 object && object->parent; object = object->parent) {
                const Fact *earlier = facts_find(lists[object->number], report->name);
                Fact fact = {.name = report->name, .kind = FACT_TEXT, .text = report->value.text};
                if (report->value.kind == KIND_FLOAT)
                    fact = (Fact){NULL, report->name, FACT_NUMBER,
                                  rounded(clamped(report->value.number + (earlier ? earlier->number : 0),
                                                  -1e290, 1e290))};
                lists[object->number] = facts_with(lists[object->number], fact);
            }
    return lists;
}

static void write_object(ObjectRow *values, const GatheredObject *object, void *data)
{
    const Writer *writer = data;
    const Row *row = writer->unit->layer->by_row ? writer->unit->rows : (const Row *)object->origin;
    object_row_set(values, FOOTPRINT_LAYER, writer->layer);
    if (row) {
        object_row_set(values, FOOTPRINT_FEATURE, Int64GetDatum(row->number));
        object_row_set(values, FOOTPRINT_KEY, arena_text(row->origin.key));
    }
    if (object->parent)
        object_row_set(values, FOOTPRINT_REPORTS, datum_of_facts(writer->reports[object->number]));
    write_tuple(writer, TABLE_OBJECTS, values->values, values->nulls);
    MemoryContextReset(writer->memory);
}

static void write_objects(Writer *writer)
{
    const Layer *layer = writer->unit->layer;
    Arena *outer = arena_switch(writer->arena);
    writer->reports = object_reports(writer);
    object_rows_visit(&writer->objects, layer->definition ? layer->name : NULL, writer->base,
                      writer->run->srid, write_object, writer);
    arena_switch(outer);
}

const char *problem_text(const Unit *unit, const Problem *problem)
{
    return text_printf("%s%s%s: %s%s",
                       problem->row ? text_printf("row %s of ", problem->row->origin.key) : "",
                       unit->layer->name,
                       problem->rule ? text_printf(", rule %s, line %d", problem->rule, problem->line) : "",
                       problem->rule ? "" : text_printf("%s: ", problem->kind), problem->message);
}

static void write_problem(const Writer *writer, const Problem *problem)
{
    const Row *row = problem->row;
    if (writer->run->settings.stop_at_problem)
        raise_with_hint(ERRCODE_DATA_EXCEPTION,
                        "With on_problem => 'record', such rows are listed and the rest are built.", "%s",
                        problem_text(writer->unit, problem));
    Datum values[] = {Int64GetDatum((row ? row : writer->unit->rows)->number),
                      writer->layer,
                      row ? arena_text(row->origin.key) : 0,
                      arena_text(problem->kind),
                      problem->rule ? arena_text(problem->rule) : 0,
                      Int32GetDatum(problem->line),
                      arena_text(problem->message)};
    write_tuple(writer, TABLE_PROBLEMS, values,
                (bool[COUNT_OF(values)]){[2] = !row, [4] = !problem->rule, [5] = !problem->line});
}

void tuples_derive(Sink *sink, Unit *unit)
{
    Writer *writer = (Writer *)sink;
    writer->unit = unit;
    writer->base = unit->rows[0].number * IDS_PER_FEATURE;
    writer->before_unit = writer->outbox->bytes.size;
    unit->links = writer->run->context ? links_create(unit) : NULL;
    restart(sink);
    derive_unit(writer->run, unit, sink);

    sink->settled = true;
    for (int i = 0; writer->merged && i <= unit->count; i++)
        if (writer->merged[i].mesh.count)
            write_shape(writer, &writer->merged[i], true);
    unit->polygons = writer->polygons;
    unit->vertices = writer->vertices.points.count;
    MemoryContext outer = MemoryContextSwitchTo(writer->memory);
    for (int i = 0, written = 0; i < unit->count; i++) {
        ArenaMark mark = arena_mark(current_arena);
        if (!unit->rows[i].outside)
            write_feature(writer, &unit->rows[i], written++ ? NULL : unit->links);
        arena_release(current_arena, mark);
        MemoryContextReset(writer->memory);
    }
    write_objects(writer);
    each_item (problem, unit->problems)
        write_problem(writer, problem);
    MemoryContextSwitchTo(outer);
}
