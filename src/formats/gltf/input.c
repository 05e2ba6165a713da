#include "formats/gltf/input.h"

#include <math.h>

#include "geometry/vec.h"

enum { MAX_EXPANDED_BYTES = 256 << 20 };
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
    return (GltfInput){root,
                       binary.at,
                       binary.end - binary.at,
                       NEW_ZEROED(Reader, json_array_size(json_object_get(root, "buffers"))),
                       NEW_ZEROED(GltfRows, json_array_size(json_object_get(root, "accessors"))),
                       NEW(size_t)};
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

/* Base64, as RFC 2397 has it. */
static Reader data_of_uri(const json_t *uri)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const char *text = json_is_string(uri) ? json_string_value(uri) : "";
    const char *at = strncmp(text, "data:", 5) == 0 ? strstr(text, ";base64,") : NULL;
    if (!at)
        refuse(FAULT_VALUE,
               "the model refers to the file \"%s\"; `pg3d load` takes that in, or else embed it",
               strlen(text) < 200 ? text : "...");
    Bytes data = {0};
    bytes_reserve(&data, strlen(at));
    uint32_t bits = 0, held = 0;
    for (at += strlen(";base64,"); *at && *at != '='; at++) {
        const char *digit = strchr(digits, *at);
        if (!digit)
            gltf_refuse("a data: URI is not base64");
        bits = bits << 6 | (digit - digits);
        if ((held += 6) >= 8)
            bytes_u8(&data, bits >> (held -= 8));
    }
    return (Reader){data.data, data.data + data.size, "model"};
}

Reader gltf_view(const GltfInput *input, const json_t *index)
{
    if (!index)
        gltf_refuse("an image or accessor has no data");
    const json_t *view = gltf_item(input, "bufferViews", index), *number = json_object_get(view, "buffer");
    const json_t *uri = json_object_get(gltf_item(input, "buffers", number), "uri");
    Reader *buffer = &input->buffers[whole(number)];
    if (!buffer->at)
        *buffer = uri ? data_of_uri(uri) : (Reader){input->binary, input->binary + input->binary_size};
    size_t offset = whole(json_object_get(view, "byteOffset")),
           size = whole(json_object_get(view, "byteLength"));
    if (offset + size > (size_t)(buffer->end - buffer->at))
        gltf_refuse("a buffer view ends after its buffer");
    return (Reader){buffer->at + offset, buffer->at + offset + size, "model"};
}

Reader gltf_image(const GltfInput *input, const json_t *index)
{
    const json_t *image = gltf_item(input, "images", index), *uri = json_object_get(image, "uri");
    return uri ? data_of_uri(uri) : gltf_view(input, json_object_get(image, "bufferView"));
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

/* Finds the rows that `holder` has in a buffer view. */
static GltfRows rows_in_view(const GltfInput *input, const json_t *holder, GltfRows rows)
{
    const json_t *index = json_object_get(holder, "bufferView");
    Reader view = gltf_view(input, index);
    size_t row_size = rows.width * component_size(rows.component);
    size_t stride = whole(json_object_get(gltf_item(input, "bufferViews", index), "byteStride"));
    rows.stride = stride ? stride : row_size;
    reader_take(&view, whole(json_object_get(holder, "byteOffset")));
    rows.data = reader_take(&view, (rows.count - 1) * rows.stride + row_size);
    return rows;
}

/* A copy of the rows, or zeros if they are absent, with a sparse accessor's changes. */
static GltfRows with_changes(const GltfInput *input, GltfRows rows, const json_t *sparse)
{
    enum { MAX_SPARSE_ROWS = 1 << 21 };
    size_t row_size = rows.width * component_size(rows.component);
    size_t changes = whole(json_object_get(sparse, "count"));
    if (rows.count > MAX_SPARSE_ROWS)
        refuse(FAULT_LIMIT, "a sparse accessor passes the limit of %d rows", MAX_SPARSE_ROWS);
    char *data = allocate_zeroed(rows.count, row_size);
    for (size_t i = 0; rows.data && i < rows.count; i++)
        memcpy(data + i * row_size, rows.data + i * rows.stride, row_size);
    if (changes) {
        const json_t *indices = json_object_get(sparse, "indices");
        GltfRows places = {
            .count = changes, .component = (int)whole(json_object_get(indices, "componentType")), .width = 1};
        places = rows_in_view(input, indices, places);
        GltfRows values = {.count = changes, .component = rows.component, .width = rows.width};
        values = rows_in_view(input, json_object_get(sparse, "values"), values);
        for (size_t i = 0; i < changes; i++) {
            double place = 0;
            gltf_row(&places, i, &place);
            if (place < 0 || place >= (double)rows.count)
                gltf_refuse("an index lies past the end of an accessor");
            memcpy(data + (size_t)place * row_size, values.data + i * values.stride, row_size);
        }
    }
    rows.data = data;
    rows.stride = row_size;
    return rows;
}

GltfRows gltf_rows(const GltfInput *input, const json_t *index, int width)
{
    static const char *const types[] = {[1] = "SCALAR", "VEC2", "VEC3", "VEC4", [16] = "MAT4"};
    if (!index)
        return (GltfRows){0};
    const json_t *accessor = gltf_item(input, "accessors", index);
    GltfRows *known = &input->accessors[whole(index)], rows = *known;
    if (!rows.data) {
        rows = (GltfRows){.count = whole(json_object_get(accessor, "count")),
                          .component = (int)whole(json_object_get(accessor, "componentType")),
                          .normalized = json_is_true(json_object_get(accessor, "normalized"))};
        for (int i = 0; i < COUNT_OF(types); i++)
            if (types[i] && text_equal(json_string_value(json_object_get(accessor, "type")), types[i]))
                rows.width = i;
    }
    if (rows.width < width || (rows.width > 4 && rows.width != width) || rows.count == 0)
        gltf_refuse("an accessor is empty or of the wrong type");
    if (rows.data)
        return rows;
    if (json_object_get(accessor, "bufferView"))
        rows = rows_in_view(input, accessor, rows);
    if (!rows.data || json_object_get(accessor, "sparse")) {
        rows = with_changes(input, rows, json_object_get(accessor, "sparse"));
        if ((*input->expanded += rows.count * rows.stride) > MAX_EXPANDED_BYTES)
            refuse(FAULT_LIMIT, "the model's sparse accessors pass the limit of %d MB",
                   MAX_EXPANDED_BYTES >> 20);
    }
    return *known = rows;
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

void gltf_row(const GltfRows *rows, size_t row, double *numbers)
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
