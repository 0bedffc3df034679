// Package extension is the one door by which the packages below it add to the server.
//   - Every member is compiled in, and has a lasting OID. CREATE EXTENSION stores only the extension's name and schema.
//   - A member's name means something only in that schema, in that database.
//   - What uses a function of an extension refers to the extension's own OID, which is the same in every database.
//
// To add one, call Register from the init function of a new package, and import that in sql/builtin/all.
//
// It is not offered as API.
package extension

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/index"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/textsearch/dictionary"
	"github.com/tributarydb/tributary/sql/types"
)

// Extension is all that CREATE EXTENSION brings. Its types are defined by types.DefineInExtension.
type Extension struct {
	// OID is stored, and so never changes. It is a multiple of 10 from 9000. The next ones are those of its types.
	OID types.OID
	// Version is that of the one in PostgreSQL 16.
	Name, Version, Comment string
	// Functions has its functions, operators, casts and aggregates.
	Functions []builtin.Function
	// Absent names the functions that it has in PostgreSQL, and lacks here.
	Absent          []string
	OperatorClasses []index.Class
	Settings        []settings.Definition
	// Trigger says that it has a trigger function of its own name. That needs a session, and so is in exec/internal/native.
	Trigger bool
	// Views are made in its schema, for all to read.
	Views []View
	// Filter, if set, is a text search dictionary of the same name, which changes tokens for the next.
	Filter func(dst, token []byte) []byte
}

// View shows the rows of a call of one of the extension's functions.
type View struct{ Name, Call string }

var all []*Extension

// Register makes an extension available. Only an init function may call it.
func Register(e Extension) {
	if At(e.OID) != nil || Named(e.Name) != nil {
		panic("extension: the OID or the name of " + e.Name + " is taken")
	}
	for i := range e.Functions {
		e.Functions[i].Extension = e.Name
	}
	builtin.Register(e.Functions...)
	for i := range e.OperatorClasses {
		e.OperatorClasses[i].Extension = e.Name
	}
	index.Register(e.OperatorClasses...)
	for _, d := range e.Settings {
		d.Extension = e.Name
		settings.Define(d)
	}
	if e.Filter != nil {
		dictionary.AddFilter(e.Name, e.Filter)
	}
	all = append(all, &e)
	slices.SortFunc(all, func(a, b *Extension) int { return cmp.Compare(a.OID, b.OID) })
}

// All lists the extensions in OID order.
func All() []*Extension { return all }

// Named finds an extension by name, or returns nil.
func Named(name string) *Extension { return find(func(e *Extension) bool { return e.Name == name }) }

// At finds an extension by OID, or returns nil.
func At(oid types.OID) *Extension { return find(func(e *Extension) bool { return e.OID == oid }) }

func find(matches func(*Extension) bool) *Extension {
	if i := slices.IndexFunc(all, matches); i >= 0 {
		return all[i]
	}
	return nil
}

// Version returns that of any extension: one of these, plpgsql, or a foreign-data wrapper.
func Version(name string) string {
	if e := Named(name); e != nil {
		return e.Version
	} else if name == "plpgsql" {
		return "1.0"
	}
	return "1.1"
}
