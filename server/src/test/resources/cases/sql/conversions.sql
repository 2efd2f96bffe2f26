-- No conversion drops a part of its value.
SELECT CAST('+Inf' AS DOUBLE) AS up, '-inf'::REAL AS down, TRY_CAST('70F' AS DOUBLE) AS fahrenheit, '+Inf' > 30 AS above;
SELECT t + 1 AS more, 2 * t AS twice, round(t, 1) AS rounded, '5' + 1 AS quoted FROM (VALUES ('29.5')) AS v (t);
SELECT CAST(12345 AS CHAR) AS whole, ARRAY[1.4, 2.5][2]::INT AS item, CAST(1 AS DECIMAL) = 1.0000000000001 AS same;
CREATE TABLE c (code CHAR(3), shares DECIMAL ARRAY);
DESCRIBE c;
SELECT 'NaN' > 30;
