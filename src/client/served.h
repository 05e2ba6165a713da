/* The generations that the tile server has, as tilesets that follow the database. */
#pragma once

#include "client/cache.h"
#include "client/database.h"

/* `arguments` are pg3d_export's, but for the generation. Ends the program if one cannot be exported. */
void served_begin(PGconn *db, json_t *arguments, char **generations, int count);

/* Brings those that have changed up to date. For the main thread. */
void served_follow(void);

/*
 * A file that a tileset lists, held, by GENERATION/PATH. Otherwise NULL, with an HTTP status. For any thread.
 * Nothing else of a request reaches the database.
 */
Cached *served_file(const char *path, unsigned *status);
