// Package eventtriggers defines event triggers, and says which statements fire them.
package eventtriggers

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/routines"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

var (
	verbs = []string{"CREATE", "ALTER", "DROP"}
	// kinds are those of the objects whose commands fire triggers. Roles, databases and event triggers themselves are not.
	kinds = strings.Split("ACCESS METHOD,AGGREGATE,CAST,COLLATION,CONVERSION,DOMAIN,EXTENSION,FOREIGN DATA WRAPPER,FOREIGN TABLE,FUNCTION,INDEX,LANGUAGE,"+
		"MATERIALIZED VIEW,OPERATOR,OPERATOR CLASS,OPERATOR FAMILY,POLICY,PROCEDURE,PUBLICATION,ROUTINE,RULE,SCHEMA,SEQUENCE,SERVER,STATISTICS,SUBSCRIPTION,"+
		"TABLE,TEXT SEARCH CONFIGURATION,TEXT SEARCH DICTIONARY,TEXT SEARCH PARSER,TEXT SEARCH TEMPLATE,TRANSFORM,TRIGGER,TYPE,USER MAPPING,VIEW", ",")
	otherTags = []string{
		"ALTER DEFAULT PRIVILEGES", "ALTER LARGE OBJECT", "COMMENT", "CREATE TABLE AS", "DROP OWNED", "GRANT", "IMPORT FOREIGN SCHEMA",
		"REFRESH MATERIALIZED VIEW", "REVOKE", "SECURITY LABEL", "SELECT INTO",
	}
)

func fires(tag string) bool {
	verb, kind, _ := strings.Cut(tag, " ")
	return slices.Contains(verbs, verb) && slices.Contains(kinds, kind) || slices.Contains(otherTags, tag)
}

// Tag is what event triggers call a statement, given its command tag if it is plain DDL. It is "" if the statement fires none.
func Tag(node *pg.Node, tag string) string {
	shared := []pg.ObjectType{pg.ObjectType_OBJECT_DATABASE, pg.ObjectType_OBJECT_ROLE, pg.ObjectType_OBJECT_EVENT_TRIGGER}
	switch as := node.GetCreateTableAsStmt(); {
	case as.GetObjtype() == pg.ObjectType_OBJECT_MATVIEW:
		return "CREATE MATERIALIZED VIEW"
	case as != nil:
		return "CREATE TABLE AS"
	case node.GetSelectStmt() != nil:
		return "SELECT INTO"
	case node.GetRefreshMatViewStmt() != nil:
		return "REFRESH MATERIALIZED VIEW"
	case !fires(tag), slices.Contains(shared, node.GetCommentStmt().GetObjtype()), slices.Contains(shared, node.GetGrantStmt().GetObjtype()):
		return ""
	}
	return tag
}

// Create runs CREATE EVENT TRIGGER.
func Create(c *command.Command, stmt *pg.CreateEventTrigStmt) (err error) {
	t := &catalog.EventTrigger{Event: stmt.Eventname, Enabled: 'O'}
	switch {
	case !c.Names().IsSuperuser():
		return command.ErrDenied(`permission denied to create event trigger "%s"`, stmt.Trigname).WithHint("Must be superuser to create an event trigger.")
	case t.Event == "table_rewrite":
		return pgerr.Unsupported("the event table_rewrite")
	case t.Event != catalog.CommandStart && t.Event != catalog.CommandEnd && t.Event != catalog.SQLDrop:
		return command.ErrSyntax(`unrecognized event name "%s"`, t.Event)
	}
	if t.Tags, err = readTags(stmt.Whenclause); err != nil {
		return err
	} else if err := claim(c, stmt.Trigname); err != nil {
		return err
	}
	function, err := routines.Lock(c, pg.ObjectType_OBJECT_FUNCTION, &pg.ObjectWithArgs{Objname: stmt.Funcname}, txn.AccessShare)
	if err != nil {
		return err
	} else if !function.(*catalog.Routine).Result.Is(types.EventTrigger) {
		return pgerr.New(pgerr.InvalidObjectDefinition, "function %s must return type event_trigger", function.Head().Name)
	}
	t.Header, t.Function = c.NewHeader(c.Database(), stmt.Trigname), function.Head().OID
	c.Put(t)
	return nil
}

func readTags(filters []*pg.Node) (tags []string, _ error) {
	for _, node := range filters {
		filter := node.GetDefElem()
		if filter.Defname != "tag" {
			return nil, command.ErrSyntax(`unrecognized filter variable "%s"`, filter.Defname)
		} else if tags != nil {
			return nil, command.ErrSyntax(`filter variable "tag" specified more than once`)
		}
		for _, tag := range syntax.Strings(filter.Arg.GetList().Items) {
			upper := strings.ToUpper(tag)
			switch _, kind, _ := strings.Cut(upper, " "); {
			case slices.Contains([]string{"DATABASE", "ROLE", "TABLESPACE", "EVENT TRIGGER"}, kind):
				return nil, command.ErrFeature("event triggers are not supported for %s", tag)
			case !fires(upper):
				return nil, command.ErrSyntax(`filter value "%s" not recognized for filter variable "tag"`, tag)
			}
			tags = append(tags, upper)
		}
	}
	return tags, nil
}

func claim(c *command.Command, name string) error {
	_, err := c.ClaimOr(c.Names().Database, catalog.ClassEventTrigger, name, false, pgerr.New(pgerr.DuplicateObject, `event trigger "%s" already exists`, name))
	return err
}

// Lock finds one by its name.
func Lock(c *command.Command, name string, mode txn.Mode) (*catalog.EventTrigger, error) {
	return command.LockNamed[*catalog.EventTrigger](c, c.Names().Database, name, mode, pgerr.New(pgerr.UndefinedObject, `event trigger "%s" does not exist`, name))
}

// Alter runs ALTER EVENT TRIGGER ENABLE and DISABLE.
func Alter(c *command.Command, stmt *pg.AlterEventTrigStmt) error {
	t, err := Lock(c, stmt.Trigname, txn.AccessExclusive)
	if err == nil {
		command.Edit(c, t, func(t *catalog.EventTrigger) { t.Enabled = stmt.Tgenabled[0] })
	}
	return err
}

// Rename runs ALTER EVENT TRIGGER RENAME.
func Rename(c *command.Command, from, to string) error {
	t, err := Lock(c, from, txn.AccessExclusive)
	if err == nil {
		err = claim(c, to)
	}
	if err == nil {
		command.Edit(c, t, func(t *catalog.EventTrigger) { t.Name = to })
	}
	return err
}
