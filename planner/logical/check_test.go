package logical

import (
	"strings"
	"testing"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/expr"
)

func TestCheck(t *testing.T) {
	var p Plan
	a, b := p.NewColumn("a", columnar.TypeBoolean), p.NewColumn("b", columnar.TypeBoolean)
	left, right := &Values{Cols: []*expr.Expr{a}}, &Values{Cols: []*expr.Expr{b}}
	for name, c := range map[string]struct {
		node  Node
		fault string
	}{
		"dependent join": {&Join{Left: left, Right: Where(right, a), Dependent: true}, ""},
		"plain join":     {&Join{Left: left, Right: Where(right, a)}, "inputs lack"},
		"hidden side":    {Where(&Join{Kind: Semi, Left: left, Right: right}, b), "inputs lack"},
		"defined twice":  {&Join{Left: left, Right: left}, "again"},
		"lost result":    {right, "result lacks"},
	} {
		p.Relation = Relation{c.node, []*expr.Expr{a}}
		if err := p.Check(); (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
			t.Errorf("%s: got %v, want %q", name, err, c.fault)
		}
	}
}
