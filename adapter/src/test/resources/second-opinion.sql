-- One query a line, over the tables of SecondOpinionTest. Where DuckDB spells it otherwise, its form follows.

-- Numbers
SELECT * FROM r
SELECT id, v + n, v - price, n * 3, -n, abs(n), abs(v - 50), n / 2, mod(n, 3), n % 4, v / 4 FROM r
SELECT id, price * 2, price + n, price - 0.005, price * price, -price, abs(price), price * v FROM r
SELECT id, round(price / 3, 4), round(n / 4.0, 3) FROM r
SELECT id, round(v), round(v, 1), floor(v), ceil(v), sign(n), round(price), round(price, 1), floor(price), ceil(price) FROM r
SELECT id, sqrt(v), ln(v), log10(v), exp(n), power(v, 2), power(n, 3), sin(v), cos(v), atan2(v, n), pi() FROM r
SELECT id, greatest(v, 50), least(n, 3), greatest(n, v) FROM r
SELECT id, CAST(price AS INTEGER), CAST(n AS DOUBLE), CAST(n AS BIGINT), CAST(v AS DECIMAL(8, 2)), CAST(price AS DOUBLE) FROM r
SELECT id, CAST(n AS VARCHAR), CAST(price AS VARCHAR), CAST(d AS VARCHAR), CAST('12' AS INTEGER) + n, CAST('1.5' AS DOUBLE) FROM r
SELECT id, CAST(ok AS INTEGER), CAST(n AS BOOLEAN) FROM r
SELECT id, v / nullif(n, 0), coalesce(v, n, 0), nullif(k, 'a'), coalesce(k, 'none'), ifnull(n, -1) FROM r

-- Conditions
SELECT id, price > 450.5, price = 450.5, 3.1 <= price, price < 450.505 FROM r
SELECT id, v > 50, v = 50, n <> 3, price >= n, v < price, k < 'b', ok AND n > 2, ok OR n > 2, NOT ok FROM r
SELECT id, ok IS TRUE, ok IS NOT TRUE, ok IS FALSE, ok IS NOT FALSE, ok IS NULL, n IS DISTINCT FROM 3, k IS NOT DISTINCT FROM NULL, ok = TRUE FROM r
SELECT id, n IN (1, 2, 3), n NOT IN (1, 2), n IN (1, NULL), n NOT IN (1, NULL), v BETWEEN 45 AND 55, v NOT BETWEEN n AND 50 FROM r
SELECT id, k IN ('a', 'c c', 'Zoë'), k NOT IN ('a', 'bb'), n IN (0, 1, 2, 3, 4, 5, 7, 9, 10, 11), v IN (50, 50.5, 51.125), price IN (1, 2.5) FROM r
SELECT id, k IN ('a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i', 'c c') FROM r
SELECT id, CASE WHEN v > 60 THEN 'high' WHEN v > 40 THEN 'ok' END, CASE n WHEN 1 THEN 1.5 WHEN 2 THEN n ELSE v END, if(ok, 'y', 'no') FROM r
SELECT id, CASE WHEN n <> 0 THEN 100 / n END FROM r
SELECT id FROM r WHERE n <> 0 AND 100 / n > 20
SELECT id FROM r WHERE (k, n) IN (('a', 1), ('b', 2))
SELECT id FROM r WHERE n > 2.5 AND price < 500.005 AND n <> 4.5
SELECT id FROM r WHERE n = '3'
SELECT id FROM r WHERE k = 'a' OR k IS NULL
SELECT id FROM r WHERE k <> 'a ' AND k != 'b'

-- Text
SELECT id, upper(k), lower(k), char_length(k), length(k), k || '-' || k, substring(k, 2), substring(k FROM 1 FOR 2), trim('  x '), replace(k, 'c', 'dd') FROM r
SELECT id, k LIKE 'c%', k NOT LIKE '_', k ILIKE 'z%', position('c' IN k), left(k, 2), right(k, 1), reverse(k), repeat(k, 2), starts_with(k, 'Z') FROM r
SELECT id, concat(k, ':', n), concat_ws('/', k, 'x'), lpad(k, 4, '*'), rpad(k, 4, '*'), ltrim(' a'), rtrim('a '), split_part(k, ' ', 2) FROM r
SELECT id, k || n, 'v=' || CAST(n AS VARCHAR) FROM r
SELECT id, regexp_replace(k, '[a-c]', '#'), regexp_like(k, '^[ab]$') FROM r -- DuckDB: SELECT id, regexp_replace(k, '[a-c]', '#'), regexp_matches(k, '^[ab]$') FROM r
SELECT id, substr(k, 1, 2), strpos(k, 'o'), md5(k) FROM r

-- Times
SELECT id, extract(YEAR FROM t), extract(MONTH FROM t), extract(DAY FROM t), extract(HOUR FROM t), extract(MINUTE FROM t), extract(SECOND FROM t) FROM r
SELECT id, year(d), month(d), quarter(t), week(t), dayofmonth(d), dayofyear(t), hour(t), minute(t), second(t), extract(ISODOW FROM t) FROM r
SELECT id, date_trunc('second', t), date_trunc('minute', t), date_trunc('HOUR', t), date_trunc('day', t), date_trunc('month', t), date_trunc('quarter', t), date_trunc('year', t) FROM r
SELECT id, date_trunc('week', t) FROM r
SELECT id, date_part('hour', t), date_part('year', d) FROM r
SELECT id, floor(t TO HOUR), CAST(t AS DATE), CAST(d AS TIMESTAMP) FROM r -- DuckDB: SELECT id, date_trunc('hour', t), CAST(t AS DATE), CAST(d AS TIMESTAMP) FROM r
SELECT id, t + INTERVAL '90' MINUTE, t - INTERVAL '2' DAY, t + INTERVAL '1' MONTH, t - INTERVAL '1' YEAR, CAST(d + INTERVAL '1' MONTH AS DATE) FROM r
SELECT id, t + INTERVAL '1 hour', t - INTERVAL '15 minutes' FROM r
SELECT id, t + n * INTERVAL '1' SECOND, d + INTERVAL '6' HOUR FROM r
SELECT id, d + 1, d - n, d - DATE '2024-01-01' FROM r
SELECT id, timestampdiff(SECOND, TIMESTAMP '2024-01-01 00:00:00', t), timestampdiff(MONTH, TIMESTAMP '2023-01-15 00:00:00', t) FROM r -- DuckDB: SELECT id, date_sub('second', TIMESTAMP '2024-01-01 00:00:00', t), date_sub('month', TIMESTAMP '2023-01-15 00:00:00', t) FROM r
SELECT id, timestampdiff(DAY, t, d), timestampdiff(HOUR, d, t), timestampdiff(DAY, DATE '2024-01-01', d) FROM r -- DuckDB: SELECT id, date_sub('day', t, d::TIMESTAMP), date_sub('hour', d::TIMESTAMP, t), d - DATE '2024-01-01' FROM r
SELECT id, timestampadd(HOUR, n, t), timestampadd(MONTH, 1, t), {fn TIMESTAMPADD(SQL_TSI_DAY, 1, t)} FROM r -- DuckDB: SELECT id, t + n * INTERVAL 1 HOUR, t + INTERVAL 1 MONTH, t + INTERVAL 1 DAY FROM r
SELECT id, t - lag(t) OVER (ORDER BY id) > INTERVAL '1' MINUTE FROM r
SELECT id, extract(EPOCH FROM t - TIMESTAMP '2023-12-01 00:00:00') FROM r WHERE extract(MILLISECOND FROM t) % 1000 = 0
SELECT id, unix_millis(t), timestamp_millis(unix_millis(t)) FROM r -- DuckDB: SELECT id, epoch_ms(t), t FROM r
SELECT id, CAST(t AS VARCHAR) FROM r -- DuckDB: SELECT id, strftime(t, '%Y-%m-%d %H:%M:%S.%g') FROM r
SELECT id, to_char(t, 'YYYY-MM-DD HH24:MI') FROM r -- DuckDB: SELECT id, strftime(t, '%Y-%m-%d %H:%M') FROM r
SELECT id, t > d, t = d, d < TIMESTAMP '2024-02-01 12:00:00', t >= DATE '2024-02-01' FROM r
SELECT id FROM r WHERE t >= '2024-01-10' AND t < '2024-02-29 12:00:00'
SELECT id FROM r WHERE t BETWEEN '2024-01-10T00:00:00' AND '2024-02-10T00:00:00.500'
SELECT id FROM r WHERE d = '2024-01-15' OR d > '2024-03-01'
SELECT id FROM r WHERE t > TIMESTAMP '2024-03-01 00:00:00' - INTERVAL '30' DAY AND t <= DATE '2024-03-01'
SELECT CAST('2024-01-02 03:04:05.678' AS TIMESTAMP), CAST('2024-01-02' AS TIMESTAMP), CAST('2024-01-02T03:04' AS TIMESTAMP), CAST('2024-01-02' AS DATE) -- DuckDB: SELECT TIMESTAMP '2024-01-02 03:04:05.678', TIMESTAMP '2024-01-02', TIMESTAMP '2024-01-02 03:04:00', DATE '2024-01-02'
SELECT id, n::DOUBLE / 3, t::DATE FROM r

-- Aggregates
SELECT count(*), count(v), sum(v), sum(n), sum(price), avg(v), avg(n), avg(price), min(t), max(k), min(price), max(ok), max(d) FROM r
SELECT count(*), sum(v), min(k), avg(n) FROM r WHERE id < 0
SELECT k, stddev_samp(v), stddev_pop(n), var_samp(price), var_pop(v), median(v), median(n), mad(v) FROM r GROUP BY k
SELECT k, percentile(v, 90), percentile(n, 25) FROM r GROUP BY k -- DuckDB: SELECT k, quantile_cont(v, 0.9), quantile_cont(n, 0.25) FROM r GROUP BY k
SELECT k, percentile_cont(0.9) WITHIN GROUP (ORDER BY v), percentile_cont(0.25) WITHIN GROUP (ORDER BY n DESC) FROM r GROUP BY k
SELECT k, percentile_disc(0.9) WITHIN GROUP (ORDER BY v), percentile_disc(0.5) WITHIN GROUP (ORDER BY n) FROM r GROUP BY k
SELECT k, ok, count(DISTINCT n), sum(DISTINCT n), count(*) FILTER (WHERE v > 50), sum(CASE WHEN ok THEN 1 ELSE 0 END) FROM r GROUP BY k, ok
SELECT k, corr(v, n), covar_samp(v, n), covar_pop(v, n), regr_slope(v, n), regr_intercept(v, n) FROM r GROUP BY k
SELECT k, bool_and(v > 26), bool_or(ok), median(v) FROM r GROUP BY k
SELECT k, arg_max(id, id * 2), arg_min(t, id), avg(n) FROM r GROUP BY k
SELECT k, string_agg(CAST(id AS VARCHAR), ',' ORDER BY id), stddev_samp(n) FROM r GROUP BY k
SELECT k, first_value(v), last_value(n), latest(t) FROM r GROUP BY k -- DuckDB: SELECT k, first(v ORDER BY id), last(n ORDER BY id), last(t ORDER BY id) FROM r GROUP BY k
SELECT count(DISTINCT k, n) FROM r -- DuckDB: SELECT count(*) FROM (SELECT DISTINCT k, n FROM r WHERE k IS NOT NULL AND n IS NOT NULL)
SELECT k, ok, sum(n), avg(n), median(v), grouping(k) FROM r GROUP BY ROLLUP (k, ok)
SELECT k, n, count(*) FROM r GROUP BY GROUPING SETS ((k), (n), ())
SELECT date_trunc('month', t) AS m, count(*) AS c FROM r GROUP BY m HAVING c > 3 ORDER BY m
SELECT k, n % 2, max(v) - min(v) FROM r GROUP BY 1, 2 HAVING avg(v) > 45 ORDER BY 1, 2 DESC
SELECT count(*) FROM r HAVING count(*) > 1
SELECT DISTINCT k, ok FROM r
SELECT k, sum(sum(v)) OVER (), sum(v) / sum(sum(v)) OVER (), rank() OVER (ORDER BY count(*) DESC) FROM r GROUP BY k

-- Window functions
SELECT id, sum(v) OVER w, avg(n) OVER w, min(k) OVER w, max(price) OVER w, count(v) OVER w, stddev_samp(v) OVER w, median(v) OVER w FROM r WINDOW w AS (PARTITION BY k ORDER BY t, id ROWS 5 PRECEDING)
SELECT id, sum(n) OVER w, max(v) OVER w, count(*) OVER w, median(n) OVER w FROM r WINDOW w AS (PARTITION BY k ORDER BY t RANGE INTERVAL '1' HOUR PRECEDING)
SELECT id, sum(n) OVER (ORDER BY t), count(*) OVER (PARTITION BY ok ORDER BY n DESC), avg(v) OVER (PARTITION BY k), max(v) OVER () FROM r
SELECT id, count(*) OVER (ORDER BY n RANGE BETWEEN 3 PRECEDING AND 1 PRECEDING), sum(v) OVER (ORDER BY n DESC RANGE 2 PRECEDING) FROM r WHERE n IS NOT NULL
SELECT id, count(*) OVER (ORDER BY n RANGE 2 PRECEDING), count(*) OVER (ORDER BY v RANGE 1.5 PRECEDING) FROM r
SELECT id, avg(n) OVER w, sum(v) OVER w, median(v) OVER w, stddev_samp(v) OVER w, count(*) OVER w FROM r WINDOW w AS (PARTITION BY k ORDER BY id ROWS BETWEEN 2 PRECEDING AND 2 FOLLOWING)
SELECT id, sum(n) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING), max(v) OVER (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND 3 FOLLOWING) FROM r
SELECT id, count(*) OVER (PARTITION BY k ORDER BY t RANGE BETWEEN INTERVAL '1' HOUR PRECEDING AND INTERVAL '1' HOUR FOLLOWING) FROM r
SELECT id, row_number() OVER (PARTITION BY k ORDER BY v DESC, id), rank() OVER (ORDER BY n), dense_rank() OVER (PARTITION BY ok ORDER BY k) FROM r
SELECT id, ntile(4) OVER (ORDER BY id) FROM r
SELECT id, percent_rank() OVER (PARTITION BY k ORDER BY n), cume_dist() OVER (ORDER BY v) FROM r
SELECT id, lag(v) OVER w, lag(k, 2, 'none') OVER w, lead(v) OVER w, lead(n, 2, 0) OVER w, first_value(v) OVER w, last_value(t) OVER w, nth_value(v, 2) OVER w FROM r WINDOW w AS (PARTITION BY k ORDER BY id)
SELECT id, last_value(v) OVER (PARTITION BY k ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) FROM r
SELECT id, last_value(v) IGNORE NULLS OVER w, first_value(n) IGNORE NULLS OVER w FROM r WINDOW w AS (PARTITION BY k ORDER BY id ROWS 2 PRECEDING) -- DuckDB: SELECT id, last_value(v IGNORE NULLS) OVER w, first_value(n IGNORE NULLS) OVER w FROM r WINDOW w AS (PARTITION BY k ORDER BY id ROWS 2 PRECEDING)
SELECT id, lag(v) IGNORE NULLS OVER (ORDER BY id) FROM r -- DuckDB: SELECT id, lag(v IGNORE NULLS) OVER (ORDER BY id) FROM r
SELECT id, count(DISTINCT n) OVER (PARTITION BY k), sum(DISTINCT n) OVER (ORDER BY id ROWS 6 PRECEDING) FROM r
SELECT id, count(*) FILTER (WHERE v > 50) OVER (ORDER BY id ROWS 9 PRECEDING), avg(v) FILTER (WHERE ok) OVER (PARTITION BY k) FROM r
SELECT id, avg(v) OVER (PARTITION BY k ORDER BY id ROWS BETWEEN 3 PRECEDING AND CURRENT ROW EXCLUDE CURRENT ROW) FROM r
SELECT * FROM (SELECT id, corr(v, n) OVER (ORDER BY id ROWS 19 PRECEDING) FROM r) AS x WHERE id > 20
SELECT id, sum(n) OVER (ORDER BY n RANGE BETWEEN 1 PRECEDING AND 2 FOLLOWING EXCLUDE TIES), max(k) OVER (ORDER BY n DESC RANGE BETWEEN 1 FOLLOWING AND 2.5 FOLLOWING), count(*) OVER (ORDER BY n ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING EXCLUDE GROUP) FROM r -- DuckDB: SELECT id, sum(n) OVER (ORDER BY n RANGE BETWEEN 1 PRECEDING AND 2 FOLLOWING EXCLUDE TIES), max(k) OVER (ORDER BY n DESC RANGE BETWEEN 1 FOLLOWING AND 2 FOLLOWING), count(*) OVER (ORDER BY n ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING EXCLUDE GROUP) FROM r
SELECT id, count(*) OVER (ORDER BY t RANGE INTERVAL '1' MONTH PRECEDING), min(v) OVER (ORDER BY d NULLS FIRST RANGE BETWEEN CURRENT ROW AND INTERVAL '3' DAY FOLLOWING), sum(price) OVER (ORDER BY price RANGE 20.5 PRECEDING) FROM r
SELECT id, min(v) OVER w, max(n) OVER w, var_pop(v) OVER w, sum(price) OVER w, percentile(v, 50) OVER w, first_value(k) OVER w FROM r WINDOW w AS (PARTITION BY ok ORDER BY id ROWS BETWEEN 5 FOLLOWING AND 70 FOLLOWING) -- DuckDB: SELECT id, min(v) OVER w, max(n) OVER w, var_pop(v) OVER w, sum(price) OVER w, median(v) OVER w, first_value(k) OVER w FROM r WINDOW w AS (PARTITION BY ok ORDER BY id ROWS BETWEEN 5 FOLLOWING AND 70 FOLLOWING)
SELECT id, ntile(7) OVER (PARTITION BY k ORDER BY id), ntile(1000) OVER (ORDER BY id), lag(v, n) OVER (ORDER BY id), bool_or(ok) OVER (ORDER BY id ROWS 1 PRECEDING) FROM r
SELECT id, k FROM r QUALIFY row_number() OVER (PARTITION BY k ORDER BY t DESC, id DESC) = 1
SELECT * FROM (SELECT id, v, rank() OVER (PARTITION BY k ORDER BY n DESC) AS a, row_number() OVER (PARTITION BY k ORDER BY n DESC, id) AS b FROM r) WHERE a <= 3 AND v > 40
SELECT * FROM (SELECT id, row_number() OVER (PARTITION BY ok ORDER BY v, id) AS a, count(*) OVER (PARTITION BY ok ORDER BY v, id) AS b FROM r) WHERE a < 3
SELECT id, v - lag(v) OVER (ORDER BY id) AS jump FROM r WHERE k = 'a' QUALIFY abs(jump) > 10

-- Joins and subqueries
SELECT r.id, s.site FROM r JOIN s ON r.k = s.k AND r.v > s.lim
SELECT r.id, s.site FROM r LEFT JOIN s ON r.k = s.k AND s.lim > 52
SELECT r.id, s.site FROM r RIGHT JOIN s ON r.k = s.k AND r.n = 3
SELECT k, r.id, s.site FROM r FULL JOIN s USING (k)
SELECT a.id, b.id, a.k, b.price FROM r a FULL JOIN r b ON a.id = b.id + 150 AND a.v + b.v > 100
SELECT r.id, s.site, r.id IS NULL FROM (SELECT * FROM r WHERE id < 0) r FULL JOIN s ON r.k = s.k
SELECT count(*), count(x.k) FROM r FULL JOIN (SELECT * FROM s WHERE lim > 99) x ON r.k = x.k
SELECT r.id, s.site FROM r, s WHERE r.k IS NOT DISTINCT FROM s.k
SELECT a.id, b.id FROM r a JOIN r b ON a.k = b.k AND b.t > a.t AND b.t <= a.t + INTERVAL '1' MINUTE
SELECT a.id, b.id FROM r a JOIN r b ON a.n = b.v - 50 AND a.price > b.price WHERE a.id < 40
SELECT s.site, avg(r.v), median(r.n), count(*) FROM r JOIN s ON r.k = s.k GROUP BY s.site ORDER BY 1
SELECT count(*) FROM r CROSS JOIN s
SELECT id FROM r WHERE v > (SELECT avg(v) + stddev_samp(v) FROM r)
SELECT id FROM r WHERE v > (SELECT avg(v) + 15 FROM r AS o WHERE o.k = r.k)
SELECT k, (SELECT count(*) FROM r WHERE r.k = s.k), (SELECT max(t) FROM r WHERE r.k = s.k AND r.v > s.lim) FROM s
SELECT id FROM r WHERE k IN (SELECT k FROM s WHERE site = 'North')
SELECT id, k NOT IN (SELECT k FROM s), k NOT IN (SELECT k FROM s WHERE k IS NOT NULL) FROM r
SELECT k FROM s WHERE NOT EXISTS (SELECT 1 FROM r WHERE r.k = s.k)
SELECT id, n IN (SELECT lim - 50 FROM s WHERE s.k = r.k), n NOT IN (SELECT lim FROM s WHERE s.k <> r.k) FROM r
SELECT id, (SELECT count(*) FROM s WHERE s.k = r.k OR r.k IS NULL) FROM r LEFT JOIN s u ON r.k = u.k
SELECT id FROM r LEFT JOIN s u ON r.k = u.k WHERE EXISTS (SELECT 1 FROM s WHERE s.k = r.k OR r.k IS NULL)
SELECT id FROM r LEFT JOIN s u ON r.k = u.k WHERE NOT EXISTS (SELECT 1 FROM r o WHERE o.k = u.k AND o.v > r.v)
SELECT id FROM r LEFT JOIN s u ON r.k = u.k WHERE v > (SELECT avg(v) + 15 FROM r o WHERE o.k = r.k) AND n NOT IN (SELECT lim FROM s WHERE s.site = u.site)
SELECT id, (SELECT site FROM s WHERE s.k = r.k), (SELECT lim FROM s WHERE s.k = r.k), (SELECT count(*) FROM r o WHERE o.n < r.n AND o.k = r.k) FROM r
SELECT k, (SELECT id FROM r WHERE r.k = s.k ORDER BY v DESC NULLS LAST, id LIMIT 1), (SELECT id FROM r WHERE r.k = s.k ORDER BY id LIMIT 1 OFFSET 2) FROM s
SELECT k, (SELECT median(v) FROM r WHERE r.k = s.k), (SELECT stddev_samp(v) FROM r WHERE r.k = s.k), (SELECT count(DISTINCT n) FROM r WHERE r.v > s.lim) FROM s
SELECT s.k, x.id, y.c FROM s LEFT JOIN s u ON s.k = u.k, LATERAL (SELECT id FROM r WHERE r.k = s.k ORDER BY id DESC LIMIT 2) AS x, LATERAL (SELECT count(*) AS c FROM r WHERE r.id > x.id GROUP BY ok) AS y
SELECT id, x, y FROM r LEFT JOIN s ON r.k = s.k, UNNEST(ARRAY[id, n]) AS u (x), UNNEST(ARRAY[v, lim]) AS w (y)
SELECT id, x, (SELECT count(*) FROM s WHERE s.lim > u.x OR u.x IS NULL) FROM r, UNNEST(ARRAY[id, n]) AS u (x)
SELECT k, EXISTS (SELECT 1 FROM r WHERE r.k = s.k), EXISTS (SELECT 1 FROM r WHERE r.v > s.lim AND EXISTS (SELECT 1 FROM s u WHERE u.k = r.k AND u.site <> s.site)) FROM s
SELECT k, (SELECT count(*) FROM r WHERE r.k = s.k), (SELECT sum(x) FROM (SELECT n AS x FROM r WHERE r.k = s.k UNION ALL SELECT 1) q) FROM s
SELECT id FROM r WHERE v > ALL (SELECT lim FROM s WHERE lim IS NOT NULL)
SELECT s.k, x.id FROM s, LATERAL (SELECT id FROM r WHERE r.k = s.k ORDER BY id DESC LIMIT 2) AS x
WITH m AS (SELECT k, max(v) AS top FROM r GROUP BY k) SELECT r.id FROM r JOIN m ON r.k = m.k AND r.v = m.top
SELECT x FROM UNNEST(ARRAY[3, 1, 2]) AS u (x)

-- Sets and order
SELECT k FROM r UNION SELECT site FROM s
SELECT n FROM r UNION ALL SELECT lim FROM s
SELECT k FROM r INTERSECT SELECT k FROM s
SELECT k FROM r EXCEPT SELECT k FROM s
SELECT n FROM r EXCEPT ALL SELECT n FROM r WHERE ok
SELECT 'long text' UNION ALL SELECT 'x' UNION ALL SELECT NULL
SELECT id FROM r ORDER BY v DESC, id LIMIT 40
SELECT id FROM r ORDER BY k NULLS FIRST, price DESC NULLS LAST, id LIMIT 50 OFFSET 20
SELECT id, t FROM r ORDER BY t DESC, id OFFSET 3 ROWS FETCH FIRST 4 ROWS ONLY
SELECT * FROM (SELECT id, v FROM r ORDER BY v, id LIMIT 30) AS x WHERE id > 100
SELECT * FROM (VALUES (1, 'a', 1.5), (2, 'bcd', NULL), (3, NULL, 2)) AS x (i, s, f)
SELECT * FROM (SELECT k, ok, v FROM r) PIVOT (avg(v) FOR k IN ('a' AS a, 'b' AS b))

-- An alias with the name of a column
SELECT k, sum(n) AS n FROM r GROUP BY k ORDER BY sum(n) DESC NULLS LAST, k NULLS LAST LIMIT 2
SELECT k, median(v) AS v FROM r GROUP BY k ORDER BY max(v) DESC NULLS LAST, k NULLS LAST LIMIT 2
SELECT n + 1 AS n, count(*) FROM r GROUP BY n + 1 HAVING n + 1 > 3 -- DuckDB: SELECT n + 1, count(*) FROM r WHERE n > 2 GROUP BY 1
SELECT -n AS n FROM r WHERE n IS NOT NULL GROUP BY n ORDER BY avg(n) LIMIT 2
SELECT k, -id AS id FROM r QUALIFY row_number() OVER (PARTITION BY k ORDER BY id) = 1
SELECT k, sum(id) AS id FROM r GROUP BY k QUALIFY rank() OVER (ORDER BY sum(id) DESC) <= 2

-- Expressions in joins without equal keys
SELECT a.id, b.id FROM r a JOIN r b ON CAST(a.price AS INTEGER) > b.id + 400 WHERE b.id < 9
SELECT count(*), count(b.id) FROM r a LEFT JOIN r b ON CAST(a.price AS INTEGER) - b.id = 7
SELECT count(*), count(a.id), count(b.id) FROM r a FULL JOIN r b ON CAST(a.price AS INTEGER) - b.id = 7
SELECT id, x FROM r, UNNEST(ARRAY[CAST(price AS INTEGER), n + 1]) AS u (x)
SELECT id, round(CAST(v AS NUMERIC), 1), CAST(ok AS VARCHAR(9)) FROM r

-- Aggregates of two columns, in Calcite's grouping
SELECT k, corr(v, n), covar_pop(v, n), covar_samp(v, n), regr_slope(v, n), regr_intercept(v, n) FROM r GROUP BY ROLLUP (k)

-- A grand total, even of no rows
SELECT k, ok, count(*), sum(n), min(v), avg(v), grouping(k), grouping(k, ok) FROM r WHERE id < 0 GROUP BY ROLLUP (k, ok)
SELECT id, count(DISTINCT n), max(id), string_agg(k, ',') FROM r WHERE id < 0 GROUP BY CUBE (id)
SELECT k FROM r WHERE id < 0 GROUP BY GROUPING SETS ((k), (), ())
SELECT count(*) FROM (SELECT k FROM r WHERE id < 0 GROUP BY GROUPING SETS ((k), (n)))
SELECT k, count(*) FROM r WHERE id < 0 GROUP BY ROLLUP (k) UNION SELECT k, count(*) FROM r GROUP BY ROLLUP (k)

-- The remainder of a DOUBLE
SELECT id, v % 7, mod(-v, 2.5), 1000 % v, (v * 1e20) % 7, (v / 1e20) % 1 * 1e20 FROM r
SELECT mod(floor(v), 3), count(*) FROM r GROUP BY mod(floor(v), 3) ORDER BY mod(floor(v), 3)
SELECT id, nth_value(n, 2) OVER (PARTITION BY k ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING EXCLUDE CURRENT ROW) FROM r
SELECT last_value(t) IGNORE NULLS OVER (ORDER BY id ROWS 2 PRECEDING) FROM r -- DuckDB: SELECT last_value(t IGNORE NULLS) OVER (ORDER BY id ROWS 2 PRECEDING) FROM r

-- Found by generated queries
SELECT id, coalesce((SELECT sum(1.0) FROM r WHERE id < 0), price), least(price, CAST(n AS DECIMAL(38, 1))) FROM r -- DuckDB: SELECT id, price, least(price, n) FROM r
SELECT count(*) FROM r HAVING 1 IN (CAST(1.0 AS VARCHAR), '3') -- DuckDB: SELECT count(*) FROM r
SELECT id, greatest(v, CAST('NaN' AS DOUBLE)), least(CAST('NaN' AS DOUBLE), v, 50) FROM r
SELECT k, string_agg(CASE WHEN ok THEN 'a' ELSE 'bb' END, '/' ORDER BY id DESC) FILTER (WHERE n > 2) FROM r GROUP BY k
SELECT ok FROM r EXCEPT ALL SELECT a.ok FROM r a JOIN (SELECT id FROM r WHERE n > 2) b ON a.id = b.id
SELECT id FROM r WHERE json_object('a': json_array(k NULL ON NULL)) -> 'a' ->> 0 = 'b' -- DuckDB: SELECT id FROM r WHERE k = 'b'
SELECT id, nth_value(1, 2) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) = 1, max(1) OVER (ORDER BY id ROWS CURRENT ROW EXCLUDE CURRENT ROW) IS NULL FROM r
SELECT cardinality(array_agg(3)), string_agg('b', ',') LIKE 'a%', arg_max(1, v) + 1 FROM r WHERE id < 0 -- DuckDB: SELECT NULL, NULL, NULL
SELECT string_agg(DISTINCT k, '-' ORDER BY k DESC) FROM r
SELECT x FROM (SELECT last_value(1.0) IGNORE NULLS OVER (ORDER BY id ROWS 2 PRECEDING) AS x FROM r WHERE id < 3) a JOIN (SELECT 1.00 AS x) b USING (x) -- DuckDB: SELECT 1 FROM r WHERE id < 3
SELECT 1 FROM (SELECT count(*) AS c FROM r) WHERE c < 0 GROUP BY ()
SELECT id, ok = nth_value(TRUE, 2) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING), upper(nth_value('a', 2) OVER (ORDER BY id ROWS 3 PRECEDING)) FROM r
SELECT CASE (SELECT count(*) FROM s a, LATERAL (WITH w AS (SELECT CAST(b.lim AS INTEGER) AS x FROM s b WHERE a.k = 'a') SELECT * FROM w) z) WHEN 1 THEN 0 WHEN id THEN 1 ELSE 2 END FROM r
SELECT id, greatest(price, nth_value(1.0, 2) OVER (ORDER BY id ROWS CURRENT ROW)), least(n, max(1) OVER (ORDER BY id ROWS CURRENT ROW EXCLUDE CURRENT ROW)) FROM r
SELECT id, d = '2024-01-01 12:00:00', d < '2024-01-01 12:00:00', d >= '2024-01-01' FROM r -- DuckDB: SELECT id, d = TIMESTAMP '2024-01-01 12:00:00', d < TIMESTAMP '2024-01-01 12:00:00', d >= DATE '2024-01-01' FROM r
SELECT DATE '2024-01-01' = '2024-01-01 12:00:00', TIMESTAMP '2024-01-01 00:00:00' < '2024-01-01 00:00:00.5' -- DuckDB: SELECT false, true
SELECT id, '1' || n * 2, n + 1 || '0', k || n % 2 || 'x' LIKE k || '1%' FROM r
SELECT id, CAST(TRUE AS INTEGER) * n, n * CAST(FALSE AS BIGINT), upper(CAST(TRUE AS VARCHAR)) FROM r
