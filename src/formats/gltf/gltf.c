#include "formats/gltf/gltf.h"

#include <inttypes.h>
#include <meshoptimizer.h>

#include "formats/text/spelling.h"

#define MAX_GLB_BYTES ((uint64_t)UINT32_MAX)

enum { GL_ARRAY_BUFFER = 34962, GL_ELEMENT_ARRAY_BUFFER = 34963 };

Gltf gltf_begin(const Scene *scene, Output *scratch)
{
    Gltf gltf = {.scene = scene, .binary = stream_begin(scratch)};
    for (int i = 0; i < GLTF_LISTS; i++)
        gltf.lists[i] = stream_begin(scratch);
    return gltf;
}

static void require_fits(uint64_t size)
{
    if (size > MAX_GLB_BYTES)
        refuse(FAULT_LIMIT, "a GLB file cannot pass 4 GB; export '3dtiles', pass compress => true, or export "
                            "a part with layers or boundary");
}

static uint64_t size_so_far(const Gltf *gltf)
{
    uint64_t size = gltf->binary.size;
    for (int i = 0; i < GLTF_LISTS; i++)
        size += gltf->lists[i].size;
    return size;
}

int gltf_add(Gltf *gltf, GltfList list, const char *format, ...)
{
    require_fits(size_so_far(gltf));
    Bytes item = {0};
    va_list arguments;
    va_start(arguments, format);
    bytes_vprintf(&item, format, arguments);
    va_end(arguments);
    return stream_item(&gltf->lists[list], &item);
}

/* Returns the members that find the bytes. */
static const char *store(Gltf *gltf, const void *data, size_t size)
{
    const char *place =
        text_printf("\"buffer\":0,\"byteOffset\":%" PRIu64 ",\"byteLength\":%zu", gltf->binary.size, size);
    stream_put(&gltf->binary, data, size);
    stream_align(&gltf->binary, 8);
    return place;
}

int gltf_add_view(Gltf *gltf, const void *data, size_t size)
{
    return gltf_add(gltf, GLTF_VIEWS, "{%s}", store(gltf, data, size));
}

static const uint32_t *widened(const Accessor *indices)
{
    if (indices->component == GL_UNSIGNED_INT)
        return indices->items;
    uint32_t *wide = NEW_ARRAY(uint32_t, indices->count);
    for (int i = 0; i < indices->count; i++)
        wide[i] = ((const uint16_t *)indices->items)[i];
    return wide;
}

/* As EXT_meshopt_compression has it. */
static const char *store_compressed(Gltf *gltf, const Accessor *accessor, size_t stride)
{
    size_t count = accessor->count, size = count * stride;
    bool indices = accessor->use == VIEW_TRIANGLES || accessor->use == VIEW_INDICES;
    size_t bound = accessor->use == VIEW_TRIANGLES ? meshopt_encodeIndexBufferBound(count, UINT32_MAX)
                   : indices                       ? meshopt_encodeIndexSequenceBound(count, UINT32_MAX)
                                                   : meshopt_encodeVertexBufferBound(count, stride);
    unsigned char *packed = allocate(bound, 1);
    meshopt_encodeVertexVersion(0);
    meshopt_encodeIndexVersion(1);
    size_t packed_size =
        accessor->use == VIEW_TRIANGLES ? meshopt_encodeIndexBuffer(packed, bound, widened(accessor), count)
        : indices                       ? meshopt_encodeIndexSequence(packed, bound, widened(accessor), count)
                  : meshopt_encodeVertexBuffer(packed, bound, accessor->items, count, stride);
    const char *mode = accessor->use == VIEW_TRIANGLES ? "TRIANGLES" : indices ? "INDICES" : "ATTRIBUTES";
    const char *place =
        text_printf("\"buffer\":1,\"byteOffset\":%" PRIu64 ",\"byteLength\":%zu,\"extensions\":{"
                    "\"EXT_meshopt_compression\":{%s,\"byteStride\":%zu,\"count\":%zu,\"mode\":\"%s\"}}",
                    gltf->decoded_size, size, store(gltf, packed, packed_size), stride, count, mode);
    gltf->decoded_size += (size + 3) / 4 * 4;
    return place;
}

int gltf_add_accessor(Gltf *gltf, Accessor accessor)
{
    static const char *const types[] = {NULL, "SCALAR", "VEC2", "VEC3", "VEC4"};
    size_t stride = (size_t)accessor.components * (accessor.component == GL_UNSIGNED_SHORT ? 2 : 4);
    const char *place = gltf->scene->compress ? store_compressed(gltf, &accessor, stride)
                                              : store(gltf, accessor.items, accessor.count * stride);
    int view = accessor.use == VIEW_INSTANCES
                   ? gltf_add(gltf, GLTF_VIEWS, "{%s}", place)
                   : gltf_add(gltf, GLTF_VIEWS, "{%s,\"target\":%d}", place,
                              accessor.use == VIEW_VERTICES ? GL_ARRAY_BUFFER : GL_ELEMENT_ARRAY_BUFFER);
    return gltf_add(
        gltf, GLTF_ACCESSORS, "{\"bufferView\":%d,\"componentType\":%d,\"count\":%d,\"type\":\"%s\"%s}", view,
        accessor.component, accessor.count, types[accessor.components], accessor.more ? accessor.more : "");
}

static void put_extensions(Bytes *json, const Gltf *gltf)
{
    const struct {
        const char *name;
        bool used, required;
    } extensions[] = {{"EXT_instance_features", gltf->uses_instance_features, false},
                      {"EXT_mesh_features", gltf->uses_mesh_features, false},
                      {"EXT_mesh_gpu_instancing", gltf->uses_gpu_instances, true},
                      {"EXT_meshopt_compression", gltf->decoded_size > 0, true},
                      {"EXT_structural_metadata", gltf->lists[GLTF_TABLES].items > 0, false}};
    for (int required = 0; required < 2; required++) {
        Bytes names = {0};
        for (int i = 0; i < COUNT_OF(extensions); i++)
            if (extensions[i].used && extensions[i].required >= required)
                bytes_printf(&names, "%s\"%s\"", names.size ? "," : "", extensions[i].name);
        if (names.size)
            bytes_printf(json, ",\"extensions%s\":[%s]", required ? "Required" : "Used", bytes_text(&names));
    }
}

static const char *opening(const Gltf *gltf)
{
    Bytes json = {0};
    bytes_printf(&json, "{\"asset\":{\"version\":\"2.0\",\"generator\":\"pg3d\",\"extras\":{%s}},\"scene\":0",
                 scene_placement_json(gltf->scene));
    put_extensions(&json, gltf);
    if (gltf->binary.size) {
        bytes_printf(&json, ",\"buffers\":[{\"byteLength\":%" PRIu64 "}", gltf->binary.size);
        if (gltf->decoded_size)
            bytes_printf(&json,
                         ",{\"byteLength\":%" PRIu64
                         ",\"extensions\":{\"EXT_meshopt_compression\":{\"fallback\":true}}}",
                         gltf->decoded_size);
        bytes_u8(&json, ']');
    }
    if (gltf->lists[GLTF_TEXTURES].items)
        bytes_puts(&json, ",\"samplers\":[{\"magFilter\":9729,\"minFilter\":9987}]"); /* trilinear */
    if (gltf->lists[GLTF_ROOTS].items == 0)
        bytes_puts(&json, ",\"scenes\":[{}]");
    return bytes_text(&json);
}

void gltf_deliver(const Gltf *gltf, Output *output, const char *path)
{
    const char *around[GLTF_LISTS][2] = {
        [GLTF_ROOTS] = {",\"scenes\":[{\"nodes\":[", "]}]"},
        [GLTF_NODES] = {",\"nodes\":[", "]"},
        [GLTF_MESHES] = {",\"meshes\":[", "]"},
        [GLTF_MATERIALS] = {",\"materials\":[", "]"},
        [GLTF_TEXTURES] = {",\"textures\":[", "]"},
        [GLTF_IMAGES] = {",\"images\":[", "]"},
        [GLTF_ACCESSORS] = {",\"accessors\":[", "]"},
        [GLTF_VIEWS] = {",\"bufferViews\":[", "]"},
        [GLTF_TABLES] = {
            text_printf(",\"extensions\":{\"EXT_structural_metadata\":{\"schema\":%s,\"propertyTables\":[",
                        gltf_schema(gltf->scene)),
            "]}}"}};
    const char *first = opening(gltf);
    uint64_t size = strlen(first) + size_so_far(gltf) - gltf->binary.size + 1;
    for (int i = 0; i < GLTF_LISTS; i++)
        size += gltf->lists[i].items ? strlen(around[i][0]) + strlen(around[i][1]) : 0;

    /* Property tables need the binary data to begin at a multiple of 8, after 28 bytes of headers. */
    int padding = (int)(7 - (size + 28 + 7) % 8);
    uint64_t total = 20 + size + padding + (gltf->binary.size ? 8 + gltf->binary.size : 0);
    require_fits(total);
    uint32_t header[] = {0x46546C67 /* glTF */, 2, total, size + padding, 0x4E4F534A /* JSON */};
    output->write(output, path, header, sizeof header);
    output_puts(output, path, first);
    for (int i = 0; i < GLTF_LISTS; i++)
        stream_deliver_within(&gltf->lists[i], output, path, around[i][0], around[i][1]);
    output->write(output, path, "}       ", 1 + padding);
    if (gltf->binary.size) {
        output->write(output, path, (uint32_t[]){gltf->binary.size, 0x004E4942 /* BIN */}, 8);
        stream_deliver(&gltf->binary, output, path);
    }
}
