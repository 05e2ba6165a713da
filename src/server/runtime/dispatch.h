/* The way into every built-in: it unpacks the arguments, and turns a refusal into a failed rule. */
#pragma once

#include "server/runtime/call.h"

typedef union Binding {
    Val (*ROLE_FUNCTION)(Call *, const Val *);
    void (*ROLE_POLYGON_OP)(Call *, Mesh *, const Face *, const Val *);
    void (*ROLE_SHAPE_OP)(Call *, Mesh *, const Mesh *, const Val *);
    void (*ROLE_VERTEX_OP)(Call *, Face *, int, const Val *);
} Binding;

Datum dispatch_builtin(FunctionCallInfo fcinfo, BuiltinId id, Binding binding);
