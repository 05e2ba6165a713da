#pragma once

#include "server/pg/module.h"

/* InvalidOid if there is no such relation. */
Oid relation_owner(Oid relation);
