#include "server/bindings/binding.h"

BIND_FUNCTION(has_tag)
{
    return val_boolean(tags_match(a[0].face->tags, tag_pattern(a[1].text)));
}

BIND_POLYGON_OP(add_tag)
{
    Tagger tagger = TAGGER(face->tags, call->rule, a[0].text);
    mesh_add(out, face)->tags = tagger_give(&tagger, a[0].text);
}

BIND_POLYGON_OP(clear_tags)
{
    mesh_add(out, face)->tags = NULL;
}

BIND_POLYGON_OP(clear_named_tags)
{
    Face *cleared = mesh_add(out, face);
    for (int i = 0; i < a[0].count; i++)
        cleared->tags = tags_without(cleared->tags, tag_pattern(a[0].items[i].text));
}

BIND_FUNCTION(shape_has_tag)
{
    TagPattern pattern = tag_pattern(a[1].text);
    each_face (face, &a[0].view->mesh)
        if (tags_match(face->tags, pattern))
            return val_boolean(true);
    return val_boolean(false);
}
