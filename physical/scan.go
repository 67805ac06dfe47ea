package physical

import (
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/physical/explain"
	"github.com/volleysql/volley/planner/logical"
)

// scan reads a source. It skips the splits that its conditions rule out, and reads a column
// only for the rows that the conditions before it have left.
type scan struct {
	*Query
	node    *logical.Scan
	conds   []*expr.Expr
	filters []runtimeFilter
	top     *topBound    // or nil
	cols    []*expr.Expr // the outputs, then those that only conditions use
	fields  []int
	outputs int
}

// span is rows of one split.
type span struct{ split, from, to int }

func (q *Query) scan(n *logical.Scan, conds []*expr.Expr, d demand) stream {
	s := &scan{Query: q, node: n, conds: conds, top: q.topBounds[n], filters: applicable(d.filters, logical.Outputs(n))}
	needs, tested := q.scalarsIn(conds), expr.ColumnsOf(conds...)
	for _, f := range s.filters {
		needs = append(needs, f.join.broadcast)
		f.join.wanted[f.key] = true
		tested.Add(f.col.ID)
	}
	tested = tested.Minus(d.columns)
	s.cols, s.fields = among(n.Cols, d.columns), where(n.Cols, d.columns, n.Fields)
	s.outputs = len(s.cols)
	s.cols, s.fields = append(s.cols, among(n.Cols, tested)...), append(s.fields, where(n.Cols, tested, n.Fields)...)
	return stream{slices.Clip(s.cols[:s.outputs]), needs, func(g grain) *RDD { return s.lineage(g, needs) }}
}

func (s *scan) lineage(g grain, needs []*exchange) *RDD {
	conds := s.constants(s.conds)
	bounds := slices.Clone(conds)
	s.filters = slices.DeleteFunc(s.filters, func(f runtimeFilter) bool { return f.join.broadcast.skipped })
	for _, f := range s.filters {
		if s.mode != planning {
			bounds = append(bounds, f.bounds())
		}
	}
	spans, rows := s.prune(expr.And(bounds...))
	parts := s.divide(spans, rows, s.tasks(rows, g))
	rdd := s.newRDD(s.describe, len(parts), func(task *dagscheduler.Task, partition int, push func(*columnar.Batch) error) error {
		optional := make([]*expr.Expr, len(s.filters))
		for i, f := range s.filters {
			var err error
			if optional[i], err = f.condition(task); err != nil {
				return err
			}
		}
		r := s.newReader(task, conds, optional)
		defer r.reader.Close()
		for _, sp := range parts[partition] {
			if s.top.excludes(task, sp.split) {
				continue
			}
			if err := r.read(sp, push); err != nil {
				return err
			}
		}
		return nil
	}, needs)
	return s.annotate(rdd, func(op *explain.Operator) {
		op.RowGroups, op.Cached = s.node.Source.Splits(), s.node.Cached
		op.PrunedRowGroups = op.RowGroups - len(spans)
	})
}

// prune lists the splits whose statistics leave room for a row that passes.
func (s *scan) prune(condition *expr.Expr) (spans []span, rows int) {
	source, layout := s.node.Source, expr.LayoutOf(s.cols)
	for split := range source.Splits() {
		stats := func(id expr.ColumnID) columnar.Stats { return source.SplitStats(split, s.fields[layout[id]]) }
		if n := source.SplitRows(split); n > 0 && !expr.Excludes(condition, stats) {
			spans, rows = append(spans, span{split, 0, n}), rows+n
		}
	}
	return spans, rows
}

// divide shares spans evenly among up to so many tasks, in order. It cuts within a split only
// where starting in the middle is cheap.
func (s *scan) divide(spans []span, rows, tasks int) [][]span {
	parts, done := [][]span{nil}, 0
	for _, sp := range spans {
		for sp.from < sp.to {
			_, end := cut(rows, tasks, len(parts)-1)
			piece := sp
			if s.node.Source.Resident() {
				piece.to = min(sp.to, sp.from+end-done)
			}
			last := &parts[len(parts)-1]
			if size := piece.to - piece.from; size <= 0 || len(*last) > 0 && done+size/2 > end && len(parts) < tasks {
				parts = append(parts, nil)
				continue
			}
			*last, done, sp.from = append(*last, piece), done+piece.to-piece.from, piece.to
		}
	}
	return parts
}

func (s *scan) describe() string {
	text := "Scan " + s.node.Name
	if len(s.cols) > 0 {
		text += ": " + expr.Join(s.cols, ", ")
	}
	if len(s.conds) > 0 {
		text += detailSeparator + "where " + expr.And(s.conds...).String()
	}
	if s.top != nil {
		text += detailSeparator + "runtime filter: " + s.top.key.Expr.String() + " can reach the top"
	}
	for _, f := range s.filters {
		text += detailSeparator + "runtime filter: " + f.String()
	}
	return text
}

// scanReader is one task's state.
type scanReader struct {
	*scan
	task     *dagscheduler.Task
	reader   columnar.Reader
	filter   *expr.Filter
	selector *columnar.Selector
	batch    columnar.Batch
	from     int
}

func (s *scan) newReader(task *dagscheduler.Task, conds, optional []*expr.Expr) *scanReader {
	r := &scanReader{
		scan: s, task: task, reader: s.node.Source.Open(task.Mem), selector: columnar.NewSelector(task.Mem),
		filter: expr.NewFilter(task.Mem, expr.LayoutOf(s.cols), conds, optional),
		batch:  columnar.Batch{Cols: make([]columnar.Column, len(s.cols))},
	}
	r.filter.Fetch = r.fetch
	return r
}

func (r *scanReader) fetch(at int, rows []int32) (err error) {
	if c := &r.batch.Cols[at]; c.Vec == nil {
		c.Vec, err = r.reader.Read(r.fields[at], r.from, r.batch.Len, rows)
	}
	return err
}

func (r *scanReader) read(sp span, push columnar.Consumer) error {
	if err := r.reader.Seek(sp.split); err != nil {
		return err
	}
	for r.from = sp.from; r.from < sp.to; r.from += r.BatchRows {
		if err := r.task.Poll(); err != nil {
			return err
		}
		r.batch.Len = min(r.BatchRows, sp.to-r.from)
		clear(r.batch.Cols)
		if err := r.pushSurvivors(push); err != nil {
			return err
		}
	}
	return nil
}

func (r *scanReader) pushSurvivors(push columnar.Consumer) error {
	count, rows, err := r.filter.Rows(&r.batch)
	if count == 0 {
		return err
	}
	for at := range r.outputs {
		if err := r.fetch(at, rows); err != nil {
			return err
		}
	}
	return push(r.selector.Select(&columnar.Batch{Len: r.batch.Len, Cols: r.batch.Cols[:r.outputs]}, rows))
}
