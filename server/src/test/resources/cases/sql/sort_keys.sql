-- ORDER BY finds an item of the select list by its number, its name or its text, whatever is in it.
CREATE VIEW s (k, v) AS VALUES ('a', 1), ('a', 4), ('b', 2), ('c', 3);
CREATE VIEW t (k) AS VALUES ('a'), ('b');
SELECT DISTINCT count(*) FILTER (WHERE v > 2) AS n FROM s GROUP BY k ORDER BY 1;
SELECT DISTINCT count(*) FILTER (WHERE v > 2) AS n FROM s GROUP BY k ORDER BY count(*) FILTER (WHERE v > 2) DESC;
SELECT DISTINCT sum(v) OVER a AS total, count(*) OVER b AS n FROM s
WINDOW a AS (PARTITION BY k), b AS (PARTITION BY k) ORDER BY total DESC;
SELECT max(k) AS k FROM s LEFT JOIN t USING (k) GROUP BY v HAVING max(k) > 'a' ORDER BY min(k) DESC;
