-- A short tour over the made-up sales of a chain of bicycle shops.
-- From the repository's root: go run ./cmd/shell -f examples/tour.sql

-- Files are queried where they lie.
CREATE VIEW revenue AS
SELECT s.country, p.category, count(*) AS orders, sum(o.quantity * p.price) AS revenue
FROM 'examples/orders.parquet' AS o
JOIN 'examples/products.parquet' AS p ON p.product_id = o.product_id
JOIN 'examples/stores.parquet' AS s ON s.store_id = o.store_id
WHERE o.ordered_on >= DATE '2025-07-01'
GROUP BY s.country, p.category;

-- What sold where in the second half of the year?
SELECT * FROM revenue ORDER BY revenue DESC;

-- The stages that ran it. They are cut wherever rows move between tasks.
EXPLAIN SELECT * FROM revenue ORDER BY revenue DESC;
