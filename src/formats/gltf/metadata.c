/* Features' attributes, as EXT_structural_metadata has them. */
#include "formats/gltf/gltf.h"

#include <float.h>
#include <stdlib.h>

#include "formats/text/document.h"
#include "formats/text/spelling.h"

/* What stands for NULL. Each survives being read as a JavaScript number. */
#define NO_INT64 (-9007199254740991LL)
enum { NO_FLAG = 255 };

/* A property's id must be an identifier; its name may be anything. */
static const char *property_id(const Property *field)
{
    static const char word[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    const char *name = field->name;
    if (*name > '9' && name[strspn(name, word)] == '\0')
        return name;
    char *id = text_printf("%s", safe_name(text_printf("%s ", name)));
    for (char *hyphen = NULL; (hyphen = strchr(id, '-'));)
        *hyphen = '_';
    return id;
}

static json_t *property_class(const Property *field)
{
    static const char *const components[] = {[PROPERTY_TEXT] = NULL,
                                             [PROPERTY_INT32] = "INT32",
                                             [PROPERTY_INT64] = "INT64",
                                             [PROPERTY_FLOAT] = "FLOAT64",
                                             [PROPERTY_BOOLEAN] = "UINT8"};
    if (field->type == PROPERTY_TEXT)
        return document_pack("{ss ss ss*}", "name", field->name, "type", "STRING", "noData",
                             field->nullable ? "" : NULL);
    json_t *absent = field->type == PROPERTY_FLOAT
                         ? document_number(-DBL_MAX)
                         : document_pack("I", field->type == PROPERTY_INT64   ? NO_INT64
                                              : field->type == PROPERTY_INT32 ? INT32_MIN
                                                                              : NO_FLAG);
    return document_pack("{ss ss ss sO*}", "name", field->name, "type", "SCALAR", "componentType",
                         components[field->type], "noData", field->nullable ? absent : NULL);
}

const char *gltf_schema(const Scene *scene)
{
    json_t *properties = document_pack("{}");
    each_item (field, scene->fields)
        document_set(properties, property_id(field), property_class(field));
    return document_text(
        document_pack("{ss s{s{sO}}}", "id", "pg3d", "classes", "feature", "properties", properties));
}

static void put_value(Bytes *out, const Property *field, const char *text)
{
    bool truth = text && *text == 't';
    switch (field->type) {
    case PROPERTY_TEXT: bytes_puts(out, text ? text : ""); break;
    case PROPERTY_INT32: bytes_u32(out, text ? strtol(text, NULL, 10) : INT32_MIN); break;
    case PROPERTY_INT64: bytes_put(out, &(int64_t){text ? strtoll(text, NULL, 10) : NO_INT64}, 8); break;
    case PROPERTY_FLOAT: {
        double value = 0;
        if (!text || !text_to_number(text, &value))
            value = -DBL_MAX;
        bytes_put(out, &value, sizeof value);
        break;
    }
    case PROPERTY_BOOLEAN: /* loaders.gl cannot read glTF's BOOLEAN, which also cannot be NULL */
        bytes_u8(out, text ? truth : NO_FLAG);
        break;
    }
}

int gltf_add_table(Gltf *gltf, const Batch *batch)
{
    Bytes properties = {0};
    for (int column = 0; column < gltf->scene->fields.count; column++) {
        const Property *field = &gltf->scene->fields.items[column];
        Bytes values = {0};
        uint32_t *offsets = NEW_ZEROED(uint32_t, batch->features.count + 1);
        for (int row = 0; row < batch->features.count; row++) {
            put_value(&values, field, batch->features.items[row].values[column]);
            offsets[row + 1] = values.size;
        }
        if (values.size == 0) /* a view cannot be empty, and a property that is left out reads as NULL */
            continue;
        bytes_printf(&properties, "%s\"%s\":{\"values\":%d", properties.size ? "," : "", property_id(field),
                     gltf_add_view(gltf, values.data, values.size));
        if (field->type == PROPERTY_TEXT)
            bytes_printf(&properties, ",\"stringOffsets\":%d",
                         gltf_add_view(gltf, offsets, (batch->features.count + 1) * sizeof *offsets));
        bytes_u8(&properties, '}');
    }
    gltf_use(gltf, "EXT_structural_metadata");
    return gltf_add(gltf, GLTF_TABLES, "{\"class\":\"feature\",\"count\":%d,\"properties\":{%s}}",
                    batch->features.count, bytes_text(&properties));
}
