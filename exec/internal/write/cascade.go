package write

import (
	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// Cascade is the actions of foreign keys that follow one statement. They run a statement for each key,
// but to a table's statement triggers those count as one, until a trigger has been shown its transition tables.
type Cascade struct {
	statements map[cascadeKey]*cascadeStatement
}

type cascadeKey struct {
	table   types.OID
	command plan.Command
}

// cascadeStatement stands for all the runs of one command on one table.
type cascadeStatement struct {
	runs       int
	transition *routine.Transition
}

// join counts another run.
func (c *Cascade) join(table types.OID, command plan.Command) *cascadeStatement {
	if c.statements == nil {
		c.statements = map[cascadeKey]*cascadeStatement{}
	}
	key := cascadeKey{table, command}
	if c.statements[key] == nil {
		c.statements[key] = &cascadeStatement{transition: &routine.Transition{}}
	}
	c.statements[key].runs++
	return c.statements[key]
}

// due reports whether a queued trigger is to fire now. Of a statement trigger's, only the last run's is.
func (c *Cascade) due(e *Event) bool {
	if e.statement != nil && e.run != e.statement.runs {
		return false
	}
	for key, statement := range c.statements {
		if statement.transition == e.call.Transition {
			delete(c.statements, key)
		}
	}
	return true
}
