package sql

// The limits on SQL text. Passing one is a sqlerr.Limit error.
const (
	// MaxDepth bounds the depth of a tree. Each call, operator, cast, join and CASE counts one,
	// and a subquery or window three. Lists, and chains of AND, OR or set operators, do not add up.
	MaxDepth = 1000
	// MaxSetOperations bounds the UNION, INTERSECT and EXCEPT operators of one statement.
	MaxSetOperations = 10_000

	maxScriptBytes = 1 << 30
	maxTokens      = 4_000_000 // in one statement
	maxParams      = 1_000_000
	maxConnectives = 100_000 // AND and OR in one statement, since TiDB recurses over their chains
)
