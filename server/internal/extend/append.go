package extend

import (
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/server/testbed"
	"github.com/tributarydb/tributary/sql/settings"
)

// policy is both the engine's AppendPolicy and the extension's Schedule.
type policy struct {
	operator.Schedule
	given    testbed.AppendPolicy
	children []testbed.Child
}

func appendPolicy(create func(testbed.Settings) testbed.AppendPolicy) func(*settings.Values) operator.AppendPolicy {
	return func(v *settings.Values) operator.AppendPolicy { return &policy{given: create(values{v})} }
}

func (p *policy) Choose(s operator.Schedule) int {
	p.Schedule, p.children = s, p.children[:0]
	for _, c := range s.Children() {
		p.children = append(p.children, childOf(c))
	}
	return p.given.Choose(p)
}

func childOf(c operator.Child) testbed.Child {
	return testbed.Child{
		Table: c.Table, Server: c.Server, Local: c.Local, Estimate: c.Estimate, State: testbed.ChildState(c.State),
		Rows: c.Rows, Read: c.Read, Elapsed: c.Elapsed, FirstRow: c.FirstRow,
	}
}

func (p *policy) Children() []testbed.Child { return p.children }

func (p *policy) Start(child int) {
	p.Schedule.Start(child)
	p.children[child] = childOf(p.Schedule.Children()[child])
}

func (p *policy) Cancel(child int) bool {
	cancelled := p.Schedule.Cancel(child)
	p.children[child] = childOf(p.Schedule.Children()[child])
	return cancelled
}
