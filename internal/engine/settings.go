package engine

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/calendar"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/binder"
	"github.com/volleysql/volley/sql"
)

// maxThreads bounds the tasks and buffers that a mistyped setting could ask for.
const maxThreads = 1024

// setting is something that SET can change. No transaction undoes that.
type setting struct {
	name    string
	initial func(*Session) columnar.Value // which also gives the type
	set     func(*Session, columnar.Value) error
}

var settings = []setting{
	{"TimeZone", func(*Session) columnar.Value { return columnar.TextValue(time.UTC.String()) }, setZone},
	{"threads", func(s *Session) columnar.Value {
		return columnar.IntValue(columnar.TypeBigInt, int64(s.db.config.Threads))
	}, setThreads},
}

func setZone(s *Session, v columnar.Value) error {
	zone, ok := calendar.LoadZone(v.Text)
	if !ok {
		return sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos, "no time zone '%s'", v.Text)
	}
	s.zone = zone
	return nil
}

func setThreads(s *Session, v columnar.Value) error {
	n := v.Int.Int64()
	if n < 1 || n > maxThreads {
		return sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos, "threads must be from 1 to %d, not %d", maxThreads, n)
	}
	s.db.scheduler.SetThreads(int(n))
	return nil
}

func (s *Session) set(ctx context.Context, req Request, set *sql.Set) error {
	at := slices.IndexFunc(settings, func(known setting) bool { return strings.EqualFold(known.name, set.Name.Name) })
	if at < 0 {
		var names []string
		for _, known := range settings {
			names = append(names, known.name)
		}
		return sqlerr.Errorf(sqlerr.Unsupported, set.Name.Pos, "the setting %q is not supported; the settings are %s", set.Name.Name, strings.Join(names, ", "))
	}
	value := settings[at].initial(s)
	if set.Value == nil {
		return settings[at].set(s, value)
	}
	st, err := s.newStatement(ctx, req)
	if err != nil {
		return err
	}
	defer st.close()
	if value, err = binder.Setting(st.Context, set, value.Type); err != nil {
		return err
	}
	return sqlerr.At(settings[at].set(s, value), set.Value.Position())
}
