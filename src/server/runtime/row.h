/* Source rows, and the tables that they come from. */
#pragma once

#include "server/runtime/value.h"

typedef enum ColumnUse {
    COLUMN_PLAIN,
    COLUMN_TAGS, /* hstore, or GDAL's other_tags */
    COLUMN_JSON,
    COLUMN_MESH /* the pg3d_mesh that the geometry shows */
} ColumnUse;

typedef struct Column {
    const char *name;
    ColumnUse use;
    int slot; /* among a row's fields; -1 if no rule can ask for it */
} Column;

static inline bool column_has_keys(const Column *column)
{
    return column->use == COLUMN_TAGS || column->use == COLUMN_JSON;
}

typedef struct Source {
    Oid relation;
    const char *name;       /* qualified and quoted */
    const char *short_name; /* without its schema; NULL if it is no table */
    int64 rows;             /* if it is elsewhere, and has no `relation` */
    const char *copy;       /* SQL for its rows to read instead, as (key, fields, geom); or NULL */
    const char *squares;  /* likewise, if a raster's tiles are cut into rows: the table's columns and more */
    const char *geometry; /* SQL for it, on the alias `t` */
    const char *raster;   /* likewise, if the geometry is the outline of a raster; or NULL */
    const char *key;      /* likewise */
    const char *key_column; /* if the key is just one column, or else NULL */
    int srid;               /* that the column's type fixes, or -1 */
    bool may_have_z;        /* as far as that type says */
    SEQ(Column) columns;
    int slots;
    const Column *mesh;  /* or NULL */
    double metres_per_z; /* 0: as the CRS says */
    Region *boundary;    /* the layer's own, or NULL */
} Source;

typedef struct Field {
    const char *data; /* ends in a zero byte; NULL for NULL */
    size_t size;
} Field;

/* Numbers add up; of texts, the last stands. */
typedef struct Report {
    struct Row *row;
    const char *name;
    Val value;
    const char *object; /* the id of the object at hand, unless that is the row's own */
} Report;

typedef struct Row {
    Origin origin;
    const Source *source;
    int64 number; /* its id in `_features` */
    Field geometry;
    const Field *fields;
    Field packed; /* its key and fields, as row_unpack() reads them */
    uint64 seed;  /* from the layer and key */
    Mesh mesh;
    bool on_ground; /* a rule read the ground for it */
    bool outside;   /* of the generation's boundary: it only serves as context */

    SEQ(Report) object_reports; /* each that has an object, not added up */

    SEQ(Report) reports;
    Bounds bounds;   /* of its leaves */
    uint32 drawn_in; /* the application that `draws` counts for */
    int draws;
    int group; /* its place among the rows of a shape that is being split */
} Row;

static inline Row *row_of(const Face *face)
{
    return (Row *)face->origin;
}

/* A row travels as its key, each field and its EWKB, in that order. */
void row_pack_field(Bytes *out, const char *data, size_t size);
Row row_unpack(Reader *in, const Source *source, bool with_geometry);

/* Of its key, the fields that rules can read, and its geometry. */
uint64 row_hash(const Row *row);

/* The column of that name: exactly, or else ignoring case. */
const Column *source_column(const Source *source, const char *name);

/* A column, or else a key of an hstore or JSON column, as text. NULL if it is NULL or there is none. */
const char *row_field(const Row *row, const char *name);

/* Likewise, but an error if the source could not hold such a field. */
const char *row_required_field(const Row *row, const char *name);
