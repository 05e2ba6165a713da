/* A GLB whose images or buffers lie beside it, with those taken in. */
#include "client/model_files.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { HEADERS = 20, CHUNK_HEADER = 8 };

/* Where a relative URI leads, from the model's folder. The caller frees it. */
static char *path_of_uri(const char *model, const char *uri)
{
    const char *slash = strrchr(model, '/');
    int folder = slash ? (int)(slash + 1 - model) : 0;
    char *path = formatted("%.*s%s", folder, model, uri), *to = path + folder;
    for (const char *from = to; *from; from++) {
        bool escaped = *from == '%' && strspn(from + 1, "0123456789abcdefABCDEF") >= 2;
        *to++ = (char)(escaped         ? strtol((char[]){from[1], from[2], 0}, NULL, 16)
                       : *from == '\\' ? '/'
                                       : *from);
        from += escaped ? 2 : 0;
    }
    *to = '\0';
    return path;
}

/* Appends each file that an item of the list names, and points the item there. */
static bool take_in(json_t *root, const char *list, const char *model, FILE *binary, ReadFile read)
{
    json_t *items = json_object_get(root, list);
    for (size_t i = 0; i < json_array_size(items); i++) {
        json_t *item = json_array_get(items, i);
        const char *uri = json_string_value(json_object_get(item, "uri"));
        if (!uri || strchr(uri, ':') || *uri == '/') /* the server reads data: and refuses the rest */
            continue;
        size_t size = 0;
        char *path = path_of_uri(model, uri), *data = read(path, &size);
        free(path);
        if (!data)
            return false;
        json_int_t at = ftello(binary);
        fwrite(data, 1, size, binary);
        fwrite("\0\0\0", 1, -size % 4, binary);
        free(data);
        json_object_del(item, "uri");
        json_t *views = json_object_get(root, "bufferViews");
        if (strcmp(list, "images") == 0) {
            json_object_set_new(item, "bufferView", json_integer((json_int_t)json_array_size(views)));
            json_array_append_new(views,
                                  json_pack("{sI sI sI}", "buffer",
                                            (json_int_t)json_array_size(json_object_get(root, "buffers")) - 1,
                                            "byteOffset", at, "byteLength", (json_int_t)size));
            continue;
        }
        for (size_t k = 0; k < json_array_size(views); k++) {
            json_t *view = json_array_get(views, k);
            if (json_number_value(json_object_get(view, "buffer")) == (double)i)
                json_object_set_new(
                    view, "byteOffset",
                    json_integer(at + (json_int_t)json_number_value(json_object_get(view, "byteOffset"))));
        }
    }
    return true;
}

static char *joined(const json_t *root, const char *binary, size_t binary_size, size_t *size)
{
    char *text = json_dumps(root, JSON_COMPACT), *glb = NULL;
    size_t length = text ? strlen(text) : 0, padded = (length + 3) / 4 * 4;
    FILE *out = open_memstream(&glb, size);
    uint32_t headers[] = {0x46546C67, 2, HEADERS + padded + CHUNK_HEADER + binary_size, padded, 0x4E4F534A};
    fwrite(headers, 1, HEADERS, out);
    fprintf(out, "%-*s", (int)padded, text ? text : "");
    fwrite((uint32_t[]){binary_size, 0x004E4942}, 1, CHUNK_HEADER, out);
    fwrite(binary, 1, binary_size, out);
    fclose(out);
    free(text);
    return glb;
}

char *model_with_files(const char *path, size_t *size, ReadFile read)
{
    char *glb = read(path, size), *binary = NULL;
    uint32_t length = 0;
    if (glb && *size >= HEADERS)
        memcpy(&length, glb + 12, sizeof length);
    if (!length || length > *size - HEADERS || !memmem(glb + HEADERS, length, "\"uri\"", 5))
        return glb;
    json_t *root = json_loadb(glb + HEADERS, length, JSON_DISABLE_EOF_CHECK, NULL);
    if (!root) /* the server says what is wrong with it */
        return glb;
    size_t binary_size = 0, from = HEADERS + length + CHUNK_HEADER, own = from < *size ? *size - from : 0;
    FILE *out = open_memstream(&binary, &binary_size);
    fwrite(glb + *size - own, 1, own, out);
    fwrite("\0\0\0", 1, -own % 4, out);

    /* Every buffer without a URI is the binary chunk, so one more can stand for what is added to that. */
    json_array_append_new(json_object_get(root, "buffers"), json_object());
    bool good = take_in(root, "buffers", path, out, read) && take_in(root, "images", path, out, read);
    fclose(out);
    free(glb);
    glb = good ? joined(root, binary, binary_size, size) : NULL;
    free(binary);
    json_decref(root);
    return glb;
}
