-- An offset may be in months, a DATE is the same day in every zone, and a skipped local time moves on.
CREATE STREAM s (time TIMESTAMP, day DATE);
INSERT INTO s VALUES ('2024-03-31 21:30:00', '2024-01-01'), ('2024-03-31 22:30:00', '2024-01-02');
SELECT window_start FROM TABLE(TUMBLE(TABLE s, DESCRIPTOR(time), INTERVAL '1' YEAR, INTERVAL '3' MONTH, 'Europe/Berlin'));
SELECT window_start FROM TABLE(TUMBLE(TABLE s, DESCRIPTOR(day), INTERVAL '1' DAY, 'America/New_York'));
SELECT window_start, window_end, count(*) AS n
FROM TABLE(HOP(TABLE s, DESCRIPTOR(time), INTERVAL '12' HOUR, INTERVAL '1' DAY, 'Europe/Berlin'))
GROUP BY window_start, window_end ORDER BY window_start;
SELECT to_utc('2024-03-31 02:30:00', 'Europe/Berlin') AS skipped, date_trunc('week', time, zone) AS week
FROM s, (VALUES ('Europe/Berlin')) AS z (zone);
SELECT time AT TIME ZONE 'Berlin' FROM s;
