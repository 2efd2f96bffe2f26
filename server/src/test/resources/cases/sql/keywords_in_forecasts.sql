-- Unquoted keywords are columns in a forecast too.
CREATE STREAM s (timestamp TIMESTAMP, key VARCHAR, value DOUBLE, count INT, final INT);
CREATE FORECAST a ON s PARTITION BY key PREDICT (value - 50) STEP 1 MINUTE HORIZON 1 WITH (model = 'last_value', train_steps = 21);
CREATE FORECAST b ON s PARTITION BY key PREDICT count STEP 1 MINUTE HORIZON 1 WITH (model = 'last_value', train_steps = 21);
CREATE FORECAST c ON s PARTITION BY key PREDICT SUM(final - 1) STEP 1 MINUTE HORIZON 1 WITH (model = 'last_value', train_steps = 21);
CREATE VIEW digits (n) AS VALUES (0), (1), (2), (3), (4), (5);
INSERT INTO s SELECT timestamp_seconds(60 * (6 * x.n + y.n)), 'k', 51, 2, 4 FROM digits x, digits y ORDER BY 1;
SELECT (SELECT max(expected) FROM a) AS a, (SELECT max(expected) FROM b) AS b, (SELECT max(expected) FROM c) AS c;
