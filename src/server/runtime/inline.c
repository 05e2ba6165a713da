/* INLINE: derives shapes to their leaves in the middle of an application. */
#include "server/runtime/derive.h"

#include "utils/memutils.h"

#include "server/runtime/walk.h"

enum { MAX_INLINE_DEPTH = 100 };

void inline_take(Inlining *inlining, const Shape *leaf)
{
    each_face (face, &leaf->mesh) {
        Tagger tagger = TAGGER(face->tags, inlining->call->rule, leaf->symbol);
        Face *taken = mesh_add(&inlining->leaves, face);
        taken->tags = tagger_give(&tagger, leaf->symbol);
        taken->operand = inlining->operand;
    }
}

/* Nothing is rolled back here, since the leaves point into what led to them. */
static void walk_inline(void *argument)
{
    Walk *walk = argument;
    Inlining *inlining = walk->inlining;
    const Definition *last = NULL;
    for (Frame *frame = &inlining->top; frame && !walk->reason;) {
        if (frame->next == frame->end) {
            frame = frame->outer;
            continue;
        }
        CHECK_FOR_INTERRUPTS();
        inlining->operand += frame == &inlining->top;
        Shape *shape = frame->next++;
        const Definition *rule = walk_rule_for(walk, shape);
        Shapes successors = rule ? walk_apply(walk, shape, rule) : (Shapes){0};
        last = rule ? rule : last;
        if (!rule)
            walk_keep(walk, shape, true);
        walk_check_limits(walk, last, shape->iteration);
        if (successors.count)
            frame = COPY(Frame, (&(Frame){frame, successors.items, successors.items + successors.count}), 1);
    }
}

Mesh derive_inline(Call *call, Shape *shapes, int count)
{
    Walk *walk = call->walk;
    Inlining *outer = walk->inlining;
    Inlining inlining = {
        .call = call, .depth = outer ? outer->depth + 1 : 1, .top = {NULL, shapes, shapes + count}};
    if (inlining.depth > MAX_INLINE_DEPTH)
        walk_run_away(walk, dictionary_get(&walk->run->grammar->program->symbols, call->rule),
                      text_printf("it nests INLINE past the limit of %d levels", MAX_INLINE_DEPTH));
    inlining.memory = AllocSetContextCreate(CurrentMemoryContext, "pg3d inline", ALLOCSET_DEFAULT_SIZES);
    walk->shapes += count;
    walk->inlining = &inlining;
    current_arena->limit = 0; /* each application checks it, and knows how to fail */
    Failure failure;
    bool done = attempt(walk_inline, walk, &failure);
    walk->inlining = outer;
    current_call = call;
    call_resume(call);
    if (!done)
        refuse(failure.fault, "%s", failure.message);
    MemoryContextDelete(inlining.memory);
    if (walk->reason)
        call_fail(call, "%s", walk->reason);
    return inlining.leaves;
}
