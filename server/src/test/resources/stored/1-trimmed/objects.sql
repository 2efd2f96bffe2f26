-- The objects in tufa.db.gz. Retention has dropped their first rows, so only the snapshots can carry them.
CREATE STREAM s (time TIMESTAMP, k VARCHAR, v DOUBLE, n INTEGER, status INTEGER, spike DOUBLE) WITH (retention = 1 MINUTE);
CREATE STREAM waiting (time TIMESTAMP, k VARCHAR, v DOUBLE) WITH (lateness = 10 SECONDS, retention = 1 MINUTE);
CREATE TABLE limits (k VARCHAR, high DOUBLE);
INSERT INTO limits VALUES ('a', 57), ('b', 58), ('c', 59);
CREATE TABLE links (from_node VARCHAR, to_node VARCHAR);
INSERT INTO links VALUES ('a', 'b'), ('b', 'c');
CREATE VIEW limited AS SELECT time, k, v, high FROM s JOIN limits USING (k);
CREATE VIEW smoothed AS SELECT time, k, avg(v) OVER (PARTITION BY k ORDER BY time RANGE INTERVAL '3' MINUTE PRECEDING) AS v FROM s;

CREATE DETECTOR plain ON s PARTITION BY k METRICS (v > 59);
CREATE DETECTOR by_row ON s PARTITION BY k METRICS (
  v > prev(v) + 12, v > mavg(v, 100) + 1.5 * mstd(v, 100), v > mmed(v, 90) + 8, v = mmax(v, 80), msum(n, 100) > 460)
  WITH (snapshot_every = 20);
CREATE DETECTOR by_window ON s PARTITION BY k WINDOW 210 SECONDS STEP 7 SECONDS METRICS (
  avg(v) > prev(avg(v)), max(v) > 59.8, mad(v) > 5, count(DISTINCT n) = 10, v > percentile(v, 90),
  v > prev(max(v)) - 1, v > prev(v) + 12);
CREATE DETECTOR by_time ON s PARTITION BY k METRICS (v > avg(v) OVER (RANGE INTERVAL '3' MINUTE PRECEDING) + 8);
CREATE DETECTOR unkeyed ON s WINDOW 4 MINUTES METRICS (sum(n) > 0);
CREATE DETECTOR of_view ON smoothed PARTITION BY k WINDOW 20 SECONDS METRICS (max(v) > 50);
CREATE DETECTOR divided ON s PARTITION BY k WINDOW 3 MINUTES STEP 30 SECONDS METRICS (max(2 * n / 2) > 8, avg(4 * n / 2) > 8);
CREATE DETECTOR patient ON waiting PARTITION BY k WINDOW 3 MINUTES STEP 10 SECONDS METRICS (v > prev(v) + 12, avg(v) > 50);
CREATE DETECTOR finder ON s PARTITION BY k METRICS (outlier_window(v) > 0.02, changepoint_window(v) > 0.02);
CREATE DETECTOR spiked ON s PARTITION BY k METRICS (is_anomaly(v + spike, time));
CREATE DETECTOR scored ON s PARTITION BY k METRICS (anomaly_score(v) >= 0 AS anomaly, change_score(v) >= 0 AS change);

CREATE ALERT held ON s PARTITION BY k WHEN status = 301 FOR 5 MINUTES CLEAR WHEN status = 200 FOR 20 SECONDS;
CREATE ALERT lasting ON s PARTITION BY k WHEN status = 302 CLEAR WHEN status = 200 FOR 10 SECONDS;
ALTER ALERT lasting SHELVE WHERE k = 'b' FOR 11 MINUTES;
CREATE ALERT mostly ON s PARTITION BY k WHEN v > 50 FOR 90 SECONDS IN 3 MINUTES SAMPLED EVERY 2 SECONDS;
CREATE ALERT dead ON s PARTITION BY k WHEN SILENT FOR 6 MINUTES;
CREATE ALERT warm ON s PARTITION BY k WINDOW 3 MINUTES STEP 10 SECONDS WHEN avg(v) > 50 FOR 20 SECONDS CLEAR WHEN v < 40.3;
CREATE ALERT busy ON s PARTITION BY k WINDOW 3 MINUTES STEP 10 SECONDS WHEN sum(n) > 405 AND count(*) > 80 FOR 20 SECONDS;
CREATE ALERT failing ON s PARTITION BY k WINDOW 3 MINUTES STEP 1 MINUTE WHEN sum(status >= 500) / count(*) > 0.05;
CREATE ALERT over_limit ON limited PARTITION BY k WHEN v > high CLEAR WHEN v < high - 16;
CREATE ALERT slow ON waiting PARTITION BY k WHEN v > 45 FOR 6 SECONDS;

CREATE PATTERN detour ON s PARTITION BY k MATCH SEQ(a, b) WITHIN 10 MINUTES DEFINE a AS status = 303, b AS status = 304;
CREATE PATTERN peaks ON s PARTITION BY k MATCH COUNT(a) >= 20 WITHIN 3 MINUTES DEFINE a AS v > 55;
CREATE PATTERN dips ON waiting PARTITION BY k MATCH SEQ(a, b) WITHIN 1 MINUTE DEFINE a AS v > 59, b AS v < 41;
CREATE FORECAST ahead ON s PARTITION BY k PREDICT v STEP 10 SECONDS HORIZON 2 GRAPH links WITH (train_steps = 40, above = 52);

CREATE SINK saved FROM lasting WITH (type = 'file', path = 'saved.jsonl');
