package main

import (
	"fmt"
	"slices"
)

// A tie is a set of rows among which ORDER BY does not decide. They fill some
// consecutive places of the answer; LIMIT and OFFSET can leave fewer places than rows.
type tie struct {
	places int
	rows   []row
}

// compareAnswers returns an error unless got is as right as want. Only if the
// two differ row by row does it call ties, which must cover want's places.
func compareAnswers(got, want answer, ties func() ([]tie, error)) error {
	switch {
	case len(got.Columns) != len(want.Columns):
		return fmt.Errorf("wrong answer: %d columns, want %d", len(got.Columns), len(want.Columns))
	case len(got.Rows) != len(want.Rows):
		return fmt.Errorf("wrong answer: %d rows, want %d", len(got.Rows), len(want.Rows))
	case slices.EqualFunc(got.Rows, want.Rows, row.matches):
		return nil
	}
	allowed, err := ties()
	if err != nil {
		return fmt.Errorf("the rows differ, and looking for ties failed: %w", err)
	}
	place := 0
	for _, t := range allowed {
		if i := t.firstStranger(got.Rows[place:][:t.places]); i >= 0 {
			var others string
			if len(t.rows) > 1 {
				others = fmt.Sprintf("\nor another unused one of the %d rows that ORDER BY leaves tied", len(t.rows))
			}
			return fmt.Errorf("wrong answer: row %d is\n  %v\nwant\n  %v%s", place+i+1, got.Rows[place+i], want.Rows[place+i], others)
		}
		place += t.places
	}
	if place != len(got.Rows) {
		return fmt.Errorf("the rows differ, and DuckDB gave %d of them on a second run, not %d", place, len(got.Rows))
	}
	return nil
}

// firstStranger pairs each of rows with a different row of the tie, and returns
// the index of the first that finds none, or -1.
func (t tie) firstStranger(rows []row) int {
	unused := map[string][]row{}
	for _, r := range t.rows {
		key := r.exactPart()
		unused[key] = append(unused[key], r)
	}
	for i, r := range rows {
		key := r.exactPart()
		candidates := unused[key]
		found := slices.IndexFunc(candidates, r.matches)
		if found < 0 {
			return i
		}
		candidates[found] = candidates[0]
		unused[key] = candidates[1:]
	}
	return -1
}

// splitTies cuts sorted rows into runs that the key columns leave unordered.
// Floats that differ only by rounding could sort either way in another engine,
// so later keys decide nothing among them.
func splitTies(rows []row, keys []int) [][]row {
	if len(keys) == 0 {
		return [][]row{rows}
	}
	var runs [][]row
	for key := keys[0]; len(rows) > 0; {
		n, identical := 1, true
		for ; n < len(rows) && rows[n][key].matches(rows[n-1][key]); n++ {
			identical = identical && rows[n][key].identical(rows[0][key])
		}
		if identical {
			runs = append(runs, splitTies(rows[:n], keys[1:])...)
		} else {
			runs = append(runs, rows[:n])
		}
		rows = rows[n:]
	}
	return runs
}
