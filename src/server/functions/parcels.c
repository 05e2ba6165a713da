#include "server/functions/parcels.h"

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "utils/guc.h"
#include "utils/snapmgr.h"
#include "utils/tuplestore.h"

#include "server/context/drift.h"
#include "server/generate/partitions.h"
#include "server/generate/passes.h"
#include "server/pg/crs.h"
#include "server/pg/postgis.h"
#include "server/pg/query.h"
#include "server/refresh/fingerprints.h"
#include "server/refresh/state.h"
#include "server/runtime/setup.h"
#include "server/source/layers.h"

bool parcels_wanted(Jsonb *arguments)
{
    return json_member(arguments, "distributed") != NULL;
}

static void set_here(const char *name, const char *value)
{
    (void)set_config_option(name, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_LOCAL, true, 0, false);
}

/* Citus changes no schema once a transaction has used several connections to a node. */
void parcels_prepare_transaction(Jsonb *arguments)
{
    if (parcels_wanted(arguments))
        set_here("citus.multi_shard_modify_mode", "sequential");
}

static const char *depot_of(const char *project, const char *generation)
{
    return answer_at(query_read("SELECT pg3d_core.depot($1, $2)", project, generation), 0, 0);
}

/* Planning. */

static void refuse_rules(const char *reason, const char *hint)
{
    raise_with_hint(ERRCODE_FEATURE_NOT_SUPPORTED, hint, "these rules cannot be distributed: %s", reason);
}

void parcels_require_possible(Job *job)
{
    const Run *run = job->run;
    const char *reason = fingerprints_unknown(run);
    if (reason || fingerprints_have_tables(run))
        refuse_rules(reason ? reason : "an SQL function that they call reads a table",
                     "Join what the rules need into the source, and name their ground with a constant.");
    each_item (layer, run->layers)
        if (!layer->by_row && input_of(job->inputs, layer)->is_context)
            refuse_rules(text_printf("they ask about layer \"%s\", which is one shape", layer->name),
                         "End that layer with { true %row : Symbol }.");
    if (job_proven_drift(job) >= ANY_DRIFT)
        refuse_rules("nothing bounds how far from its row they put a shape that they ask about",
                     "Bound it with requireWithin.");
}

/* Each copy has the name that the rules use, whatever schema that may spell. */
static void copy_ground(const Run *run, const char *depot)
{
    Dictionary copied = {0};
    each_item (grammar, run->grammars)
        each_item (term, (*grammar)->program->references[MEANS_TABLE]) {
            const Val *name = grammar_constant(*grammar, *term);
            if (name->null || !*name->text || dictionary_get(&copied, name->text))
                continue;
            dictionary_set(&copied, name->text, (void *)name);
            Oid found = relation_find(name->text, NULL),
                own = relation_find(name->text, run->settings.project);
            if (found && own && found != own)
                refuse_rules(text_printf("two tables are named \"%s\"", name->text), "Rename one of them.");
            if (!found && !own)
                continue;
            const Source *ground = source_describe(found ? found : own, NULL);
            const char *copy = qualified_name(depot, name->text);
            query_write(text_printf("CREATE TABLE %s (ground %s.%s)", copy, postgis()->schema,
                                    ground->raster ? "raster" : "geometry"),
                        NULL);
            query_stream(text_printf("INSERT INTO %s SELECT %s FROM %s t", copy,
                                     ground->raster ? ground->raster : ground->geometry, ground->name),
                         NULL, NULL);
            query_write(text_printf("CREATE INDEX ON %s USING gist (%s)", copy,
                                    ground->raster
                                        ? text_printf("%s.st_convexhull(ground)", postgis()->schema)
                                        : "ground"),
                        NULL);
        }
}

/* Only speed depends on this guess, since a row that looks farther is derived by the coordinator. */
static double margin_for(Job *job, int passes)
{
    enum { BUILDING = 40, LONGEST_REACH = 150, MOST_STEPS = 4 };
    const Grammar *grammar = job->run->grammar;
    double reach = 0;
    each_item (term, grammar->program->references[MEANS_REACH]) {
        const Val *known = grammar_constant(grammar, *term);
        reach = greater(reach, known && !known->null ? known->number : BUILDING);
    }
    return lesser(reach, LONGEST_REACH) * Min(passes, 2) +
           (BUILDING + job_proven_drift(job)) * Min(passes, MOST_STEPS);
}

typedef struct Survey {
    int srid, own; /* the city's, and that of the rows in `box` */
    Bounds box, all;
} Survey;

static void move_box(void *data)
{
    Survey *survey = data;
    survey->all = bounds_join(survey->all, crs_transform_bounds(survey->box, survey->own, survey->srid));
}

static void take_box(TupleTableSlot *row, void *data)
{
    Survey *survey = data;
    const Datum *n = row->tts_values;
    if (memchr(row->tts_isnull, true, 5))
        return;
    survey->own = DatumGetInt32(n[0]);
    survey->box = (Bounds){{DatumGetFloat8(n[1]), DatumGetFloat8(n[2]), 0},
                           {DatumGetFloat8(n[3]), DatumGetFloat8(n[4]), 0}};
    Failure failure;
    (void)attempt(move_box, survey, &failure); /* such rows load nowhere */
}

/* In the city's CRS. */
static Bounds extent_of(const Run *run, const Source *source, const char *filter)
{
    Survey survey = {run->srid, .all = NO_BOUNDS};
    query_stream(
        text_printf("SELECT srid, %1$s.st_xmin(box), %1$s.st_ymin(box), %1$s.st_xmax(box), "
                    "%1$s.st_ymax(box) FROM (SELECT %1$s.st_srid(%2$s), %1$s.st_extent(%2$s)::%1$s.box3d "
                    "FROM %3$s t WHERE %4$s GROUP BY 1) e (srid, box)",
                    postgis()->schema, source->geometry, source_rows(source), filter),
        take_box, &survey);
    return survey.all;
}

static void pack_parcel(Job *job, const char *depot, Jsonb *tile)
{
    Run *run = job->run;
    const Layer *own = layer_named(run, json_member_text(tile, "layer"));
    const char *id = json_member_text(tile, "first_id");
    const char *wanted = text_printf("%s AND %s", inputs_filter(job->inputs, own), tile_filter(own, tile));
    int passes = 0;
    if (run->context) {
        bool *layers = NEW_ZEROED(bool, run->layers.count);
        layers[own - run->layers.items] = true;
        passes = context_narrow(run->context, layers);
    }
    Bounds known =
        passes ? bounds_grown(extent_of(run, own->source, wanted), margin_for(job, passes)) : NO_BOUNDS;
    Area area = area_of_box(bounds_grown(known, job_proven_drift(job) + 1));
    each_item (layer, run->layers) {
        bool is_context = passes && context_needs_layer(run->context, layer);
        if (is_context || layer == own)
            query_stream(text_printf("INSERT INTO %s SELECT %s, %d, %s FROM %s t WHERE %s OR %s",
                                     qualified_name(depot, "pg3d_rows"), id, (int)(layer - run->layers.items),
                                     source_copy_columns(layer->source), source_rows(layer->source),
                                     layer == own ? wanted : "false",
                                     is_context ? inputs_area_filter(job->inputs, layer, &area) : "false"),
                         NULL, NULL);
    }
    query_write(text_printf("INSERT INTO %s VALUES ($1::bigint, $2::jsonb || $3::jsonb)",
                            qualified_name(depot, "pg3d_parcels")),
                id, JsonbToCString(NULL, &tile->root, 0),
                json_spelt(JSON_OBJECT_OF({"known", json_from_plan(known)})));
}

JsonbValue parcels_plan(Job *job, const char *generation)
{
    const Run *run = job->run;
    const char *project = run->settings.project, *depot = depot_of(project, generation);
    query_write("SELECT pg3d_core.create_depot($1, $2)", project, generation);
    copy_ground(run, depot);
    CommandCounterIncrement();
    PushCopiedSnapshot(GetActiveSnapshot());
    UpdateActiveSnapshotCommandId();
    Answer tiles =
        query_read(text_printf("SELECT to_jsonb(t.*) FROM %s t WHERE x IS NOT NULL ORDER BY first_id",
                               qualified_name(project, text_printf("%s_tiles", generation))),
                   NULL);
    Arena *scratch = arena_child(current_arena);
    each_item (layer, run->layers)
        (void)inputs_filter(job->inputs, layer); /* which keeps its answer */
    for (int i = 0; i < tiles.rows; i++) {
        Arena *outer = arena_switch(scratch);
        pack_parcel(job, depot,
                    DatumGetJsonbP(DirectFunctionCall1(jsonb_in, CStringGetDatum(tiles.cells[i]))));
        arena_switch(outer);
        arena_reset(scratch);
        progress_show(job->progress, "distributing", i, 0);
    }
    PopActiveSnapshot();
    JsonItems sources = {0};
    each_item (layer, run->layers)
        seq_push(sources, source_json(layer->source));
    query_write("SELECT pg3d_core.spread_depot($1, $2)", project, generation);
    return json_from_items(sources);
}

/* The coordinator's side. */

typedef struct Arrivals {
    Job *job;
    Arena *scratch;
    int outcomes;
    bool moved;
} Arrivals;

static void take_outcome(Arrivals *arrivals, const char *text)
{
    Jsonb *outcome = DatumGetJsonbP(DirectFunctionCall1(jsonb_in, CStringGetDatum(text)));
    state_add(arrivals->job, outcome);
    arrivals->job->left_over += json_member_integer(outcome, "left_over");
    arrivals->moved |= text_equal(json_member_text(outcome, "moved"), "true");
    arrivals->outcomes++;
}

static void take_records(TupleTableSlot *row, void *data)
{
    Arrivals *arrivals = data;
    Arena *outer = arena_switch(arrivals->scratch);
    const bytea *sent = DatumGetByteaPP(checked_value(row, 0, BYTEAOID));
    Bytes records = {duplicate(VARDATA_ANY(sent), VARSIZE_ANY_EXHDR(sent), 1), VARSIZE_ANY_EXHDR(sent)};
    each_record (header, &records)
        if (header->type < TABLE_COUNT)
            store_add(arrivals->job->store, header);
        else if (header->type == RECORD_OUTCOME)
            take_outcome(arrivals, (const char *)(header + 1));
    store_flush(arrivals->job->store);
    arena_switch(outer);
    arena_reset(arrivals->scratch);
}

bool parcels_derive(const Generation *generation, const JsonbValue *tiles, bool *moved)
{
    Job *job = generation->job;
    const char *project = job->run->settings.project;
    Bytes ids = {0};
    for (int i = 0; i < json_length(tiles); i++) {
        Jsonb *tile = JsonbValueToJsonb((JsonbValue *)json_item(tiles, i));
        if (!json_member(tile, "x"))
            return false;
        bytes_printf(&ids, "%s%lld", i ? "," : "", (long long)json_member_integer(tile, "first_id"));
    }
    Arrivals arrivals = {job, arena_child(current_arena)};
    job->store = store_open(project, generation->name, FILL_APPEND, job->run->srid);
    query_stream(text_printf("SELECT pg3d_core.derive_parcel(%s, %s, parcel) FROM %s "
                             "WHERE tile OPERATOR(pg_catalog.=) ANY ('{%s}'::pg_catalog.int8[])",
                             quote_literal_cstr(project),
                             quote_literal_cstr(JsonbToCString(NULL, &generation->record->root, 0)),
                             qualified_name(depot_of(project, generation->name), "pg3d_parcels"),
                             bytes_text(&ids)),
                 take_records, &arrivals);
    store_finish(job->store);
    if (arrivals.outcomes != json_length(tiles))
        raise_with_hint(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE, "Start again, with replace => true.",
                        "some parcels of generation \"%s\" are missing", generation->name);
    *moved = arrivals.moved;
    return true;
}

/* A node's side. */

static void send_records(const Bytes *records, void *rows)
{
    bytea *value = palloc(VARHDRSZ + records->size);
    SET_VARSIZE(value, VARHDRSZ + records->size);
    memcpy(VARDATA(value), records->data, records->size);
    const ReturnSetInfo *result = rows;
    tuplestore_putvalues(result->setResult, result->setDesc, (Datum[]){PointerGetDatum(value)}, (bool[1]){0});
    pfree(value);
}

/* The depot stands in for the project in all but its compiled rules. */
static Job *open_parcel(const char *project, Jsonb *record, Jsonb *parcel)
{
    Jsonb *state = json_object_member(record, "state"), *arguments = json_object_member(record, "arguments");
    const char *name = json_member_text(record, "name"), *path = json_member_text(state, "search_path");
    if (!name || !path || !json_member(state, "stand_ins"))
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "this is no distributed generation's record");
    const char *depot = depot_of(project, name);
    set_here("search_path", text_printf("%s, %s", quote_identifier(depot), path));
    set_here("citus.allow_nested_distributed_execution", "on");
    Settings settings = settings_of_json(depot, arguments);
    settings.rules_project = project;
    settings.stand_ins = json_member(state, "stand_ins");
    settings.workers = 0; /* Citus already runs a connection for each shard */
    Run *run = run_open(settings);
    run_add_layers(run);
    if (!text_equal(json_member_text(state, "rules"), fingerprints_of_rules(run)))
        raise_with_hint(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                        "Install the same pg3d on every node, and run pg3d_recompile on the project.",
                        "a node has other rules, or another version of pg3d, than the coordinator");
    run_set_srid(run, (int)json_number(json_member(record, "srid")));
    run->srid_chosen = text_equal(json_member_text(record, "srid_chosen"), "true");
    context_open(run);
    each_item (layer, run->layers)
        source_use_copy(
            layer->source,
            text_printf("(SELECT key, fields, geom::%s.geometry FROM %s WHERE tile OPERATOR(pg_catalog.=) "
                        "%lld AND layer OPERATOR(pg_catalog.=) %d OFFSET 0) parcel",
                        postgis()->schema, qualified_name(depot, "pg3d_rows"),
                        (long long)json_member_integer(parcel, "first_id"),
                        (int)(layer - run->layers.items)));
    Job *job = job_create(run, arguments, progress_begin(project, name));
    state_restore_plan(job, state);
    state_add(job, record);
    for (Reach *reach = job->tally.reach; reach < job->tally.reach + COUNT_OF(job->tally.reach); reach++)
        *reach = reach_thinned(*reach, 1); /* or each parcel would count all the earlier ones again */
    job->has_strangers = true;
    job->known = json_plan(json_member(parcel, "known"));
    return job;
}

/* (project, record, parcel) to runs of records, of which the last is its outcome */
SQL_FUNCTION(pg3d_derive_parcel)
{
    ReturnSetInfo *rows = begin_rows(fcinfo);
    Jsonb *parcel = PG_GETARG_JSONB_P(2);
    Job *job = open_parcel(text_of_datum(PG_GETARG_DATUM(0)), PG_GETARG_JSONB_P(1), parcel);
    job->away = &(Outbox){current_arena, {0}, send_records, rows};
    bool moved = tile_want(job, parcel);
    job_run(job);
    const char *outcome = JsonbToCString(NULL, &state_of_tiles(job, moved)->root, 0);
    outbox_put(job->away, RECORD_OUTCOME, outcome, strlen(outcome) + 1);
    outbox_flush(job->away, true);
    return 0;
}
