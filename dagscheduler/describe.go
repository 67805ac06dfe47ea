package dagscheduler

// StagePlan describes a stage.
type StagePlan struct {
	ID       int // parents have lower ones
	Tasks    int
	Parents  []int
	Exchange string // the label of the shuffle that it writes; empty for the result stage
	Pipeline Step
	Ran      *StageReport // nil unless the group ran it
}

// Step is an RDD within a stage.
type Step struct {
	Label  string
	Reads  []int // the stages whose shuffles it depends on
	Inputs []Step
}

// Describe cuts the lineage of rdd into the stages that a job over it has, without running any.
func Describe[T any](g *Group, rdd *RDD[T]) []StagePlan {
	d := describer{ids: map[*shuffle]int{}, ran: map[*node]*StageReport{}}
	for _, report := range g.Stages() {
		d.ran[report.rdd] = &report
	}
	d.stage(&rdd.node, "")
	return d.stages
}

type describer struct {
	stages []StagePlan
	ids    map[*shuffle]int
	ran    map[*node]*StageReport
}

func (d *describer) stage(rdd *node, exchange string) int {
	plan := StagePlan{Tasks: rdd.partitions, Exchange: exchange, Ran: d.ran[rdd]}
	for _, dep := range rdd.parentShuffles() {
		if _, ok := d.ids[dep]; !ok {
			d.ids[dep] = d.stage(dep.parent, dep.label())
		}
		plan.Parents = append(plan.Parents, d.ids[dep])
	}
	plan.ID, plan.Pipeline = len(d.stages), d.step(rdd)
	d.stages = append(d.stages, plan)
	return plan.ID
}

func (d *describer) step(rdd *node) Step {
	step := Step{Label: rdd.label()}
	for _, dep := range rdd.deps {
		if narrow, wide := dep.dependency(); wide != nil {
			step.Reads = append(step.Reads, d.ids[wide])
		} else {
			step.Inputs = append(step.Inputs, d.step(narrow))
		}
	}
	return step
}
