package explain

import "fmt"

// Text writes the plan as lines.
func Text(p *Plan) []string {
	var lines []string
	for _, stage := range p.Stages {
		lines = append(lines, fmt.Sprintf("Stage %d: %d tasks, parents: %v", stage.ID, stage.Tasks, stage.Parents))
		if stage.Exchange != nil {
			lines = append(lines, fmt.Sprintf("  Exchange: %s, %d rows, %s", stage.Exchange.Label, stage.Exchange.Rows, stage.End-stage.Start))
		}
		for ops := []Operator{stage.Root}; len(ops) > 0; ops = append(ops[1:], ops[0].Inputs...) {
			op := ops[0]
			lines = append(lines, fmt.Sprintf("  %s %q est %d, %d rows, %s %q", op.Title, op.Details, op.EstimatedRows, op.Rows, op.Time, op.Decisions))
		}
	}
	return lines
}
