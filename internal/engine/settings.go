package engine

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/cache"
	"github.com/volleysql/volley/columnar/calendar"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/binder"
	"github.com/volleysql/volley/sql"
)

// MaxThreads bounds the tasks and buffers that a mistyped setting could ask for.
const MaxThreads = 1024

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
	{"cache_limit", func(*Session) columnar.Value { return columnar.TextValue(strconv.FormatInt(cache.DefaultLimit(), 10)) }, setCacheLimit},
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
	if n < 1 || n > MaxThreads {
		return sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos, "threads must be from 1 to %d, not %d", MaxThreads, n)
	}
	s.db.scheduler.SetThreads(int(n))
	return nil
}

func setCacheLimit(s *Session, v columnar.Value) error {
	bytes, err := humanize.ParseBytes(v.Text)
	if err != nil {
		return sqlerr.Errorf(sqlerr.Invalid, sqlerr.NoPos, "cache_limit must be a size such as '500MB' or '2GiB', not '%s'", v.Text)
	}
	s.db.cached.SetLimit(int64(min(bytes, math.MaxInt64)))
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
