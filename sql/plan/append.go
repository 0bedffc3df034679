package plan

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
)

// Append yields the rows of all its inputs, each of which has at least its columns.
type Append struct {
	Inputs []Node
	Vars   []expr.Var
	// Async is nil, or says which inputs start at once and run in the background.
	Async []bool
	// Budgeted gives each of those a parallel worker, and makes them take turns if there are too few.
	Budgeted bool
	// Policy, unless empty, names the extension that schedules the inputs instead.
	// Estimates then has the rows of each.
	Policy    string
	Estimates []float64
	// Parallel makes the workers of the nearest Gather share the inputs. Those that are
	// not themselves divided among the workers are marked in Whole, and go to one of them.
	Parallel bool
	Whole    []bool
	Prunings []RunPruning
}

// Columns implements Node.
func (n *Append) Columns() []expr.Var { return n.Vars }

// Visit implements Node.
func (n *Append) Visit(v Visitor) {
	for i := range n.Inputs {
		v.input(&n.Inputs[i])
	}
}

// MergeAppend is an Append of inputs that are each in order, which it keeps. It is never Parallel.
type MergeAppend struct {
	Append
	Keys []SortKey
}

// Visit implements Node.
func (n *MergeAppend) Visit(v Visitor) { n.Append.Visit(v); v.keys(n.Keys) }

// AsAppend returns the Append that a node is, merging or not, or nil.
func AsAppend(node Node) *Append {
	if merge, ok := node.(*MergeAppend); ok {
		return &merge.Append
	}
	all, _ := node.(*Append)
	return all
}

// Flatten merges an Append with those below it, and drops its empty inputs. It may then be no Append at all.
func Flatten(n *Append) Node {
	var inputs []Node
	for _, input := range n.Inputs {
		if project, ok := input.(*Project); ok && !slices.ContainsFunc(project.Exprs, (*expr.Expr).HasSubquery) {
			input = ProjectEach(project)
		}
		if project, ok := input.(*Project); ok {
			if values, ok := project.Input.(*Values); ok && len(values.Rows) == 0 {
				continue
			}
		}
		switch inner := input.(type) {
		case *Append:
			inputs = append(inputs, inner.Inputs...)
		case *Values:
			if len(inner.Rows) > 0 {
				inputs = append(inputs, inner)
			}
		default:
			inputs = append(inputs, input)
		}
	}
	n.Inputs = inputs
	switch len(inputs) {
	case 0:
		return &Values{Vars: n.Vars}
	case 1:
		return inputs[0]
	}
	return n
}

// ProjectEach moves a Project below an Append.
func ProjectEach(project *Project) Node {
	all, ok := project.Input.(*Append)
	if !ok {
		return project
	}
	all.Vars = project.Vars
	MapInputs(all, func(input Node) Node {
		each := &Project{Input: input, Vars: project.Vars, Exprs: slices.Clone(project.Exprs)}
		// Merging keeps nested Appends from leaving a chain of Projects above every input.
		computes := func(e *expr.Expr) bool { return e.Op != expr.Column && !e.IsConst() }
		if inner, ok := input.(*Project); ok && !slices.ContainsFunc(inner.Exprs, computes) {
			each.Input = inner.Input
			each.Visit(Visitor{Expr: func(e **expr.Expr) { *e = (*e).Substitute(inner.Vars, inner.Exprs) }})
		}
		return each
	})
	return all
}
