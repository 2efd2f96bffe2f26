-- The rows so far are printed, and then the error that ends the script.
SELECT 1 AS n, TIMESTAMP '2024-01-01 00:00:00' AS new_year;
SELECT 1 / 0;
