/* pg3d serve: read-only 3D Tiles over HTTP, and a page that shows them. */
#include <arpa/inet.h>
#include <errno.h>
#include <microhttpd.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <zlib.h>

#include "client/export.h"
#include "client/loopback.h"
#include "client/served.h"

enum { USUAL_CACHE_MB = 256, MAX_CLIENTS = 1000, IDLE_SECONDS = 30 };

extern const char tiles_script[], studio_licenses[];

static const char page[] =
    "<!doctype html><html lang=\"en\"><meta charset=\"utf-8\"><title>pg3d</title>"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"><link rel=\"icon\" "
    "href=\"data:,\">"
    "<style>body{margin:0;font:15px "
    "sans-serif}canvas{position:fixed;width:100%!important;height:100%!important}"
    "nav{position:fixed;z-index:1;margin:12px;padding:8px 12px;background:#fffe;border-radius:6px;"
    "white-space:pre-line}</style><script type=\"module\" src=\"tiles.js\"></script>"
    "<nav>This pg3d was built without its viewer, which <code>make studio-page</code> adds. "
    "<a href=\"catalog.json\">The catalog</a> lists the tilesets.</nav></html>\n";

static struct {
    bool on_loopback;
    const json_t *origins; /* the sites that may read it, if they were named */
    struct {
        const char *path;
        Cached *file;
    } pages[4];
} site;

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/* What Access-Control-Allow-Origin should say, or NULL. Any site could otherwise read what is on loopback. */
static const char *allowed_origin(const char *origin)
{
    for (size_t i = 0; i < json_array_size(site.origins); i++) {
        const char *named = json_string_value(json_array_get(site.origins, i));
        if (strcmp(named, "*") == 0 || (origin && strcasecmp(named, origin) == 0))
            return named;
    }
    const char *host = origin ? strstr(origin, "://") : NULL;
    return site.origins ? NULL : !site.on_loopback ? "*" : host && is_loopback_host(host + 3) ? origin : NULL;
}

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status,
                               struct MHD_Response *response)
{
    static const char *const always[][2] = {
        {"Cache-Control", "no-cache"}, /* a viewer asks each time, and is told that its copy is still good */
        {"Vary", "Accept-Encoding, Origin"},
        {"X-Content-Type-Options", "nosniff"},
        {"Content-Security-Policy",
         "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; "
         "style-src 'unsafe-inline'; img-src 'self' blob: data:; connect-src 'self' blob: data:"}};
    if (!response)
        return MHD_NO;
    for (int i = 0; i < COUNT_OF(always); i++)
        MHD_add_response_header(response, always[i][0], always[i][1]);
    const char *origin = allowed_origin(header(connection, "Origin"));
    if (origin) {
        MHD_add_response_header(response, "Access-Control-Allow-Origin", origin);
        MHD_add_response_header(response, "Access-Control-Expose-Headers", "ETag");
    }
    enum MHD_Result queued = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return queued;
}

static enum MHD_Result say(struct MHD_Connection *connection, unsigned status, const char *text)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer(strlen(text), (void *)text, MHD_RESPMEM_PERSISTENT);
    if (response) {
        MHD_add_response_header(response, "Content-Type", "text/plain; charset=utf-8");
        MHD_add_response_header(response, "Allow", "GET, HEAD, OPTIONS");
        MHD_add_response_header(response, "Access-Control-Allow-Headers", "*");
    }
    return respond(connection, status, response);
}

static const char *type_of(const char *path)
{
    static const char *const types[][2] = {
        {".glb", "model/gltf-binary"}, {".json", "application/json"},
        {".png", "image/png"},         {".jpg", "image/jpeg"},
        {".js", "text/javascript"},    {"LICENSES", "text/plain; charset=utf-8"}};
    for (int i = 0; i < COUNT_OF(types); i++)
        if (ends_with(path, types[i][0]))
            return types[i][1];
    return "text/html; charset=utf-8";
}

static Cached *gzipped(void *plain)
{
    enum { LEVEL = 3, WITH_GZIP_HEADER = 16 + MAX_WBITS, MEMORY = 8 };
    const Cached *file = plain;
    z_stream stream = {.next_in = (Bytef *)file->data, .avail_in = file->size};
    if (deflateInit2(&stream, LEVEL, Z_DEFLATED, WITH_GZIP_HEADER, MEMORY, Z_DEFAULT_STRATEGY) != Z_OK)
        return NULL;
    stream.avail_out = deflateBound(&stream, file->size);
    Bytef *room = stream.next_out = malloc(stream.avail_out);
    char *data = room && deflate(&stream, Z_FINISH) == Z_STREAM_END ? realloc(room, stream.total_out) : NULL;
    if (!data)
        free(room);
    deflateEnd(&stream);
    return data ? cached_of(data, stream.total_out) : NULL;
}

static bool accepts_gzip(const char *encodings)
{
    const char *at = encodings ? strcasestr(encodings, "gzip") : NULL;
    const char *weight = at ? memchr(at, '=', strcspn(at, ",")) : NULL;
    return at && (!weight || strtod(weight + 1, NULL) > 0);
}

/* Takes over the hold on the file. The tag is weak, so that it serves for both encodings. */
static enum MHD_Result send_file(struct MHD_Connection *connection, const char *path, Cached *file)
{
    char tag[sizeof file->tag + 4];
    snprintf(tag, sizeof tag, "W/\"%s\"", file->tag);
    const char *known = header(connection, "If-None-Match"), *type = type_of(path);
    bool unchanged = known && (strstr(known, tag + 2) || strcmp(known, "*") == 0);
    bool packs = strncmp(type, "image/", 6) != 0 && accepts_gzip(header(connection, "Accept-Encoding"));
    Cached *packed = packs && !unchanged ? cache_get(tag, gzipped, file) : NULL;
    if (packed) {
        cached_release(file);
        file = packed;
    }
    struct MHD_Response *response =
        MHD_create_response_from_buffer_with_free_callback_cls(file->size, file->data, cached_release, file);
    if (!response) {
        cached_release(file);
        return MHD_NO;
    }
    MHD_add_response_header(response, "ETag", tag);
    MHD_add_response_header(response, "Content-Type", type);
    if (packed)
        MHD_add_response_header(response, "Content-Encoding", "gzip");
    return respond(connection, unchanged ? MHD_HTTP_NOT_MODIFIED : MHD_HTTP_OK, response);
}

static enum MHD_Result handle(void *unused, struct MHD_Connection *connection, const char *url,
                              const char *method, const char *version, const char *piece, size_t *size,
                              void **state)
{
    bool reads = strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0;
    if (site.on_loopback && !site.origins && !is_loopback_host(header(connection, "Host")))
        return say(connection, MHD_HTTP_FORBIDDEN, "Ask for localhost, or start pg3d serve with --cors.\n");
    if (!reads)
        return strcmp(method, "OPTIONS") == 0
                   ? say(connection, MHD_HTTP_NO_CONTENT, "")
                   : say(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "It is read-only.\n");
    if (!*state || *size) { /* an answer before the request's end would close the connection */
        *state = &site;
        return *size ? MHD_NO : MHD_YES;
    }
    for (int i = 0; i < COUNT_OF(site.pages); i++)
        if (strcmp(url, site.pages[i].path) == 0)
            return send_file(connection, url, cached_hold(site.pages[i].file));
    unsigned status = MHD_HTTP_NOT_FOUND;
    Cached *file = *url == '/' ? served_file(url + 1, &status) : NULL;
    return file ? send_file(connection, url, file)
                : say(connection, status,
                      status == MHD_HTTP_NOT_FOUND ? "There is no such file.\n"
                                                   : "The database did not give it.\n");
}

static void make_pages(char **generations, int count)
{
    json_t *names = json_array();
    for (int i = 0; i < count; i++)
        if (json_array_append_new(names, json_string(generations[i])))
            fail(EXIT_USAGE, "a name is not UTF-8 text");
    const char *texts[][2] = {{"/", page},
                              {"/tiles.js", tiles_script},
                              {"/LICENSES", studio_licenses},
                              {"/catalog.json", json_dumps(json_pack("{so}", "generations", names), 0)}};
    for (int i = 0; i < COUNT_OF(texts); i++) {
        site.pages[i].path = texts[i][0];
        site.pages[i].file = cached_of((char *)texts[i][1], strlen(texts[i][1])); /* held for good */
    }
}

/* PORT, ADDRESS:PORT or [ADDRESS]:PORT. */
static const struct addrinfo *address_of(const char *given, const char **shown)
{
    const char *colon = strrchr(given, ':'), *port = colon ? colon + 1 : given;
    int bracket = *given == '[';
    *shown = colon ? formatted("%.*s", (int)(colon - given), given) : "127.0.0.1";
    char *host = formatted("%.*s", (int)strlen(*shown) - 2 * bracket, *shown + bracket);
    struct addrinfo *found = NULL, hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    if (!*port || strlen(port) > 5 || port[strspn(port, "0123456789")] ||
        strtol(port, NULL, 10) > UINT16_MAX || getaddrinfo(host, port, &hints, &found))
        fail(EXIT_USAGE, "--listen takes PORT or ADDRESS:PORT, not \"%s\"", given);
    const struct sockaddr_in *four = (const void *)found->ai_addr;
    const struct sockaddr_in6 *six = (const void *)found->ai_addr;
    site.on_loopback = found->ai_family == AF_INET6 ? IN6_IS_ADDR_LOOPBACK(&six->sin6_addr)
                                                    : ntohl(four->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
    return found;
}

static int serve(const Invocation *invocation)
{
    json_t *arguments = invocation->options, *listen = take_option(invocation, "listen");
    json_t *megabytes = take_option(invocation, "cache"), *more = take_option(invocation, "option");
    json_int_t cache_mb = megabytes ? json_integer_value(megabytes) : USUAL_CACHE_MB;
    if (cache_mb < 0 || cache_mb > 1 << 20)
        fail(EXIT_USAGE, "--cache takes from 0 to %d MB", 1 << 20);
    const char *host = NULL, *given = listen ? json_string_value(listen) : "7434";
    const struct addrinfo *address = address_of(given, &host);
    site.origins = take_option(invocation, "cors");
    json_object_set_new(arguments, "compress", json_boolean(!take_option(invocation, "no-compress")));
    json_object_set_new(arguments, "format", json_string("3dtiles"));
    if (json_object_set_new(arguments, "project", json_string(invocation->operands[0])))
        fail(EXIT_USAGE, "a name is not UTF-8 text");
    if (json_object_get(more, "format") || json_object_get(more, "paths") || json_object_get(more, "since"))
        fail(EXIT_USAGE, "the server sets format, paths and since itself");
    make_pages(invocation->operands + 1, invocation->count - 1);
    cache_begin((size_t)cache_mb << 20);
    signal(SIGPIPE, SIG_IGN);
    PGconn *db = database_connect();
    add_export_options(db, arguments, more);
    served_begin(db, arguments, invocation->operands + 1, invocation->count - 1);

    sigset_t all, others;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &others); /* the threads inherit this, so signals come here */
    struct MHD_Daemon *daemon = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC |
            (address->ai_family == AF_INET6 ? MHD_USE_IPv6 : 0),
        0, NULL, NULL, handle, NULL, MHD_OPTION_SOCK_ADDR, address->ai_addr, MHD_OPTION_CONNECTION_LIMIT,
        MAX_CLIENTS, MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, MHD_OPTION_END);
    if (!daemon)
        fail(EXIT_FAILURE, "cannot listen on %s: %s", given, strerror(errno));
    pthread_sigmask(SIG_SETMASK, &others, NULL);
    fputs("Serving until Ctrl-C. Each generation is at GENERATION/tileset.json, under:\n", stderr);
    printf("http://%s:%d/\n", host, MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_BIND_PORT)->port);
    fflush(stdout);
    while (!interrupted) {
        nanosleep(&(struct timespec){.tv_nsec = 500000000}, NULL);
        served_follow();
    }
    MHD_stop_daemon(daemon);
    return EXIT_SUCCESS;
}

const Command serve_command = {
    "serve",
    "PROJECT GENERATION...",
    "Serves generations as 3D Tiles that follow the database, with a page that shows them.",
    "It only reads, and gives out no generation, layer or attribute but those that you name.\n",
    2,
    INT_MAX,
    (const Option[]){
        {"listen", 0, OPTION_TEXT, "listen", "[HOST:]PORT", "127.0.0.1:7434 unless given; port 0 for any"},
        {"cors", 0, OPTION_LIST, "cors", "ORIGIN", "a site whose pages may read it, or *; may be repeated"},
        {"cache", 0, OPTION_NUMBER, "cache", "MB", "memory for tiles: 256"},
        {"attribute", 'a', OPTION_LIST, "attributes", "COLUMN",
         "a source column to include; may be repeated"},
        {"layer", 'l', OPTION_LIST, "layers", "NAME", "only this layer; may be repeated"},
        {"boundary", 'b', OPTION_TEXT, "boundary", "AREA", "a boundary's name, or EWKT"},
        {"instancing", 0, OPTION_TEXT, "instancing", "HOW", "gpu or none"},
        {"no-compress", 0, OPTION_FLAG, "no-compress", NULL, "for viewers without meshopt, such as QGIS"},
        {"option", 'o', OPTION_PAIRS, "option", "NAME=VALUE", "any other argument of pg3d_export"},
        {0}},
    serve};
