/*
 * The C side of the table of built-ins (compiler/builtins/builtin.h). `a` holds an argument for each
 * parameter.
 *
 * A function is not called with a NULL unless its row says NULLS, or the parameter's default is null. If it
 * refuses, it gives NULL; if an operation refuses or meets a NULL, the rule's application fails. What is
 * allocated lasts as long as the shape, so a face may point to an argument's text.
 */
#pragma once

#include "server/runtime/call.h"

#define UNUSED __attribute__((unused))

#define BIND_FUNCTION(id) Val bind_##id(UNUSED Call *call, UNUSED const Val *a)

/*
 * For the few built-ins that rules call most, and that do so little that the way in would be most of their
 * cost. Such a binding sees NULLs, runs after the rule has failed, and must not refuse.
 */
#define BIND_DIRECT(id) Datum direct_##id(UNUSED FunctionCallInfo fcinfo)

/* Appends what becomes of `face`. */
#define BIND_POLYGON_OP(id)                                                                                  \
    void bind_##id(UNUSED Call *call, Mesh *out, const Face *face, UNUSED const Val *a)

/* Appends what becomes of `in`, the polygons that meet the condition: at least one. */
#define BIND_SHAPE_OP(id)                                                                                    \
    void bind_##id(UNUSED Call *call, UNUSED Mesh *out, UNUSED const Mesh *in, UNUSED const Val *a)

/* Changes a face in place. Its points and corner colours are its own copies. */
#define BIND_VERTEX_OP(id) void bind_##id(UNUSED Call *call, Face *face, int corner, const Val *a)

#define BUILTIN(id, role, ...)                                                                               \
    BIND_##role(id);                                                                                         \
    BIND_DIRECT(id);
#define BIND_ROLE_FUNCTION BIND_FUNCTION
#define BIND_ROLE_POLYGON_OP BIND_POLYGON_OP
#define BIND_ROLE_SHAPE_OP BIND_SHAPE_OP
#define BIND_ROLE_VERTEX_OP BIND_VERTEX_OP
#include "builtins.inc"
#undef BUILTIN
