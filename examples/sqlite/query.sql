-- A year of made-up sales at a fruit stall.
CREATE TABLE products(
  id INTEGER PRIMARY KEY, name TEXT, cents INTEGER);
INSERT INTO products(name, cents) VALUES
  ('apple', 45), ('banana', 30), ('cherry', 12),
  ('fig', 80), ('lemon', 55), ('mango', 160),
  ('pear', 60);

CREATE TABLE sales(
  day TEXT, product INTEGER,
  customer INTEGER, quantity INTEGER);
WITH RECURSIVE dice(n, roll) AS (
  SELECT 1, 2024 UNION ALL
  SELECT n + 1, roll * 48271 % 2147483647
  FROM dice WHERE n < 15000
)
INSERT INTO sales SELECT
  date('2024-01-01', '+' || (roll % 366) || ' days'),
  1 + roll / 366 % 7, roll / 4096 % 900,
  1 + roll % 11
FROM dice;

CREATE INDEX sales_by_customer
ON sales(customer, day);

-- What earns the most?
SELECT name AS product, sum(quantity) AS sold,
  sum(quantity * cents) / 100 AS revenue
FROM sales
JOIN products ON products.id = sales.product
GROUP BY name ORDER BY revenue DESC;

-- How did the year go?
SELECT strftime('%Y-%m', day) AS month,
  count(DISTINCT customer) AS customers,
  sum(quantity) AS sold,
  sum(sum(quantity)) OVER (
    ORDER BY strftime('%Y-%m', day)) AS so_far
FROM sales GROUP BY month;

-- Who stayed away the longest?
SELECT customer, previous AS last_seen,
  day AS came_back,
  CAST(julianday(day) - julianday(previous)
    AS INTEGER) AS days
FROM (
  SELECT customer, day, lag(day) OVER (
    PARTITION BY customer ORDER BY day) AS previous
  FROM sales
)
ORDER BY days DESC, customer LIMIT 5;
