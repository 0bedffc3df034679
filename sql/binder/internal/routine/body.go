package routine

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
)

// Body parses a routine written in SQL, to be run.
func Body(r *catalog.Routine) ([]parser.Statement, error) {
	statements, err := ParseBody(r)
	if err == nil && r.Standard && len(r.Bound) != len(statements) {
		return nil, pgerr.New(pgerr.InvalidFunctionDefinition, `the body of %s "%s" names objects that have been renamed`, r.Kind, r.Name).
			WithHint("Define it again with CREATE OR REPLACE.")
	}
	return statements, err
}

// ParseBody parses a routine written in SQL. A RETURN becomes a SELECT.
func ParseBody(r *catalog.Routine) ([]parser.Statement, error) {
	if !r.Standard {
		return parser.Parse(r.Body)
	}
	parsed, err := parser.Parse("CREATE FUNCTION f() " + r.Body)
	if err != nil {
		return nil, err
	}
	nodes := []*pg.Node{parsed[0].Node.GetCreateFunctionStmt().SqlBody}
	if list := nodes[0].GetList(); list != nil {
		nodes = list.Items[0].GetList().GetItems()
	}
	statements := make([]parser.Statement, len(nodes))
	for i, node := range nodes {
		if value := node.GetReturnStmt().GetReturnval(); value != nil {
			query := &pg.SelectStmt{Op: pg.SetOperation_SETOP_NONE, TargetList: []*pg.Node{pg.MakeResTargetNodeWithVal(value, -1)}}
			node = &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: query}}
		}
		statements[i].Node = node
	}
	return statements, nil
}
