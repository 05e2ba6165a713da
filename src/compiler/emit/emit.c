/*
 * Successors. A rule's function takes the working copy `s` and the rule's arguments. Operations change `s` in
 * place, and pg3d_core.emit names successors. Shapes and polygons are handles (server/runtime/value.h), so
 * assigning one copies nothing.
 */
#include "compiler/emit/emit.h"
#include "compiler/emit/emitter.h"
#include "compiler/syntax/parse.h"

static void emit_steps(Emitter *emitter, const Steps *steps);

static const char *operation(Emitter *emitter, const Term *call, const char *subject)
{
    return text_printf("pg3d_core.%s(%s%s, line => %d)", call->builtin->id, subject,
                       sql_of_arguments(emitter, call), call->at.line);
}

static void emit_vertex_loop(Emitter *emitter, const Term *call, const Term *condition)
{
    put_line(emitter, "%s := pg3d_core.editable(p);", declare(emitter, "edited", KIND_POLYGON));
    put_line(emitter, "FOR j IN 1 .. pg3d_core.vertex_count(p) LOOP");
    put_line(emitter, "    %s := pg3d_core.vertex_at(p, j);", declare(emitter, "v", KIND_VERTEX));
    if (condition)
        put_line(emitter, "    CONTINUE WHEN NOT %s;", sql_of_condition(emitter, condition));
    put_line(emitter, "    edited := %s;", operation(emitter, call, "edited, j"));
    put_line(emitter, "END LOOP;");
    put_line(emitter, "parts := pg3d_core.gather(parts, pg3d_core.alone(edited));");
}

static void emit_operation(Emitter *emitter, const Step *step)
{
    Role role = step->term->builtin->role;
    if (role == ROLE_SHAPE_OP || (role == ROLE_POLYGON_OP && !varies_by_polygon(step->term))) {
        const char *subject = selection(emitter, step->condition);
        put_step(emitter, "%s", operation(emitter, step->term, subject));
        return;
    }
    Term call = *step->term;
    call.uses |= USES_POLYGON;
    const Term *inner = hoisted(emitter, &call), *condition = hoisted(emitter, step->condition);
    put_line(emitter, "%s := pg3d_core.gather_none(s);", declare(emitter, "parts", KIND_SHAPE));
    begin_loop(emitter, "s");
    if (role == ROLE_VERTEX_OP)
        emit_vertex_loop(emitter, inner, condition);
    else if (condition)
        put_line(emitter,
                 "parts := pg3d_core.gather(parts, CASE WHEN %s THEN %s ELSE pg3d_core.alone(p) END);",
                 sql_of_condition(emitter, condition), operation(emitter, inner, "pg3d_core.alone(p)"));
    else
        put_line(emitter, "parts := pg3d_core.gather(parts, %s);",
                 operation(emitter, inner, "pg3d_core.alone(p)"));
    end_loop(emitter);
    put_line(emitter, "s := %s;", step->term->builtin->flags & GROWS ? "pg3d_core.grown(parts, s)" : "parts");
}

static void emit_name(Emitter *emitter, const Term *call, const char *function, const char *subject)
{
    Bytes symbol = {0};
    put_sql_text(&symbol, call->text);
    each_item (operand, call->operands)
        emitter->keeping |= kind_item((*operand)->kind) == KIND_SHAPE;
    put_step(emitter, "pg3d_core.%s(%s, %s, %s, line => %d)", function, subject, bytes_text(&symbol),
             sql_of_passing(emitter, call), call->at.line);
    emitter->keeping = false;
}

/* A variable that a successor within this one does not share. */
static const char *own(Emitter *emitter, const char *name, Kind kind)
{
    return declare(emitter, emitter->nesting ? text_printf("%s_in%d", name, emitter->nesting) : name, kind);
}

/* The values that a successor hands down are saved and restored with its working copy. */
static void save_values(Emitter *emitter, const char *name, bool always)
{
    if (always || emitter->definition->hands_down)
        put_line(emitter, "%s := pg3d_core.mark();",
                 own(emitter, text_printf("%s_mark", name), KIND_INTEGER));
}

static void save_copy(Emitter *emitter, const char *name, bool with_mark)
{
    put_line(emitter, "%s := pg3d_core.copy(s);", own(emitter, name, KIND_SHAPE));
    save_values(emitter, name, with_mark);
}

static void restore_values(Emitter *emitter, const char *name)
{
    if (emitter->definition->hands_down)
        put_step(emitter, "pg3d_core.take_back(%s)",
                 own(emitter, text_printf("%s_mark", name), KIND_INTEGER));
}

static void restore_copy(Emitter *emitter, const char *name)
{
    put_step(emitter, "pg3d_core.restore(s, %s)", own(emitter, name, KIND_SHAPE));
    restore_values(emitter, name);
}

static void emit_inner_steps(Emitter *emitter, const Steps *steps)
{
    emitter->nesting++;
    emit_steps(emitter, steps);
    emitter->nesting--;
}

static void emit_inline(Emitter *emitter, const Step *step)
{
    save_copy(emitter, "whole", true);
    each_item (arm, step->arms) {
        emit_inner_steps(emitter, &arm->steps);
        restore_copy(emitter, "whole");
    }
    put_line(emitter, "s := pg3d_core.derive_inline(s, %s, line => %d);",
             own(emitter, "whole_mark", KIND_INTEGER), step->at.line);
}

static void emit_groups(Emitter *emitter, const Arm *arm, const char *chosen)
{
    static const char *const groupings[] = {
        [GROUP_ALL] = "all", [GROUP_EACH] = "each", [GROUP_ROW] = "row", [GROUP_PIECE] = "piece"};
    const char *outer = emitter->taken;
    put_line(emitter, "%s := s;", own(emitter, "whole", KIND_SHAPE));
    save_values(emitter, "whole", false);
    put_line(emitter, "FOREACH s IN ARRAY pg3d_core.groups(%s, %d /* %s */) LOOP", chosen, arm->grouping,
             groupings[arm->grouping]);
    begin_block(emitter);
    emitter->taken = own(emitter, "first_taken", KIND_POLYGON);
    put_line(emitter, "%s := pg3d_core.first_polygon(s);", emitter->taken);
    emit_inner_steps(emitter, &arm->steps);
    restore_values(emitter, "whole");
    emitter->taken = outer;
    end_loop(emitter);
    put_line(emitter, "s := %s;", own(emitter, "whole", KIND_SHAPE));
}

static void emit_arm(Emitter *emitter, const Arm *arm, const char *chosen)
{
    static const char *const functions[] = {
        [GROUP_ALL] = "emit", [GROUP_EACH] = "emit_each", [GROUP_ROW] = "emit_rows"};
    Term *call = arm->steps.items[0]->term;
    if (!arm_only_names(arm)) {
        emit_groups(emitter, arm, chosen);
    } else if (!call) {
        put_step(emitter, "pg3d_core.vanish(%s)", chosen);
    } else if (arm->grouping == GROUP_EACH && (varies_by_polygon(call) || call->uses & USES_CHANCE)) {
        call = hoisted(emitter, call);
        begin_loop(emitter, chosen);
        emit_name(emitter, call, "emit", "pg3d_core.alone(p)");
        end_loop(emitter);
    } else {
        emit_name(emitter, call, functions[arm->grouping], chosen);
    }
}

static void emit_selector(Emitter *emitter, const Step *step)
{
    const Arm *rest = NULL;
    each_item (arm, step->arms)
        rest = rest || arm->test ? rest : arm;
    each_item (arm, step->arms) {
        if (arm->test) {
            const char *chosen = selection(emitter, arm->test);
            emit_arm(emitter, arm, rest && arm < rest ? text_printf("pg3d_core.take(%s)", chosen) : chosen);
        } else if (arm == rest) { /* it leaves nothing for another */
            emit_arm(emitter, arm, arm == step->arms.items ? "s" : "pg3d_core.rest(s)");
        }
    }
}

static void emit_draw(Emitter *emitter, const Step *step)
{
    Term *weights = term_new(TERM_ARRAY, step->at, NULL, KIND_FLOAT | KIND_ARRAY);
    each_item (arm, step->arms)
        if (arm->test)
            seq_push(weights->operands, arm->test);
    put_line(emitter, "%s := pg3d_core.draw_branch(%s, %s, %d%s);", declare(emitter, "branch", KIND_FLOAT),
             sql_of_term(emitter, weights, false),
             weights->operands.count < step->arms.count ? "true" : "false", step->at.line,
             sql_of_at_hand(emitter));
}

static void emit_branches(Emitter *emitter, const Step *step)
{
    if (step->type == STEP_STOC)
        emit_draw(emitter, step);
    Branch *branches = NEW_ARRAY(Branch, step->arms.count);
    for (int i = 0; i < step->arms.count; i++) {
        const Arm *arm = &step->arms.items[i];
        bool last = i > 0 && i == step->arms.count - 1;
        const char *condition = !arm->test || (last && step->type == STEP_STOC) ? NULL
                                : step->type == STEP_STOC ? text_printf("pg3d_core.equal(branch, %d)", i + 1)
                                                          : sql_of_condition(emitter, arm->test);
        Branch outer = begin_branch(emitter, condition);
        emit_steps(emitter, &arm->steps);
        branches[i] = end_branch(emitter, outer);
    }
    put_branches(emitter, branches, step->arms.count);
}

static void emit_steps(Emitter *emitter, const Steps *steps)
{
    each_item (each, *steps) {
        const Step *step = *each;
        switch (step->type) {
        case STEP_OPERATION: emit_operation(emitter, step); break;
        case STEP_NAME: emit_name(emitter, step->term, "emit", "s"); break;
        case STEP_ASSIGN:
            put_line(emitter, "%s := %s;",
                     declare(emitter, sql_of_variable(emitter->definition, step->slot), step->term->kind),
                     sql_of_kept(emitter, step->term));
            break;
        case STEP_IF:
        case STEP_STOC: emit_branches(emitter, step); break;
        case STEP_SELECT: emit_selector(emitter, step); break;
        case STEP_INLINE: emit_inline(emitter, step); break;
        case STEP_HAND_DOWN:
            put_step(emitter, "pg3d_core.hand_down(%d /* @%s */, %s)", step->attribute->order, step->name,
                     sql_of_term(emitter, step->term, true));
            break;
        case STEP_PUSH: save_copy(emitter, text_printf("pushed%d", step->slot), false); break;
        case STEP_POP: restore_copy(emitter, text_printf("pushed%d", step->slot)); break;
        case STEP_NIL: put_step(emitter, "pg3d_core.vanish(s)"); break;
        }
    }
}

static Emitter begin_routine(const Definition *definition, Invoked *invoked)
{
    return (Emitter){.definition = definition, .invoked = invoked, .indent = 1};
}

static Routine end_routine(Emitter *emitter, const char *name, const char *title, Kind result)
{
    const Definition *definition = emitter->definition;
    Bytes parameters = {0}, types = {0};
    bytes_printf(&parameters, "s %s", kind_sql(KIND_SHAPE));
    bytes_puts(&types, kind_sql(KIND_SHAPE));
    for (int i = 0; definition && i < definition->arity; i++) {
        const char *type = kind_sql(definition->variables.items[i].kind);
        bytes_printf(&parameters, ", %s %s", sql_of_variable(definition, i), type);
        bytes_printf(&types, ", %s", type);
    }
    const char *body =
        text_printf("\n-- %s\n%s%sBEGIN\n%sEND\n", title, emitter->declarations.size ? "DECLARE\n" : "",
                    bytes_text(&emitter->declarations), bytes_text(&emitter->body));
    return (Routine){name, bytes_text(&parameters), bytes_text(&types), kind_sql(result), body};
}

static Routine emit_successor(const Definition *definition, Invoked *invoked, const char *title)
{
    Emitter emitter = begin_routine(definition, invoked);
    emit_steps(&emitter, &definition->steps);
    put_return(&emitter);
    return end_routine(&emitter, definition->function, title, KIND_INTEGER);
}

static Routine emit_attributes(const Program *program, Invoked *invoked)
{
    Emitter emitter = begin_routine(NULL, invoked);
    each_item (each, program->attributes)
        put_step(&emitter, "pg3d_core.define(%d /* @%s */, %s)", (*each)->order, (*each)->name,
                 sql_of_term(&emitter, (*each)->value, true));
    put_return(&emitter);
    return end_routine(&emitter, program->attribute_function, "The attributes", KIND_INTEGER);
}

static Routine emit_function(const Definition *function, Invoked *invoked)
{
    Emitter emitter = begin_routine(function, invoked);
    put_line(&emitter, "RETURN %s;", sql_of_term(&emitter, function->value, true));
    return end_routine(&emitter, function->function, text_printf("Function %s", function->name),
                       function->value->kind);
}

static Routine emit_loading(const Definition *layer, Invoked *invoked)
{
    Emitter emitter = begin_routine(layer, invoked);
    put_line(&emitter, "RETURN %s;", operation(&emitter, layer->value, "s"));
    return end_routine(&emitter, layer->load_function, "A layer's source", KIND_SHAPE);
}

Routines emit_program(const Program *program)
{
    Routines routines = {0};
    Invoked invoked = {.listed = NEW_ZEROED(bool, program->functions.count)};
    if (program->attributes.count)
        seq_push(routines, emit_attributes(program, &invoked));
    each_item (layer, program->layers) {
        seq_push(routines, emit_loading(*layer, &invoked));
        seq_push(routines, emit_successor(*layer, &invoked, "A layer"));
    }
    each_item (rule, program->rules)
        seq_push(routines, emit_successor(*rule, &invoked,
                                          text_printf("Rule %s, line %d", (*rule)->name, (*rule)->at.line)));
    for (int i = 0; i < invoked.functions.count; i++)
        seq_push(routines, emit_function(invoked.functions.items[i], &invoked));
    return routines;
}
