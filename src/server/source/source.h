/* Users' tables: finding them, and reading their rows with the caller's rights. */
#pragma once

#include "server/runtime/run.h"

/*
 * A table, view or foreign table by its exact name, as SQL would read the name, or else ignoring case; in
 * `schema`, or if that is NULL on the search path. InvalidOid if there is none.
 */
Oid relation_find(const char *name, const char *schema);

/* Likewise, but an error if there is none. */
Oid relation_named(const char *name, const char *schema);

/* Qualified and quoted. */
const char *relation_sql(Oid relation);

/* Whether parallel workers must not read it. */
bool relation_is_leaders_alone(Oid relation);

/* A table's columns, and which is its geometry: `geom`, or the only one, or else its raster. */
Source *source_describe(Oid relation, const char *geom);

/* Describes a table from the catalogue. Only the fields that the run's rules can ask for will be read. */
Source *source_open(Run *run, const Loading *loading);

/* squares.c: from now on its rows are squares of its raster's tiles, keyed `tile/column/row`. */
void source_cut_squares(Source *source, double metres);

/* coverage.c: the CRS in true metres that suits the whole source, as crs_choose() finds it. */
int source_choose_srid(const Source *source, int preferred);

/* All that deriving needs to know of it, for a server that has only a copy of its rows. */
JsonbValue source_json(const Source *source);

/* SQL for what its rows are read from; and, on the alias `t` of that, for a copy's key, fields and geom. */
const char *source_rows(const Source *source);
const char *source_copy_columns(const Source *source);

/* From now on it is read from `rows`: a table with those columns, and perhaps a WHERE clause. */
void source_use_copy(Source *source, const char *rows);

typedef void RowVisitor(const Bytes *row, void *data);

/* Visits the rows that meet `filter` (SQL, or NULL) in Hilbert order, packed for row_unpack(). */
void source_read(const Source *source, const char *filter, RowVisitor *visit, void *data);

/* Likewise, in any order. */
void source_scan(const Source *source, const char *filter, RowVisitor *visit, void *data);

/* How many rows it has, or `most` if it has more. */
int64 source_count(const Source *source, int64 most);
