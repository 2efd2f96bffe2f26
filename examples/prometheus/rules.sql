-- The first write would make this stream. It is made here so that the rules can come first.
CREATE STREAM IF NOT EXISTS metrics (time TIMESTAMP, name VARCHAR, labels VARCHAR, value DOUBLE)
WITH (series_key = 'name, labels', deduplicate_by = 'time, name, labels', retention = 15 DAYS);

-- How much each counter grew in each 5 seconds. A counter restarts alone, so this goes series by series.
CREATE OR REPLACE VIEW growth AS
SELECT time_bucket('5 seconds', time) AS time, name, labels->>'job' AS job,
  labels->>'le' AS le, labels->>'code' AS code, increase(value, time) AS amount
FROM metrics
WHERE name IN ('prometheus_http_request_duration_seconds_bucket', 'prometheus_http_requests_total')
GROUP BY 1, name, labels;

CREATE OR REPLACE VIEW buckets AS SELECT time, job, le, amount FROM growth WHERE le IS NOT NULL;

CREATE OR REPLACE ALERT slow_p99 ON buckets PARTITION BY job WINDOW 15 SECONDS STEP 5 SECONDS
WHEN histogram_quantile(0.99, le, amount) > 0.25;

CREATE OR REPLACE VIEW requests AS SELECT time, job, code, amount FROM growth WHERE code IS NOT NULL;

CREATE OR REPLACE ALERT error_ratio ON requests PARTITION BY job WINDOW 15 SECONDS STEP 5 SECONDS
WHEN sum(CASE WHEN code >= '400' THEN amount ELSE 0 END) / nullif(sum(amount), 0) > 0.05;

-- Prometheus writes "up" at every scrape: 1 if it worked, else 0.
CREATE OR REPLACE VIEW targets AS
SELECT time, labels->>'job' AS job, labels->>'instance' AS instance, value AS up
FROM metrics WHERE name = 'up';

CREATE OR REPLACE ALERT target_down ON targets PARTITION BY job, instance
WHEN up = 0 FOR 2 SECONDS WITH (severity = 'critical');

-- If Prometheus itself dies, nobody is left to write a 0.
CREATE OR REPLACE ALERT target_silent ON targets PARTITION BY job, instance
WHEN SILENT FOR 30 SECONDS WITH (severity = 'critical');
