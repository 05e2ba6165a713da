/* Features' attributes, as EXT_structural_metadata has them. */
#include "formats/gltf/gltf.h"

#include <ctype.h>
#include <float.h>
#include <stdlib.h>

#include "formats/text/document.h"
#include "formats/text/spelling.h"

enum { NO_FLAG = 255 }; /* stands for NULL */

/* An id must be an identifier, so any other character becomes an underscore: `roof:shape` is `roof_shape`. */
static const char *plain_id(const char *name)
{
    Bytes id = {0};
    bytes_put(&id, "_", *name <= '9' && (*name >= '0' || !*name));
    for (const unsigned char *at = (const unsigned char *)name; *at; at++)
        if (*at < 0x80 || *at >= 0xc0) /* once for each character of UTF-8 */
            bytes_u8(&id, *at < 0x80 && isalnum(*at) ? *at : '_');
    return bytes_text(&id);
}

/* A name that is an identifier keeps it. Others that clash get their place among the fields after it. */
static const char **property_ids(const Scene *scene)
{
    const char **ids = NEW_ZEROED(const char *, scene->fields.count);
    Dictionary taken = {0};
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < scene->fields.count; i++) {
            const char *name = scene->fields.items[i].name, *id = plain_id(name);
            if (text_equal(id, name) == (pass == 1))
                continue;
            while (dictionary_get(&taken, id))
                id = text_printf("%s_%d", id, i);
            dictionary_set(&taken, ids[i] = id, ids);
        }
    return ids;
}

/* CesiumJS never finds an INT64 equal to its noData, so one that can be NULL goes as what holds it exactly.
 */
static PropertyType stored_type(const Property *field)
{
    return field->type != PROPERTY_INT64 || !field->nullable ? field->type
           : field->huge                                     ? PROPERTY_TEXT
                                                             : PROPERTY_FLOAT;
}

static json_t *property_class(const Property *field)
{
    static const char *const components[] = {[PROPERTY_TEXT] = NULL,
                                             [PROPERTY_INT32] = "INT32",
                                             [PROPERTY_INT64] = "INT64",
                                             [PROPERTY_FLOAT] = "FLOAT64",
                                             [PROPERTY_BOOLEAN] = "UINT8"};
    PropertyType type = stored_type(field);
    json_t *absent = type == PROPERTY_TEXT ? document_pack("s", "")
                                           : document_number(type == PROPERTY_FLOAT   ? -DBL_MAX
                                                             : type == PROPERTY_INT32 ? INT32_MIN
                                                                                      : NO_FLAG);
    return document_pack("{ss ss ss* sO*}", "name", field->name, "type",
                         components[type] ? "SCALAR" : "STRING", "componentType", components[type], "noData",
                         field->nullable ? absent : NULL);
}

const char *gltf_schema(const Scene *scene)
{
    json_t *properties = document_pack("{}");
    const char **ids = property_ids(scene);
    for (int i = 0; i < scene->fields.count; i++) {
        const Property *field = &scene->fields.items[i];
        json_t *property = property_class(field);
        if (!text_equal(ids[i], field->name)) /* CesiumJS's styles find it by this too */
            document_set(property, "semantic", document_pack("s", field->name));
        document_set(properties, ids[i], property);
    }
    return document_text(
        document_pack("{ss s{s{sO}}}", "id", "pg3d", "classes", "feature", "properties", properties));
}

static void put_value(Bytes *out, const Property *field, const char *text)
{
    bool truth = text && *text == 't';
    switch (stored_type(field)) {
    case PROPERTY_TEXT: bytes_puts(out, text ? text : ""); break;
    case PROPERTY_INT32: bytes_u32(out, text ? strtol(text, NULL, 10) : INT32_MIN); break;
    case PROPERTY_INT64: bytes_put(out, &(int64_t){text ? strtoll(text, NULL, 10) : 0}, 8); break;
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
    const char **ids = property_ids(gltf->scene);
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
        bytes_printf(&properties, "%s\"%s\":{\"values\":%d", properties.size ? "," : "", ids[column],
                     gltf_add_view(gltf, values.data, values.size));
        if (stored_type(field) == PROPERTY_TEXT)
            bytes_printf(&properties, ",\"stringOffsets\":%d",
                         gltf_add_view(gltf, offsets, (batch->features.count + 1) * sizeof *offsets));
        bytes_u8(&properties, '}');
    }
    gltf_use(gltf, "EXT_structural_metadata");
    return gltf_add(gltf, GLTF_TABLES, "{\"class\":\"feature\",\"count\":%d,\"properties\":{%s}}",
                    batch->features.count, bytes_text(&properties));
}
