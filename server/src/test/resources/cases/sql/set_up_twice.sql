-- A set-up script can run again, in other spellings too, and keeps every row.
CREATE OR REPLACE STREAM s (time TIMESTAMP, v INT) WITH (retention = 7 DAYS);
CREATE OR REPLACE VIEW high AS SELECT * FROM s WHERE v > 0;
CREATE DETECTOR d ON high METRICS (v > 1);
INSERT INTO s VALUES ('2024-07-10 03:30:00', 2);
create or replace stream S (time DATETIME, v INTEGER) with (time_column = time, retention = 1 WEEK);
CREATE OR REPLACE VIEW high AS
  SELECT * FROM s /* the same */ WHERE v > 0;
SELECT count(*) AS n FROM d;
CREATE OR REPLACE STREAM s (time TIMESTAMP, w INT);
