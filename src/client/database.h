/* Connections, and calls of the extension's public functions by name. */
#pragma once

#include <libpq-fe.h>
#include <signal.h>

#include "client/command.h"

enum { MAX_CONNECTIONS = 65 };

/* Set by SIGINT, SIGTERM or SIGHUP, which also cancel what each database_connect() connection is doing. */
extern volatile sig_atomic_t interrupted;

/* These drop the server's notices of how far it has got, and its others. */
extern bool hide_progress, hide_notes;

/* The server's hints name SQL arguments, which are then explained as `command_options`. */
void database_configure(json_t *connection_options, const Option *command_options);

/* Asks for a password if need be, and ends the program if it cannot connect or pg3d is missing. */
PGconn *database_connect(void);

/* After database_connect(), from any thread. Check its PQstatus(). */
PGconn *database_reconnect(void);

/* Whether it is lower-case letters, digits and underscores, and so needs no care in SQL. */
bool is_plain_name(const char *name);

/*
 * Sends `before`, a call of the extension's function with the object's members as named arguments, and
 * `after`. Arrays become SQL arrays and objects JSON. Without `arguments`, it names a view.
 */
bool send_call(PGconn *db, const char *before, const char *function, const json_t *arguments,
               const char *after, bool binary);

bool succeeded(const PGresult *result);

/* Returns a good result. Prints a bad one's error and ends the program. */
PGresult *required(PGconn *db, PGresult *result);

/* The rows of a call, or the end of the program. `arguments` may be NULL, from a json_pack() that failed. */
PGresult *call(PGconn *db, const char *function, const json_t *arguments);

/* Likewise, with a bytea argument too, which goes in binary. */
PGresult *call_with_bytes(PGconn *db, const char *function, const json_t *arguments, const char *name,
                          const char *data, size_t size);

/* load.c: makes the project if it is missing. */
void require_project(PGconn *db, json_t *project);

/* load.c: false, after saying why, if the file cannot be read. */
bool load_texture(PGconn *db, json_t *project, const char *name, const char *path);

/* A column of a result, by name; "" for NULL. */
const char *cell(const PGresult *result, int row, const char *column);
