package physical

import (
	"slices"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/columnar/hashtable"
	"github.com/volleysql/volley/dagscheduler"
	"github.com/volleysql/volley/internal/sqlerr"
	"github.com/volleysql/volley/planner/logical"
)

// prober is one task's side of a join. It emits row numbers and no values: a column of the
// table is fetched when, and if, an operator above reads it.
type prober struct {
	*hashJoin
	table   *joinTable
	matched marks // nil unless the join has a tail
	task    *dagscheduler.Task
	push    columnar.Consumer

	keys       *expr.Evaluator
	keyVectors []*columnar.Vector
	byKey      *hashtable.Prober
	lookup     lookup // byKey, or the search of a sorted index
	filter     *expr.Filter
	tester     *expr.Evaluator
	selector   *columnar.Selector

	found, unknown, mask   columnar.Bitmap // by probe row
	probes, builds, passed []int32
	padding                []columnar.Scratch // by pair column
	mark                   *columnar.Scratch
	out                    columnar.Batch
}

// lookup lists the candidate matches of a batch, a part at a time.
type lookup interface {
	Start(keys []*columnar.Vector, rows int)
	Done() bool
	Next() (probes, builds []int32)
	Retire(done columnar.Bitmap)
}

func (j *hashJoin) newProber(task *dagscheduler.Task, table *joinTable, matched marks, push columnar.Consumer) *prober {
	mem := task.Mem
	p := &prober{
		hashJoin: j, table: table, matched: matched, task: task, push: push,
		byKey: table.index.NewProber(mem, j.BatchRows), selector: columnar.NewSelector(mem), mark: columnar.NewScratch(mem),
		out: columnar.Batch{Cols: make([]columnar.Column, len(j.outputs))},
	}
	keys := j.probeKeys
	p.lookup = p.byKey
	if table.sorted != nil {
		keys, p.lookup = slices.Concat(keys, j.band.values), table.sorted.NewProber(mem, j.BatchRows, j.node.Kind == logical.AsOf)
	}
	p.keys = j.evaluator(task, j.probeCols, keys)
	if len(j.residual) > 0 {
		p.filter = expr.NewFilter(mem, expr.LayoutOf(j.pairCols), j.constants(j.residual), nil)
	}
	if j.test != nil {
		p.tester = j.evaluator(task, j.pairCols, []*expr.Expr{j.test})
	}
	return p
}

func (p *prober) clearRows(n int) {
	p.found = columnar.Reuse(p.task.Mem, p.found, columnar.Words(n))
	p.unknown = columnar.Reuse(p.task.Mem, p.unknown, columnar.Words(n))
	clear(p.found)
	clear(p.unknown)
}

func (p *prober) probe(in *columnar.Batch) (err error) {
	if p.keyVectors, err = p.keys.EvalAll(in, p.keyVectors[:0]); err != nil {
		return err
	}
	p.clearRows(in.Len)
	for p.lookup.Start(p.keyVectors, in.Len); !p.lookup.Done(); {
		if err := p.task.Poll(); err != nil {
			return err
		}
		if p.wantsAnyMatch() {
			err = p.record(p.byKey.NextFirst())
		} else {
			err = p.probeMore(in)
		}
		if err != nil {
			return err
		}
	}
	if !p.recordsProbes() {
		return nil
	}
	if p.nullAware {
		p.findUnknown()
	}
	return p.emitByMatch(in, 0)
}

// probeMore handles the next candidate pairs.
func (p *prober) probeMore(in *columnar.Batch) error {
	probes, builds := p.lookup.Next()
	if len(probes) == 0 {
		return nil
	}
	pairs := p.pair(in, probes, builds)
	if p.filter != nil {
		count, rows, err := p.filter.Rows(pairs)
		if count == 0 {
			return err
		}
		if rows != nil {
			probes, builds = p.narrow(probes, builds, rows)
			pairs = p.pair(in, probes, builds)
		}
	}
	if p.tester != nil {
		var err error
		if probes, builds, err = p.applyTest(pairs, probes, builds); err != nil {
			return err
		}
	}
	if err := p.record(probes, builds); err != nil {
		return err
	}
	if p.node.Kind.KeepsRight() {
		return p.emit(pairs)
	}
	if !p.buildLeft {
		p.lookup.Retire(p.found)
	}
	return nil
}

func (p *prober) pair(in *columnar.Batch, probes, builds []int32) *columnar.Batch {
	if len(probes) == in.Len && p.table.index.KeepsOrder() && p.table.sorted == nil {
		probes = nil
	}
	pairs := p.selector.Select(in, probes)
	for _, v := range p.table.vectors {
		pairs.Cols = append(pairs.Cols, columnar.Column{Vec: v, Rows: builds, Lasting: true})
	}
	return pairs
}

func (p *prober) narrow(probes, builds, rows []int32) (_, _ []int32) {
	p.probes, p.builds = columnar.Reuse(p.task.Mem, p.probes, len(rows)), columnar.Reuse(p.task.Mem, p.builds, len(rows))
	columnar.Gather(p.probes, probes, rows)
	columnar.Gather(p.builds, builds, rows)
	return p.probes, p.builds
}

// applyTest keeps the pairs whose test is TRUE, and notes the probe rows for which it is NULL.
func (p *prober) applyTest(pairs *columnar.Batch, probes, builds []int32) (_, _ []int32, err error) {
	p.tester.Load(pairs)
	v, err := p.tester.Eval(0)
	if err != nil {
		return nil, nil, err
	}
	if v.Valid != nil {
		for i, row := range probes {
			p.unknown[row>>6] |= (1 - v.Valid.Bit(i)) << (uint(row) & 63)
		}
	}
	p.mask = expr.TrueRows(p.task.Mem, p.mask, v)
	p.passed = columnar.Positions(p.task.Mem, p.passed, p.mask, pairs.Len)
	probes, builds = p.narrow(probes, builds, p.passed)
	return probes, builds, nil
}

// record notes which rows have matched, on each side where that matters.
func (p *prober) record(probes, builds []int32) error {
	if matched := p.matched; matched != nil {
		matched.set(builds)
	}
	if !p.recordsProbes() {
		return nil
	}
	found, again := p.found, uint64(0)
	for _, row := range probes {
		again |= found.Bit(int(row))
		found.Set(int(row))
	}
	if again != 0 && p.node.Kind == logical.Single {
		return errManyRows(p.node.Pos)
	}
	return nil
}

func errManyRows(pos sqlerr.Pos) error {
	return sqlerr.Errorf(sqlerr.Data, pos, "a subquery used as a value returned more than one row")
}

// findUnknown notes the rows for which x IN (…) is NULL unless it is TRUE: those where x is
// NULL, or all if the list has a NULL. Nothing is in an empty list.
func (p *prober) findUnknown() {
	switch key := p.keyVectors[0]; {
	case p.table.rows == 0:
	case p.table.keyFacts[0].hasNulls:
		p.unknown.Fill()
	case key.Valid != nil:
		copy(p.unknown, key.Valid)
		p.unknown.Invert()
	}
}

// emitByMatch emits what the join's kind makes of the rows of one side, whose columns start
// at first among the pair's, given p.found.
func (p *prober) emitByMatch(side *columnar.Batch, first int) error {
	kind, found := p.node.Kind, p.found
	if kind == logical.Mark {
		copy(p.mark.Reset(columnar.TypeBoolean, columnar.FormBits, side.Len).Bits(), found)
		if p.unknown.Count(side.Len) > 0 {
			valid := p.mark.Nullable()
			for i := range valid {
				valid[i] = found[i] | ^p.unknown[i]
			}
		}
	} else {
		if kind != logical.Semi {
			found.Invert()
		}
		if side = p.selector.Where(side, found); side == nil {
			return nil
		}
	}
	p.out.Len = side.Len
	for i, at := range p.outputs {
		switch {
		case first <= at && at < first+len(side.Cols):
			p.out.Cols[i] = side.Cols[at-first]
		case kind == logical.Mark:
			p.out.Cols[i] = columnar.Column{Vec: &p.mark.Vector}
		default:
			p.out.Cols[i] = p.nulls(at, side.Len)
		}
	}
	return p.push(&p.out)
}

func (p *prober) nulls(at, n int) columnar.Column {
	if p.padding == nil {
		p.padding = columnar.NewScratches(p.task.Mem, len(p.pairCols))
	}
	s := &p.padding[at]
	if s.Len < n {
		s.Repeat(columnar.NullValue(p.pairCols[at].Type), max(n, min(2*s.Len, p.BatchRows)))
	}
	return columnar.Column{Vec: &s.Vector, Rows: columnar.Sequence(0, n)}
}

func (p *prober) emit(pairs *columnar.Batch) error {
	p.out.Len = pairs.Len
	for i, at := range p.outputs {
		p.out.Cols[i] = pairs.Cols[at]
	}
	return p.push(&p.out)
}

// emitTail emits rows of the table by whether any task found a match for them.
func (p *prober) emitTail(from, to int) error {
	windows, side := columnar.NewScratches(p.task.Mem, len(p.table.vectors)), columnar.Batch{Cols: make([]columnar.Column, len(p.table.vectors))}
	for ; from < to; from += p.BatchRows {
		if err := p.task.Poll(); err != nil {
			return err
		}
		side.Len = min(p.BatchRows, to-from)
		for i, v := range p.table.vectors {
			side.Cols[i].Vec = windows[i].Window(v, from, side.Len)
		}
		p.clearRows(side.Len)
		if p.wantsAnyMatch() && !p.table.index.IsUnique() {
			p.findByFirstMatch(&side)
		} else {
			for i := range side.Len {
				p.found.Put(i, p.matched.has(from+i))
			}
		}
		if err := p.emitByMatch(&side, len(p.probeCols)); err != nil {
			return err
		}
	}
	return nil
}

// findByFirstMatch reads each row's mark from the first row with its key, the only one that
// probing marked. That keeps a join with many equal keys on both sides linear.
func (p *prober) findByFirstMatch(side *columnar.Batch) {
	p.keyVectors = p.keyVectors[:0]
	for _, at := range p.keyPositions {
		p.keyVectors = append(p.keyVectors, side.Cols[at].Vec)
	}
	for p.lookup.Start(p.keyVectors, side.Len); !p.lookup.Done(); {
		rows, firsts := p.byKey.NextFirst()
		for i, row := range rows {
			p.found.Put(int(row), p.matched.has(int(firsts[i])))
		}
	}
}

// recordsProbes reports whether the output depends on which probe rows have a match.
func (j *hashJoin) recordsProbes() bool {
	return j.node.Kind == logical.Full || !j.buildLeft && j.node.Kind != logical.Inner
}
