package engine

import (
	"slices"
	"strings"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/function"
	"github.com/volleysql/volley/columnar/table"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/binder"
	"github.com/volleysql/volley/planner/catalog"
	"github.com/volleysql/volley/planner/logical"
	"github.com/volleysql/volley/sql"
)

// checkName reports whether a CREATE has anything to do.
func (st *statement) checkName(c sql.Create, kind string) (proceed bool, err error) {
	old := st.Catalog.Lookup(c.Name.Name)
	switch {
	case c.Temporary:
		return false, sqlerr.Errorf(sqlerr.Unsupported, c.Pos, "a temporary %s is not supported", kind)
	case c.Name.Schema != "" && !strings.EqualFold(c.Name.Schema, "main"):
		return false, sqlerr.Errorf(sqlerr.Name, c.Name.Pos, "no schema %q", c.Name.Schema)
	case old == nil || c.OrReplace && old.Kind() == kind:
		return true, nil
	case c.IfNotExists:
		return false, nil
	}
	return false, sqlerr.Errorf(sqlerr.Name, c.Name.Pos, "%s %q already exists", old.Kind(), old.Name)
}

func (st *statement) createView(c *sql.CreateView) error {
	if proceed, err := st.checkName(c.Create, "view"); !proceed {
		return err
	}
	st.Args = nil
	if err := binder.CheckView(st.Context, c); err != nil {
		return err
	}
	return st.db.commit(st.Catalog.With(&catalog.Entry{Name: c.Name.Name, View: c}))
}

func (st *statement) createTable(c *sql.CreateTable) (*Result, error) {
	if proceed, err := st.checkName(c.Create, "table"); !proceed {
		return &Result{}, err
	}
	var plan *logical.Plan
	var fields []columnar.Field
	var err error
	if c.Query == nil {
		fields, err = declaredFields(c)
	} else if plan, err = binder.TableQuery(st.Context, c); err == nil {
		fields = plan.Fields()
	}
	if err != nil {
		return nil, err
	}
	empty := table.New(st.db.pool, fields)
	defer empty.Release()
	return st.appendRows(&catalog.Entry{Name: c.Name.Name, Data: empty}, plan)
}

func declaredFields(c *sql.CreateTable) ([]columnar.Field, error) {
	if len(c.Keys) > 0 {
		return nil, sqlerr.Errorf(sqlerr.Unsupported, c.Keys[0].Pos, "PRIMARY KEY and UNIQUE are not supported")
	}
	var fields []columnar.Field
	for _, def := range c.Columns {
		t, err := function.ParseType(def.Type.Name, def.Type.Modifiers)
		switch {
		case err != nil:
			return nil, sqlerr.At(err, def.Type.Pos)
		case def.NotNull || def.Default != nil:
			return nil, sqlerr.Errorf(sqlerr.Unsupported, def.Name.Pos, "NOT NULL and DEFAULT are not supported")
		case slices.ContainsFunc(fields, func(f columnar.Field) bool { return strings.EqualFold(f.Name, def.Name.Name) }):
			return nil, sqlerr.Errorf(sqlerr.Name, def.Name.Pos, "column %q is declared twice", def.Name.Name)
		}
		fields = append(fields, columnar.Field{Name: def.Name.Name, Type: t})
	}
	return fields, nil
}

func (st *statement) insert(insert *sql.Insert) (*Result, error) {
	entry, err := binder.Table(st.Context, insert.Table)
	if err != nil {
		return nil, err
	}
	plan, err := binder.Insert(st.Context, insert, entry)
	if err != nil {
		return nil, err
	}
	return st.appendRows(entry, plan)
}

// appendRows commits a table with the plan's rows, if there is a plan, after its own.
func (st *statement) appendRows(entry *catalog.Entry, plan *logical.Plan) (*Result, error) {
	var writers []*table.Writer
	defer func() {
		for _, w := range writers {
			w.Release()
		}
	}()
	if plan != nil {
		rdd, err := st.prepare(plan).Lineage()
		if err != nil {
			return nil, err
		}
		for range rdd.Partitions() {
			writers = append(writers, table.NewWriter(st.db.pool, entry.Data.Fields()))
		}
		err = dagscheduler.Submit(st.group, rdd, func(task *dagscheduler.Task) error {
			w := writers[task.Partition]
			err := rdd.Compute(task, task.Partition, w.Append)
			if err == nil {
				w.Finish()
			}
			return err
		}).Wait()
		if err != nil {
			return nil, err
		}
	}
	grown := *entry
	grown.Data = entry.Data.Append(writers...)
	defer grown.Data.Release()
	return &Result{RowsAffected: grown.Data.Rows() - entry.Data.Rows()}, st.db.commit(st.Catalog.With(&grown))
}

func (st *statement) drop(d *sql.Drop) error {
	kind, old := "table", st.Catalog.Lookup(d.Name.Name)
	if d.View {
		kind = "view"
	}
	if d.Name.Schema != "" && !strings.EqualFold(d.Name.Schema, "main") {
		old = nil
	}
	switch {
	case old == nil && d.IfExists:
		return nil
	case old == nil:
		return sqlerr.Errorf(sqlerr.Name, d.Name.Pos, "no %s %q%s", kind, d.Name.Name, sqlerr.Suggest(d.Name.Name, st.Catalog.Names()))
	case old.Kind() != kind:
		return sqlerr.Errorf(sqlerr.Invalid, d.Name.Pos, "%q is a %s, not a %s", old.Name, old.Kind(), kind)
	}
	return st.db.commit(st.Catalog.Without(d.Name.Name))
}
