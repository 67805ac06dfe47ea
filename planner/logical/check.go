package logical

import (
	"fmt"

	"github.com/volleysql/volley/columnar/expr"
)

// Check reports the first column that is used where it is not to be had, or is defined twice.
func (p *Plan) Check() error {
	roots := append([]Relation{p.Relation}, p.Scalars...)
	plans, readers := p.SharedPlans()
	for _, shared := range plans {
		r := Relation{Node: shared.Node}
		for _, scan := range readers[shared] {
			r.Cols = append(r.Cols, scan.From...)
		}
		roots = append(roots, r)
	}
	for _, r := range roots {
		var defined expr.ColumnSet
		if err := check(r.Node, nil, &defined); err != nil {
			return err
		}
		for id := range expr.ColumnsOf(r.Cols...).Minus(Outputs(r.Node)).All() {
			return fmt.Errorf("the result lacks column %d", id)
		}
	}
	return nil
}

// check walks n, where the columns of outer are to be had from dependent joins above.
func check(n Node, outer expr.ColumnSet, defined *expr.ColumnSet) error {
	have := outer
	for i, input := range n.Inputs() {
		if j, ok := n.(*Join); ok && j.Dependent && i == 1 {
			outer = have
		}
		if err := check(input, outer, defined); err != nil {
			return err
		}
		have = have.Union(Outputs(input))
	}
	for id := range Uses(n).Minus(have).All() {
		return fmt.Errorf("%T uses column %d, which its inputs lack", n, id)
	}
	for _, c := range Defines(n) {
		if defined.Has(c.ID) {
			return fmt.Errorf("%T defines column %q again", n, c.Name)
		}
		defined.Add(c.ID)
	}
	return nil
}
