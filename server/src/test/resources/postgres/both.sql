-- Each statement runs on Tufa and on PostgreSQL, and must give the same names and rows.
CREATE TABLE readings (time timestamptz(3) NOT NULL, device varchar(20), temp float8, n int4, ok bool);
INSERT INTO readings VALUES
  ('2024-05-04 23:59:58.25+00', 'a_1', 58.5, 1, true), ('2024-05-05T00:00:01.75Z', 'ab1', 62, 2, false),
  ('2024-05-06 10:30:00+02', 'Pump', -0.00001, 4, NULL), ('2024-06-30 12:00:00+00', NULL, NULL, NULL, true);
CREATE TABLE plant_limits (site text, "Device" varchar(20), high numeric(6, 2), levels float8[], day date,
  PRIMARY KEY ("Device", site));
INSERT INTO plant_limits VALUES ('x', 'a_1', 60, '{1.5,NULL}'::float8[], '2024-02-29');
CREATE VIEW warm AS SELECT time, temp FROM readings WHERE temp > 60;

-- Values as text
SELECT * FROM readings ORDER BY 1;
SELECT * FROM plant_limits;
SELECT x::float8 FROM (VALUES ('1e15'), ('123456789012345'), ('0.0001'), ('0.00001234'), ('-0.1'), ('1e-300'), ('NaN'),
  ('-Infinity'), ('12345678.875'), ('0.30000000000000004'), ('99999999999.9999')) t (x);
SELECT x::float4 FROM (VALUES ('1e6'), ('123456'), ('1234567'), ('0.1'), ('1e-5'), ('NaN'), ('123456.7')) t (x);
SELECT interval '1 day 2 hours 0.5 seconds' AS a, interval '-90 min' AS b, interval '14 months' AS c, '\x00ff'::bytea AS d,
  E'a\tb\u00e9\\\101' AS e, $q$a\b$q$ AS f, '10:00:00.50'::time AS g, '{a,"b c",""}'::text[] AS h, 'yes'::bool AS i;
SELECT round(temp::numeric, 2) AS a, round(CAST(n AS numeric), 1) AS b, trunc((temp / 7)::numeric, 3) AS c FROM readings ORDER BY time;

-- Grafana: its editor
SELECT current_setting('server_version_num')::int / 10000 AS version;
SELECT extversion FROM pg_extension WHERE extname = 'timescaledb';
SELECT schema_name AS "name" FROM information_schema.schemata
WHERE schema_name NOT IN ('information_schema', 'pg_catalog', 'pg_toast') ORDER BY schema_name;
SELECT CASE WHEN quote_ident(table_schema) IN (
    SELECT CASE WHEN trim(path[k]) = '"$user"' THEN user ELSE trim(path[k]) END
    FROM generate_series(array_lower(string_to_array(current_setting('search_path'), ','), 1),
        array_upper(string_to_array(current_setting('search_path'), ','), 1)) AS k,
      string_to_array(current_setting('search_path'), ',') path)
  THEN quote_ident(table_name) ELSE quote_ident(table_schema) || '.' || quote_ident(table_name) END AS "table"
FROM information_schema.tables
WHERE quote_ident(table_schema) = 'public' OR table_name = 'open_alerts'
ORDER BY CASE WHEN quote_ident(table_schema) IN (SELECT trim(path[1])
  FROM string_to_array(current_setting('search_path'), ',') path) THEN 0 ELSE 0 END, 1;
SELECT quote_ident(column_name) AS "column", data_type AS "type" FROM information_schema.columns
WHERE CASE WHEN array_length(parse_ident('plant_limits'), 1) = 2
  THEN quote_ident(table_schema) = (parse_ident('plant_limits'))[1] AND quote_ident(table_name) = (parse_ident('plant_limits'))[2]
  ELSE quote_ident(table_name) = 'readings' AND quote_ident(table_schema) IN (
    SELECT trim(path[k]) FROM generate_series(1, array_upper(string_to_array(current_setting('search_path'), ','), 1)) AS k,
      string_to_array(current_setting('search_path'), ',') path) END
ORDER BY ordinal_position;

-- Grafana: its macros
SELECT floor(extract(epoch from time)/0.5)*0.5 AS "time", device AS metric, avg(temp) FROM readings
WHERE time BETWEEN '2024-05-04T23:59:58.25Z' AND '2024-05-06T08:30:00.123456789Z' GROUP BY 1, 2 ORDER BY 1, 2;
SELECT extract(epoch from time) as "time", temp FROM readings WHERE time >= '2024-05-05T00:00:00Z' AND device IN ('ab1','Pump') ORDER BY 1;

-- Metabase: reading the schema
show timezone;
SELECT "n"."nspname" AS "schema", "c"."relname" AS "name",
  CASE "c"."relkind" WHEN 'r' THEN 'TABLE' WHEN 'v' THEN 'VIEW' ELSE NULL END AS "type", "d"."description"
FROM "pg_catalog"."pg_class" AS "c" INNER JOIN "pg_catalog"."pg_namespace" AS "n" ON "c"."relnamespace" = "n"."oid"
LEFT JOIN "pg_catalog"."pg_description" AS "d"
  ON ("c"."oid" = "d"."objoid") AND ("d"."objsubid" = 0) AND ("d"."classoid" = 'pg_class'::regclass)
LEFT JOIN "pg_stat_user_tables" AS "stat" ON ("n"."nspname" = "stat"."schemaname") AND ("c"."relname" = "stat"."relname")
WHERE ("n"."nspname" !~ '^pg_') AND c.relkind in ('r', 'v', 'm') AND ("n"."nspname" IN ('public'))
  AND NULLIF("stat"."n_dead_tup", 0) IS NULL
ORDER BY "type" ASC, "schema" ASC, "name" ASC;
with rights as (
  select NULL as role, o.schemaname as schema, o.label as table,
    pg_catalog.has_any_column_privilege(current_user, '"' || o.schemaname || '"."' || o.label || '"', 'select') as select,
    pg_catalog.has_table_privilege(current_user, '"' || o.schemaname || '"."' || o.label || '"', 'delete') as delete
  from (select schemaname, tablename as label from pg_catalog.pg_tables
    union select schemaname, matviewname as label from pg_catalog.pg_matviews) o
  where o.schemaname = 'public' and o.label <> 'scored' and o.label <> 'sensor'
    and pg_catalog.has_schema_privilege(current_user, o.schemaname, 'usage'))
select r.* from rights r order by 3;
SELECT c.column_name AS "name",
  CASE WHEN c.udt_schema IN ('public', 'pg_catalog') THEN FORMAT('%s', c.udt_name) ELSE FORMAT('"%s"', c.udt_name) END AS "database-type",
  c.ordinal_position - 1 AS "database-position", c.table_name AS "table-name", k.column_name IS NOT NULL AS "pk?",
  COL_DESCRIPTION(CAST(CAST(FORMAT('%I.%I', CAST(c.table_schema AS TEXT), CAST(c.table_name AS TEXT)) AS REGCLASS) AS OID),
    c.ordinal_position) AS "field-comment",
  (column_default IS NULL OR LOWER(column_default) = 'null') AND is_nullable = 'NO' AND NOT (is_identity <> 'NO') AS "database-required",
  is_generated = 'ALWAYS' AS "generated"
FROM "information_schema"."columns" AS c
LEFT JOIN (SELECT t.table_name, u.column_name FROM information_schema.table_constraints t
  JOIN information_schema.key_column_usage u ON t.constraint_name = u.constraint_name AND t.table_schema = u.table_schema
  WHERE t.constraint_type = 'PRIMARY KEY') k ON c.table_name = k.table_name AND c.column_name = k.column_name
WHERE c.table_schema !~ '^information_schema|pg_' AND c.table_name IN ('readings', 'plant_limits', 'warm')
UNION ALL
SELECT a.attname, FORMAT('%s', y.typname), a.attnum - 1, r.relname, FALSE, COL_DESCRIPTION(r.oid, a.attnum), FALSE, NULL
FROM pg_class r JOIN pg_attribute a ON a.attrelid = r.oid JOIN pg_type y ON y.oid = a.atttypid WHERE r.relkind = 'm'
ORDER BY "table-name", "database-position";
SELECT own.relname, a.attname FROM pg_constraint c JOIN pg_class own ON c.conrelid = own.oid
JOIN pg_attribute a ON c.conrelid = a.attrelid
WHERE c.contype <> 'f'::char AND a.attnum = ANY(c.conkey) AND own.relname = 'plant_limits' ORDER BY 2;
SELECT x.relname, TRIM(BOTH '"' FROM PG_CATALOG.PG_GET_INDEXDEF(x.index_id, x.pos, FALSE)) AS "field-name"
FROM (SELECT t.relname, i.indexrelid AS index_id, (INFORMATION_SCHEMA._PG_EXPANDARRAY(i.indkey)).n AS pos
  FROM pg_class t JOIN pg_index i ON t.oid = i.indrelid
  WHERE PG_CATALOG.PG_GET_EXPR(i.indpred, i.indrelid) IS NULL AND t.relname !~ '^pg_') AS x WHERE x.pos = 1;
SELECT nspname, typname FROM pg_type t JOIN pg_namespace n ON n.oid = t.typnamespace
WHERE t.oid IN (SELECT DISTINCT enumtypid FROM pg_enum e);

-- Metabase: questions
SELECT TRUE AS "_" FROM "public"."readings" WHERE 1 <> 1 LIMIT 0;
SELECT CAST(CAST("public"."readings"."time" AS date) AS timestamptz) AS "time", COUNT(*) AS "count" FROM "public"."readings"
GROUP BY CAST(CAST("public"."readings"."time" AS date) AS timestamptz)
ORDER BY CAST(CAST("public"."readings"."time" AS date) AS timestamptz) ASC;
SELECT (DATE_TRUNC('week', ("time" + INTERVAL '1 day')) + INTERVAL '-1 day') AS "week",
  CAST(extract(dow from "time") AS integer) + 1 AS "dow", CAST(extract(doy from "time") AS integer) AS "doy",
  CAST(extract(week from "time") AS integer) AS "iso", extract(second from "time")::float8 AS "s",
  DATE_TRUNC('quarter', "time") AS "q", CAST(TIMEZONE('Asia/Tokyo', "time") AS date) AS "tokyo"
FROM readings WHERE "time" < (NOW() + INTERVAL '-30 day') AND "time" >= timestamp with time zone '2024-05-04 20:00:00.000-03:00' ORDER BY "time";
SELECT AVG(n) AS "avg", SUM(temp), CAST(SUM(n) AS DOUBLE PRECISION) / NULLIF(CAST(COUNT(*) AS DOUBLE PRECISION), 0.0) AS "share",
  PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY temp) AS "median", count(distinct device) FROM readings;
SELECT SUBSTRING(device, 1, 1234) AS "part", (FLOOR(((temp - 50.0) / 2.5)) * 2.5) + 50.0 AS "bin" FROM readings
WHERE LOWER(device) LIKE 'a\_%' OR device ~* '^PU' OR (device <> ALL ('{ab1}') AND ok = FALSE) ORDER BY 1;

-- DBeaver: its tree of objects
SELECT current_schema(), session_user;
SELECT db.oid > 0 AS known, db.datallowconn FROM pg_catalog.pg_database db WHERE datname = current_database();
SELECT n.oid, n.nspname, n.nspacl IS NULL OR true AS listed FROM pg_catalog.pg_namespace n
LEFT OUTER JOIN pg_catalog.pg_description d ON d.objoid = n.oid AND d.objsubid = 0 AND d.classoid = 'pg_namespace'::regclass
WHERE nspname IN ('public', 'pg_catalog') ORDER BY nspname;
SELECT t.oid, t.typname, t.typlen, t.typcategory, t.typelem, c.relkind, format_type(nullif(t.typbasetype, 0), t.typtypmod) AS base
FROM pg_catalog.pg_type t LEFT OUTER JOIN pg_catalog.pg_type item ON item.oid = t.typelem
LEFT OUTER JOIN pg_catalog.pg_class c ON c.oid = t.typrelid
WHERE t.typname IN ('bool', 'float8', '_float8', 'timestamptz', 'numeric', 'varchar', 'bytea', 'interval', '_text', 'int2')
  AND (c.relkind IS NULL OR c.relkind = 'c') AND (item.typcategory IS NULL OR item.typcategory <> 'C') ORDER BY 1;
SELECT c.relname, c.relkind, c.relnatts, c.relhasindex, pg_catalog.pg_get_expr(c.relpartbound, c.oid) AS bound,
  pg_catalog.pg_get_partkeydef(c.oid) AS parts
FROM pg_catalog.pg_class c WHERE c.relnamespace = 2200 AND c.relkind NOT IN ('i', 'I', 'c') ORDER BY 1;
SELECT c.oid, c.*, d.description FROM pg_catalog.pg_class c LEFT OUTER JOIN pg_catalog.pg_description d ON d.objoid = c.oid WHERE false;
SELECT c.relname, a.attname, a.attnum, a.atttypid, a.atttypmod, a.attnotnull, format_type(a.atttypid, a.atttypmod),
  pg_catalog.pg_get_expr(def.adbin, def.adrelid, true) AS initial, dep.objid
FROM pg_catalog.pg_attribute a INNER JOIN pg_catalog.pg_class c ON (a.attrelid = c.oid)
LEFT OUTER JOIN pg_catalog.pg_attrdef def ON (a.attrelid = def.adrelid AND a.attnum = def.adnum)
LEFT OUTER JOIN pg_depend dep ON dep.refobjid = a.attrelid AND dep.deptype = 'i' AND dep.refobjsubid = a.attnum
WHERE NOT a.attisdropped AND a.attnum > 0 AND c.oid IN ('readings'::regclass, 'public.plant_limits'::regclass) ORDER BY 1, a.attnum;
SELECT c.conname, c.contype, c.conkey, c.conrelid::regclass AS owner, pg_get_constraintdef(c.oid) AS text, pg_get_indexdef(c.conindid),
  CASE WHEN c.contype = 'c' THEN "substring"(pg_get_constraintdef(c.oid), 7) ELSE NULL END source
FROM pg_catalog.pg_constraint c WHERE c.connamespace = 'public'::regnamespace;
SELECT count(*) > 20 AS some FROM pg_catalog.pg_get_keywords() WHERE word <> ALL ('{select,table}'::text[]);
SELECT name, setting FROM pg_catalog.pg_settings WHERE name = 'standard_conforming_strings';

-- Npgsql, in Power BI: the types
SELECT t.oid, t.typname, CASE WHEN reader.proname = 'array_recv' THEN 'a' ELSE t.typtype END AS kind,
  CASE WHEN reader.proname = 'array_recv' THEN t.typelem WHEN t.typtype = 'r' THEN rngsubtype ELSE 0 END AS item
FROM pg_type AS t JOIN pg_proc AS reader ON reader.oid = t.typreceive LEFT OUTER JOIN pg_range ON (pg_range.rngtypid = t.oid)
WHERE t.typname IN ('int4', '_int4', 'timestamptz') ORDER BY 1;
