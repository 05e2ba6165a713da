#include "formats/gltf/input.h"

#include <math.h>

#include "geometry/vec.h"

enum { GLTF_INT8 = 5120, GLTF_UINT8, GLTF_INT16, GLTF_UINT16, GLTF_UINT32 = 5125, GLTF_FLOAT };

_Noreturn void gltf_refuse(const char *why)
{
    refuse(FAULT_CORRUPT, "the model is not a usable GLB: %s", why);
}

static Reader take_chunk(Reader *in, const char *type)
{
    uint32_t size = 0;
    reader_copy(in, &size, 4);
    bool wanted = memcmp(reader_take(in, 4), type, 4) == 0;
    const char *data = reader_take(in, size);
    return (Reader){data, data + (wanted ? size : 0), in->what};
}

static void release_json(void *json)
{
    json_decref(json);
}

/* Those of materials and lights are not all read, but a model that goes without them is still whole. */
static void require_known_extensions(const json_t *root)
{
    static const char *const known[] = {"KHR_mesh_quantization", "KHR_texture_transform", "KHR_materials_",
                                        "KHR_lights_", "EXT_mesh_gpu_instancing"};
    const json_t *required = json_object_get(root, "extensionsRequired");
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        bool found = !name;
        for (int k = 0; k < COUNT_OF(known) && !found; k++)
            found = strncmp(name, known[k], strlen(known[k])) == 0;
        if (!found)
            refuse(FAULT_VALUE, "the model needs the glTF extension \"%s\"; save it without that",
                   strlen(name) < 100 ? name : "...");
    }
}

GltfInput gltf_open(const char *glb, size_t size, size_t max_json)
{
    if (size < 12 || memcmp(glb, "glTF\2\0\0\0", 8) != 0)
        gltf_refuse("it does not begin as binary glTF 2.0 does");
    Reader in = {glb + 12, glb + size, "model"};
    Reader text = take_chunk(&in, "JSON");
    Reader binary = in.end - in.at >= 8 ? take_chunk(&in, "BIN") : (Reader){glb, glb, NULL};
    if ((size_t)(text.end - text.at) > max_json)
        refuse(FAULT_LIMIT, "the model's JSON passes the limit of %zu MB", max_json >> 20);
    while (text.end > text.at && text.end[-1] == '\0') /* some writers pad with zeros, not spaces */
        text.end--;
    json_error_t error;
    json_t *root = json_loadb(text.at, text.end - text.at, JSON_DECODE_INT_AS_REAL, &error);
    if (!root)
        gltf_refuse(text_printf("its JSON is broken at byte %d", error.position));
    require_known_extensions(arena_own(root, release_json));
    return (GltfInput){root, binary.at, binary.end - binary.at};
}

/* A count, offset or index. An absent one is 0. */
static size_t whole(const json_t *value)
{
    double number = json_number_value(value);
    if ((value && !json_is_number(value)) || number < 0 || number > INT32_MAX || number != floor(number))
        gltf_refuse("a count or index is not a whole number");
    return (size_t)number;
}

const json_t *gltf_item(const GltfInput *input, const char *list, const json_t *index)
{
    const json_t *item = json_array_get(json_object_get(input->root, list), whole(index));
    if (!json_is_object(item))
        gltf_refuse(text_printf("its \"%s\" have no item %zu", list, whole(index)));
    return item;
}

double gltf_number(const json_t *object, const char *key, double fallback)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : fallback;
}

void gltf_numbers(const json_t *object, const char *key, double *numbers, size_t count)
{
    const json_t *array = json_object_get(object, key);
    if (array && json_array_size(array) != count)
        gltf_refuse(text_printf("a \"%s\" is not %zu numbers", key, count));
    for (size_t i = 0; array && i < count; i++)
        numbers[i] = json_number_value(json_array_get(array, i));
}

Reader gltf_view(const GltfInput *input, const json_t *index)
{
    const json_t *view = index ? gltf_item(input, "bufferViews", index) : NULL;
    if (!view || json_object_get(gltf_item(input, "buffers", json_object_get(view, "buffer")), "uri"))
        gltf_refuse("it refers to data outside itself; save it with buffers and images embedded");
    size_t offset = whole(json_object_get(view, "byteOffset")),
           size = whole(json_object_get(view, "byteLength"));
    if (offset + size > input->binary_size)
        gltf_refuse("a buffer view ends after its buffer");
    return (Reader){input->binary + offset, input->binary + offset + size, "model"};
}

static size_t component_size(int component)
{
    switch (component) {
    case GLTF_INT8:
    case GLTF_UINT8: return 1;
    case GLTF_INT16:
    case GLTF_UINT16: return 2;
    case GLTF_UINT32:
    case GLTF_FLOAT: return 4;
    default: gltf_refuse("an accessor has an unknown component type");
    }
}

GltfRows gltf_rows(const GltfInput *input, const json_t *index, int width)
{
    static const char *const types[] = {"SCALAR", "VEC2", "VEC3", "VEC4"};
    if (!index)
        return (GltfRows){0};
    const json_t *accessor = gltf_item(input, "accessors", index);
    const json_t *view_index = json_object_get(accessor, "bufferView");
    if (json_object_get(accessor, "sparse") || !view_index)
        gltf_refuse("it has a sparse accessor; save it without those");
    GltfRows rows = {.count = whole(json_object_get(accessor, "count")),
                     .component = (int)whole(json_object_get(accessor, "componentType")),
                     .normalized = json_is_true(json_object_get(accessor, "normalized"))};
    for (int i = 0; i < COUNT_OF(types); i++)
        if (text_equal(json_string_value(json_object_get(accessor, "type")), types[i]))
            rows.width = i + 1;
    if (rows.width < width || rows.count == 0)
        gltf_refuse("an accessor is empty or of the wrong type");

    size_t row_size = rows.width * component_size(rows.component);
    size_t stride = whole(json_object_get(gltf_item(input, "bufferViews", view_index), "byteStride"));
    rows.stride = stride ? stride : row_size;
    Reader view = gltf_view(input, view_index);
    reader_take(&view, whole(json_object_get(accessor, "byteOffset")));
    rows.data = reader_take(&view, (rows.count - 1) * rows.stride + row_size);
    return rows;
}

static double read_component(const GltfRows *rows, const char *at)
{
    union {
        int8_t int8;
        uint8_t uint8;
        int16_t int16;
        uint16_t uint16;
        uint32_t uint32;
        float real;
    } value = {.uint32 = 0};
    memcpy(&value, at, component_size(rows->component));
    switch (rows->component) {
    case GLTF_INT8: return rows->normalized ? greater(value.int8 / 127.0, -1) : value.int8;
    case GLTF_UINT8: return rows->normalized ? value.uint8 / 255.0 : value.uint8;
    case GLTF_INT16: return rows->normalized ? greater(value.int16 / 32767.0, -1) : value.int16;
    case GLTF_UINT16: return rows->normalized ? value.uint16 / 65535.0 : value.uint16;
    case GLTF_UINT32: return value.uint32;
    default: return value.real;
    }
}

void gltf_row(const GltfRows *rows, size_t row, double numbers[4])
{
    if (rows->data && row >= rows->count)
        gltf_refuse("an index lies past the end of an accessor");
    for (int i = 0; i < rows->width; i++) {
        numbers[i] =
            read_component(rows, rows->data + row * rows->stride + i * component_size(rows->component));
        if (!isfinite(numbers[i]))
            gltf_refuse("it holds a number that is not finite");
    }
}
