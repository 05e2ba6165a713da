/*
 * A ledger has an entry for each layer and key. Features take their hashes from its balance and source rows
 * add theirs, so it is zero unless something changed, however many rows share the key.
 */
#include "server/refresh/changes.h"

#include "catalog/pg_type.h"
#include "utils/geo_decls.h"
#include "utils/lsyscache.h"

#include "base/hash.h"
#include "server/refresh/outside_rows.h"
#include "server/pg/query.h"

/* More keys than this are not worth listing in a query. */
enum { MOST_LISTED = 100000 };

typedef struct Entry {
    uint64 name, balance;
    bool was, is, due; /* it has features; it has source rows; it is to be derived again */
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
    Bounds place, searched;
} Member;

typedef struct Audit {
    const Generation *generation;
    Job *job;
    Changes changes;
    Arena *scratch;
    const Layer *layer;   /* being read */
    int64 open;           /* how many balances are not zero */
    SEQ(Member) suspects; /* source rows that left their balance open */
    Boxes disturbed;      /* where published shapes may differ */
    const BoxTree *cause; /* likewise, one step earlier */
    ledger_hash *reached; /* a set of rows */
    void (*visit)(struct Audit *audit, const Member *feature);
    Ids ids;
} Audit;

static uint64 name_of(const Layer *layer, const char *key)
{
    return mix_text(mix_text(0, layer->name), key);
}

static Entry *entry_of(const Audit *audit, const Member *item)
{
    bool found = false;
    Entry *entry = ledger_insert(audit->changes.ledger, name_of(item->layer, item->key), &found);
    if (!found)
        entry->balance = entry->was = entry->is = entry->due = 0;
    return entry;
}

static const char *array_literal(const Names *texts)
{
    Bytes array = {0};
    bytes_u8(&array, '{');
    each_item (text, *texts) {
        bytes_puts(&array, text == texts->items ? "\"" : ",\"");
        for (const char *c = *text; *c; c++) {
            if (*c == '"' || *c == '\\')
                bytes_u8(&array, '\\');
            bytes_u8(&array, *c);
        }
        bytes_u8(&array, '"');
    }
    bytes_u8(&array, '}');
    return quote_literal_cstr(bytes_text(&array));
}

static const char *is_among(const char *value, const Names *keys, const char *type)
{
    return keys ? text_printf("%s OPERATOR(pg_catalog.=) ANY (%s::pg_catalog.%s[])", value,
                              array_literal(keys), type)
                : "true";
}

static bool are_integers(const Names *keys)
{
    each_item (key, *keys) {
        const char *digits = *key + (**key == '-');
        if (!*digits || strlen(digits) > 18 || digits[strspn(digits, "0123456789")])
            return false;
    }
    return true;
}

static bool are_uuids(const Names *keys)
{
    each_item (key, *keys)
        for (int i = 0; i <= 36; i++)
            if (i == 36                                   ? (*key)[i] != 0
                : i == 8 || i == 13 || i == 18 || i == 23 ? (*key)[i] != '-'
                                                          : !isxdigit((unsigned char)(*key)[i]))
                return false;
    return true;
}

/* In the column's own type where that is possible, so that its index serves. A NULL in it is keyed by a hash.
 */
static const char *key_filter(const Source *source, const Names *keys)
{
    const char *filter = is_among(text_printf("(%s)", source->key), keys, "text");
    if (!keys || !source->key_column)
        return filter;
    Oid type = getBaseType(get_atttype(source->relation, get_attnum(source->relation, source->key_column)));
    const char *as = type == TEXTOID || type == VARCHAROID                                           ? "text"
                     : (type == INT2OID || type == INT4OID || type == INT8OID) && are_integers(keys) ? "int8"
                     : type == UUIDOID && are_uuids(keys)                                            ? "uuid"
                                                                                                     : NULL;
    const char *column = text_printf("t.%s", quote_identifier(source->key_column));
    return as ? text_printf("(%s OR %s IS NULL) AND %s", is_among(column, keys, as), column, filter) : filter;
}

static Bounds plan_of_box(const TupleTableSlot *row, int column)
{
    if (row->tts_isnull[column])
        return NO_BOUNDS;
    const BOX *box = DatumGetBoxP(checked_value(row, column, BOXOID));
    return bounds_in_plan((Bounds){{box->low.x, box->low.y, 0}, {box->high.x, box->high.y, 0}});
}

static void take_feature(TupleTableSlot *row, void *data)
{
    Audit *audit = data;
    if (memchr(row->tts_isnull, true, 4))
        return;
    const char *name = TextDatumGetCString(checked_value(row, 0, InvalidOid));
    each_item (layer, audit->job->run->layers)
        if (strcmp(layer->name, name) == 0)
            audit->visit(audit,
                         &(Member){layer, TextDatumGetCString(checked_value(row, 1, InvalidOid)),
                                   DatumGetInt64(row->tts_values[2]), DatumGetUInt64(row->tts_values[3]),
                                   plan_of_box(row, 4), plan_of_box(row, 5)});
}

static void each_feature(Audit *audit, const char *filter, void (*visit)(Audit *, const Member *))
{
    const char *table = text_printf("%s_features", audit->generation->name);
    audit->visit = visit;
    query_stream(
        text_printf("SELECT layer::pg_catalog.text, source_id::pg_catalog.text, id::pg_catalog.int8, "
                    "hash::pg_catalog.int8, place::pg_catalog.box, searched::pg_catalog.box FROM %s WHERE %s",
                    qualified_name(audit->job->run->settings.project, table), filter),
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
    Member item = {audit->layer, row.origin.key, .hash = mix(0, row_hash(&row)), .place = NO_BOUNDS};
    arena_reset(audit->scratch);

    const Entry *known = ledger_lookup(audit->changes.ledger, name_of(item.layer, item.key));
    bool settles = known && known->balance + item.hash == 0, outside = false;
    if (!settles && (run->context || run->boundary || item.layer->source->boundary))
        item.place = inputs_locate(audit->job->inputs, item.layer, packed, &outside);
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
    bool *due = &audit->changes.layers[layer - audit->job->run->layers.items];
    if (!*due && !layer->by_row && input_of(audit->job->inputs, layer)->is_context)
        seq_push(audit->disturbed, EVERYWHERE);
    *due = true;
}

static void make_due(Audit *audit, const Member *item, Entry *entry)
{
    make_layer_due(audit, item->layer);
    if (item->layer->by_row && input_of(audit->job->inputs, item->layer)->is_context &&
        !bounds_empty(item->place))
        seq_push(audit->disturbed, bounds_in_plan(bounds_grown(item->place, audit->job->tally.drift)));
    if (!entry->due)
        seq_push(audit->changes.keys, text_printf("%s", item->key));
    entry->due = true;
}

static void note_if_changed(Audit *audit, const Member *item)
{
    Entry *entry = entry_of(audit, item);
    if (entry->balance == 0)
        return;
    Changes *changes = &audit->changes;
    *(!entry->was ? &changes->added : !entry->is ? &changes->deleted : &changes->changed) += !entry->due;
    make_due(audit, item, entry);
}

static void compare(Audit *audit, const Names *keys)
{
    Job *job = audit->job;
    const char *listed = is_among("source_id", keys, "text");
    each_feature(audit, listed, debit_feature);
    each_item (layer, job->run->layers) {
        audit->layer = layer;
        source_scan(layer->source,
                    text_printf("%s AND %s AND %s", inputs_filter(job->inputs, layer),
                                share_filter(job, layer), key_filter(layer->source, keys)),
                    credit_row, audit);
    }
    each_item (suspect, audit->suspects)
        note_if_changed(audit, suspect);
    if (audit->open)
        each_feature(audit, listed, note_if_changed);
}

/* Whether the change reaches a row for the first time. Those that share a key are reached one by one. */
static bool reaches(const Audit *audit, int64 row, Bounds searched)
{
    bool found = !boxes_meet(audit->cause, searched);
    if (!found)
        ledger_insert(audit->reached, mix(0, row), &found);
    return !found;
}

static void note_if_affected(Audit *audit, const Member *feature)
{
    if (reaches(audit, feature->id, feature->searched))
        make_due(audit, feature, entry_of(audit, feature));
}

/* Rows outside the boundary have no record of their searches, so each may have gone as far as any. */
static void spread_outside(Audit *audit, const Boxes *rows)
{
    const Job *job = audit->job;
    for (int i = 0; i < rows->count; i++)
        if (reaches(audit, -1 - i, bounds_grown(rows->items[i], job->tally.reach[1].most)))
            seq_push(audit->disturbed, bounds_in_plan(bounds_grown(rows->items[i], job_drift(job))));
}

/* A row's queries in one pass see only what earlier passes published, so a change goes one step for each. */
static void spread(Audit *audit, const Boxes *outside_rows)
{
    audit->reached = ledger_create(CurrentMemoryContext, 64, NULL);
    for (int step = 0; step < audit->job->tally.passes && audit->disturbed.count; step++) {
        BoxTree cause = box_tree_build(audit->disturbed.items, audit->disturbed.count, false);
        Area area = area_of(audit->disturbed, 0);
        Boxes coarse = area_coarsely(&area, 64);
        Bytes filter = {0};
        each_item (box, coarse)
            bytes_printf(&filter,
                         "%ssearched OPERATOR(pg_catalog.&&) '(%.17g,%.17g),(%.17g,%.17g)'::pg_catalog.box",
                         filter.size ? " OR " : "", box->low.x, box->low.y, box->high.x, box->high.y);
        audit->cause = &cause;
        audit->disturbed = (Boxes){0};
        each_feature(audit, bytes_text(&filter), note_if_affected);
        spread_outside(audit, outside_rows);
    }
}

static bool has_whole_context(const Job *job)
{
    each_item (layer, job->run->layers)
        if (!layer->by_row && input_of(job->inputs, layer)->is_context)
            return true;
    return false;
}

static Changes audit_rows(const Generation *generation, const Names *keys, const OutsideChanges *outside,
                          Boxes causes)
{
    Job *job = generation->job;
    Audit audit = {generation, job, .scratch = arena_child(current_arena)};
    audit.changes.layers = NEW_ZEROED(bool, job->run->layers.count);
    audit.changes.ledger = ledger_create(CurrentMemoryContext, 1024, NULL);
    compare(&audit, keys);
    each_item (place, outside->places)
        seq_push(audit.disturbed, bounds_in_plan(bounds_grown(*place, job_drift(job))));
    each_item (place, causes)
        seq_push(audit.disturbed, bounds_in_plan(bounds_grown(*place, job->tally.drift)));
    each_item (layer, job->run->layers)
        if (outside->whole_layers && !layer->by_row)
            make_layer_due(&audit, layer);
    audit.changes.causes = audit.disturbed;
    if (job->run->boundary && job->tally.passes > 1 && has_whole_context(job) && audit.disturbed.count)
        audit.changes.unknown = "the change may be passed on by rows outside the boundary";
    else
        spread(&audit, &outside->rows);
    return audit.changes;
}

Changes changes_find(const Generation *generation, const Names *keys, Boxes causes)
{
    OutsideChanges outside = outside_rows_changes(generation->job, json_member(generation->state, "census"));
    Changes changes = audit_rows(generation, keys, &outside, causes);
    /* A neighbour is read anew, so if it too has changed, though not listed, that change must spread as well.
     */
    for (int64 compared = changes.added + changes.changed + changes.deleted;
         keys && !changes.unknown && changes.keys.count > compared;) {
        Names due = changes.keys;
        compared = due.count;
        changes = audit_rows(generation, &due, &outside, causes);
    }
    return changes;
}

static const Names *listable(const Changes *changes)
{
    return changes->keys.count <= MOST_LISTED ? &changes->keys : NULL;
}

static bool is_due(const Changes *changes, const Layer *layer, const char *key)
{
    const Entry *entry = ledger_lookup(changes->ledger, name_of(layer, key));
    return entry && entry->due;
}

static void collect_if_due(Audit *audit, const Member *feature)
{
    if (feature->layer->by_row && is_due(&audit->changes, feature->layer, feature->key))
        seq_push(audit->ids, feature->id);
}

Ids changes_features(const Generation *generation, const Changes *changes)
{
    Audit audit = {generation, generation->job, *changes};
    each_feature(&audit, is_among("source_id", listable(changes), "text"), collect_if_due);
    return audit.ids;
}

static bool accept_if_due(const Bytes *packed, void *data)
{
    const Audit *audit = data;
    Arena *outer = arena_switch(audit->scratch);
    Row row =
        row_unpack(&(Reader){packed->data, packed->data + packed->size, "row"}, audit->layer->source, false);
    arena_switch(outer);
    arena_reset(audit->scratch);
    return is_due(&audit->changes, audit->layer, row.origin.key);
}

Selection changes_selection(const Generation *generation, const Changes *changes, const Layer *layer)
{
    Audit audit = {generation, generation->job, *changes, arena_child(current_arena), layer};
    return (Selection){text_printf("%s AND %s", share_filter(generation->job, layer),
                                   key_filter(layer->source, listable(changes))),
                       accept_if_due, COPY(Audit, &audit, 1)};
}
