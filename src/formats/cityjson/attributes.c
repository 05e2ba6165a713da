#include "formats/cityjson/attributes.h"

/* Of two members of one name the first stands. */
static void add_members(Bytes *json, Dictionary *names, Span object, const Dictionary *only,
                        const Dictionary *never, bool nulls)
{
    each_member (name, value, object, "attributes") {
        const char *text = span_text(name);
        if (dictionary_get(names, text) || (only && !dictionary_get(only, text)) ||
            (never && dictionary_get(never, text)) || (!nulls && span_is_null(value)))
            continue;
        dictionary_set(names, text, json);
        bytes_u8(json, json->size ? ',' : '{');
        bytes_put(json, name.at, value.end - name.at);
    }
}

static Span span_of(const char *text)
{
    return text ? (Span){text, text + strlen(text)} : (Span){0};
}

Attributes attributes_of(const Page *page, const Feature *feature)
{
    Scene shown = *page->scene;
    shown.fields.count -= page->delivery->any;
    Attributes attributes = {span_of(feature_json(&shown, feature))};
    Span objects;
    SPAN_MEMBERS(span_of(page->delivery->any ? feature->values[shown.fields.count] : NULL), "attributes",
                 {"row", &attributes.row}, {"objects", &objects});
    each_member (id, reports, objects, "reports")
        dictionary_set(&attributes.reports, span_text(id), COPY(Span, &reports, 1));
    return attributes;
}

const char *attributes_json(const Page *page, const Attributes *attributes, const GatheredObject *object,
                            bool is_child)
{
    const Delivery *delivery = page->delivery;
    if (!delivery->any)
        return is_child ? NULL : attributes->fields.at;
    Bytes json = {0};
    Dictionary names = {0};
    const Dictionary *only = delivery->all ? NULL : &delivery->wanted;
    const Span *reports =
        object->parent ? dictionary_get(&attributes->reports, scene_text(page->scene, object->object.id))
                       : NULL;
    if (reports)
        add_members(&json, &names, *reports, only, NULL, true);
    if (!is_child) {
        add_members(&json, &names, attributes->fields, NULL, object->parent ? &delivery->reports : NULL,
                    !delivery->all);
        add_members(&json, &names, attributes->row, only, NULL, true);
    }
    bytes_puts(&json, json.size ? "}" : "{}");
    return bytes_text(&json);
}
