/* The C function behind each built-in's SQL declaration. */
#include "server/bindings/binding.h"
#include "server/runtime/dispatch.h"

#define BUILTIN(id, role, signature, flags, ...)                                                             \
    extern PGDLLEXPORT Datum pg3d_builtin_##id(PG_FUNCTION_ARGS);                                            \
    PG_FUNCTION_INFO_V1(pg3d_builtin_##id);                                                                  \
    Datum pg3d_builtin_##id(PG_FUNCTION_ARGS)                                                                \
    {                                                                                                        \
        return (flags)&DIRECT ? direct_##id(fcinfo)                                                          \
                              : dispatch_builtin(fcinfo, BUILTIN_##id, (Binding){.role = bind_##id});        \
    }
#include "builtins.inc"
