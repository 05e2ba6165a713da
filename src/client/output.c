#include "client/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
    const char *folder;
    char *stage;     /* its files are numbered, so no path from the server is used before the end */
    bool made;       /* whether the folder is new */
    json_t *written; /* from paths to numbers */
    json_t *claimed, *doomed;
    char *current;
    FILE *file;
} output;

static _Noreturn void cannot_write(const char *path)
{
    fail(EXIT_FAILURE, "cannot write %s/%s: %s", output.folder, path, strerror(errno));
}

static char *staged(size_t number)
{
    return formatted("%s/%zu", output.stage, number);
}

static void clean_up(void)
{
    for (size_t number = 0; number < json_object_size(output.written); number++) {
        char *file = staged(number);
        unlink(file);
        free(file);
    }
    rmdir(output.stage);
    if (output.made)
        rmdir(output.folder); /* only if it is still empty */
}

void output_begin(const char *folder, bool create)
{
    output.folder = folder;
    output.made = create && mkdir(folder, 0777) == 0;
    output.stage = formatted("%s/.pg3d-XXXXXX", folder);
    output.written = json_object();
    output.claimed = json_object();
    output.doomed = json_object();
    if ((create && !output.made && errno != EEXIST) || !mkdtemp(output.stage))
        cannot_write("");
    atexit(clean_up);
}

static bool stays_inside(const char *path)
{
    for (const char *part = path;; part++) {
        size_t length = strcspn(part, "/");
        if (length <= 2 && strspn(part, ".") == length)
            return false;
        part += length;
        if (!*part)
            return true;
    }
}

static void close_file(void)
{
    if (output.file && fclose(output.file))
        cannot_write(output.current);
    output.file = NULL;
}

void output_write(const char *path, const char *data, size_t size)
{
    if (!output.file || strcmp(path, output.current) != 0) {
        close_file();
        if (!stays_inside(path) || json_object_get(output.written, path))
            fail(EXIT_FAILURE, "the export names a file \"%s\", which is %s", path,
                 stays_inside(path) ? "written twice" : "outside its folder");
        size_t number = json_object_size(output.written);
        json_object_set_new_nocheck(output.written, path, json_integer((json_int_t)number));
        free(output.current);
        output.current = formatted("%s", path);
        char *file = staged(number);
        output.file = fopen(file, "wb");
        free(file);
    }
    if (!output.file || fwrite(data, 1, size, output.file) != size)
        cannot_write(path);
}

void output_claim(const char *path)
{
    if (stays_inside(path))
        json_object_set_new_nocheck(output.claimed, path, json_true());
}

void output_delete(const char *path)
{
    if (json_object_get(output.claimed, path))
        json_object_set_new(output.doomed, path, json_true());
}

/* The folder that holds `path`, or -1. It follows no link, which could lead outside. */
static int open_parent(const char *path, bool create)
{
    int folder = open(output.folder, O_PATH | O_DIRECTORY);
    for (const char *slash; folder >= 0 && (slash = strchr(path, '/')); path = slash + 1) {
        char *name = formatted("%.*s", (int)(slash - path), path);
        if (create)
            mkdirat(folder, name, 0777);
        int inner = openat(folder, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
        free(name);
        close(folder);
        folder = inner;
    }
    return folder;
}

static bool has_same_bytes(const char *file, int folder, const char *name)
{
    FILE *ours = fopen(file, "rb"), *theirs = fdopen(openat(folder, name, O_RDONLY | O_NOFOLLOW), "rb");
    bool same = ours && theirs;
    for (int byte = 0; same && byte != EOF;)
        same = (byte = getc_unlocked(ours)) == getc_unlocked(theirs);
    if (ours)
        fclose(ours);
    if (theirs)
        fclose(theirs);
    return same;
}

/* A rehearsal moves nothing, and finds what would stop the move half-way. */
static void place(const char *path, bool rehearsal)
{
    struct stat there;
    char *file = staged(json_integer_value(json_object_get(output.written, path)));
    int folder = open_parent(path, !rehearsal);
    if (folder < 0 && errno == ENOENT && rehearsal) {
        free(file);
        return;
    }
    if (folder < 0 && (errno == ELOOP || errno == ENOTDIR))
        fail(EXIT_FAILURE, "cannot write %s/%s: its folder is a link or a file", output.folder, path);
    if (folder < 0 || faccessat(folder, ".", W_OK, 0))
        cannot_write(path);
    if (rehearsal && fstatat(folder, basename(path), &there, AT_SYMLINK_NOFOLLOW) == 0) {
        if (!S_ISREG(there.st_mode))
            fail(EXIT_FAILURE, "cannot write %s/%s: it is there, and is not a file", output.folder, path);
        if (!json_object_get(output.claimed, path) && !has_same_bytes(file, folder, basename(path)))
            fail(EXIT_FAILURE, "%s/%s is in the way, and is not pg3d's; move it, or export to another folder",
                 output.folder, path);
        chmod(file, there.st_mode & ACCESSPERMS); /* a private file stays so */
    }
    if (!rehearsal && renameat(AT_FDCWD, file, folder, basename(path)))
        cannot_write(path);
    close(folder);
    free(file);
}

size_t output_finish(const char *main)
{
    close_file();
    for (int rehearsal = 1; rehearsal >= 0; rehearsal--) {
        for (void *at = json_object_iter(output.written); at; at = json_object_iter_next(output.written, at))
            if (strcmp(json_object_iter_key(at), main) != 0)
                place(json_object_iter_key(at), rehearsal);
        if (json_object_get(output.written, main))
            place(main, rehearsal);
    }
    for (void *at = json_object_iter(output.doomed); at; at = json_object_iter_next(output.doomed, at)) {
        const char *path = json_object_iter_key(at);
        int folder = json_object_get(output.written, path) ? -1 : open_parent(path, false);
        if (folder >= 0) {
            unlinkat(folder, basename(path), 0);
            close(folder);
        }
    }
    return json_object_size(output.written);
}
