package syscat

import (
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

const pgPolicy = 3256

// treeCheck is a policy's WITH CHECK. Its USING is a treeCondition.
const treeCheck = "CHECK"

func init() {
	define(pgPolicy, "pg_policy", policyRows)
	function("row_security_active(oid) bool", rowSecurityActive)
	function("row_security_active(text) bool", rowSecurityActive)
}

type policyRow struct {
	OID                   oid
	Polname               name
	Polrelid              oid
	Polcmd                char
	Polpermissive         bool
	Polroles              []oid
	Polqual, Polwithcheck nodeTree
}

func policyRows(s *snapshot) []policyRow {
	return convert(every[*catalog.Policy](s), func(p *catalog.Policy) policyRow {
		row := policyRow{OID: p.OID, Polname: name(p.Name), Polrelid: p.Scope, Polcmd: char(p.Command), Polpermissive: !p.Restrictive, Polroles: p.Roles}
		if p.Using != nil {
			row.Polqual = treeOf(treeCondition, p.OID, 0)
		}
		if p.Check != nil {
			row.Polwithcheck = treeOf(treeCheck, p.OID, 0)
		}
		return row
	})
}

func rowSecurityActive(c call) (_ vector.Value, err error) {
	id, names := c.oid(0), c.Names()
	if c.site.Args[0].Is(types.Text) {
		id, err = c.RelationOID(c.args[0].Text())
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
