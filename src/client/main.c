/* The pg3d command: reads the command line and hands over to a subcommand. */
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "client/database.h"

enum { MAX_OPTIONS = 48, FIRST_LONG = 256 };

static const Command *const commands[] = {
    &check_command,    &load_command,   &import_command, &generate_command, &refresh_command,
    &sunlight_command, &export_command, &list_command,   &serve_command,    &studio_command};

static const Option connection_options[] = {
    {"dbname", 'd', OPTION_TEXT, "dbname", "NAME", "database name, or a connection string or URI"},
    {"host", 'h', OPTION_TEXT, "host", "HOST", "server host or socket folder"},
    {"port", 'p', OPTION_TEXT, "port", "PORT", "server port"},
    {"username", 'U', OPTION_TEXT, "user", "NAME", "database user"},
    {"no-password", 'w', OPTION_FLAG, "no-password", NULL, "never ask for a password"},
    {"password", 'W', OPTION_FLAG, "ask-password", NULL, "ask for a password first"},
    {0}};

void fail(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("pg3d: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(status);
}

char *formatted(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        fail(EXIT_FAILURE, "out of memory");
    return text;
}

bool ends_with(const char *text, const char *ending)
{
    return strlen(text) >= strlen(ending) && strcasecmp(text + strlen(text) - strlen(ending), ending) == 0;
}

bool file_head_has(const char *path, const char *mark)
{
    char head[100];
    int file = open(path, O_RDONLY | O_NONBLOCK);
    if (file < 0)
        return false;
    ssize_t size = pread(file, head, sizeof head, 0);
    close(file);
    return size > 0 && memmem(head, size, mark, strlen(mark));
}

json_t *take_option(const Invocation *invocation, const char *key)
{
    json_t *value = json_incref(json_object_get(invocation->options, key));
    json_object_del(invocation->options, key);
    return value;
}

static void print_options(const char *title, const Option *options)
{
    if (options && options->name)
        printf("\n%s:\n", title);
    for (const Option *option = options; option && option->name; option++) {
        int width = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
        width +=
            printf("--%s%s%s", option->name, option->value ? "=" : "", option->value ? option->value : "");
        printf("%*s %s\n", 30 - width, "", option->help);
    }
}

static _Noreturn void print_help(const Command *command)
{
    if (command) {
        printf("Usage: pg3d %s [OPTION]... %s\n\n%s\n%s", command->name, command->operands, command->summary,
               command->details);
        print_options("Options", command->options);
    } else {
        puts("Usage: pg3d COMMAND [OPTION]... [ARGUMENT]...\n\n"
             "Turns PostGIS tables into 3D cities. `pg3d COMMAND --help` says more.\n\nCommands:");
        for (int i = 0; i < COUNT_OF(commands); i++)
            printf("  %-9s %s\n", commands[i]->name, commands[i]->summary);
    }
    print_options("Connection options, as in psql (PGHOST, PGDATABASE and ~/.pgpass work too)",
                  connection_options);
    puts("\nExit status: 0 done, 1 failed, 2 wrong usage, 3 no connection, 130 interrupted.");
    exit(EXIT_SUCCESS);
}

static json_t *text_of(const char *text)
{
    json_t *json = json_string(text);
    if (!json)
        fail(EXIT_USAGE, "\"%s\" is not UTF-8 text", text);
    return json;
}

static json_t *member(json_t *object, const char *key, json_t *(*create)(void))
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, create());
    return json_object_get(object, key);
}

static void gather(json_t *gathered, const Option *option, const char *text)
{
    char *end = NULL;
    switch (option->kind) {
    case OPTION_FLAG: json_object_set_new(gathered, option->key, json_true()); break;
    case OPTION_TEXT: json_object_set_new(gathered, option->key, text_of(text)); break;
    case OPTION_LIST: json_array_append_new(member(gathered, option->key, json_array), text_of(text)); break;
    case OPTION_NUMBER:
        errno = 0;
        json_object_set_new(gathered, option->key, json_integer(strtoll(text, &end, 10)));
        if (errno || end == text || *end)
            fail(EXIT_USAGE, "--%s takes a whole number, not \"%s\"", option->name, text);
        break;
    case OPTION_PAIRS:
        end = strchr(text, '=');
        if (!end || end == text)
            fail(EXIT_USAGE, "--%s takes NAME=VALUE, not \"%s\"", option->name, text);
        json_t *list = end[1] == '[' ? json_loads(end + 1, 0, NULL) : NULL;
        if (json_object_setn_new(member(gathered, option->key, json_object), text, end - text,
                                 list ? list : text_of(end + 1)))
            fail(EXIT_USAGE, "\"%s\" is not UTF-8 text", text);
    }
}

/* Up to the first operand if there is no command yet. Returns how many words it took. */
static int read_options(const Command *command, int count, char **words, json_t *own, json_t *connection)
{
    const Option *known[MAX_OPTIONS], *groups[] = {connection_options, command ? command->options : NULL};
    struct option longs[MAX_OPTIONS + 3] = {{"help", no_argument, NULL, 1},
                                            {"version", no_argument, NULL, 'V'}};
    char letters[MAX_OPTIONS * 2 + 4] = "+:V", *next = letters + 3;
    int options = 0;
    for (int group = 0; group < COUNT_OF(groups); group++)
        for (const Option *option = groups[group]; option && option->name; option++) {
            longs[options + 2] = (struct option){option->name, option->value != NULL, NULL,
                                                 option->letter ? option->letter : FIRST_LONG + options};
            known[options++] = option;
            if (option->letter)
                next += sprintf(next, "%c%s", option->letter, option->value ? ":" : "");
        }
    optind = 0;
    for (int found; (found = getopt_long(count, words, letters + (command != NULL), longs, NULL)) != -1;) {
        if (found == 1 || (found == '?' && optopt == '?') || (found == ':' && optopt == 'h'))
            print_help(command);
        if (found == 'V')
            exit(puts("pg3d " RELEASE) < 0);
        if (found == '?' || found == ':')
            fail(EXIT_USAGE, "%s %s; see pg3d %s%s--help", found == '?' ? "unknown option" : "no value for",
                 words[optind - 1], command ? command->name : "", command ? " " : "");
        for (int i = 0; i < options; i++)
            if (longs[i + 2].val == found)
                gather(i < COUNT_OF(connection_options) - 1 ? connection : own, known[i], optarg);
    }
    return optind;
}

static const Command *command_named(const char *name)
{
    for (int i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i];
    fail(EXIT_USAGE, "unknown command \"%s\"; see pg3d --help", name);
}

int main(int count, char **words)
{
    json_t *own = json_object(), *connection = json_object();
    int taken = read_options(NULL, count, words, own, connection);
    if (taken == count)
        fail(EXIT_USAGE, "name a command; see pg3d --help");
    count -= taken, words += taken;
    if (strcmp(words[0], "help") == 0)
        print_help(count > 1 ? command_named(words[1]) : NULL);

    const Command *command = command_named(words[0]);
    taken = read_options(command, count, words, own, connection);
    Invocation invocation = {words + taken, count - taken, own};
    if (invocation.count < command->least || invocation.count > command->most)
        fail(EXIT_USAGE, "usage: pg3d %s [OPTION]... %s", command->name, command->operands);
    database_configure(connection, command->options);
    int status = command->run(&invocation);
    if (fflush(stdout))
        fail(EXIT_FAILURE, "cannot write the output: %s", strerror(errno));
    return status;
}
