package engine

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// innerQuery returns the part of a statement that may have parameters, or nil.
func innerQuery(node *pg.Node) *pg.Node {
	switch n := node.GetNode().(type) {
	case *pg.Node_ExplainStmt:
		return innerQuery(n.ExplainStmt.Query)
	case *pg.Node_DeclareCursorStmt:
		return innerQuery(n.DeclareCursorStmt.Query)
	case *pg.Node_CreateTableAsStmt:
		return innerQuery(n.CreateTableAsStmt.Query)
	}
	if planned(node) || node.GetCallStmt() != nil {
		return node
	}
	return nil
}

// constants binds a portal's parameters as their values.
func (p *portal) constants() binder.Params {
	return binder.Params{Types: p.statement.paramTypes, Values: p.params, Variables: p.statement.variables}
}

func textColumns(names ...string) []plan.Output {
	columns := make([]plan.Output, len(names))
	for i, name := range names {
		columns[i] = plan.Output{Var: expr.Var{Type: types.Text}, Name: name}
	}
	return columns
}

// columnsOf returns the columns of a statement's result, or nil if it has none.
func (s *Session) columnsOf(st *statement) []plan.Output {
	switch n := st.Node.GetNode().(type) {
	case *pg.Node_VariableShowStmt:
		return textColumns(showColumns(n.VariableShowStmt.Name)...)
	case *pg.Node_ExplainStmt:
		return explainColumns(n.ExplainStmt)
	case *pg.Node_FetchStmt:
		if cursor := s.portals[n.FetchStmt.Portalname]; cursor != nil && !n.FetchStmt.Ismove {
			return cursor.result.Columns
		}
	case *pg.Node_ExecuteStmt:
		if prepared := s.statements[n.ExecuteStmt.Name]; prepared != nil {
			s.refreshTypes(prepared)
			return prepared.columns
		}
	}
	return st.columns
}

func (p *portal) storeText(rows [][]string) error {
	for chunk := range slices.Chunk(rows, vector.MaxRows) {
		b := vector.NewBatch(slices.Repeat([]vector.Kind{vector.Bytes}, len(chunk[0])))
		b.Reset(len(chunk))
		for i, row := range chunk {
			for c, text := range row {
				b.Cols[c].SetBytes(int32(i), []byte(text))
			}
		}
		if err := p.store(b); err != nil {
			return err
		}
	}
	return nil
}

// runUtility runs a statement that has no plan of its own, and leaves its tag and any rows in the portal.
func (s *Session) runUtility(p *portal) (err error) {
	p.ran, p.result.Columns, p.result.Format = true, s.columnsOf(p.statement), &s.format
	var rows [][]string
	switch n := p.statement.Node.Node.(type) {
	case *pg.Node_TransactionStmt:
		p.tag, err = s.transactionCommand(n.TransactionStmt)
	case *pg.Node_VariableSetStmt:
		p.tag, err = s.set(n.VariableSetStmt)
	case *pg.Node_VariableShowStmt:
		p.tag = "SHOW"
		rows, err = s.show(n.VariableShowStmt.Name)
	case *pg.Node_ExplainStmt:
		p.tag = "EXPLAIN"
		rows, err = s.explain(n.ExplainStmt, p.constants())
	case *pg.Node_CopyStmt:
		p.tag, err = s.copy(n.CopyStmt)
	case *pg.Node_CreateTableAsStmt:
		if n.CreateTableAsStmt.Objtype == pg.ObjectType_OBJECT_MATVIEW {
			p.tag, err = s.createMaterialized(p.statement.Statement)
		} else {
			p.tag, err = s.createTableAs(n.CreateTableAsStmt, p.constants())
		}
	case *pg.Node_RefreshMatViewStmt:
		p.tag, err = "REFRESH MATERIALIZED VIEW", s.refresh(n.RefreshMatViewStmt)
	case *pg.Node_SelectStmt:
		p.tag, err = s.createTableAs(selectInto(n.SelectStmt), p.constants())
	case *pg.Node_AlterSystemStmt:
		p.tag, err = "ALTER SYSTEM", s.alterSystem(n.AlterSystemStmt.Setstmt)
	case *pg.Node_VacuumStmt:
		p.tag, err = s.vacuum(n.VacuumStmt)
	case *pg.Node_CheckPointStmt:
		p.tag = "CHECKPOINT"
		if !s.Names().IsSuperuser() {
			return errDenied("permission denied to execute CHECKPOINT command")
		}
		s.engine.store.Sync()
	case *pg.Node_ConstraintsSetStmt:
		p.tag, err = "SET CONSTRAINTS", s.setConstraints(n.ConstraintsSetStmt)
	case *pg.Node_PrepareStmt:
		p.tag, err = "PREPARE", s.prepareCommand(n.PrepareStmt, p.statement)
	case *pg.Node_ExecuteStmt:
		err = s.executeCommand(n.ExecuteStmt, p)
	case *pg.Node_DeallocateStmt:
		p.tag, err = s.deallocate(n.DeallocateStmt.Name)
	case *pg.Node_DeclareCursorStmt:
		p.tag, err = "DECLARE CURSOR", s.declare(n.DeclareCursorStmt, p)
	case *pg.Node_FetchStmt:
		err = s.fetch(n.FetchStmt, p)
	case *pg.Node_ClosePortalStmt:
		p.tag, err = s.closeCursor(n.ClosePortalStmt.Portalname, p)
	case *pg.Node_ListenStmt:
		p.tag = "LISTEN"
		s.listen(n.ListenStmt.Conditionname)
	case *pg.Node_UnlistenStmt:
		p.tag = "UNLISTEN"
		s.unlisten(n.UnlistenStmt.Conditionname)
	case *pg.Node_NotifyStmt:
		p.tag, err = "NOTIFY", s.Notify(n.NotifyStmt.Conditionname, n.NotifyStmt.Payload)
	case *pg.Node_CallStmt:
		p.tag, err = "CALL", s.callCommand(n.CallStmt, p)
	case *pg.Node_DoStmt:
		p.tag, err = "DO", s.do(n.DoStmt)
	case *pg.Node_DiscardStmt:
		p.tag, err = s.discard(n.DiscardStmt.Target, p)
	default:
		p.tag, err = s.define(p.statement)
	}
	if err == nil {
		err = p.storeText(rows)
	}
	return err
}

func (s *Session) define(st *statement) (string, error) {
	if !ddl.Handles(st.Node) {
		return "", pgerr.Unsupported("%s", syntax.Describe(st.Node))
	}
	if st.Node.GetLockStmt() == nil {
		if err := s.refuseIfReadOnly(ddl.Tag(st.Node)); err != nil {
			return "", err
		}
	} else if !s.tx.explicit && !s.tx.shared {
		return "", errNoBlock("LOCK TABLE")
	}
	return ddl.Execute(s, st.Statement)
}

func (s *Session) discard(target pg.DiscardMode, self *portal) (tag string, err error) {
	all := target == pg.DiscardMode_DISCARD_ALL
	if all {
		if err := s.RefuseInBlock("DISCARD ALL"); err != nil {
			return "", err
		}
		s.closePortals(func(p *portal) bool { return p != self })
		s.ReleaseAllAdvisory()
		s.unlisten("")
		clear(s.statements)
		err = cmp.Or(s.resetIdentity("session_authorization", false), s.resetIdentity("role", false), s.resetAll())
	}
	if all || target == pg.DiscardMode_DISCARD_PLANS {
		s.cache = statementCache{}
	}
	if all || target == pg.DiscardMode_DISCARD_SEQUENCES {
		s.sequences = sequenceMemory{}
	}
	if (all || target == pg.DiscardMode_DISCARD_TEMP) && err == nil && s.Names().Object(s.tempSchema) != nil {
		err = ddl.DropCascade(s, s.tempSchema)
	}
	return strings.ReplaceAll(target.String(), "_", " "), err
}
