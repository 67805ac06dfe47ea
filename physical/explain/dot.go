package explain

import (
	"fmt"
	"strings"
)

// writeDOT writes a graph for Graphviz. Each node holds the text of a stage.
func writeDOT(out *strings.Builder, p *Plan) error {
	fmt.Fprintf(out, `digraph plan {
  graph [fontname="Helvetica", labelloc=t, label=%s];
  node [shape=box, style="rounded,filled", fillcolor="#f6f8fa", color="#8c959f", margin="0.25,0.15", fontname="monospace", fontsize=10];
  edge [color="#57606a", fontname="Helvetica", fontsize=10];
`, dotLabel(p.closingLines()))
	byID := p.stagesByID()
	for i := range p.Stages {
		stage := &p.Stages[i]
		fmt.Fprintf(out, "  stage%d [label=%s];\n", stage.ID, dotLabel(stageLines(p, p.Stages[i:i+1])))
		for _, parent := range stage.Parents {
			fmt.Fprintf(out, "  stage%d -> stage%d [label=\"  %s\"];\n", parent, stage.ID, p.flow(byID[parent]))
		}
	}
	out.WriteString("}\n")
	return nil
}

// Graphviz expands HTML's entities even in a plain label.
var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

// dotLabel aligns lines left. Each is a string of its own, since Graphviz limits their length.
func dotLabel(lines []string) string {
	return strings.Join(convert(lines, func(line string) string { return `"` + dotEscapes.Replace(line) + `\l"` }), " +\n    ")
}
