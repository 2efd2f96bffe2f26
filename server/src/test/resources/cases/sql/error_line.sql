-- An error's line and column are those of the script.
SELECT 'two
lines' AS a;

/* Before the
   statement. */ SELECT 1 AS b; SELECT nope;
