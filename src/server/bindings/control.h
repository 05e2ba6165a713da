/* Anyone can call the built-ins of generated code from SQL, so they trust no argument. */
#pragma once

#include "server/bindings/binding.h"
#include "server/runtime/datum.h"

static inline int index_within(int64 number, int64 count)
{
    if (number < 1 || number > count)
        refuse(FAULT_VALUE, "there is no item %lld among %lld", (long long)number, (long long)count);
    return (int)number - 1;
}

static inline void require(bool condition)
{
    if (!condition)
        refuse(FAULT_VALUE, "a built-in was called in a way that no rule is compiled to");
}
