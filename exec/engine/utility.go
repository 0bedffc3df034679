package engine

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/engine/internal/plancache"
	"github.com/tributarydb/tributary/exec/engine/internal/portals"
	"github.com/tributarydb/tributary/exec/internal/ddl"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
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
	if plancache.HasPlan(node) || node.GetCallStmt() != nil {
		return node
	}
	return nil
}

func textColumns(names ...string) []plan.Output {
	columns := make([]plan.Output, len(names))
	for i, name := range names {
		columns[i] = plan.Output{Var: expr.Var{Type: types.Text}, Name: name}
	}
	return columns
}

// columnsOf returns the columns of a statement's result, or nil if it has none.
func (s *Session) columnsOf(st *plancache.Statement) []plan.Output {
	switch n := st.Node.GetNode().(type) {
	case *pg.Node_VariableShowStmt:
		return textColumns(showColumns(n.VariableShowStmt.Name)...)
	case *pg.Node_ExplainStmt:
		return explainColumns(n.ExplainStmt)
	case *pg.Node_FetchStmt:
		if cursor := s.portals.Find(n.FetchStmt.Portalname); cursor != nil && !n.FetchStmt.Ismove {
			return cursor.Result.Columns
		}
	case *pg.Node_ExecuteStmt:
		if prepared := s.statements[n.ExecuteStmt.Name].statement; prepared != nil {
			s.plans.RefreshTypes(prepared)
			return prepared.Columns
		}
	}
	return st.Columns
}

func (s *Session) dispatchUtility(p *portals.Portal) (err error) {
	p.Ran, p.Result.Columns, p.Result.Format = true, s.columnsOf(p.Statement), &s.format
	var rows [][]string
	switch n := p.Statement.Node.Node.(type) {
	case *pg.Node_TransactionStmt:
		p.Tag, err = s.transactionCommand(n.TransactionStmt)
	case *pg.Node_VariableSetStmt:
		p.Tag, err = s.set(n.VariableSetStmt)
	case *pg.Node_VariableShowStmt:
		p.Tag = "SHOW"
		rows, err = s.show(n.VariableShowStmt.Name)
	case *pg.Node_ExplainStmt:
		p.Tag = "EXPLAIN"
		rows, err = s.explain(n.ExplainStmt, p.Constants())
	case *pg.Node_CopyStmt:
		p.Tag, err = s.copy(n.CopyStmt)
	case *pg.Node_CreateTableAsStmt:
		if n.CreateTableAsStmt.Objtype == pg.ObjectType_OBJECT_MATVIEW {
			p.Tag, err = s.createMaterialized(p.Statement.Statement)
		} else {
			p.Tag, err = s.createTableAs(n.CreateTableAsStmt, p.Constants())
		}
	case *pg.Node_RefreshMatViewStmt:
		p.Tag, err = "REFRESH MATERIALIZED VIEW", s.refresh(n.RefreshMatViewStmt)
	case *pg.Node_SelectStmt:
		p.Tag, err = s.createTableAs(selectInto(n.SelectStmt), p.Constants())
	case *pg.Node_AlterSystemStmt:
		p.Tag, err = "ALTER SYSTEM", s.alterSystem(n.AlterSystemStmt.Setstmt)
	case *pg.Node_VacuumStmt:
		p.Tag, err = s.vacuum(n.VacuumStmt)
	case *pg.Node_CheckPointStmt:
		p.Tag = "CHECKPOINT"
		if !s.Names().IsSuperuser() {
			return errDenied("permission denied to execute CHECKPOINT command")
		}
		s.engine.store.Sync()
	case *pg.Node_ConstraintsSetStmt:
		p.Tag, err = "SET CONSTRAINTS", s.setConstraints(n.ConstraintsSetStmt)
	case *pg.Node_PrepareStmt:
		p.Tag, err = "PREPARE", s.prepareCommand(n.PrepareStmt, p.Statement)
	case *pg.Node_ExecuteStmt:
		err = s.executeCommand(n.ExecuteStmt, p)
	case *pg.Node_DeallocateStmt:
		p.Tag, err = s.deallocate(n.DeallocateStmt.Name)
	case *pg.Node_DeclareCursorStmt:
		p.Tag, err = "DECLARE CURSOR", s.declare(n.DeclareCursorStmt, p)
	case *pg.Node_FetchStmt:
		err = s.portals.Fetch(n.FetchStmt, p)
	case *pg.Node_ClosePortalStmt:
		p.Tag, err = s.portals.CloseCursor(n.ClosePortalStmt.Portalname, p)
	case *pg.Node_ListenStmt:
		p.Tag = "LISTEN"
		s.listen(n.ListenStmt.Conditionname)
	case *pg.Node_UnlistenStmt:
		p.Tag = "UNLISTEN"
		s.unlisten(n.UnlistenStmt.Conditionname)
	case *pg.Node_NotifyStmt:
		p.Tag, err = "NOTIFY", s.Notify(n.NotifyStmt.Conditionname, n.NotifyStmt.Payload)
	case *pg.Node_CallStmt:
		p.Tag, err = "CALL", s.callCommand(n.CallStmt, p)
	case *pg.Node_DoStmt:
		p.Tag, err = "DO", s.do(n.DoStmt)
	case *pg.Node_DiscardStmt:
		p.Tag, err = s.discard(n.DiscardStmt.Target, p)
	default:
		p.Tag, err = s.define(p.Statement)
	}
	if err == nil {
		err = p.StoreText(rows)
	}
	return err
}

func (s *Session) define(st *plancache.Statement) (string, error) {
	if !ddl.Handles(st.Node) {
		return "", pgerr.Unsupported("%s", syntax.Describe(st.Node))
	}
	if st.Node.GetLockStmt() == nil {
		if err := s.RefuseIfReadOnly(ddl.Tag(st.Node)); err != nil {
			return "", err
		}
	} else if !s.tx.explicit && !s.tx.shared {
		return "", errNoBlock("LOCK TABLE")
	}
	tag, err := ddl.Execute(s, st.Statement)
	if err != nil {
		err = s.inLocalTerms(err)
	}
	return tag, err
}

func (s *Session) discard(target pg.DiscardMode, self *portals.Portal) (tag string, err error) {
	all := target == pg.DiscardMode_DISCARD_ALL
	if all {
		if err := s.RefuseInBlock("DISCARD ALL"); err != nil {
			return "", err
		}
		s.portals.CloseAllBut(self)
		s.advisory.ReleaseAll()
		s.unlisten("")
		clear(s.statements)
		err = cmp.Or(s.resetIdentity("session_authorization", false), s.resetIdentity("role", false), s.resetAll())
	}
	if all || target == pg.DiscardMode_DISCARD_PLANS {
		s.plans.Discard()
	}
	if all || target == pg.DiscardMode_DISCARD_SEQUENCES {
		s.sequences.Discard()
	}
	if (all || target == pg.DiscardMode_DISCARD_TEMP) && err == nil && s.Names().Object(s.tempSchema) != nil {
		err = ddl.DropCascade(s, s.tempSchema)
	}
	return strings.ReplaceAll(target.String(), "_", " "), err
}
