-- A line for each member of the extension, with a hash of all that defines it.
SELECT pg_describe_object(classid, objid, 0), md5(concat(
    (SELECT description FROM pg_description c WHERE (c.classoid, c.objoid, c.objsubid) = (classid, objid, 0)),
    (SELECT concat(pg_get_functiondef(oid), ARRAY(SELECT unnest(coalesce(proacl, acldefault('f', proowner)))::text ORDER BY 1))
     FROM pg_proc WHERE (tableoid, oid) = (classid, objid) AND prokind <> 'a'),
    (SELECT string_agg(concat_ws(' ', attname, format_type(atttypid, atttypmod), attnotnull), ', ' ORDER BY attnum)
     FROM pg_type t JOIN pg_attribute ON attrelid = typrelid WHERE (t.tableoid, t.oid) = (classid, objid) AND NOT attisdropped),
    (SELECT concat(relacl, CASE relkind
                       WHEN 'v' THEN pg_get_viewdef(oid)
                       WHEN 'r' THEN query_to_xml(format('SELECT md5(t::text) FROM %s t ORDER BY 1', oid::regclass), true, false, '')::text
                   END)
     FROM pg_class WHERE (tableoid, oid) = (classid, objid))))
FROM pg_depend
WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'pg3d')
ORDER BY 1;
