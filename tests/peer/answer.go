package main

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/duckdb/duckdb-go/v2"
)

// An answer is a query's result, in a form that is the same for both drivers.
type answer struct {
	Columns []column
	Rows    []row
}

type column struct{ Name, Type string }

type row []cell

type cell struct {
	Kind  kind
	Text  string
	Float float64
}

type kind uint8

const (
	null        kind = iota
	exact            // in Text; a decimal has all the digits of its scale
	approximate      // in Float
)

// tolerance allows for sums of floats that were added up in another order.
const tolerance = 1e-9

func newAnswer(columns []column, values []any) (answer, error) {
	cells := make(row, len(values))
	for i, value := range values {
		var err error
		if cells[i], err = newCell(value); err != nil {
			return answer{}, fmt.Errorf("column %s: %w", columns[i%len(columns)].Name, err)
		}
	}
	return answer{columns, slices.Collect(slices.Chunk(cells, max(1, len(columns))))}, nil
}

func newCell(value any) (cell, error) {
	switch v := value.(type) {
	case nil:
		return cell{}, nil
	case float64:
		return cell{Kind: approximate, Float: v}, nil
	case float32:
		return cell{Kind: approximate, Float: float64(v)}, nil
	case string, bool, int8, int16, int32, int64, uint8, uint16, uint32, uint64, *big.Int, []byte, duckdb.Interval:
		return cell{Kind: exact, Text: fmt.Sprint(v)}, nil
	case time.Time:
		return cell{Kind: exact, Text: v.UTC().Format("2006-01-02 15:04:05.999999999")}, nil
	case duckdb.Decimal:
		unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(v.Scale)), nil)
		return cell{Kind: exact, Text: new(big.Rat).SetFrac(v.Value, unit).FloatString(int(v.Scale))}, nil
	}
	return cell{}, fmt.Errorf("cannot compare values of type %T", value)
}

func (c cell) identical(other cell) bool {
	return c == other || math.IsNaN(c.Float) && math.IsNaN(other.Float)
}

func (c cell) matches(other cell) bool {
	if c.identical(other) {
		return true
	}
	// The smaller magnitude keeps infinity from matching every number.
	return c.Kind == approximate && other.Kind == approximate &&
		math.Abs(c.Float-other.Float) <= tolerance*min(math.Abs(c.Float), math.Abs(other.Float), math.MaxFloat64)
}

func (r row) matches(other row) bool { return slices.EqualFunc(r, other, cell.matches) }

// exactPart is equal for any two rows that match.
func (r row) exactPart() string {
	var key []byte
	for _, c := range r {
		key = strconv.AppendQuote(append(key, byte(c.Kind)), c.Text)
	}
	return string(key)
}

func (c cell) String() string {
	switch c.Kind {
	case exact:
		return quote(c.Text)
	case approximate:
		return fmt.Sprint(c.Float)
	}
	return "NULL"
}

func (r row) String() string {
	texts := make([]string, len(r))
	for i, c := range r {
		texts[i] = c.String()
	}
	return "(" + strings.Join(texts, ", ") + ")"
}
