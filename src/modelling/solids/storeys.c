#include "modelling/solids/storeys.h"

#include "modelling/solids/body.h"

typedef struct Stack {
    Mesh *out;
    Scope scope;
    Strips strips;
    const char *const *names; /* of all the pieces that were asked for */
    int name_count;
    const char *rule;
    Face caps[2]; /* a Top and a Bottom */
} Stack;

static void add_storey(const Stack *stack, const Body *body, int storey)
{
    int first = stack->out->count, piece = stack->strips.pieces[storey];
    body_mesh(stack->out, body);
    const Tag *before = NULL, *after = NULL;
    each_face_from (face, stack->out, first) {
        if (face == stack->out->faces + first || face->tags != before) {
            Tagger tagger = tagger_for(before = face->tags, stack->rule, stack->names, stack->name_count);
            after = tagger_give(&tagger, piece < 0 ? NULL : stack->names[piece]);
        }
        face->tags = after;
        face->index = storey;
        face->siblings = stack->strips.count;
    }
}

/* What lies below that level of the scope, or above it. */
static Body half_of(const Stack *stack, const Body *body, double level, bool above)
{
    const Scope *scope = &stack->scope;
    Vec3 edges[] = {vec3_scale(scope->x, scope->size.x + 2), vec3_scale(scope->y, scope->size.y + 2),
                    vec3_scale(scope->z, above ? scope->size.z + 1 - level : -1 - level)};
    Mesh box = {0};
    mesh_add_box(&box, &stack->caps[above], scope_to_world(scope, (Vec3){-1, -1, level}), edges);
    Solid room = solid_of(&box, SNAP);
    Body half = body_cut(body, &room, BOOLEAN_INTERSECTION, LYING_INSIDE | LYING_ALONG);
    half.rest = (Mesh){0};
    each_face (face, &body->rest) {
        double low = INFINITY;
        for (int i = 0; i < face->count; i++)
            low = lesser(low, scope_to_local(scope, face->points[i]).z);
        if ((low > level - EPSILON) == above)
            mesh_add(&half.rest, face);
    }
    return half;
}

/* Halving keeps a tall shape from being cut whole for each storey. */
static void cut_between(const Stack *stack, const Body *body, int first, int last)
{
    if (first == last) {
        add_storey(stack, body, first);
        return;
    }
    int middle = (first + last) / 2;
    for (int above = 0; above < 2; above++) {
        Body half = half_of(stack, body, stack->strips.ends[middle], above);
        cut_between(stack, &half, above ? middle + 1 : first, above ? last : middle);
    }
}

void cut_storeys(Mesh *out, const Mesh *shape, const Piece *pieces, const char *const *names, int count,
                 const char *rule)
{
    Stack stack = {out, mesh_scope(shape), .names = names, .name_count = count, .rule = rule};
    stack.strips = strips_along(stack.scope.size.z, pieces, count, 2 * SNAP);
    Tagger tagger = {NULL, rule};
    for (int first = 0, end = 0; first < shape->count; first = end) {
        while (end < shape->count && shape->faces[end].origin == shape->faces[first].origin)
            end++;
        for (int i = 0; i < 2; i++) {
            stack.caps[i] = bare_face(&shape->faces[first]);
            stack.caps[i].x = stack.scope.x;
            stack.caps[i].tags = tagger_give(&tagger, i ? "Bottom" : "Top");
        }
        Body body = body_of(&(Mesh){shape->faces + first, end - first}, false);
        body.solid = solids_united(&body.solid, 1);
        cut_between(&stack, &body, 0, stack.strips.count - 1);
    }
}
