package catalogs

import (
	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

const pgPolicy = 3256

// treeCheck is a policy's WITH CHECK. Its USING is a treeCondition.
const treeCheck = "CHECK"

func init() {
	syscat.Define(pgPolicy, "pg_policy", policyRows)
	syscat.DefineFunction("row_security_active(oid) bool", rowSecurityActive)
	syscat.DefineFunction("row_security_active(text) bool", rowSecurityActive)
}

type policyRow struct {
	OID                   types.OID
	Polname               column.Name
	Polrelid              types.OID
	Polcmd                column.Char
	Polpermissive         bool
	Polroles              []types.OID
	Polqual, Polwithcheck column.NodeTree
}

func policyRows(s *syscat.Snapshot) []policyRow {
	return syscat.Convert(syscat.Every[*catalog.Policy](s), func(p *catalog.Policy) policyRow {
		row := policyRow{OID: p.OID, Polname: column.Name(p.Name), Polrelid: p.Scope, Polcmd: column.Char(p.Command), Polpermissive: !p.Restrictive, Polroles: p.Roles}
		if p.Using != nil {
			row.Polqual = treeOf(treeCondition, p.OID, 0)
		}
		if p.Check != nil {
			row.Polwithcheck = treeOf(treeCheck, p.OID, 0)
		}
		return row
	})
}

func rowSecurityActive(c syscat.Call) (_ vector.Value, err error) {
	id, names := c.OID(0), c.Names()
	if c.Site.Args[0].Is(types.Text) {
		id, err = c.RelationOID(c.Args[0].Text())
	}
	table := catalog.Get[*catalog.Table](names.Catalog, id)
	return vector.BoolValue(table != nil && names.SubjectToPolicies(table)), err
}

func (d *dependencies) ofPolicy(p *catalog.Policy) {
	d.onObjects(addressOf(p), dependsAsPart, p.Scope)
	for _, q := range p.Conditions() {
		d.onQuery(addressOf(p), q, p.Scope)
	}
}
