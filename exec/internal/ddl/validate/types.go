package validate

import (
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/depend"
	"github.com/tributarydb/tributary/exec/internal/ddl/expressions"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// Domain fails if a stored value of a domain violates a check, or without one, is NULL.
func Domain(c *command.Command, domain *catalog.Type, check *catalog.Expression) error {
	return command.Each(StoredUses(c, domain), func(use StoredUse) error {
		t := use.Column.Type
		for t.ID() != domain.OID && t.Domain != nil {
			t = t.Domain.Base
		}
		if t.ID() != domain.OID {
			return command.ErrFeature(`cannot alter type "%s" because column "%s.%s" uses it`, domain.Name, use.Table.Name, use.Column.Name)
		}
		if err := c.Lock(use.Table.OID, txn.Share); err != nil || !(depend.Target{OID: use.Table.OID, Column: use.Column.ID}).ExistsIn(c.Catalog()) {
			return err
		}
		table := c.Table(use.Table.OID)
		return checkDomainColumn(c, table, table.ColumnOf(use.Column.ID), domain, check)
	})
}

// checkDomainColumn fails if a column's value violates a check of its domain, or without one, is NULL.
func checkDomainColumn(c *command.Command, table *catalog.Table, column *catalog.Column, domain *catalog.Type, check *catalog.Expression) error {
	condition := isNull(column)
	violation := pgerr.New(pgerr.NotNullViolation, `column "%s" of table "%s" contains null values`, column.Name, table.Name)
	if check != nil {
		subject := catalog.Column{ID: catalog.ColumnID(expr.InnerValue(column.Type).ID), Name: column.Name, Type: *domain.Base}
		spelled, err := expressions.Spell(c, check, &catalog.Table{Columns: []catalog.Column{subject}})
		if err != nil {
			return err
		}
		condition = "NOT " + spelled
		violation = pgerr.New(pgerr.CheckViolation,
			`column "%s" of table "%s" contains values that violate the new constraint`, column.Name, table.Name)
	}
	if found, err := anyRow(c, table, condition); err != nil || !found {
		return err
	}
	return violation
}

// DomainColumn fails if a column's value breaks any valid constraint of a domain, which is nil if it is built in.
func DomainColumn(c *command.Command, table *catalog.Table, column *catalog.Column, domain *catalog.Type) (err error) {
	if domain != nil && domain.NotNull {
		err = checkDomainColumn(c, table, column, domain, nil)
	}
	for i := 0; domain != nil && i < len(domain.Checks) && err == nil; i++ {
		if !domain.Checks[i].NotValid {
			err = checkDomainColumn(c, table, column, domain, domain.Checks[i].Check)
		}
	}
	return err
}

// StoredUse is a column that holds values of some type, perhaps within others.
type StoredUse struct {
	Table  *catalog.Table
	Column catalog.Column
}

// StoredUses lists the columns of tables that hold the type which an object defines, first those where it is within another.
func StoredUses(c *command.Command, owner catalog.Object) (uses []StoredUse) {
	var direct []StoredUse
	oids, seen := catalog.TypeOIDs(owner), map[types.OID]bool{}
	for queue := c.Catalog().TypeUsers(owner); len(queue) > 0; queue = queue[1:] {
		user := queue[0]
		if seen[user.Head().OID] {
			continue
		}
		seen[user.Head().OID], queue = true, append(queue, c.Catalog().TypeUsers(user)...)
		if table, ok := user.(*catalog.Table); ok && (table.Kind == catalog.Heap || table.Kind == catalog.Partitioned || IsShard(table)) {
			for _, column := range table.Columns {
				if column.Type.ID() == oids[0] {
					direct = append(direct, StoredUse{table, column})
				} else if column.Type.Has(func(t types.Type) bool { return t.ID() == oids[0] }) {
					uses = append(uses, StoredUse{table, column})
				}
			}
		}
	}
	return append(uses, direct...)
}
