CREATE STREAM IF NOT EXISTS sensor (time TIMESTAMP, device VARCHAR, temp DOUBLE);

-- Each reading is scored once, as it arrives, so a dashboard only reads.
CREATE OR REPLACE MATERIALIZED VIEW scored AS
SELECT time, device, temp,
  lower_bound(temp, time) OVER w AS low,
  upper_bound(temp, time) OVER w AS high,
  is_anomaly(temp, time) OVER w AS odd,
  anomaly_kind(temp, time) OVER w AS kind
FROM sensor
WINDOW w AS (PARTITION BY device ORDER BY time);

CREATE OR REPLACE ALERT running_hot ON sensor PARTITION BY device
WHEN temp > 63 FOR 10 SECONDS WITH (severity = 'warning');
