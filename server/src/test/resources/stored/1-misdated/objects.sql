-- What the release that wrote format 1 ran to make tufa.db.gz, with its clock at 2025-03-01 10:00:00.
-- Two rows from 2100 have blinded the key 'blind', and the first row of the key 'ahead' waits for its second.
CREATE STREAM s (time TIMESTAMP, k VARCHAR, v DOUBLE);
CREATE DETECTOR counted ON s PARTITION BY k WINDOW 1 MINUTE METRICS (count(*) > 0);
CREATE DETECTOR mixed ON s PARTITION BY k WINDOW 1 MINUTE METRICS (sum(v + 1) > 0, v > prev(v) + 50, v > avg(v) + 50);
CREATE ALERT hot ON s PARTITION BY k WHEN v > 90 FOR 2 MINUTES;
CREATE PATTERN pairs ON s PARTITION BY k MATCH SEQ(a, b) WITHIN 10 SECONDS DEFINE a AS v > 90, b AS v > 90;
INSERT INTO s VALUES
  ('2025-03-01 09:59:50', 'blind', 20), ('2100-01-01 00:00:00', 'blind', 20), ('2100-01-01 00:00:10', 'blind', 20),
  ('2025-03-01 18:00:00', 'ahead', 95);
