#include "server/refresh/memory.h"

#include "catalog/pg_type.h"

#include "server/context/links.h"
#include "server/pg/query.h"
#include "server/refresh/keys.h"

struct Memory {
    Recall recall;
    const Run *run;
    const char *features;
    Dictionary *kept; /* for each layer */
    int kept_count;
};

/* Rows that share a key share a list. */
static void add_links(Dictionary *by_key, const char *key, Field packed)
{
    LinkList *list = dictionary_get(by_key, key), links = links_unpack(packed.data, packed.size);
    if (!list)
        dictionary_set(by_key, text_printf("%s", key), list = NEW(LinkList));
    each_item (link, links)
        if (!link->published)
            seq_push(*list, *link);
}

static void take_links(TupleTableSlot *row, void *by_key)
{
    if (memchr(row->tts_isnull, true, 2))
        return;
    const bytea *links = DatumGetByteaPP(checked_value(row, 1, BYTEAOID));
    add_links(by_key, TextDatumGetCString(checked_value(row, 0, InvalidOid)),
              (Field){VARDATA_ANY(links), VARSIZE_ANY_EXHDR(links)});
}

static Dictionary recall_links(Recall *recall, const Layer *layer, const Names *keys)
{
    const Memory *memory = (Memory *)recall;
    Dictionary by_key = {0};
    Names others = {0};
    each_item (key, *keys) {
        LinkList *kept = dictionary_get(&memory->kept[layer - memory->run->layers.items], *key);
        if (kept)
            dictionary_set(&by_key, *key, kept);
        else
            seq_push(others, *key);
    }
    if (others.count && others.count <= MOST_LISTED)
        query_stream(text_printf("SELECT source_id::pg_catalog.text, pg3d_links FROM %s "
                                 "WHERE layer OPERATOR(pg_catalog.=) %s AND %s",
                                 memory->features, quote_literal_cstr(layer->name),
                                 keys_filter("source_id", &others, "text")),
                     take_links, &by_key);
    return by_key;
}

Memory *memory_create(Job *job, const char *features)
{
    Memory *memory = NEW(Memory);
    *memory = (Memory){{recall_links}, job->run, features, NEW_ZEROED(Dictionary, job->run->layers.count)};
    job->recall = &memory->recall;
    return memory;
}

void memory_keep(Memory *memory, const Layer *layer, const char *key, Field links)
{
    if (links.data && memory->kept_count++ < MOST_LISTED)
        add_links(&memory->kept[layer - memory->run->layers.items], key, links);
}
