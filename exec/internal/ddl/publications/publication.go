// Package publications defines publications, which are kept for dumps. Nothing can subscribe to one.
package publications

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

var events = map[string]catalog.Firing{"insert": catalog.OnInsert, "update": catalog.OnUpdate, "delete": catalog.OnDelete, "truncate": catalog.OnTruncate}

// Create runs CREATE PUBLICATION.
func Create(c *command.Command, stmt *pg.CreatePublicationStmt) error {
	if err := c.Names().Check(c.Database(), catalog.Create); err != nil {
		return err
	} else if stmt.ForAllTables && !c.Names().IsSuperuser() {
		return command.ErrDenied("must be superuser to create FOR ALL TABLES publication")
	}
	p := &catalog.Publication{AllTables: stmt.ForAllTables, Publish: catalog.AnyEvent}
	if err := cmp.Or(claim(c, stmt.Pubname), readOptions(p, stmt.Options)); err != nil {
		return err
	}
	p.Header = c.NewHeader(c.Database(), stmt.Pubname)
	c.Put(p)
	if err := addMembers(c, p, stmt.Pubobjects); err != nil {
		return err
	}
	c.Warn(pgerr.ObjectNotInPrerequisiteState, `publication "%s" is only recorded, since there is no logical replication`, p.Name)
	return nil
}

func claim(c *command.Command, name string) error {
	_, err := c.ClaimOr(c.Names().Database, catalog.ClassPublication, name, false, pgerr.New(pgerr.DuplicateObject, `publication "%s" already exists`, name))
	return err
}

func readOptions(p *catalog.Publication, nodes []*pg.Node) error {
	if _, err := syntax.OptionsByName(nodes); err != nil {
		return err
	}
	for _, node := range nodes {
		option := node.GetDefElem()
		switch text := syntax.OptionText(option); option.Defname {
		case "publish":
			p.Publish = 0
			for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return r == ',' || r == ' ' }) {
				if p.Publish |= events[word]; events[word] == 0 {
					return command.ErrSyntax(`unrecognized value for publication option "publish": "%s"`, word)
				}
			}
		case "publish_via_partition_root":
			on, err := types.Bool.ParseText([]byte(cmp.Or(text, "true")), nil)
			if p.ViaRoot = on.True(); err != nil {
				return command.ErrSyntax("%s requires a Boolean value", option.Defname)
			}
		default:
			return command.ErrSyntax(`unrecognized publication parameter: "%s"`, option.Defname)
		}
	}
	return nil
}

// Lock finds one by its name.
func Lock(c *command.Command, name string, mode txn.Mode) (*catalog.Publication, error) {
	return command.LockNamed[*catalog.Publication](c, c.Names().Database, name, mode, pgerr.New(pgerr.UndefinedObject, `publication "%s" does not exist`, name))
}

// Alter runs ALTER PUBLICATION ADD, DROP and SET.
func Alter(c *command.Command, stmt *pg.AlterPublicationStmt) error {
	p, err := Lock(c, stmt.Pubname, txn.AccessExclusive)
	switch {
	case err != nil:
		return err
	case stmt.Pubobjects == nil:
		command.Edit(c, p, func(p *catalog.Publication) { err = readOptions(p, stmt.Options) })
		return err
	case p.AllTables:
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `publication "%s" is defined as FOR ALL TABLES`, p.Name).
			WithDetail("Tables cannot be added to or dropped from FOR ALL TABLES publications.")
	case stmt.Action == pg.AlterPublicationAction_AP_DropObjects:
		return dropMembers(c, p, stmt.Pubobjects)
	case stmt.Action == pg.AlterPublicationAction_AP_SetObjects:
		for _, member := range catalog.Referrers[*catalog.Published](c.Catalog(), p.OID) {
			c.Delete(member.OID)
		}
	}
	return addMembers(c, p, stmt.Pubobjects)
}

// Rename runs ALTER PUBLICATION RENAME.
func Rename(c *command.Command, from, to string) error {
	p, err := Lock(c, from, txn.AccessExclusive)
	if err == nil {
		err = claim(c, to)
	}
	if err == nil {
		command.Edit(c, p, func(p *catalog.Publication) { p.Name = to })
	}
	return err
}
