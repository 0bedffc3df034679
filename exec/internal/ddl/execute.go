package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/cluster"
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/eventtriggers"
	"github.com/tributarydb/tributary/exec/internal/ddl/roles"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
)

// Session is what a command needs of the connection that runs it.
type Session = command.Session

// Handles reports whether Execute runs statements of this kind.
func Handles(node *pg.Node) bool {
	_, run := dispatch(parser.Statement{Node: node})
	return run != nil
}

// Execute runs a statement that Handles accepts, and returns its command tag.
func Execute(s Session, statement parser.Statement) (tag string, err error) {
	err = cluster.Run(s, func(s Session) error {
		tag, err = execute(s, statement)
		return err
	})
	return tag, err
}

// execute also runs the statements within another, whose changes reach the shard servers together.
func execute(s Session, statement parser.Statement) (tag string, err error) {
	tag, run := dispatch(statement)
	if run == nil {
		return "", pgerr.Unsupported("%s", syntax.Describe(statement.Node))
	}
	if role := s.Names().Role; role != catalog.FirstRole { // what it comes to own must not outlive it
		if err := roles.PinOID(command.New(s), role); err != nil {
			return "", err
		}
	}
	return tag, run(command.New(s))
}

// Tag returns the command tag of a statement that Handles accepts.
func Tag(node *pg.Node) string {
	tag, _ := dispatch(parser.Statement{Node: node})
	return tag
}

// EventTag is what event triggers call a statement that has no plan, or "" if it fires none.
func EventTag(node *pg.Node) string { return eventtriggers.Tag(node, Tag(node)) }
