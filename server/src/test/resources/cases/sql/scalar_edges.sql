-- Functions of a DOUBLE take NaN and the infinities, and those of a count take a BIGINT.
CREATE TABLE n (x DOUBLE, r REAL, l BIGINT, i INT, k VARCHAR);
INSERT INTO n VALUES ('NaN', 'NaN', 2, 2, 'abc'), ('Inf', '-Inf', 1, 5, 'a,b'), (2.675, 1.5, 2, NULL, 'c,d');
SELECT round(x, 2) AS a, round(r) AS b, trunc(x, 1) AS c, round(15 * l, -1) AS d, round(tanh(x), 2) AS e,
  round(degrees(r)) AS f, acos(x) AS g, round(ln(x), 2) AS h, round(log10(x), 2) AS j FROM n;
SELECT left(k, l) AS a, repeat('x', l) AS b, lpad(k, 2 * l) AS c, split_part(k, ',', l) AS d, ARRAY[7, 8][l] AS e,
  bitxor(i, 3) AS f, bitnot(l) AS g FROM n;
SELECT TIMESTAMP '2024-01-01 00:00:00' + INTERVAL '1' HOUR * 1.5 AS a, TIMESTAMP '2024-01-01 00:00:00' + INTERVAL x MINUTE AS b
FROM n WHERE i IS NULL;
SELECT lag(i, 1, 2.6) OVER () AS a, (k, i) IS DISTINCT FROM ('c,d', NULL) AS b FROM n;
