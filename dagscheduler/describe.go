package dagscheduler

// StagePlan describes a stage.
type StagePlan struct {
	ID       int // parents have lower ones
	Tasks    int
	Parents  []int
	Exchange string     // the label of the shuffle that it writes; empty for the result stage
	Shuffle  Dependency // equal to what Identity returns for that shuffle
	Pipeline Step
	Attempts []StageReport // that the group has made at it
}

// Step is an RDD within a stage.
type Step struct {
	RDD    Dependency // equal to what Identity returns for it
	Label  string
	Cached bool
	Reads  []int // the stages whose shuffles it depends on
	Inputs []Step
}

// Describe cuts the lineage of rdd into the stages that a job over it has, without running any.
func Describe[T any](g *Group, rdd *RDD[T]) []StagePlan {
	d := describer{ids: map[*shuffle]int{}, ran: map[*node][]StageReport{}, steps: map[*node]Step{}}
	for _, report := range g.Stages() {
		d.ran[report.rdd] = append(d.ran[report.rdd], report)
	}
	d.stage(&rdd.node, nil)
	return d.stages
}

type describer struct {
	stages []StagePlan
	ids    map[*shuffle]int
	ran    map[*node][]StageReport
	steps  map[*node]Step // so that an RDD reached by many routes is described once
}

func (d *describer) stage(rdd *node, writes *shuffle) int {
	plan := StagePlan{Tasks: rdd.partitions, Attempts: d.ran[rdd]}
	if writes != nil {
		plan.Exchange, plan.Shuffle = writes.label(), writes
	}
	parents, _ := rdd.cut()
	for _, dep := range parents {
		if _, ok := d.ids[dep]; !ok {
			d.ids[dep] = d.stage(dep.parent, dep)
		}
		plan.Parents = append(plan.Parents, d.ids[dep])
	}
	plan.ID, plan.Pipeline = len(d.stages), d.step(rdd)
	d.stages = append(d.stages, plan)
	return plan.ID
}

func (d *describer) step(rdd *node) Step {
	if step, ok := d.steps[rdd]; ok {
		return step
	}
	step := Step{RDD: rdd, Label: rdd.label(), Cached: rdd.isCached()}
	if step.Cached {
		return step
	}
	for _, dep := range rdd.deps {
		if narrow, wide := dep.dependency(); wide != nil {
			step.Reads = append(step.Reads, d.ids[wide])
		} else if narrow != nil {
			step.Inputs = append(step.Inputs, d.step(narrow))
		}
	}
	d.steps[rdd] = step
	return step
}

// Identity is the value by which plans refer to an RDD or a shuffle.
func Identity(d Dependency) Dependency {
	narrow, wide := d.dependency()
	if wide != nil {
		return wide
	}
	return narrow
}
