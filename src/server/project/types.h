/* The SQL types that generated code gives the language's. */
#pragma once

#include "server/pg/module.h"

#include "compiler/syntax/kind.h"

Oid type_of_kind(Kind kind);

/* KIND_UNKNOWN for a type that the language lacks. */
Kind kind_of_type(Oid type);
