// Package sql turns SQL text into Volley's syntax tree. The dialect is DuckDB's.
//
// The grammar is TiDB's, which is MySQL's and reads some of that dialect differently without
// saying so. A query therefore takes three steps. Take this one:
//
//	SELECT a || b AS s FROM t FULL JOIN u ON x + 1 > y ORDER BY s NULLS FIRST
//
// Lowering (lower*.go) rewrites its tokens into forms that the grammar carries with the right
// shape. Every name, value and foreign construct becomes a numbered marker that remembers its
// meaning and its place, so no text of the user's reaches TiDB and none can spell a marker:
//
//	select m0(), m1 | m2 | m3 as m4 from m5 left join m6 on m7(m8 + m9 | m10 | m11) order by m12, m13(m14)
//
// TiDB parses that (parse.go). Lifting (lift*.go) builds Volley's tree from TiDB's and from the
// markers, associates the operators that were carried as a flat chain of |, and refuses any node
// that lowering did not ask for. Other statements (statement*.go) are a few keywords around
// queries, tables and expressions, each of which takes the same three steps.
//
// # Operators
//
// From the loosest to the tightest:
//
//	OR
//	AND
//	NOT
//	IS [NOT] NULL, TRUE, FALSE, UNKNOWN; ISNULL, NOTNULL
//	IS [NOT] DISTINCT FROM                        cannot be chained
//	= == <> != < <= > >=                          cannot be chained
//	BETWEEN, IN, LIKE, ILIKE, SIMILAR TO, ~ ~*    cannot be chained
//	|| ^@, a comparison with ANY or ALL
//	& | << >>
//	prefix ~
//	+ -
//	* / // %
//	^ **
//	AT TIME ZONE
//	prefix + -
//	::
//
// # Limits
//
// A script has at most 1 GiB. A statement has at most 4,000,000 tokens, 1,000,000 parameters,
// 100,000 AND and OR operators and [MaxSetOperations] set operations, and nests at most
// [MaxDepth] deep. All are checked before TiDB sees the text, and cost is linear in its size.
//
// # Refused by name
//
// In expressions: subscripts, struct and map literals, nested types, lambdas, COLUMNS, COLLATE,
// GLOB, OVERLAPS, OVERLAY, BETWEEN SYMMETRIC, ANY or IN over a list value, qualified and chained
// calls, intervals with a range of units, bit strings, U& quoting, the \u escape, EXCLUDE in a
// frame, IGNORE NULLS without OVER, EXPORT_STATE, and -> ->> <=> <-> && @> <@ @ ! #.
//
// In queries: PIVOT, UNPIVOT, sampling, POSITIONAL and RIGHT SEMI joins, WITH ORDINALITY,
// WITH ROLLUP, WITH TIES, limits in percent, BY NAME, USING KEY, * RENAME, prefix aliases,
// SELECT INTO, FOR UPDATE, and table names of three parts.
//
// In other statements: RETURNING, ON CONFLICT, WITH before a change, CHECK, foreign keys,
// generated columns, CASCADE, ALTER COLUMN, most EXPLAIN options, transaction modes, the scopes of
// SET, and every statement that has no [Statement] type.
//
// # Differences from DuckDB
//
// Backticks, LIMIT a, b, LEFT SEMI JOIN, INTERVAL -1 DAY, IGNORE NULLS after the closing bracket,
// and unreserved keywords as aliases without AS are accepted as well. Letters directly after a
// number (0x10, 10L) are an error rather than an alias. Arithmetic or :: after IS NULL or IN (…)
// needs brackets, and so does || or a bit operator after a + ~b or ANY (…). A column that is
// named like current_date needs quotes.
package sql
