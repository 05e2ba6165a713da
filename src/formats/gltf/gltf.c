#include "formats/gltf/gltf.h"

#include <inttypes.h>
#include <meshoptimizer.h>

#include "base/hash.h"
#include "formats/text/spelling.h"

#define MAX_GLB_BYTES ((uint64_t)UINT32_MAX)

enum { SMALL_ACCESSOR = 512 };
enum { GL_ARRAY_BUFFER = 34962, GL_ELEMENT_ARRAY_BUFFER = 34963 };

Gltf gltf_begin(const Scene *scene, Output *scratch)
{
    Gltf gltf = {.scene = scene, .home = current_arena, .binary = stream_begin(scratch)};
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

static bool is_indices(const Accessor *accessor)
{
    return accessor->use == VIEW_TRIANGLES || accessor->use == VIEW_INDICES;
}

static size_t stride_of(const Accessor *accessor)
{
    size_t size = accessor->component <= GL_UNSIGNED_BYTE    ? 1
                  : accessor->component <= GL_UNSIGNED_SHORT ? 2
                                                             : 4;
    return is_indices(accessor) ? size : (size * accessor->components + 3) / 4 * 4;
}

/* As EXT_meshopt_compression has it. */
static const char *store_compressed(Gltf *gltf, const Accessor *accessor)
{
    static const char *const filters[] = {"", ",\"filter\":\"OCTAHEDRAL\"", ",\"filter\":\"QUATERNION\"",
                                          ",\"filter\":\"EXPONENTIAL\""};
    size_t count = accessor->count, stride = stride_of(accessor), size = count * stride;
    bool indices = is_indices(accessor);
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
                    "\"EXT_meshopt_compression\":{%s,\"byteStride\":%zu,\"count\":%zu,\"mode\":\"%s\"%s}}",
                    gltf->decoded_size, size, store(gltf, packed, packed_size), stride, count, mode,
                    filters[accessor->filter]);
    gltf->decoded_size += (size + 3) / 4 * 4;
    gltf_use(gltf, "EXT_meshopt_compression");
    return place;
}

static int add_view_for(Gltf *gltf, const Accessor *accessor, const char *place, bool shared)
{
    if (accessor->use == VIEW_INSTANCES)
        return gltf_add(gltf, GLTF_VIEWS, "{%s}", place);
    return gltf_add(gltf, GLTF_VIEWS, "{%s%s,\"target\":%d}", place,
                    shared && !is_indices(accessor) ? text_printf(",\"byteStride\":%zu", stride_of(accessor))
                                                    : "",
                    is_indices(accessor) ? GL_ELEMENT_ARRAY_BUFFER : GL_ARRAY_BUFFER);
}

static int list_accessor(Gltf *gltf, const Accessor *accessor, int view, size_t offset)
{
    static const char *const types[] = {NULL, "SCALAR", "VEC2", "VEC3", "VEC4"};
    return gltf_add(gltf, GLTF_ACCESSORS,
                    "{\"bufferView\":%d%s,\"componentType\":%d,\"count\":%d,\"type\":\"%s\"%s}", view,
                    offset ? text_printf(",\"byteOffset\":%zu", offset) : "", accessor->component,
                    accessor->count, types[accessor->components], accessor->more ? accessor->more : "");
}

static bool pool_suits(const Pool *pool, const Accessor *accessor)
{
    return pool->kind.use == accessor->use && pool->kind.filter == accessor->filter &&
           pool->kind.component == accessor->component && pool->kind.components == accessor->components;
}

int gltf_add_accessor(Gltf *gltf, Accessor accessor)
{
    size_t size = accessor.count * stride_of(&accessor);
    if (!gltf->scene->compress)
        return list_accessor(gltf, &accessor,
                             add_view_for(gltf, &accessor, store(gltf, accessor.items, size), false), 0);
    int pool = 0;
    while (pool < gltf->pools.count && !pool_suits(&gltf->pools.items[pool], &accessor))
        pool++;
    if (pool == gltf->pools.count)
        seq_push(gltf->pools, (Pool){accessor});
    int number = gltf->lists[GLTF_ACCESSORS].items + gltf->pooled.count;
    if (size <= SMALL_ACCESSOR) { /* motifs differ in little but their colour */
        const char *key =
            text_printf("%d %" PRIx64, pool, mix_bytes(accessor.more != NULL, accessor.items, size));
        const int *same = dictionary_get(&gltf->small, key);
        if (same)
            return *same;
        dictionary_set(&gltf->small, key, COPY(int, &number, 1));
    }
    Bytes *items = &gltf->pools.items[pool].items;
    seq_push(gltf->pooled, (Pooled){accessor, pool, items->size});
    bytes_put(items, accessor.items, size);
    return number;
}

void gltf_settle(Gltf *gltf)
{
    each_item (pool, gltf->pools) {
        Accessor all = pool->kind;
        all.items = pool->items.data;
        all.count = (int)(pool->items.size / stride_of(&all));
        pool->view = add_view_for(gltf, &all, store_compressed(gltf, &all), true);
    }
    each_item (pooled, gltf->pooled)
        list_accessor(gltf, &pooled->accessor, gltf->pools.items[pooled->pool].view, pooled->offset);
    gltf->small = (Dictionary){0};
    memset(&gltf->pools, 0, sizeof gltf->pools);
    memset(&gltf->pooled, 0, sizeof gltf->pooled);
}

void gltf_use(Gltf *gltf, const char *extension)
{
    each_item (used, gltf->extensions)
        if (text_equal(*used, extension))
            return;
    Arena *outer = arena_switch(gltf->home);
    seq_push(gltf->extensions, text_printf("%s", extension));
    arena_switch(outer);
}

/* A file is whole without the others. */
static bool is_required(const char *extension)
{
    return text_equal(extension, "EXT_mesh_gpu_instancing") ||
           text_equal(extension, "EXT_meshopt_compression") || text_equal(extension, "KHR_mesh_quantization");
}

static void put_extensions(Bytes *json, const Gltf *gltf)
{
    for (int required = 0; required < 2; required++) {
        Bytes names = {0};
        each_item (name, gltf->extensions)
            if (!required || is_required(*name))
                bytes_printf(&names, "%s%s", names.size ? "," : "", json_quoted(*name));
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
        [GLTF_SAMPLERS] = {",\"samplers\":[", "]"},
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
