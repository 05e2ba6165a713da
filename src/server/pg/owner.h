#pragma once

#include "server/pg/module.h"

/* How much of a generation's name its user gave, as pg3d_core.principal tells it. */
static inline int principal_length(const char *generation)
{
    const char *suffix = strrchr(generation, '~');
    return (int)(suffix && strcmp(suffix, "~new") == 0 ? (size_t)(suffix - generation) : strlen(generation));
}

/* InvalidOid if there is no such relation. */
Oid relation_owner(Oid relation);
