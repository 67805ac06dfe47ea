package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/duckdb/duckdb-go/v2"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/arrowio"
	volleyengine "github.com/volleysql/volley/internal/engine"
	"github.com/volleysql/volley/sql"
)

// A session is a Volley database opened beneath the driver, where batch sizes,
// partitions and rules can be chosen.
type session struct {
	db   *volleyengine.Database
	conn *volleyengine.Session
}

func openSession(c volleyengine.Config) *session {
	db := volleyengine.Open(c)
	return &session{db, db.NewSession()}
}

func (s *session) close() error {
	s.conn.Close()
	s.db.Close()
	if held := s.db.MemoryInUse(); held != 0 {
		return fmt.Errorf("a closed Volley database still holds %d bytes", held)
	}
	return nil
}

func (s *session) query(ctx context.Context, text string) (answer, error) {
	parsed, err := sql.Parse(text)
	if err != nil {
		return answer{}, err
	}
	result, err := s.conn.Run(ctx, volleyengine.Request{Script: text, Statement: parsed})
	if err != nil {
		return answer{}, err
	}
	defer result.Close()
	var columns []column
	for _, f := range result.Fields {
		columns = append(columns, column{f.Name, f.Type.String()})
	}
	var values []any
	for {
		record, err := result.Next()
		if errors.Is(err, io.EOF) {
			return newAnswer(columns, values)
		} else if err != nil {
			return answer{}, err
		}
		for row := range int(record.NumRows()) {
			for i, f := range result.Fields {
				values = append(values, driverValue(f.Type, record.Column(i), row))
			}
		}
	}
}

// driverValue is a value as DuckDB's driver would give it, or its text where that makes the same cell.
func driverValue(t columnar.Type, column arrow.Array, row int) any {
	if isNull := arrowio.Nulls(column); isNull != nil && isNull(row) {
		return nil
	}
	switch a := column.(type) {
	case *array.Float32:
		return a.Value(row)
	case *array.Float64:
		return a.Value(row)
	case *array.Binary:
		return a.Value(row)
	case *array.FixedSizeBinary:
		return a.Value(row)
	case *array.Date32:
		return time.Unix(0, 0).UTC().AddDate(0, 0, int(a.Value(row)))
	case *array.Time64:
		return time.Time{}.Add(time.Duration(a.Value(row)) * time.Microsecond)
	case *array.Timestamp:
		return time.UnixMicro(int64(a.Value(row)))
	case *array.MonthDayNanoInterval:
		x := a.Value(row)
		return duckdb.Interval{Months: x.Months, Days: x.Days, Micros: x.Nanoseconds / int64(time.Microsecond)}
	case *array.Decimal128:
		return duckdb.Decimal{Scale: t.Scale, Value: a.Value(row).BigInt()}
	}
	return string(arrowio.NewFormatter(t, column)(nil, row))
}
