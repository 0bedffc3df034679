// Package ddlevents fires event triggers around a command, and works out from its edits of the catalog what they are told.
package ddlevents

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/exec/internal/syscat/catalogs"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// Session is the connection that runs the commands.
type Session interface {
	Names() catalog.Resolver
	// FireEvent calls a trigger's function.
	FireEvent(function types.OID, event *routine.Event) error
}

// Log is one session's. The zero value is ready, and notes nothing until a command has triggers.
type Log struct {
	// command is the innermost that is running, if that has triggers.
	command *changes
	event   *routine.Event
}

type changes struct {
	edited  []types.OID
	dropped []routine.EventObject
}

// Event implements routine.Session.
func (l *Log) Event() *routine.Event { return l.event }

// NoteEdit follows the making or the changing of an object.
func (l *Log) NoteEdit(oid types.OID) {
	if l.command != nil {
		l.command.edited = append(l.command.edited, oid)
	}
}

// NoteDrop comes before an object or a column goes.
func (l *Log) NoteDrop(names catalog.Resolver, oid types.OID, column catalog.ColumnID, named, cascaded bool) {
	if l.command == nil {
		return
	}
	if o := catalogs.Identify(names, names.Object(oid), column); o.OID != 0 {
		o.Named, o.Cascaded = named, cascaded
		l.command.dropped = append(l.command.dropped, o)
	}
}

// Run runs a command between its triggers.
func (l *Log) Run(s Session, triggers []*catalog.EventTrigger, tag string, node *pg.Node, run func() error) error {
	outerCommand, outerEvent := l.command, l.event
	defer func() { l.command, l.event = outerCommand, outerEvent }()
	fire := func(name string, objects []routine.EventObject) (err error) {
		l.command, l.event = nil, &routine.Event{Name: name, Tag: tag, Objects: objects}
		for _, t := range triggers {
			if err == nil && t.Event == name && s.Names().Object(t.OID) != nil { // the command may have dropped it
				err = s.FireEvent(t.Function, l.event)
			}
		}
		return err
	}
	if err := fire(catalog.CommandStart, nil); err != nil {
		return err
	}
	made, before := &changes{}, s.Names().Catalog
	l.command, l.event = made, outerEvent
	if err := run(); err != nil {
		return err
	}
	commands := made.commands(before, s.Names(), tag, node)
	if made.dropped != nil {
		if err := fire(catalog.SQLDrop, made.dropped); err != nil {
			return err
		}
	}
	return fire(catalog.CommandEnd, commands)
}

// commands lists what a statement has made, or else the object that it has altered.
func (c *changes) commands(before *catalog.Catalog, names catalog.Resolver, tag string, node *pg.Node) (made []routine.EventObject) {
	verb, kind, _ := strings.Cut(tag, " ")
	if grant := node.GetGrantStmt(); grant != nil {
		return []routine.EventObject{{Tag: tag, Type: syntax.Keyword(grant.Objtype)}}
	} else if verb == "DROP" {
		return nil
	}
	var altered []routine.EventObject
	seen := map[types.OID]bool{}
	for _, oid := range c.edited {
		object := names.Object(oid)
		if verb != "CREATE" {
			object = wholeOf(names.Catalog, object, kind)
		}
		if object == nil || seen[object.Head().OID] || object.Class() == catalog.ClassConstraint && verb == "CREATE" {
			continue
		}
		seen[object.Head().OID] = true
		o := catalogs.Identify(names, object, 0)
		switch isNew := before.Object(o.OID) == nil; {
		case o.OID == 0:
		case !isNew:
			o.Tag = tag
			altered = append(altered, o)
		default:
			o.Tag = cmp.Or(partTags[o.Type], tag)
			if o.Type == "table" && kind != "SCHEMA" && verb != "IMPORT" {
				o.Tag = tag // which may be CREATE TABLE AS
			}
			made = append(made, o)
		}
	}
	if verb == "CREATE" && made != nil {
		return made
	}
	// Of the objects that an ALTER edits, the one that it names is the first of its kind.
	first := max(slices.IndexFunc(altered, func(o routine.EventObject) bool { return strings.EqualFold(o.Type, kind) }), 0)
	return append(made, altered[first:min(first+1, len(altered))]...)
}

// partTags has the commands that others imply, by the type of what they make.
var partTags = map[string]string{"sequence": "CREATE SEQUENCE", "index": "CREATE INDEX", "table": "CREATE TABLE", "foreign table": "CREATE FOREIGN TABLE"}

// wholeOf returns the table of an index or a constraint, if the command is about a table, and otherwise the object itself.
func wholeOf(c *catalog.Catalog, object catalog.Object, kind string) catalog.Object {
	if !strings.HasSuffix(kind, "TABLE") {
		return object
	}
	switch o := object.(type) {
	case *catalog.Index:
		return c.Object(o.Table)
	case *catalog.Constraint, *catalog.Trigger:
		return c.Object(o.Head().Scope)
	}
	return object
}
