package window

import (
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/aggregate"
	"github.com/volleysql/volley/columnar/function"
)

// Function is a window function or an aggregate, for one list of argument types.
type Function struct {
	Name string
	// Params are the types that the binder casts the arguments to. It drops any further
	// arguments, which are constants that resolution took in.
	Params []columnar.Type
	Result columnar.Type
	// Ranks says that the result is an integer that never falls within a partition, and
	// depends on no later row.
	Ranks bool
	// Constants is as for an aggregate.Overload.
	Constants string

	picks     bool // the result is some row's first argument
	aggregate *aggregate.Overload
	quantile  ratio
	open      opener
}

// opener prepares a call for the batches of a sheet.
type opener func(*sheet, Call) (evaluator, error)

// Entry describes a function that exists only over a window.
type Entry struct {
	Name    string
	Aliases []string
	Usage   string // such as "ntile(n)"
	Doc     string // one sentence

	required int // how many of the parameters
	function Function
}

// sameAsValue stands, in an entry's signature, for the type of the first argument.
var sameAsValue = columnar.TypeNull

// Functions lists the functions that exist only over a window.
func Functions() []Entry {
	rank := func(open opener) Function { return Function{Result: columnar.TypeBigInt, Ranks: true, open: open} }
	pick := func(open opener, params ...columnar.Type) Function {
		return Function{Params: params, Result: sameAsValue, picks: true, open: open}
	}
	return []Entry{
		{Name: "row_number", Usage: "row_number()", Doc: "The row's place in its partition, from 1.", function: rank(openRowNumber)},
		{Name: "rank", Usage: "rank()", Doc: "The row_number of the first row that ties with this one.", function: rank(openRank)},
		{
			Name: "dense_rank", Aliases: []string{"rank_dense"}, Usage: "dense_rank()",
			Doc: "The rank, without gaps after ties.", function: rank(openDenseRank),
		},
		{
			Name: "percent_rank", Usage: "percent_rank()", Doc: "(rank - 1) / (rows in the partition - 1), or 0 for a lone row.",
			function: Function{Result: columnar.TypeDouble, open: openPercentRank},
		},
		{
			Name: "cume_dist", Usage: "cume_dist()", Doc: "The share of the partition's rows that precede or tie with this one.",
			function: Function{Result: columnar.TypeDouble, open: openCumeDist},
		},
		{
			Name: "ntile", Usage: "ntile(n)", Doc: "The row's bucket, from 1, when the partition is cut into n that are as equal as can be.",
			required: 1, function: Function{Params: []columnar.Type{columnar.TypeBigInt}, Result: columnar.TypeBigInt, open: openNtile},
		},
		{
			Name: "lag", Usage: "lag(x[, offset[, default]])", Doc: "The x that is offset rows (or 1) earlier in the partition, or else default (or NULL).",
			required: 1, function: pick(openShift(-1), sameAsValue, columnar.TypeBigInt, sameAsValue),
		},
		{
			Name: "lead", Usage: "lead(x[, offset[, default]])", Doc: "The x that is offset rows (or 1) later in the partition, or else default (or NULL).",
			required: 1, function: pick(openShift(+1), sameAsValue, columnar.TypeBigInt, sameAsValue),
		},
		{Name: "first_value", Usage: "first_value(x)", Doc: "The x of the frame's first row.", required: 1, function: pick(openNth(false), sameAsValue)},
		{Name: "last_value", Usage: "last_value(x)", Doc: "The x of the frame's last row.", required: 1, function: pick(openNth(true), sameAsValue)},
		{
			Name: "nth_value", Usage: "nth_value(x, n)", Doc: "The x of the frame's nth row, from 1, or NULL if it has none.",
			required: 2, function: pick(openNth(false), sameAsValue, columnar.TypeBigInt),
		},
	}
}

var entries = Functions()

func lookup(name string) *Entry {
	for i := range entries {
		if e := &entries[i]; e.Name == name || slices.Contains(e.Aliases, name) {
			return e
		}
	}
	return nil
}

// Exists reports whether the lower-case name is of a function that exists only over a window.
func Exists(name string) bool { return lookup(name) != nil }

// Resolve picks the window function or aggregate for a call with OVER.
func Resolve(name string, args []function.Arg) (*Function, error) {
	e := lookup(name)
	if name == "first" || name == "last" {
		e = lookup(name + "_value") // which gives the aggregate's answers, and takes IGNORE NULLS
	}
	if e == nil {
		return resolveAggregate(name, args)
	}
	f := e.function
	if len(args) < e.required || len(args) > len(f.Params) {
		return nil, function.Mismatch(name, e.Usage, args)
	}
	if f.Name = e.Name; f.picks {
		f.Result = args[0].Type
		if f.Result == columnar.TypeNull && len(args) == 3 {
			f.Result = args[2].Type
		}
	}
	f.Params = slices.Clone(f.Params[:len(args)])
	for i, param := range f.Params {
		if param == sameAsValue {
			f.Params[i] = f.Result
		} else if !function.CanCoerce(args[i], param) {
			return nil, function.Mismatch(name, e.Usage, args)
		}
	}
	return &f, nil
}

func resolveAggregate(name string, args []function.Arg) (*Function, error) {
	o, err := aggregate.Resolve(name, args)
	if err != nil {
		return nil, err
	}
	return &Function{Name: o.Name, Params: o.Params, Result: o.Result, Constants: o.Constants, aggregate: o, quantile: quantileRatio(o.Name, args), open: openAggregate}, nil
}
