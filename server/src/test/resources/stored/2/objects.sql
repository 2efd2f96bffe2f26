-- The objects in this folder. Between them they hold every kind of saved state.
CREATE STREAM s (time TIMESTAMP, k VARCHAR, v DOUBLE, n INTEGER, d DECIMAL(9, 2), area VARCHAR, pr DOUBLE);
CREATE STREAM waiting (time TIMESTAMP, k VARCHAR, v DOUBLE) WITH (lateness = 10 SECONDS);
CREATE STREAM moves (time TIMESTAMP, k VARCHAR, advised INTEGER, obeyed INTEGER);
ALTER STREAM moves SET (retention = 10 GB);

CREATE TABLE limits (k VARCHAR PRIMARY KEY, high DOUBLE);
INSERT INTO limits VALUES ('a', 55), ('b', 58);
CREATE TABLE links (from_node VARCHAR, to_node VARCHAR);
INSERT INTO links VALUES ('in', 'a'), ('in', 'b');
CREATE TABLE steps (from_value VARCHAR, to_value VARCHAR, probability DOUBLE);
INSERT INTO steps VALUES ('A', 'B', 0.7), ('A', 'C', 0.3), ('B', 'C', 1), ('C', 'A', 1);
CREATE VIEW limited AS SELECT time, s.k, v, high FROM s JOIN limits ON s.k = limits.k;

CREATE DETECTOR joined ON limited PARTITION BY k METRICS (v > high);
CREATE DETECTOR by_row ON s PARTITION BY k METRICS (
  v > prev(v) + 9, v > mavg(v, 9) + mstd(v, 9), v > mmed(v, 9) + 5, v = mmax(v, 20), msum(n, 5) > 30, msum(d, 5) > 270,
  100 / n > 90);
CREATE DETECTOR scored ON s PARTITION BY k METRICS (
  outlier_window(v) > 0.02, changepoint_window(v) > 0.02, anomaly_score(v) > 0.2, change_score(v) > 0.1);
CREATE DETECTOR by_window ON s PARTITION BY k WINDOW 21 SECONDS STEP 7 SECONDS METRICS (
  avg(v) > prev(avg(v)) + 1, std(v) > 6, mad(v) > 5, count(DISTINCT area) < 3, corr(v, n) > 0.5, sum(d) > 560,
  v > percentile(v, 95), v < min(v));
CREATE DETECTOR stacked ON by_row PARTITION BY k WINDOW 1 MINUTE METRICS (count(*) > 2);
CREATE DETECTOR patient ON waiting PARTITION BY k WINDOW 10 SECONDS METRICS (v > prev(v) + 9, avg(v) > 51);

CREATE ALERT held ON s PARTITION BY k WHEN v > 48 FOR 4 SECONDS CLEAR WHEN v < 45 FOR 2 SECONDS;
ALTER ALERT held SHELVE WHERE k = 'b' FOR 2 HOURS;
CREATE ALERT mostly ON s PARTITION BY k WHEN v > 50 FOR 10 SECONDS IN 20 SECONDS SAMPLED EVERY 2 SECONDS;
CREATE ALERT dead ON s PARTITION BY k WHEN SILENT FOR 3 SECONDS;

CREATE PATTERN dips ON s PARTITION BY k MATCH SEQ(a, b) WITHIN 30 SECONDS DEFINE a AS v > 57, b AS v < 43;
CREATE PATTERN peaks ON s PARTITION BY k MATCH COUNT(a) >= 3 WITHIN 30 SECONDS DEFINE a AS v > 55;
CREATE PATTERN route ON s PARTITION BY k MATCH SEQ(a, b) WITHIN 10 SECONDS DEFINE a AS area = 'A', b AS area = 'B'
  PROBABILITY pr IDENTIFIED BY k TRANSITIONS steps ON area AT LEAST 0.2;
CREATE TRANSITIONS learnt FROM s PROBABILITY pr IDENTIFIED BY k ON area;

CREATE FORECAST ahead ON s PARTITION BY k PREDICT v STEP 6 SECONDS HORIZON 2 GRAPH links WITH (train_steps = 30, above = 52);
CREATE CONTROLLER relief ON ahead GRAPH links CAPACITY 60 FEEDBACK moves;

CREATE SOURCE field INTO waiting WITH (type = 'tcp', port = 0);
CREATE SINK saved FROM joined WITH (type = 'file', path = 'saved.jsonl');

CREATE STREAM meter (time TIMESTAMP, id INTEGER, kwh REAL) WITH (series_key = 'id', deduplicate_by = 'time, id');
INSERT INTO meter SELECT TIMESTAMP '2020-01-01 00:00:00' + i * INTERVAL '1' SECOND, mod(i, 3), i FROM generate_series(1, 30) AS i;
ALTER STREAM meter ADD COLUMN site VARCHAR, ALTER COLUMN kwh TYPE DOUBLE;
INSERT INTO meter VALUES ('2020-01-01 00:01:00', 1, 31.5, 'north');
DELETE FROM meter WHERE id = 2;

CREATE MATERIALIZED VIEW rollup_of_s AS
SELECT time_bucket('21 s', time) AS bucket, k, rate(v, time) AS rise, time_weighted_avg(v, time) AS mean,
  approx_percentile(v, 0.9) AS high
FROM s GROUP BY ALL;
CREATE MATERIALIZED VIEW climbs AS SELECT * FROM s MATCH_RECOGNIZE (
  PARTITION BY k ORDER BY time MEASURES LAST(up.time) AS time, count(*) AS n
  PATTERN (low up+) WITHIN INTERVAL '20' SECOND DEFINE up AS v > PREV(v));
CREATE VIEW paired AS SELECT s.time, s.k, s.v, w.v AS before FROM s ASOF JOIN waiting w ON s.k = w.k AND s.time > w.time;
CREATE DETECTOR fallen ON paired PARTITION BY k METRICS (v < before - 9);
CREATE DETECTOR bursts ON s WHERE v > 50 PARTITION BY k WINDOW SESSION 5 SECONDS METRICS (count(*) > 1);
CREATE DETECTOR together ON s PARTITION BY k METRICS (
  anomaly_score(ARRAY[v, n], time) > 0.2, ratio_anomaly_score(n, 20, time) > 0.2, ewma(v, 0.5) > 55);
CREATE ALERT thin ON s PARTITION BY k WINDOW 2 SECONDS WHEN count(*) = 0;
