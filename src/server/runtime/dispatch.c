#include "server/runtime/dispatch.h"

#include "utils/array.h"

#include "modelling/solids/growth.h"
#include "server/project/types.h"
#include "server/runtime/datum.h"

/* What is known of one place in the generated code, kept in its fn_extra. Each call reads it, so it is small.
 */
typedef struct Site {
    Binding binding;
    uint64 run;          /* the serial of the run whose arena holds `literals` */
    const Val *literals; /* the values of `constants`, read once */
    uint16 constants;    /* a bit for each argument */
    uint16 flags;        /* these two are the built-in's */
    uint8 role;
    uint8 first; /* the SQL argument that is its first parameter */
    uint8 count; /* of those arguments */
    bool spread, visited;
    Kind result;
    Kind kinds[MAX_PARAMETERS];
    const Builtin *builtin;
} Site;

typedef struct Dispatch {
    FunctionCallInfo fcinfo;
    Site *site;
    Call *call;
    Datum result;
} Dispatch;

static Kind actual_kind(Kind declared, Oid type)
{
    Kind kind = kind_item(declared) < KIND_SAME ? declared : kind_of_type(type);
    if (!kind)
        raise_error(ERRCODE_DATATYPE_MISMATCH, "the rule language has no type %s", format_type_be(type));
    return kind;
}

static Val argument(FunctionCallInfo fcinfo, int number, Kind kind)
{
    Val value;
    val_read(&value, PG_GETARG_DATUM(number), PG_ARGISNULL(number), kind);
    return value;
}

static bool holds_null(const Val *value)
{
    for (int i = 0; !value->null && value->kind & KIND_ARRAY && i < value->count; i++)
        if (value->items[i].null)
            return true;
    return value->null;
}

static bool may_be_null(const Builtin *builtin, int number)
{
    const Parameters *parameters = &builtin->parameters;
    return text_equal(parameters->items[Min(number, parameters->count - 1)].fallback, "null");
}

static bool is_constant(FunctionCallInfo fcinfo, int number, Kind kind, bool optional)
{
    const Node *call = fcinfo->flinfo->fn_expr;
    if (!call || !IsA(call, FuncExpr) || !IsA(list_nth(((const FuncExpr *)call)->args, number), Const))
        return false;
    if (PG_ARGISNULL(number) || kind_is_handle(kind_item(kind)))
        return PG_ARGISNULL(number) && optional;
    Val value = argument(fcinfo, number, kind);
    return !holds_null(&value);
}

static Site *prepare_site(FunctionCallInfo fcinfo, BuiltinId id, Binding binding)
{
    const Builtin *builtin = &builtins()[id];
    int declared = builtin->parameters.count;
    Site site = {.builtin = builtin,
                 .binding = binding,
                 .result = actual_kind(builtin->result, get_fn_expr_rettype(fcinfo->flinfo)),
                 .first = builtin->role == ROLE_FUNCTION    ? 0
                          : builtin->role == ROLE_VERTEX_OP ? 2
                                                            : 1,
                 .flags = builtin->flags,
                 .role = builtin->role};
    site.spread = builtin->variadic && builtin->parameters.items[declared - 1].kind == KIND_ANY;
    site.count = site.spread ? PG_NARGS() : declared;
    if (site.count > MAX_PARAMETERS)
        raise_error(ERRCODE_TOO_MANY_ARGUMENTS, "a built-in takes at most %d arguments", MAX_PARAMETERS);
    for (int i = 0; i < site.count; i++) {
        Kind kind = builtin->parameters.items[Min(i, declared - 1)].kind;
        if (builtin->variadic && !site.spread && i == declared - 1)
            kind |= KIND_ARRAY;
        site.kinds[i] = actual_kind(kind, get_fn_expr_argtype(fcinfo->flinfo, site.first + i));
        site.constants |= is_constant(fcinfo, site.first + i, site.kinds[i],
                                      builtin->flags & NULLS || may_be_null(builtin, i))
                          << i;
    }
    fcinfo->flinfo->fn_extra = MemoryContextAlloc(fcinfo->flinfo->fn_mcxt, sizeof site);
    return memcpy(fcinfo->flinfo->fn_extra, &site, sizeof site);
}

static void read_literals(Site *site, FunctionCallInfo fcinfo, const Run *run)
{
    Arena *outer = arena_switch(run->arena);
    Val *literals = NEW_ARRAY(Val, site->count);
    for (int i = 0; i < site->count; i++)
        if (site->constants >> i & 1)
            literals[i] = argument(fcinfo, site->first + i, site->kinds[i]);
    arena_switch(outer);
    site->literals = literals;
    site->run = run->serial;
}

/* Returns the first parameter that must not be NULL and is. */
static const Parameter *read_arguments(const Dispatch *dispatch, Val *values)
{
    Site *site = dispatch->site;
    const Parameters *parameters = &site->builtin->parameters;
    /* The planner's and the executor's sites get only one visit, and their literals would fill the arena. */
    unsigned constants = site->visited ? site->constants : 0;
    site->visited = true;
    if (constants && site->run != dispatch->call->run->serial)
        read_literals(site, dispatch->fcinfo, dispatch->call->run);
    for (int i = 0; i < site->count; i++) {
        if (constants >> i & 1) {
            values[i] = site->literals[i];
            continue;
        }
        const NullableDatum *given = &dispatch->fcinfo->args[site->first + i];
        val_read(&values[i], given->value, given->isnull, site->kinds[i]);
        if (site->flags & NULLS || !holds_null(&values[i]))
            continue;
        if (!(values[i].null && may_be_null(site->builtin, i)))
            return &parameters->items[Min(i, parameters->count - 1)];
    }
    if (site->spread) {
        int last = parameters->count - 1, count = site->count - last;
        values[last] = (Val){KIND_ARGUMENTS, .items = COPY(Val, values + last, count), .count = count};
    }
    return NULL;
}

static void set_row(Call *call, const Face *face)
{
    const Mesh *own = &call->shape->mesh;
    call->row = face ? row_of(face) : own->count ? row_of(own->faces) : NULL;
}

/* Those from `first` on, but for any that have just the points of `sound`. */
static void check_faces(const Mesh *mesh, int first, const Face *sound)
{
    for (int number = first; number < mesh->count; number++) {
        const Face *face = &mesh->faces[number];
        if (sound && face->points == sound->points)
            continue;
        if (face->count > MAX_FACE_POINTS)
            refuse(FAULT_LIMIT, "a polygon passes the limit of %d points", MAX_FACE_POINTS);
        for (int i = 0; i < face->count; i++)
            if (!vec3_in_range(face->points[i]))
                refuse(FAULT_VALUE, "a point would lie more than %g m from the origin", MAX_COORDINATE);
    }
}

static void apply_to_polygons(const Dispatch *dispatch, Mesh *out, const View *view, const Val *values)
{
    if (view->mesh.count > 1)
        mesh_reserve(out, view->mesh.count);
    for (int i = 0; i < view->mesh.count; i++) {
        const Face *face = &view->mesh.faces[i];
        if (view->picked && !view->picked[i]) {
            mesh_add(out, face);
        } else {
            dispatch->call->row = row_of(face);
            int before = out->count;
            dispatch->site->binding.ROLE_POLYGON_OP(dispatch->call, out, face, values);
            check_faces(out, before, face);
        }
    }
}

static bool is_of_one_row(const Mesh *mesh)
{
    each_face (face, mesh)
        if (face->origin != mesh->faces[0].origin)
            return false;
    return true;
}

/* The result stands where the first picked polygon stood. */
static void apply_to_shape(const Dispatch *dispatch, Mesh *out, const View *view, const Val *values)
{
    Mesh in = view_picked(view), result = {.pivot = view->mesh.pivot};
    if (in.count || dispatch->call->loading) {
        set_row(dispatch->call, in.faces);
        dispatch->site->binding.ROLE_SHAPE_OP(dispatch->call, &result, &in, values);
        check_faces(&result, 0, NULL);
    }
    if (!dispatch->call->shape->row && !is_of_one_row(&in) && is_of_one_row(&result))
        for (int i = 0; i < result.count; i++) /* what replaces several rows, as extent does, is none's */
            result.faces[i].origin = NULL;
    if (!view->picked) {
        *out = result;
        return;
    }
    out->pivot = result.pivot;
    for (int i = 0; i < view->mesh.count; i++)
        if (!view->picked[i]) {
            mesh_add(out, &view->mesh.faces[i]);
        } else {
            mesh_append(out, &result);
            result.count = 0;
        }
}

static Val operate(const Dispatch *dispatch, Val *values)
{
    FunctionCallInfo fcinfo = dispatch->fcinfo;
    const Site *site = dispatch->site;
    Call *call = dispatch->call;
    Role role = site->role;
    Val subject = argument(fcinfo, 0, role == ROLE_VERTEX_OP ? KIND_POLYGON : KIND_SHAPE);
    call->line = (int)argument(fcinfo, PG_NARGS() - 1, KIND_INTEGER).integer;
    if (subject.null)
        refuse(FAULT_VALUE, "there is no shape");
    if (role != ROLE_VERTEX_OP && !view_picks_any(subject.view) && !call->loading)
        return (Val){KIND_SHAPE, .view = subject.view->whole};
    const Parameter *missing = read_arguments(dispatch, values);
    if (missing) {
        call_fail_null(call, text_printf("%s: %s", site->builtin->names.items[0], missing->name));
        return NULL_VAL;
    }
    call->null_reason = NULL;

    if (role == ROLE_VERTEX_OP) {
        int64 corner = argument(fcinfo, 1, KIND_INTEGER).integer;
        if (subject.editor != call->serial || corner < 1 || corner > subject.face->count)
            refuse(FAULT_VALUE, "there is no such vertex");
        site->binding.ROLE_VERTEX_OP(call, (Face *)subject.face, (int)corner - 1, values);
        return subject;
    }
    Mesh out = {.pivot = subject.view->mesh.pivot};
    call->whole = COPY(Mesh, &subject.view->mesh, 1); /* its address tells one operation from the next */
    (role == ROLE_SHAPE_OP ? apply_to_shape : apply_to_polygons)(dispatch, &out, subject.view, values);
    view_set(subject.view->whole, site->flags & GROWS ? grown_from(out, call->whole) : out);
    return (Val){KIND_SHAPE, .view = subject.view->whole};
}

static Val evaluate(const Dispatch *dispatch, Val *values)
{
    FunctionCallInfo fcinfo = dispatch->fcinfo;
    const Site *site = dispatch->site;
    if (read_arguments(dispatch, values))
        return NULL_VAL;
    if (site->flags & (CHANCE | BY_ROW)) {
        const Face *face = argument(fcinfo, PG_NARGS() - 1, KIND_POLYGON).face;
        values[site->count] = val_polygon(face ? face : dispatch->call->at_hand);
        set_row(dispatch->call, values[site->count].face);
        if (site->flags & CHANCE && !(site->flags & BY_ROW) && values[site->count].null)
            dispatch->call->row = dispatch->call->shape->row;
    }
    return site->binding.ROLE_FUNCTION(dispatch->call, values);
}

static void run_builtin(void *argument)
{
    Dispatch *dispatch = argument;
    Role role = dispatch->site->role;
    Val values[MAX_PARAMETERS + 1];
    Val result = role == ROLE_FUNCTION ? evaluate(dispatch, values) : operate(dispatch, values);
    dispatch->result = datum_of_val(&result, role == ROLE_VERTEX_OP ? KIND_POLYGON : dispatch->site->result,
                                    &dispatch->fcinfo->isnull);
}

static void take_failure(Call *call, const Builtin *builtin, const Failure *failure)
{
    const char *name = builtin->flags & HIDDEN ? "" : text_printf("%s: ", builtin->names.items[0]);
    if (failure->fault == FAULT_MEMORY)
        host.raise(failure);
    if (builtin->role == ROLE_FUNCTION && !(builtin->flags & HIDDEN) && failure->fault != FAULT_LIMIT) {
        call->null_reason = text_printf("%s", failure->message);
    } else if (!call->failure) {
        call_fail(call, "%s%s", name, failure->message);
        call->past_limit = call->memory_limit && current_arena->held > call->memory_limit / 2 &&
                           failure->fault == FAULT_LIMIT;
    }
}

Datum dispatch_builtin(FunctionCallInfo fcinfo, BuiltinId id, Binding binding)
{
    Call *call = running_call();
    Site *site = fcinfo->flinfo->fn_extra ? fcinfo->flinfo->fn_extra : prepare_site(fcinfo, id, binding);
    Dispatch dispatch = {fcinfo, site, call, 0};

    /* The planner may keep a pure function's result, so that must not depend on how the rule is faring. */
    bool pure = site->flags & PURE;
    if (pure || !call->failure) {
        Failure failure;
        current_arena->limit = pure ? 0 : call->memory_limit;
        bool done = attempt(run_builtin, &dispatch, &failure);
        current_arena->limit = 0;
        if (done && !fcinfo->isnull)
            return dispatch.result;
        if (!done)
            take_failure(call, site->builtin, &failure);
    }
    fcinfo->isnull = !(site->flags & COUNTS);
    if (!fcinfo->isnull && site->result & KIND_ARRAY)
        return PointerGetDatum(construct_empty_array(type_of_kind(kind_item(site->result))));
    return 0;
}
