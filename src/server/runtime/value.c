#include "server/runtime/value.h"

#include "geometry/color.h"

const Scope *view_scope(View *view)
{
    if (!view->has_scope)
        view->scope = mesh_scope(&view->mesh);
    view->has_scope = true;
    return &view->scope;
}

Mesh view_picked(const View *view)
{
    const Mesh *all = &view->mesh;
    int count = 0, first = 0, last = all->count - 1;
    for (int i = 0; i < all->count; i++)
        if (!view->picked || view->picked[i]) {
            first = count++ ? first : i;
            last = i;
        }
    if (count == 0 || count == last - first + 1)
        return (Mesh){count ? all->faces + first : NULL, count, 0, all->pivot};

    Mesh picked = {.pivot = all->pivot};
    mesh_reserve(&picked, count);
    for (int i = first; i <= last; i++)
        if (view->picked[i])
            mesh_add(&picked, &all->faces[i]);
    return picked;
}

const char *val_to_text(const Val *value)
{
    if (value->null)
        return "NULL";
    if (value->kind & KIND_ARRAY) {
        Bytes text = {0};
        for (int i = 0; i < value->count; i++)
            bytes_printf(&text, "%s%s", i ? ", " : "", val_to_text(&value->items[i]));
        return text_printf("[%s]", bytes_text(&text));
    }
    switch (value->kind) {
    case KIND_INTEGER: return text_printf("%lld", (long long)value->integer);
    case KIND_FLOAT: return text_of_number(value->number);
    case KIND_BOOLEAN: return value->truth ? "true" : "false";
    case KIND_TEXT: return value->text;
    case KIND_COLOR: return color_text(value->color);
    case KIND_PIECE:
        if (value->piece.share == OF_THE_WHOLE)
            return text_printf("percent(%s)", text_of_number(rounded(100 * value->piece.size)));
        return value->piece.share ? text_printf("%s%%f", text_of_number(value->piece.share))
                                  : text_of_number(value->piece.size);
    case KIND_VECTOR:
        return text_printf("(%s, %s, %s)", text_of_number(val_measure(value->vector.x).number),
                           text_of_number(val_measure(value->vector.y).number),
                           text_of_number(val_measure(value->vector.z).number));
    case KIND_UV: return text_printf("(%s, %s)", text_of_number(value->uv.x), text_of_number(value->uv.y));
    default: return kind_name(value->kind);
    }
}

const char **val_texts(const Val *array)
{
    const char **texts = NEW_ARRAY(const char *, array->count);
    for (int i = 0; i < array->count; i++)
        texts[i] = array->items[i].text;
    return texts;
}

Val val_or_default(const char *text, Val fallback)
{
    Val value = {.kind = fallback.kind, .text = text};
    bool read = text && (fallback.kind == KIND_FLOAT     ? text_to_number(text, &value.number)
                         : fallback.kind == KIND_BOOLEAN ? parse_bool(text, &value.truth)
                                                         : *text != '\0');
    return read ? value : fallback;
}
