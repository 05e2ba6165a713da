/*
 * pg3d studio: serves the page, and passes its calls of pg3d_* functions to the database. Every address
 * begins with a token. A cookie would not do, since browsers send those to every port of a host.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "client/loopback.h"
#include "client/studio_call.h"

enum { USUAL_PORT = 7433, MAX_REQUEST_BYTES = 64 << 20, MAX_BROWSER_CONNECTIONS = 64, TOKEN_BYTES = 16 };

extern const char studio_html[], studio_script[], studio_style[], studio_licenses[];

static const struct {
    const char *path, *type, *content;
} assets[] = {{"", "text/html; charset=utf-8", studio_html},
              {"main.js", "text/javascript; charset=utf-8", studio_script},
              {"style.css", "text/css; charset=utf-8", studio_style},
              {"LICENSES", "text/plain; charset=utf-8", studio_licenses}};

/* CodeMirror writes style elements, and meshoptimizer's decoder is WebAssembly. */
static const char *const headers[][2] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self' 'unsafe-inline'; "
     "img-src blob: data:; connect-src 'self' blob: data:; frame-ancestors 'none'; base-uri 'none'; "
     "form-action 'none'"},
    {"Referrer-Policy", "no-referrer"},
    {"X-Content-Type-Options", "nosniff"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Cache-Control", "no-store"}};

static char prefix[TOKEN_BYTES * 2 + 3]; /* "/token/" */

typedef struct Upload {
    size_t size, expected;
    char data[];
} Upload;

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, const char *type,
                               struct MHD_Response *response)
{
    if (!response)
        return MHD_NO;
    MHD_add_response_header(response, "Content-Type", type);
    for (int i = 0; i < COUNT_OF(headers); i++)
        MHD_add_response_header(response, headers[i][0], headers[i][1]);
    enum MHD_Result queued = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return queued;
}

static enum MHD_Result send_text(struct MHD_Connection *connection, unsigned status, const char *type,
                                 const char *text)
{
    return respond(connection, status, type,
                   MHD_create_response_from_buffer(strlen(text), (void *)text, MHD_RESPMEM_PERSISTENT));
}

static enum MHD_Result turn_away(struct MHD_Connection *connection, unsigned status, const char *why)
{
    return send_text(connection, status, "text/plain; charset=utf-8", why);
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static bool is_from_own_page(struct MHD_Connection *connection)
{
    const char *host = header(connection, "Host"), *origin = header(connection, "Origin");
    return is_loopback_host(host) &&
           (!origin || (strncmp(origin, "http://", 7) == 0 && strcmp(origin + 7, host) == 0));
}

/* It takes as long wherever the first wrong character is. */
static bool has_token(const char *url)
{
    if (strlen(url) < strlen(prefix))
        return false;
    unsigned differences = 0;
    for (size_t i = 0; prefix[i]; i++)
        differences |= (unsigned char)(url[i] ^ prefix[i]);
    return differences == 0;
}

/* The function in rows/NAME or files/NAME, or NULL. */
static const char *function_in(const char *path)
{
    const char *name = strncmp(path, "rows/", 5) == 0    ? path + 5
                       : strncmp(path, "files/", 6) == 0 ? path + 6
                                                         : "";
    return strncmp(name, "pg3d_", 5) == 0 && is_plain_name(name) ? name : NULL;
}

/* The answer is spooled to a nameless file, so that an export of any size can still end in an error. */
static enum MHD_Result answer_call(struct MHD_Connection *connection, const char *path, const Upload *upload)
{
    json_t *arguments = upload->size ? json_loadb(upload->data, upload->size, 0, NULL) : NULL;
    if (upload->size && !json_is_object(arguments)) {
        json_decref(arguments);
        return turn_away(connection, MHD_HTTP_BAD_REQUEST, "The arguments must be a JSON object.\n");
    }
    StudioCall call = {function_in(path), arguments, *path == 'f',
                       MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd};
    FILE *answer = tmpfile();
    unsigned status = answer ? studio_call(&call, answer) : 0;
    json_decref(arguments);
    bool whole = answer && fflush(answer) == 0 && !ferror(answer);
    struct MHD_Response *response =
        whole ? MHD_create_response_from_fd64(ftello(answer), dup(fileno(answer))) : NULL;
    if (answer)
        fclose(answer);
    return whole
               ? respond(connection, status, "application/octet-stream", response)
               : turn_away(connection, MHD_HTTP_INSUFFICIENT_STORAGE, "The temporary folder has no room.\n");
}

static enum MHD_Result begin_request(struct MHD_Connection *connection, const char *url, const char *method,
                                     void **upload)
{
    if (!is_from_own_page(connection) || !has_token(url))
        return turn_away(connection, MHD_HTTP_FORBIDDEN, "Open the address that pg3d studio printed.\n");
    const char *path = url + strlen(prefix), *length = header(connection, "Content-Length");
    for (int i = 0; i < COUNT_OF(assets); i++)
        if (strcmp(method, "GET") == 0 && strcmp(path, assets[i].path) == 0)
            return send_text(connection, MHD_HTTP_OK, assets[i].type, assets[i].content);
    unsigned long long expected = length ? strtoull(length, NULL, 10) : 0;
    if (expected > MAX_REQUEST_BYTES)
        return turn_away(connection, MHD_HTTP_CONTENT_TOO_LARGE, "The request is larger than 64 MB.\n");
    if (strcmp(method, "POST") != 0 || !function_in(path))
        return turn_away(connection, MHD_HTTP_NOT_FOUND, "There is no such page.\n");
    if (header(connection, "Transfer-Encoding"))
        return turn_away(connection, MHD_HTTP_LENGTH_REQUIRED, "The request needs a Content-Length.\n");
    *upload = malloc(sizeof(Upload) + expected);
    if (*upload)
        *(Upload *)*upload = (Upload){0, expected};
    return *upload ? MHD_YES : MHD_NO;
}

/* Called with the headers, with each piece of the body, and at its end. */
static enum MHD_Result handle(void *unused, struct MHD_Connection *connection, const char *url,
                              const char *method, const char *version, const char *piece, size_t *size,
                              void **state)
{
    Upload *upload = *state;
    if (!upload)
        return begin_request(connection, url, method, state);
    if (*size == 0)
        return answer_call(connection, url + strlen(prefix), upload);
    if (*size > upload->expected - upload->size)
        return MHD_NO;
    memcpy(upload->data + upload->size, piece, *size);
    upload->size += *size;
    *size = 0;
    return MHD_YES;
}

static void end_request(void *unused, struct MHD_Connection *connection, void **upload,
                        enum MHD_RequestTerminationCode why)
{
    free(*upload);
    *upload = NULL;
}

static struct MHD_Daemon *listen_on(int port)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    return MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, port,
                            NULL, NULL, handle, NULL, MHD_OPTION_SOCK_ADDR, &address,
                            MHD_OPTION_NOTIFY_COMPLETED, end_request, NULL, MHD_OPTION_CONNECTION_LIMIT,
                            MAX_BROWSER_CONNECTIONS, MHD_OPTION_END);
}

static void make_token(void)
{
    unsigned char chance[TOKEN_BYTES];
    if (getrandom(chance, sizeof chance, 0) != sizeof chance)
        fail(EXIT_FAILURE, "cannot make a token: %s", strerror(errno));
    prefix[0] = '/';
    for (int i = 0; i < TOKEN_BYTES; i++)
        sprintf(prefix + 1 + i * 2, "%02x/", chance[i]);
}

static void print_address(int port, const char *project)
{
    printf("http://127.0.0.1:%d%s%s", port, prefix, *project ? "#" : "");
    for (const char *c = project; *c; c++)
        printf(is_plain_name((char[]){*c, 0}) ? "%c" : "%%%02X", (unsigned char)*c);
    putchar('\n');
    fflush(stdout);
}

static int studio(const Invocation *invocation)
{
    const json_t *chosen = take_option(invocation, "listen");
    json_int_t port = chosen ? json_integer_value(chosen) : USUAL_PORT;
    if (port < 0 || port > UINT16_MAX)
        fail(EXIT_USAGE, "--listen takes a port from 0 to 65535");
    if (!*studio_html)
        fail(EXIT_FAILURE,
             "this pg3d was built without the studio; `make studio-page` adds it, and needs Node");
    PGconn *db = database_connect();
    if (invocation->count)
        PQclear(call(db, "pg3d_parts", json_pack("{ss}", "project", invocation->operands[0])));
    make_token();
    signal(SIGPIPE, SIG_IGN);

    sigset_t all, others;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &others); /* the threads inherit this, so signals come here */
    struct MHD_Daemon *daemon = listen_on((int)port);
    if (!daemon && !chosen)
        daemon = listen_on(0);
    if (!daemon)
        fail(EXIT_FAILURE, "cannot listen on port %lld: %s", port, strerror(errno));
    fprintf(stderr, "The studio is open on database \"%s\" until Ctrl-C. Keep its address to yourself:\n",
            PQdb(db));
    PQfinish(db);
    print_address(MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_BIND_PORT)->port,
                  invocation->count ? invocation->operands[0] : "");
    while (!interrupted)
        sigsuspend(&others);
    MHD_stop_daemon(daemon);
    return EXIT_SUCCESS;
}

const Command studio_command = {
    "studio",
    "[PROJECT]",
    "Serves the studio, an editor with a live 3D preview, and prints its address.",
    "It listens on loopback only. Whoever has the address can act as your database user.\n",
    0,
    1,
    (const Option[]){
        {"listen", 'l', OPTION_NUMBER, "listen", "PORT", "its own port: 7433 if that is free; 0 for any"},
        {0}},
    studio};
