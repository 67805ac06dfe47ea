package optimizer

import (
	"slices"

	"github.com/volleysql/volley/columnar/expr"
	"github.com/volleysql/volley/planner/logical"
)

// chain prepares inner joins of more inputs than a join graph holds. The graph will take the
// last of them and treat the first as one, so each is put after one that a condition links it to.
func (o *optimizer) chain(root logical.Node) logical.Node {
	var inputs []logical.Node
	var conds []*expr.Expr
	var flatten func(logical.Node)
	flatten = func(n logical.Node) {
		if j, ok := n.(*logical.Join); ok && j.Kind == logical.Inner && isReorderable(j) {
			flatten(j.Left)
			flatten(j.Right)
			conds = append(conds, j.Conds...)
		} else {
			inputs = append(inputs, n)
		}
	}
	flatten(root)
	if len(inputs) <= maxVertices {
		return root
	}
	outputs, uses := map[logical.Node]expr.ColumnSet{}, map[*expr.Expr]expr.ColumnSet{}
	for _, n := range inputs {
		outputs[n] = logical.Outputs(n)
	}
	for _, c := range conds {
		uses[c] = expr.ColumnsOf(c)
	}
	joined, have := inputs[0], outputs[inputs[0]]
	for inputs = inputs[1:]; len(inputs) > 0; {
		var linked expr.ColumnSet
		for _, c := range conds {
			if uses[c].Overlaps(have) {
				linked = linked.Union(uses[c])
			}
		}
		at := max(slices.IndexFunc(inputs, func(n logical.Node) bool { return outputs[n].Overlaps(linked) }), 0)
		j := &logical.Join{Left: joined, Right: inputs[at]}
		have, inputs = have.Union(outputs[j.Right]), slices.Delete(inputs, at, at+1)
		j.Conds, conds = split(conds, func(c *expr.Expr) bool { return uses[c].Within(have) })
		joined, o.chained[j] = j, true
	}
	return joined
}
