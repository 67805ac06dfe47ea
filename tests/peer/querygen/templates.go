package querygen

// In a template, $ and a kind's letter is an expression of that kind, and # and the letter is a
// constant. The letter T is the kind asked for, and A is one random kind throughout. $1 and $2
// repeat the first and second expression. Of {a;b}, one is kept.

// anyKind has the expressions that every kind has.
var anyKind = []string{
	"coalesce($T, $T{;;, $T})",
	"nullif($T, $T)",
	"CASE WHEN $b THEN $T {;WHEN $b THEN $T }{;ELSE $T ;ELSE $T }END",
	"CASE $A WHEN $A THEN $T {;WHEN #A THEN $T }{;ELSE $T }END",
	"{least;greatest}($T, $T)",
}

const relation = "{=;=;=;<>;<;<=;>;>=}"

var expressions = map[kind][]string{
	integer: {
		"($i {+;-} $i)", "($i {+;-} #i)", "($i % 10 * $i)", "($i {%;//} {2;3;-2})", "{abs;-}($i)",
		"($i {%;//} nullif($i, 0))", "CASE WHEN $i <> 0 THEN $i {%;//} $1 {;ELSE $i }END",
		"($i {&;|} $i)", "CAST($w % 7 AS INTEGER)", "CAST(TRY_CAST($w AS TINYINT) AS INTEGER)", "CAST({$b;$i;$n} AS BIGINT)",
		"TRY_CAST(left($s, 2) AS INTEGER)", "CASE WHEN $s IN ('1', '2', '-3') THEN CAST($1 AS INTEGER) {;ELSE $i }END",
		"CAST(TRY_CAST($f AS SMALLINT) AS INTEGER)", "{length;strlen}($s)", "strpos($s, $s)", "octet_length($x)",
		"{year;month;day;quarter;dayofweek;dayofyear;week}({$d;$t})", "{hour;minute;second}({$t;$h;$z})",
		"($d - $d)", "date_diff('{day;month;year}', {$d, $d;$t, $t})",
	},
	wide: {"$i", "CAST($w AS HUGEINT)", "(CAST($w AS HUGEINT) {+;-} $w)", "($w // {2;3})", "TRY_CAST($w AS {TINYINT;SMALLINT;INTEGER;BIGINT})", "epoch_us($t)"},
	decimal: {
		"($n {+;-} {$n;$n;$i})", "CAST($n % 10 * {$n;$i} AS DECIMAL(28,4))", "{abs;-;floor;ceil;round;trunc}($n)", "round($n, {1;2;-1})",
		"CAST({$i;$n} AS DECIMAL({18,1;18,3;28,2}))", "TRY_CAST({$n;$w;$s} AS DECIMAL({4,1;9,2}))",
	},
	float: {"($f {+;-} {$f;$i})", "($f * {2;0.5;-1;0})", "{abs;-;floor;ceil;round}($f)", "CAST({$i;$f} AS DOUBLE)", "($i / {2;4})"},
	text: {
		"($s || $s)", "concat($s, {$s;$i})", "concat_ws('-', $s, $s)", "{upper;lower;trim;ltrim;rtrim;reverse}($s)", "{left;right}($s, $i % 20)",
		"substring($s, $i % 5{;, $i % 5})", "replace($s, #s, $s)", "{lpad;rpad}($s, CAST($i % 20 AS INTEGER), '*')", "split_part($s, ' ', {1;2;-1})",
		"CAST({$i;$w;$n;$b;$d;$t;$h;$v;$u;$x} AS VARCHAR)", "regexp_replace($s, '[a-e]+', '_')", "strftime({$d;$t}, '{%Y-%m;%d %H:%M;%j}')", "{dayname;monthname}($d)",
	},
	boolean: {
		"($A " + relation + " $A)", "($A " + relation + " $A)", "($A " + relation + " $A)", "($A " + relation + " #A)", "($A " + relation + " #A)",
		"({$i;$n;$f} " + relation + " {$i;$n;$f})", "($w " + relation + " {$i;$f;#i})", "({$d;$t;$z} " + relation + " {$d;$t})",
		"($b AND $b)", "($b OR $b)", "($b OR $b)", "($b AND $b OR $1 AND $b)", "(NOT $b)",
		"($A IS {;NOT }NULL)", "($A IS {;NOT }NULL)", "($A IS {;NOT }DISTINCT FROM $A)", "($b IS {;NOT }{TRUE;FALSE})",
		"($A {;NOT }BETWEEN {$A;#A} AND {$A;#A})", "($A {;NOT }IN (#A, #A{;, #A;, $A;, NULL}))",
		"($s {;NOT }{LIKE;ILIKE} {'a%';'%b';'%a%';'_';'a_%t%';'%';$s})", "{starts_with;contains;ends_with}($s, $s)", "isnan($f)",
	},
	date:      {"($d {+;-} CAST($i % 400 AS INTEGER))", "CAST({$t;$z} AS DATE)", "last_day($d)"},
	timestamp: {"({$t;$d} {+;-} $v)", "CAST({$d;$z} AS TIMESTAMP)", "date_trunc('{year;month;week;day;hour}', $t)", "($d + $h)", "($z AT TIME ZONE 'Europe/Berlin')"},
	instant:   {"CAST({$t;$d} AS TIMESTAMPTZ)", "($z {+;-} $v)"},
	clock:     {"CAST($t AS TIME)", "($h + $v)"},
	interval:  {"(-$v)", "to_days(CAST($i % 20 AS INTEGER))"},
	uuid:      {"CAST(CAST($u AS VARCHAR) AS UUID)"},
	blob:      {"encode($s)", "($x || $x)"},
	rough:     {"({$i;$n;$f} / nullif({$i;$n;$f}, 0))", "sqrt(abs({$i;$n}))", "CAST({$n;$w} AS DOUBLE)"},
}

// An aggregate's template may have DISTINCT where it has a ?, and ORDER BY where it has a ~.
// That ends in the first argument, so that ties do not matter.
var anyAggregate = []string{"{min;max}(?$T)", "{min;max}($T)", "{first;last;any_value}($T~)"}

var aggregates = map[kind][]string{
	integer: {"count(*)", "count(*)", "count(?$A)", "count(?$A)", "sum(?$i)", "sum(?$i)", "sum($i)", "{bit_and;bit_or;bit_xor}(?$i)", "quantile_disc($i, {0.25;0.5;1})"},
	wide:    {"sum(?$w)"},
	decimal: {"sum(?$n)", "sum($n)"},
	float:   {"sum(?$f)", "median($i)"},
	text:    {"string_agg($s, ','~)"},
	boolean: {"{bool_and;bool_or}($b)"},
	rough:   {"avg(?{$i;$n;$f})", "avg($i)", "{var_pop;var_samp}($i % 10)", "quantile_cont($i, 0.375)"},
}

// ranks are the window functions whose answer is the same for rows that tie.
var ranks = map[kind][]string{integer: {"rank()", "dense_rank()"}, rough: {"percent_rank()", "cume_dist()"}}

// The window functions that need an order without ties.
var (
	numberings = []string{"row_number()", "row_number()", "ntile({1;2;3;5})"}
	neighbours = []string{"{lag;lead}($T{;, {0;1;2;-1};, {1;2}, $1})", "{lag;lead}($T{;, 2} IGNORE NULLS)"}
	framePicks = []string{"{first_value;last_value}($T{;; IGNORE NULLS})", "nth_value($T, {1;2;3}{;; IGNORE NULLS})"}
)
