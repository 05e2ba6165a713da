/* Picking polygons of the working copy, for an operation's condition or a selector's arm. */
#include "server/bindings/control.h"

/* A view of the same polygons, whose picks the caller fills in. */
static Val picking(const View *view)
{
    Val picks = val_shape(view->shape, view->mesh);
    picks.view->picked = NEW_ARRAY(bool, view->mesh.count);
    picks.view->whole = view->whole;
    return picks;
}

static Val by_tag(const Val *a, bool wanted)
{
    const View *view = a[0].view;
    Val picks = picking(view);
    TagPattern pattern = tag_pattern(a[1].text);
    const Tag *last = NULL; /* neighbours often share their tags */
    bool matches = false;
    for (int i = 0; i < view->mesh.count; i++) {
        const Tag *tags = view->mesh.faces[i].tags;
        if (view_picks(view, i) && tags != last)
            matches = tags_match(last = tags, pattern);
        picks.view->picked[i] = view_picks(view, i) && matches == wanted;
    }
    return picks;
}

BIND_FUNCTION(tagged)
{
    return by_tag(a, true);
}

BIND_FUNCTION(untagged)
{
    return by_tag(a, false);
}

BIND_FUNCTION(pick_either)
{
    int count = a[0].view->mesh.count;
    require(a[1].view->mesh.count == count && a[2].view->mesh.count == count);
    Val picks = picking(a[0].view);
    for (int i = 0; i < count; i++)
        picks.view->picked[i] =
            view_picks(a[0].view, i) && (view_picks(a[1].view, i) || view_picks(a[2].view, i));
    return picks;
}

BIND_FUNCTION(pick_if)
{
    require(!a[0].null);
    if (!view_picks_any(a[0].view) || call_decides(call, a[1].null, a[1].truth, a[2].integer))
        return a[0];
    Val picks = picking(a[0].view);
    memset(picks.view->picked, false, picks.view->mesh.count);
    return picks;
}

BIND_FUNCTION(pick_all)
{
    Val picks = picking(a[0].view);
    memset(picks.view->picked, true, picks.view->mesh.count);
    return picks;
}

BIND_DIRECT(pick)
{
    Call *call = running_call();
    if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
        PG_RETURN_NULL();
    View *view = handle_value(call, PG_GETARG_DATUM(0), KIND_SHAPE)->view;
    uintptr_t face = (uintptr_t)handle_value(call, PG_GETARG_DATUM(1), KIND_POLYGON)->face;
    size_t index = (face - (uintptr_t)view->mesh.faces) / sizeof(Face);
    require(view->picked && index < (size_t)view->mesh.count);
    view->picked[index] = call_decides(call, PG_ARGISNULL(2), PG_GETARG_BOOL(2), PG_GETARG_INT64(3));
    return PG_GETARG_DATUM(0);
}

BIND_DIRECT(take)
{
    if (PG_ARGISNULL(0))
        PG_RETURN_NULL();
    const View *view = handle_value(running_call(), PG_GETARG_DATUM(0), KIND_SHAPE)->view;
    View *whole = view->whole;
    require(whole->mesh.count == view->mesh.count);
    if (!whole->taken)
        whole->taken = NEW_ZEROED(bool, whole->mesh.count);
    for (int i = 0; i < whole->mesh.count; i++)
        whole->taken[i] |= view_picks(view, i);
    return PG_GETARG_DATUM(0);
}

BIND_FUNCTION(rest)
{
    View *view = a[0].view;
    Val picks = picking(view);
    for (int i = 0; i < view->mesh.count; i++)
        picks.view->picked[i] = !view->taken || !view->taken[i];
    view->taken = NULL;
    return picks;
}
