/*
 * Successors. A rule's function takes the shape `s` and the rule's arguments, names successors through
 * pg3d_core.emit, and returns how many it made. Shapes and polygons are handles (server/runtime/value.h), so
 * assigning one copies nothing.
 */
#include "compiler/emit/emit.h"

#include "compiler/syntax/parse.h"

static void emit_steps(Emitter *emitter, const Steps *steps);
static void line(Emitter *emitter, const char *format, ...) PRINTF_LIKE(2, 3);

static void line(Emitter *emitter, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    bytes_printf(&emitter->body, "%*s", 4 * (emitter->indent < 20 ? emitter->indent : 20), "");
    bytes_vprintf(&emitter->body, format, arguments);
    bytes_u8(&emitter->body, '\n');
    va_end(arguments);
}

static const char *declare(Emitter *emitter, const char *name, Kind kind)
{
    if (!dictionary_get(&emitter->declared, name))
        bytes_printf(&emitter->declarations, "    %s %s;\n", name, kind_sql(kind));
    dictionary_set(&emitter->declared, name, emitter);
    return name;
}

static bool varies_by_polygon(const Term *term)
{
    return term && term->uses & (USES_POLYGON | USES_VERTEX | USES_ROW);
}

/* Works out, before a loop, the parts of a term that read the whole shape. Returns the term to use in it. */
static Term *hoisted(Emitter *emitter, Term *term)
{
    if (!term || !(term->uses & USES_SHAPE) || term->type == TERM_CURRENT)
        return term;
    if (!varies_by_polygon(term) && !(term->uses & USES_CHANCE)) {
        const char *name = declare(emitter, text_printf("once%d", ++emitter->hoisted), term->kind);
        line(emitter, "%s := %s;", name, sql_of_term(emitter, term, false));
        Term *variable = term_new(TERM_VARIABLE, term->at, name, term->kind);
        variable->variable = -1;
        return variable;
    }
    Term *copy = COPY(Term, term, 1);
    copy->operands.items = COPY(Term *, term->operands.items, term->operands.count);
    each_item (operand, copy->operands)
        *operand = hoisted(emitter, *operand);
    return copy;
}

static void begin_loop(Emitter *emitter)
{
    line(emitter, "FOR i IN 1 .. pg3d_core.polygon_count(s) LOOP");
    emitter->indent++;
    emitter->in_loop = true;
    line(emitter, "%s := pg3d_core.polygon_at(s, i);", declare(emitter, "p", KIND_POLYGON));
}

static void end_loop(Emitter *emitter)
{
    emitter->indent--;
    emitter->in_loop = false;
    line(emitter, "END LOOP;");
}

static const char *holds(Emitter *emitter, const Term *condition)
{
    return text_printf("pg3d_core.holds(%s, line => %d)", sql_of_term(emitter, condition, false),
                       condition->at.line);
}

/* An expression for the shape with the polygons that meet `condition` chosen. It may be `variable`. */
static const char *selection(Emitter *emitter, Term *condition, const char *variable)
{
    if (!condition || (condition->type == TERM_LITERAL && strcmp(condition->text, "true") == 0))
        return "s";
    if (condition->builtin == &builtins()[BUILTIN_has_tag] &&
        condition->operands.items[0]->type == TERM_CURRENT &&
        condition->operands.items[1]->type == TERM_LITERAL && condition->operands.items[1]->text)
        return text_printf("pg3d_core.tagged(s, %s)",
                           sql_of_term(emitter, condition->operands.items[1], false));
    if (!varies_by_polygon(condition) && !(condition->uses & USES_CHANCE))
        return text_printf("CASE WHEN %s THEN s ELSE pg3d_core.pick_none(s) END", holds(emitter, condition));

    condition = hoisted(emitter, condition);
    line(emitter, "%s := pg3d_core.pick_none(s);", declare(emitter, variable, KIND_SHAPE));
    begin_loop(emitter);
    line(emitter, "%s := pg3d_core.pick(%s, i, %s);", variable, variable, holds(emitter, condition));
    end_loop(emitter);
    return variable;
}

static const char *stored(Emitter *emitter, const char *shape, const char *variable)
{
    if (strcmp(shape, variable) != 0)
        line(emitter, "%s := %s;", declare(emitter, variable, KIND_SHAPE), shape);
    return variable;
}

static const char *operation(Emitter *emitter, const Term *call, const char *subject)
{
    return text_printf("pg3d_core.%s(%s%s, line => %d)", call->builtin->id, subject,
                       sql_of_arguments(emitter, call), call->at.line);
}

static void emit_vertex_loop(Emitter *emitter, const Term *call, const Term *condition)
{
    line(emitter, "%s := pg3d_core.editable(p);", declare(emitter, "edited", KIND_POLYGON));
    line(emitter, "FOR j IN 1 .. pg3d_core.vertex_count(p) LOOP");
    line(emitter, "    %s := pg3d_core.vertex_at(p, j);", declare(emitter, "v", KIND_VERTEX));
    line(emitter, "    CONTINUE WHEN NOT %s;", condition ? holds(emitter, condition) : "true");
    line(emitter, "    edited := %s;", operation(emitter, call, "edited, j"));
    line(emitter, "END LOOP;");
    line(emitter, "parts := pg3d_core.gather(parts, pg3d_core.alone(edited));");
}

static void emit_operation(Emitter *emitter, const Step *step)
{
    Role role = step->term->builtin->role;
    if (role == ROLE_SHAPE_OP || (role == ROLE_POLYGON_OP && !varies_by_polygon(step->term))) {
        line(emitter, "s := %s;",
             operation(emitter, step->term, selection(emitter, step->condition, "chosen")));
        return;
    }
    Term call = *step->term;
    call.uses |= USES_POLYGON;
    const Term *inner = hoisted(emitter, &call), *condition = hoisted(emitter, step->condition);
    line(emitter, "%s := pg3d_core.gather_none(s);", declare(emitter, "parts", KIND_SHAPE));
    begin_loop(emitter);
    if (role == ROLE_VERTEX_OP)
        emit_vertex_loop(emitter, inner, condition);
    else if (condition)
        line(emitter, "parts := pg3d_core.gather(parts, CASE WHEN %s THEN %s ELSE pg3d_core.alone(p) END);",
             holds(emitter, condition), operation(emitter, inner, "pg3d_core.alone(p)"));
    else
        line(emitter, "parts := pg3d_core.gather(parts, %s);",
             operation(emitter, inner, "pg3d_core.alone(p)"));
    end_loop(emitter);
    line(emitter, "s := parts;");
}

static void emit_name(Emitter *emitter, const Term *call, const char *function, const char *subject)
{
    Bytes symbol = {0};
    put_sql_text(&symbol, call->text);
    line(emitter, "made := pg3d_core.%s(%s, %s, %s, line => %d);", function, subject, bytes_text(&symbol),
         sql_of_passing(emitter, call), call->at.line);
}

/* A variable that a successor within this one does not share. */
static const char *own(Emitter *emitter, const char *name, Kind kind)
{
    return declare(emitter, emitter->nesting ? text_printf("%s_in%d", name, emitter->nesting) : name, kind);
}

/* The values that a successor hands down are saved and restored with its working copy. */
static void save_copy(Emitter *emitter, const char *name, bool with_mark)
{
    line(emitter, "%s := s;", own(emitter, name, KIND_SHAPE));
    if (with_mark || emitter->definition->hands_down)
        line(emitter, "%s := pg3d_core.mark();", own(emitter, text_printf("%s_mark", name), KIND_INTEGER));
}

static void restore_values(Emitter *emitter, const char *name)
{
    if (emitter->definition->hands_down)
        line(emitter, "made := pg3d_core.take_back(%s);",
             own(emitter, text_printf("%s_mark", name), KIND_INTEGER));
}

static void restore_copy(Emitter *emitter, const char *name)
{
    line(emitter, "s := %s;", own(emitter, name, KIND_SHAPE));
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
    line(emitter, "s := pg3d_core.derive_inline(s, %s, line => %d);",
         own(emitter, "whole_mark", KIND_INTEGER), step->at.line);
}

static void emit_groups(Emitter *emitter, const Arm *arm, const char *chosen)
{
    static const char *const groupings[] = {
        [GROUP_ALL] = "all", [GROUP_EACH] = "each", [GROUP_ROW] = "row", [GROUP_PIECE] = "piece"};
    const char *outer = emitter->taken;
    save_copy(emitter, "whole", false);
    line(emitter, "FOREACH s IN ARRAY COALESCE(pg3d_core.groups(%s, %d /* %s */), '{}') LOOP", chosen,
         arm->grouping, groupings[arm->grouping]);
    emitter->indent++;
    emitter->taken = own(emitter, "first_taken", KIND_POLYGON);
    line(emitter, "%s := pg3d_core.polygon_at(s, 1);", emitter->taken);
    emit_inner_steps(emitter, &arm->steps);
    restore_values(emitter, "whole");
    emitter->taken = outer;
    end_loop(emitter);
    line(emitter, "s := %s;", own(emitter, "whole", KIND_SHAPE));
}

static void emit_arm(Emitter *emitter, const Arm *arm, const char *chosen)
{
    static const char *const functions[] = {
        [GROUP_ALL] = "emit", [GROUP_EACH] = "emit_each", [GROUP_ROW] = "emit_rows"};
    Term *call = arm->steps.items[0]->term;
    if (!arm_only_names(arm)) {
        emit_groups(emitter, arm, chosen);
    } else if (!call) {
        line(emitter, "made := pg3d_core.vanish(%s);", chosen);
    } else if (arm->grouping == GROUP_EACH && (varies_by_polygon(call) || call->uses & USES_CHANCE)) {
        chosen = stored(emitter, chosen, "chosen");
        call = hoisted(emitter, call);
        begin_loop(emitter);
        line(emitter, "CONTINUE WHEN NOT pg3d_core.is_picked(%s, i);", chosen);
        emit_name(emitter, call, "emit", "pg3d_core.alone(p)");
        end_loop(emitter);
    } else {
        emit_name(emitter, call, functions[arm->grouping], chosen);
    }
}

static void emit_selector(Emitter *emitter, const Step *step)
{
    const Arm *last_rest = step->arms.items;
    each_item (arm, step->arms)
        if (!arm->test)
            last_rest = arm;
    const char *taken = last_rest > step->arms.items ? own(emitter, "taken", KIND_SHAPE) : NULL;
    each_item (arm, step->arms) {
        bool first = arm == step->arms.items;
        const char *chosen = arm->test || first ? selection(emitter, arm->test, "chosen")
                                                : text_printf("pg3d_core.pick_rest(%s)", taken);
        if (arm < last_rest && first) {
            chosen = stored(emitter, chosen, taken);
        } else if (arm < last_rest) {
            chosen = stored(emitter, chosen, "chosen");
            line(emitter, "%s := pg3d_core.pick_either(%s, chosen);", taken, taken);
        }
        emit_arm(emitter, arm, chosen);
    }
}

static void emit_draw(Emitter *emitter, const Step *step)
{
    Term *weights = term_new(TERM_ARRAY, step->at, NULL, KIND_FLOAT | KIND_ARRAY);
    each_item (arm, step->arms)
        if (arm->test)
            seq_push(weights->operands, arm->test);
    line(emitter, "%s := pg3d_core.draw_branch(%s, %s, %d%s);", declare(emitter, "branch", KIND_FLOAT),
         sql_of_term(emitter, weights, false), weights->operands.count < step->arms.count ? "true" : "false",
         step->at.line, sql_of_at_hand(emitter));
}

static void emit_branches(Emitter *emitter, const Step *step)
{
    if (step->type == STEP_STOC)
        emit_draw(emitter, step);
    each_item (arm, step->arms) {
        const char *keyword = arm == step->arms.items ? "IF" : "ELSIF";
        bool last = arm == step->arms.items + step->arms.count - 1 && arm != step->arms.items;
        if (!arm->test || (last && step->type == STEP_STOC))
            line(emitter, "ELSE");
        else if (step->type == STEP_STOC)
            line(emitter, "%s pg3d_core.equal(branch, %d) THEN", keyword, (int)(arm - step->arms.items) + 1);
        else
            line(emitter, "%s %s THEN", keyword, holds(emitter, arm->test));
        emitter->indent++;
        emit_steps(emitter, &arm->steps);
        emitter->indent--;
    }
    line(emitter, "END IF;");
}

static void emit_steps(Emitter *emitter, const Steps *steps)
{
    each_item (each, *steps) {
        const Step *step = *each;
        switch (step->type) {
        case STEP_OPERATION: emit_operation(emitter, step); break;
        case STEP_NAME: emit_name(emitter, step->term, "emit", "s"); break;
        case STEP_ASSIGN:
            line(emitter, "%s := %s;",
                 declare(emitter, sql_of_variable(emitter->definition, step->slot), step->term->kind),
                 sql_of_term(emitter, step->term, false));
            break;
        case STEP_IF:
        case STEP_STOC: emit_branches(emitter, step); break;
        case STEP_SELECT: emit_selector(emitter, step); break;
        case STEP_INLINE: emit_inline(emitter, step); break;
        case STEP_HAND_DOWN:
            line(emitter, "made := pg3d_core.hand_down(%d /* @%s */, %s);", step->attribute->order,
                 step->name, sql_of_term(emitter, step->term, true));
            break;
        case STEP_PUSH: save_copy(emitter, text_printf("pushed%d", step->slot), false); break;
        case STEP_POP: restore_copy(emitter, text_printf("pushed%d", step->slot)); break;
        case STEP_NIL: line(emitter, "made := pg3d_core.vanish(s);"); break;
        }
    }
}

static Emitter begin_routine(const Definition *definition)
{
    return (Emitter){.definition = definition, .indent = 1};
}

static Routine end_routine(Emitter *emitter, const char *name, const char *title, Kind result,
                           const char *value)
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
    line(emitter, "RETURN %s;", value);
    const char *body =
        text_printf("\n-- %s\n%s%sBEGIN\n%sEND\n", title, emitter->declarations.size ? "DECLARE\n" : "",
                    bytes_text(&emitter->declarations), bytes_text(&emitter->body));
    return (Routine){name, bytes_text(&parameters), bytes_text(&types), kind_sql(result), body};
}

static Routine emit_successor(const Definition *definition, const char *title)
{
    Emitter emitter = begin_routine(definition);
    declare(&emitter, "made", KIND_INTEGER);
    emit_steps(&emitter, &definition->steps);
    return end_routine(&emitter, definition->function, title, KIND_INTEGER, "made");
}

static Routine emit_attributes(const Program *program)
{
    Emitter emitter = begin_routine(NULL);
    each_item (each, program->attributes)
        line(&emitter, "s := pg3d_core.define(s, %d /* @%s */, %s);", (*each)->order, (*each)->name,
             sql_of_term(&emitter, (*each)->value, true));
    return end_routine(&emitter, program->attribute_function, "The attributes", KIND_SHAPE, "s");
}

Routines emit_program(const Program *program)
{
    Routines routines = {0};
    if (program->attributes.count)
        seq_push(routines, emit_attributes(program));
    each_item (each, program->functions) {
        const Definition *function = *each;
        Emitter emitter = begin_routine(function);
        seq_push(routines,
                 end_routine(&emitter, function->function, text_printf("Function %s", function->name),
                             function->value->kind, sql_of_term(&emitter, function->value, true)));
    }
    each_item (each, program->layers) {
        Emitter emitter = begin_routine(*each);
        seq_push(routines, end_routine(&emitter, (*each)->load_function, "A layer's source", KIND_SHAPE,
                                       operation(&emitter, (*each)->value, "s")));
        seq_push(routines, emit_successor(*each, "A layer"));
    }
    each_item (each, program->rules)
        seq_push(routines,
                 emit_successor(*each, text_printf("Rule %s, line %d", (*each)->name, (*each)->at.line)));
    return routines;
}
