#include "server/bindings/binding.h"

#include "modelling/faces/instances.h"

BIND_SHAPE_OP(make_instances)
{
    make_instances(out, in, call->rule);
}
