/* The part of the writer that shares a feature's attributes out among its objects. */
#pragma once

#include "formats/cityjson/write_geometry.h"
#include "formats/text/span.h"

typedef struct Attributes {
    Span fields, row;
    Dictionary reports; /* by an object's id, a Span */
} Attributes;

Attributes attributes_of(const Page *page, const Feature *feature);

/* An object that is written as no child has the row's columns, but only the row's own has its reports. May be
 * NULL. */
const char *attributes_json(const Page *page, const Attributes *attributes, const GatheredObject *object,
                            bool is_child);
