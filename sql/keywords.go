package sql

import "strings"

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// reserved words are names only in quotes, after a dot or after AS. They are DuckDB's.
var reserved = wordSet(`
	all analyse analyze and anti any array as asc asof asymmetric at authorization binary both by
	case cast check collate collation column concurrently constraint create cross default deferrable
	desc describe distinct do else end except false fetch for foreign freeze from full glob group
	having ilike in initially inner intersect into is isnull join lambda lateral leading left like
	limit natural not notnull null offset on only or order outer overlaps pivot pivot_longer
	pivot_wider placing positional primary qualify references returning right select semi show
	similar some summarize symmetric table tablesample then to trailing true union unique unpack
	unpivot using variadic verbose when where window with`)

// reservedFunctions are the reserved words that may still name a function.
var reservedFunctions = wordSet("left right glob")

// queryTails can follow the bracketed first operand of a longer query.
var queryTails = wordSet("union intersect except order limit offset fetch")

// listEnds can follow a trailing comma.
var listEnds = wordSet(") ] from where group having window qualify order limit offset fetch union intersect except")

// refusedSyntax names the feature that one or two tokens begin, for when they are met
// where nothing that Volley knows can stand.
var refusedSyntax = map[string]string{
	"[": "a subscript or slice", "{": "a struct or map literal", ".": "a field or method of an expression",
	":": "a prefix alias or :name parameter", "#": "a #n column reference or # comment",
	"->": "the -> operator", "->>": "the ->> operator", "<=>": "the <=> operator", "<->": "the <-> operator",
	"&&": "the && operator", "@>": "the @> operator", "<@": "the <@ operator", "@": "the @ operator",
	"!": "the ! operator", "~~~": "GLOB", "glob": "GLOB", "not glob": "GLOB", "collate": "COLLATE",
	"overlaps": "OVERLAPS", "placing": "OVERLAY … PLACING", "lambda": "a lambda function",
	"symmetric": "BETWEEN SYMMETRIC", "asymmetric": "BETWEEN ASYMMETRIC", "variadic": "VARIADIC",
	"array": "ARRAY", "unpack": "UNPACK", "any (": "ANY after this operator", "all (": "ALL after this operator",

	"pivot": "PIVOT", "pivot_wider": "PIVOT", "unpivot": "UNPIVOT", "pivot_longer": "UNPIVOT",
	"tablesample": "TABLESAMPLE", "using sample": "USING SAMPLE", "using key": "USING KEY",
	"positional": "POSITIONAL JOIN", "at (": "time travel with AT", "lateral view": "LATERAL VIEW",
	"with ordinality": "WITH ORDINALITY", "with rollup": "WITH ROLLUP", "with cube": "WITH CUBE",
	"with ties": "WITH TIES", "by name": "BY NAME", "by position": "BY POSITION", "into": "SELECT INTO",
	"for update": "FOR UPDATE", "for share": "FOR SHARE", "exclude": "EXCLUDE in a window frame",
	"rename": "RENAME", "percent": "a limit in percent",
	"describe": "DESCRIBE inside a query", "summarize": "SUMMARIZE inside a query", "show": "SHOW inside a query",

	"returning": "RETURNING", "on conflict": "ON CONFLICT", "on duplicate": "ON DUPLICATE KEY",
	"or replace": "OR REPLACE", "or ignore": "OR IGNORE", "cascade": "CASCADE", "check": "a CHECK constraint",
	"references": "a foreign key", "foreign": "a foreign key", "generated": "a generated column",
	"auto_increment": "AUTO_INCREMENT", "with no": "WITH NO DATA", "with data": "WITH DATA",
	"on commit": "ON COMMIT", "read only": "READ ONLY", "read write": "READ WRITE", "isolation": "ISOLATION LEVEL",
}

// refusedStatements are the first words of statements that Volley does not run.
var refusedStatements = wordSet(`
	analyse analyze attach call checkpoint comment copy deallocate declare detach execute export
	force grant import install load lock merge pivot pragma prepare refresh release replace revoke
	savepoint table unpivot use vacuum`)
