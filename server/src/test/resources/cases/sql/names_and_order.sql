-- A column named pi is the column, a window's name matches in any case, and a subquery keeps its order.
CREATE VIEW r (t, pi) AS VALUES (3, 4), (1, 1), (2, 2);
SELECT 2 * pi AS twice, sum(pi) OVER (W ROWS 1 PRECEDING) AS pair, sum(pi) OVER later AS rest
FROM r JOIN (VALUES (1)) AS least (n) ON pi >= n
WINDOW w AS (ORDER BY t), later AS (w ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)
QUALIFY count(*) OVER (w ROWS 1 PRECEDING) = 2 ORDER BY sum(pi) OVER (w ROWS CURRENT ROW) DESC;
SELECT round(pi, 2) AS constant, E'it\'s; //' /***/ AS escaped /* no statement ends in there */;
WITH sorted AS (SELECT * FROM r ORDER BY t) SELECT first_value(pi) AS head, last_value(pi) AS tail FROM sorted;
