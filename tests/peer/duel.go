package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	volleyengine "github.com/volleysql/volley/internal/engine"
	"github.com/volleysql/volley/internal/sqlerr"
)

// How long each engine may take over one small query. Volley may have its optimiser off.
const (
	duckPatience   = 3 * time.Second
	volleyPatience = 30 * time.Second
)

// A duel gives the same statements to Volley and to DuckDB, both in this process.
type duel struct {
	volley  *session
	duck    *database
	history []string // the statements that DuckDB has accepted
}

func openDuel(ctx context.Context, c volleyengine.Config) (*duel, error) {
	d := &duel{history: []string{"SET TimeZone = 'UTC'", "SET order_by_non_integer_literal = true"}}
	if err := d.startDuck(ctx); err != nil {
		return nil, err
	}
	d.volley = openSession(c)
	return d, nil
}

// startDuck gives the duel a new DuckDB database, in the state of the last.
func (d *duel) startDuck(ctx context.Context) error {
	duck, err := open(ctx, config{Engine: duckPlain, Threads: 1})
	if err != nil {
		return err
	}
	for _, statement := range d.history {
		if err := duck.exec(ctx, statement); err != nil {
			return errors.Join(err, duck.close())
		}
	}
	d.duck = duck
	return nil
}

func (d *duel) close() error { return errors.Join(d.volley.close(), d.duck.close()) }

// A verdict is the outcome of one query. It is zero if the engines agree.
type verdict struct {
	skipped    string // why DuckDB is no reference for the query
	refusal    error  // DuckDB's error, if that is why
	difference error
}

func (v verdict) String() string {
	if v.difference != nil {
		return v.difference.Error()
	}
	if v.refusal != nil {
		message, _, _ := strings.Cut(v.refusal.Error(), "\n")
		return message
	}
	return v.skipped
}

// summary is the same for verdicts that may well have the same cause.
func (v verdict) summary() string {
	const telling = 12
	text := strings.TrimPrefix(v.String(), strings.TrimPrefix(v.skipped, "DuckDB: "))
	return v.skipped + text[:min(telling, len(text))]
}

// exec runs a statement that must succeed in both engines or fail in both.
func (d *duel) exec(ctx context.Context, statement string) error {
	refusal := d.duck.exec(ctx, statement)
	_, err := d.volley.query(ctx, statement)
	switch {
	case refusal == nil:
		d.history = append(d.history, statement)
		return err
	case err == nil:
		return fmt.Errorf("accepted, where DuckDB says: %w", refusal)
	}
	return nil
}

// A question is a query to judge.
type question struct {
	text        string
	paraphrases []string // mean the same, but take DuckDB down other paths
	ordered     bool
}

// judge compares the answers to a query. DuckDB has faults of its own, so before Volley is
// blamed DuckDB is asked again, without its optimiser and in other words.
func (d *duel) judge(ctx context.Context, q question) verdict {
	want, err := d.reference(ctx, q.text)
	if err != nil {
		return verdict{skipped: "DuckDB: " + errorKind(err), refusal: err}
	}
	limited, cancel := context.WithTimeout(ctx, volleyPatience)
	defer cancel()
	before := d.volley.db.MemoryInUse()
	got, failure := d.volley.query(limited, q.text)
	if kept := d.volley.db.MemoryInUse() - before; kept > 0 {
		return verdict{difference: fmt.Errorf("the query did not free %d bytes", kept)}
	}
	differs := func(want answer) error {
		if failure != nil {
			return failure
		}
		return cmp.Or(compareRows(got, want, q.ordered), compareTypes(got, want))
	}
	difference := differs(want)
	if difference == nil || failure != nil && !isDataError(failure) {
		return verdict{difference: difference}
	}
	// A failure is matched only by one of DuckDB's that is also about the data.
	agrees := func(second answer, err error) bool {
		if err != nil {
			return failure != nil && slices.Contains(dataErrors, errorKind(err))
		}
		return differs(second) == nil
	}
	if agrees(d.unoptimised(ctx, q.text)) {
		return verdict{skipped: "DuckDB sides with Volley without its optimiser"}
	}
	for _, text := range q.paraphrases {
		if agrees(d.reference(ctx, text)) || agrees(d.unoptimised(ctx, text)) {
			return verdict{skipped: "DuckDB sides with Volley when asked in other words"}
		}
	}
	return verdict{difference: difference}
}

func (d *duel) reference(ctx context.Context, query string) (answer, error) {
	limited, cancel := context.WithTimeout(ctx, duckPatience)
	defer cancel()
	a, _, err := d.duck.query(limited, query)
	if broken := d.duck; err != nil && broken.exec(ctx, "SELECT 1") != nil { // as after an internal error
		if restartErr := d.startDuck(ctx); restartErr != nil {
			return a, restartErr
		}
		err = errors.Join(err, broken.close())
	}
	return a, err
}

func (d *duel) unoptimised(ctx context.Context, query string) (answer, error) {
	if err := d.duck.exec(ctx, "PRAGMA disable_optimizer"); err != nil {
		return answer{}, err
	}
	a, err := d.reference(ctx, query)
	return a, errors.Join(err, d.duck.exec(ctx, "PRAGMA enable_optimizer"))
}

var dataErrors = []string{"Conversion Error", "Invalid Input Error", "Out of Range Error"}

func isDataError(err error) bool {
	e, ok := errors.AsType[*sqlerr.Error](err)
	return ok && e.Kind == sqlerr.Data
}

// errorKind is the start of a message of DuckDB's, such as "Binder Error".
func errorKind(err error) string {
	kind, _, _ := strings.Cut(err.Error(), ":")
	return kind
}

func compareRows(got, want answer, ordered bool) error {
	return compareAnswers(got, want, func() ([]tie, error) {
		if !ordered {
			return []tie{{len(want.Rows), want.Rows}}, nil
		}
		ties := make([]tie, len(want.Rows))
		for i := range ties {
			ties[i] = tie{1, want.Rows[i : i+1]}
		}
		return ties, nil
	})
}

// typeNames has Volley's names for the types that DuckDB's driver calls otherwise.
var typeNames = map[string]string{"TIMESTAMPTZ": "TIMESTAMP WITH TIME ZONE", "SQLNULL": "NULL"}

func compareTypes(got, want answer) error {
	for i, c := range want.Columns {
		if name := cmp.Or(typeNames[c.Type], c.Type); got.Columns[i].Type != name {
			return fmt.Errorf("wrong type: column %d is %s, want %s", i+1, got.Columns[i].Type, name)
		}
	}
	return nil
}

// A tally counts verdicts.
type tally struct {
	agreed, differed int
	skipped          map[string]int // by reason
}

func (t *tally) add(v verdict) {
	switch {
	case v.skipped != "":
		if t.skipped == nil {
			t.skipped = map[string]int{}
		}
		t.skipped[v.skipped]++
	case v.difference != nil:
		t.differed++
	default:
		t.agreed++
	}
}

func (t *tally) compared() int { return t.agreed + t.differed }

func (t *tally) share() float64 { return float64(t.agreed) / float64(max(1, t.compared())) }

func (t *tally) String() string {
	text := fmt.Sprintf("%d of %d answers agree (%.3f%%)", t.agreed, t.compared(), 100*t.share())
	for _, reason := range slices.Sorted(maps.Keys(t.skipped)) {
		text += fmt.Sprintf("\n  %d more skipped, %s", t.skipped[reason], reason)
	}
	return text
}
