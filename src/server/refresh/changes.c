/*
 * A ledger has an entry for each layer and key. Features take their hashes from its balance and source rows
 * add theirs, so it is zero unless something changed, however many rows share the key.
 */
#include "server/refresh/changes.h"

#include "catalog/pg_type.h"

#include "base/hash.h"
#include "server/refresh/disturbance.h"
#include "server/refresh/keys.h"
#include "server/refresh/memory.h"
#include "server/refresh/outside_rows.h"
#include "server/pg/query.h"

typedef struct Entry {
    uint64 name, balance;
    bool was, is; /* it has features; it has source rows */
    int round;    /* in which it is derived again, or 0 */
    char status;
} Entry;

#define SH_PREFIX ledger
#define SH_ELEMENT_TYPE Entry
#define SH_KEY_TYPE uint64
#define SH_KEY name
#define SH_HASH_KEY(table, key) ((uint32)(key))
#define SH_EQUAL(table, a, b) ((a) == (b))
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

/* A feature, or a source row. */
typedef struct Member {
    const Layer *layer;
    const char *key;
    int64 id;
    uint64 hash;
    Field links;
} Member;

typedef struct Audit {
    Changes changes;
    const Generation *generation;
    Job *job;
    bool by_keys;
    ledger_hash *ledger;
    Arena *scratch;
    const Layer *layer;   /* being read */
    int64 open;           /* how many balances are not zero */
    SEQ(Member) suspects; /* source rows that left their balance open */
    void (*visit)(struct Audit *audit, const Member *feature);

    int round;
    SEQ(Member) due; /* one for each key, of all rounds */
    Names keys;      /* of this round */
    bool *done;      /* for each layer that is one shape */
    Boxes outside_rows;
    Disturbance disturbance; /* by this round */
    Ids ids;
    Memory *memory;
} Audit;

static uint64 name_of(const Layer *layer, const char *key)
{
    return mix_text(mix_text(0, layer->name), key);
}

static Entry *entry_of(const Audit *audit, const Member *item)
{
    bool found = false;
    Entry *entry = ledger_insert(audit->ledger, name_of(item->layer, item->key), &found);
    if (!found)
        entry->balance = entry->round = 0, entry->was = entry->is = false;
    return entry;
}

static void take_feature(TupleTableSlot *row, void *data)
{
    Audit *audit = data;
    if (memchr(row->tts_isnull, true, 4))
        return;
    const char *name = TextDatumGetCString(checked_value(row, 0, InvalidOid));
    const bytea *links = row->tts_isnull[4] ? NULL : DatumGetByteaPP(checked_value(row, 4, BYTEAOID));
    each_item (layer, audit->job->run->layers)
        if (strcmp(layer->name, name) == 0)
            audit->visit(
                audit, &(Member){layer, TextDatumGetCString(checked_value(row, 1, InvalidOid)),
                                 DatumGetInt64(row->tts_values[2]), DatumGetUInt64(row->tts_values[3]),
                                 links ? (Field){VARDATA_ANY(links), VARSIZE_ANY_EXHDR(links)} : (Field){0}});
}

static const char *features_table(const Audit *audit)
{
    return qualified_name(audit->job->run->settings.project,
                          text_printf("%s_features", audit->generation->name));
}

static void each_feature(Audit *audit, const char *filter, void (*visit)(Audit *, const Member *))
{
    audit->visit = visit;
    query_stream(
        text_printf("SELECT layer::pg_catalog.text, source_id::pg_catalog.text, id::pg_catalog.int8, "
                    "hash::pg_catalog.int8, pg3d_links FROM %s WHERE %s",
                    features_table(audit), filter),
        take_feature, audit);
}

static Entry *book(Audit *audit, const Member *item, uint64 amount)
{
    Entry *entry = entry_of(audit, item);
    audit->open += (entry->balance + amount != 0) - (entry->balance != 0);
    entry->balance += amount;
    return entry;
}

static void debit_feature(Audit *audit, const Member *feature)
{
    book(audit, feature, -mix(0, feature->hash))->was = true;
}

static void credit_row(const Bytes *packed, void *data)
{
    Audit *audit = data;
    const Run *run = audit->job->run;
    Arena *outer = arena_switch(audit->scratch);
    Row row =
        row_unpack(&(Reader){packed->data, packed->data + packed->size, "row"}, audit->layer->source, true);
    arena_switch(outer);
    Member item = {audit->layer, row.origin.key, .hash = mix(0, row_hash(&row))};
    arena_reset(audit->scratch);

    const Entry *known = ledger_lookup(audit->ledger, name_of(item.layer, item.key));
    bool settles = known && known->balance + item.hash == 0, outside = false;
    if (!settles && (run->boundary || item.layer->source->boundary))
        inputs_locate(audit->job->inputs, item.layer, packed, &outside);
    if (outside)
        return;
    book(audit, &item, item.hash)->is = true;
    if (!settles) {
        item.key = text_printf("%s", item.key);
        seq_push(audit->suspects, item);
    }
}

static void make_layer_due(Audit *audit, const Layer *layer)
{
    const Run *run = audit->job->run;
    int number = (int)(layer - run->layers.items);
    audit->changes.layers[number] |= layer->by_row || !audit->done[number];
}

static void make_due(Audit *audit, const Member *item, Entry *entry)
{
    if (entry->round)
        return;
    make_layer_due(audit, item->layer);
    entry->round = audit->round;
    seq_push(audit->due, (Member){item->layer, text_printf("%s", item->key)});
    if (item->layer->by_row)
        seq_push(audit->keys, audit->due.items[audit->due.count - 1].key);
}

static void note_if_changed(Audit *audit, const Member *item)
{
    Entry *entry = entry_of(audit, item);
    if (entry->balance == 0)
        return;
    Changes *changes = &audit->changes;
    *(!entry->was ? &changes->added : !entry->is ? &changes->deleted : &changes->changed) += !entry->round;
    make_due(audit, item, entry);
}

static void compare(Audit *audit, const Names *keys)
{
    Job *job = audit->job;
    const char *listed = keys_filter("source_id", keys, "text");
    each_feature(audit, listed, debit_feature);
    each_item (layer, job->run->layers) {
        audit->layer = layer;
        source_scan(layer->source,
                    text_printf("%s AND %s AND %s", inputs_filter(job->inputs, layer),
                                share_filter(job, layer), keys_filter_source(layer->source, keys)),
                    credit_row, audit);
    }
    each_item (suspect, audit->suspects)
        note_if_changed(audit, suspect);
    if (audit->open)
        each_feature(audit, listed, note_if_changed);
}

static void note_if_affected(Audit *audit, const Member *feature)
{
    Arena *outer = arena_switch(audit->scratch);
    bool affected =
        disturbance_meets(&audit->disturbance, links_unpack(feature->links.data, feature->links.size));
    arena_switch(outer);
    arena_reset(audit->scratch);
    if (affected)
        make_due(audit, feature, entry_of(audit, feature));
}

/* Only a refresh by keys has an index for this. Without one, many boxes would cost more than they save. */
static const char *searched_filter(const Audit *audit, Boxes boxes)
{
    Area area = area_of(boxes, 0);
    Boxes coarse = area_coarsely(&area, audit->by_keys ? 2000 : 4);
    Bytes list = {0};
    each_item (box, coarse)
        bytes_printf(&list, "%s(%.17g,%.17g),(%.17g,%.17g)", list.size ? ";" : "", box->low.x, box->low.y,
                     box->high.x, box->high.y);
    return text_printf("searched OPERATOR(pg_catalog.&&) ANY ('{%s}'::pg_catalog.box[])", bytes_text(&list));
}

/* Makes due what the disturbance reaches. What lies outside a boundary has no links, and is taken at its
 * worst. */
static void spread(Audit *audit)
{
    const Job *job = audit->job;
    Disturbance *disturbance = &audit->disturbance;
    each_item (layer, job->run->layers)
        if (job->run->boundary && !layer->by_row && disturbance->places.count &&
            context_asked_by(job->run->context, layer))
            make_layer_due(audit, layer);
    disturbance_relay(disturbance, audit->outside_rows, job->tally.passes - 1, job->tally.reach[1].most,
                      job_drift(job));
    Boxes boxes = disturbance_settle(disturbance);
    if (boxes.count)
        each_feature(audit, searched_filter(audit, boxes), note_if_affected);
    *disturbance = (Disturbance){0};
}

Changes *changes_find(const Generation *generation, const Names *keys)
{
    Job *job = generation->job;
    Audit *audit = NEW(Audit);
    *audit = (Audit){.changes.layers = NEW_ZEROED(bool, job->run->layers.count),
                     .generation = generation,
                     .job = job,
                     .by_keys = keys != NULL,
                     .ledger = ledger_create(CurrentMemoryContext, 1024, NULL),
                     .scratch = arena_child(current_arena),
                     .round = 1,
                     .done = NEW_ZEROED(bool, job->run->layers.count)};
    audit->memory = memory_create(job, features_table(audit));
    compare(audit, keys);
    OutsideChanges outside = outside_rows_changes(job, json_member(generation->state, "census"));
    audit->outside_rows = outside.rows;
    each_item (place, outside.places)
        disturbance_add(&audit->disturbance, bounds_grown(*place, job_drift(job)));
    each_item (layer, job->run->layers)
        if (outside.whole_layers && !layer->by_row)
            make_layer_due(audit, layer);
    spread(audit);
    return &audit->changes;
}

static const Names *listable(const Audit *audit)
{
    return audit->keys.count <= MOST_LISTED ? &audit->keys : NULL;
}

static bool is_due(const Audit *audit, const Layer *layer, const char *key)
{
    const Entry *entry = ledger_lookup(audit->ledger, name_of(layer, key));
    return entry && entry->round == audit->round;
}

static void add_published(LinkList *list, const Member *feature)
{
    LinkList links = links_unpack(feature->links.data, feature->links.size);
    each_item (link, links)
        if (link->published)
            seq_push(*list, *link);
}

static void note_before(Audit *audit, const Member *feature)
{
    add_published(&audit->disturbance.before, feature);
}

static void note_after(Audit *audit, const Member *feature)
{
    add_published(&audit->disturbance.after, feature);
}

static void collect_if_due(Audit *audit, const Member *feature)
{
    if (feature->layer->by_row && is_due(audit, feature->layer, feature->key)) {
        seq_push(audit->ids, feature->id);
        if (entry_of(audit, feature)->balance == 0)
            memory_keep(audit->memory, feature->layer, feature->key, feature->links);
        note_before(audit, feature);
    }
}

Ids changes_features(Changes *changes)
{
    Audit *audit = (Audit *)changes;
    const Run *run = audit->job->run;
    audit->ids = (Ids){0};
    each_feature(audit, keys_filter("source_id", listable(audit), "text"), collect_if_due);
    each_item (layer, run->layers) {
        const Input *input = input_of(audit->job->inputs, layer);
        if (layer->by_row || !changes->layers[layer - run->layers.items] || !input->is_context)
            continue;
        if (run->boundary)
            disturbance_add(&audit->disturbance, EVERYWHERE);
        else if (input->count)
            each_feature(audit, text_printf("id OPERATOR(pg_catalog.=) %lld", (long long)input->first),
                         note_before);
    }
    return audit->ids;
}

static bool accept_if_due(const Bytes *packed, void *data)
{
    const Audit *audit = data;
    Arena *outer = arena_switch(audit->scratch);
    Row row =
        row_unpack(&(Reader){packed->data, packed->data + packed->size, "row"}, audit->layer->source, false);
    arena_switch(outer);
    arena_reset(audit->scratch);
    return is_due(audit, audit->layer, row.origin.key);
}

Selection changes_selection(Changes *changes, const Layer *layer)
{
    Audit *audit = (Audit *)changes;
    audit->layer = layer;
    return (Selection){text_printf("%s AND %s", share_filter(audit->job, layer),
                                   keys_filter_source(layer->source, listable(audit))),
                       accept_if_due, audit};
}

void changes_follow(Changes *changes, int64 first_id, bool again)
{
    Audit *audit = (Audit *)changes;
    const Run *run = audit->job->run;
    for (int i = 0; i < run->layers.count; i++) {
        audit->done[i] |= changes->layers[i];
        changes->layers[i] = again && audit->done[i];
    }
    audit->round++;
    audit->keys = (Names){0};
    for (int i = 0; again && i < audit->due.count; i++) {
        entry_of(audit, &audit->due.items[i])->round = audit->round;
        seq_push(audit->keys, audit->due.items[i].key);
    }
    if (!run->context)
        return;
    each_feature(audit, text_printf("id OPERATOR(pg_catalog.>=) %lld", (long long)first_id), note_after);
    disturbance_compare(&audit->disturbance, job_drift(audit->job));
    spread(audit);
}
