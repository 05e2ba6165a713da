/*
 * What the subcommands share. Each is a row of options and a function; options that stand for an SQL
 * function's named arguments are gathered into a JSON object. The short-lived subcommands free nothing.
 */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/host.h"

enum { EXIT_USAGE = 2, EXIT_NO_DATABASE = 3, EXIT_INTERRUPTED = 130 };

typedef enum OptionKind {
    OPTION_FLAG,
    OPTION_TEXT,
    OPTION_NUMBER,
    OPTION_LIST, /* may be repeated */
    OPTION_PAIRS /* NAME=VALUE, may be repeated */
} OptionKind;

typedef struct Option {
    const char *name;
    char letter;
    OptionKind kind;
    const char *key;   /* under which its value is gathered */
    const char *value; /* names the value in the help */
    const char *help;
} Option;

typedef struct Invocation {
    char **operands;
    int count;
    json_t *options;
} Invocation;

typedef struct Command {
    const char *name, *operands, *summary, *details;
    int least, most;       /* operands */
    const Option *options; /* ends with an empty one */
    int (*run)(const Invocation *);
} Command;

extern const Command check_command, load_command, import_command, generate_command, refresh_command,
    sunlight_command, export_command, list_command, serve_command, studio_command;

_Noreturn void fail(int status, const char *format, ...) PRINTF_LIKE(2, 3);

/* The caller may free it. */
char *formatted(const char *format, ...) PRINTF_LIKE(1, 2);

bool ends_with(const char *text, const char *ending);

/* Whether `mark` is within the first hundred bytes of a regular file. */
bool file_head_has(const char *path, const char *mark);

/* Removes an option that is not the SQL function's, and returns it or NULL. */
json_t *take_option(const Invocation *invocation, const char *key);
