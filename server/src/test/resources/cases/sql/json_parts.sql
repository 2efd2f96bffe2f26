-- -> gives JSON and ->> text, by name, by index from either end, or by path. Numbers keep their digits.
CREATE VIEW m (j) AS VALUES ('{"a": {"b": [1, 2.50, "x", null]}, "P": 2500, "t": "21.5", "n": 12345678901234567890.5}');
SELECT j -> 'a' AS a, j -> 'a' -> 'b' -> 2 AS quoted, j -> 'a' -> 'b' ->> -2 AS plain, j ->> '$.a.b[1]' AS by_path,
  j -> 'a' -> 'b' ->> 3 IS NULL AS is_null, j -> 'z' IS NULL AS missing, j -> '$.a.b[3]' AS json_null FROM m;
SELECT j ->> 't' > 21 AS above, j ->> 't' * 2 AS twice, j ->> 'P'::INT AS watts, abs(j ->> 't') AS size FROM m;
SELECT json_value(j, '$.P' RETURNING REAL) AS r, json_value(j, '$.P' RETURNING BIGINT) AS l,
  json_value(j, '$.t' RETURNING INT) AS i, json_value(j, '$.n' RETURNING DECIMAL(22, 1)) AS d,
  json_value(j, '$.z' RETURNING DOUBLE DEFAULT 7 ON EMPTY) AS missing,
  json_value(j, '$.P' RETURNING TINYINT DEFAULT -1 ON ERROR) AS too_large,
  json_query(j, '$.z' EMPTY ARRAY ON EMPTY) AS nothing, json_query('[1, 2.6]', '$' RETURNING INT ARRAY) AS items FROM m;
SELECT json_value(j, '$.P' RETURNING TINYINT) FROM m;
