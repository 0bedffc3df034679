// Package portals holds the statements whose rows are fetched a few at a time: those of the extended protocol, and cursors.
//   - A portal computes rows only as they are fetched, unless it must outlive its transaction or precede a write.
//   - It is closed by the end of its transaction, unless it is held, and by a rollback to before it was opened.
package portals

import (
	"maps"
	"slices"

	"github.com/tributarydb/tributary/exec/engine/internal/plancache"
	"github.com/tributarydb/tributary/exec/engine/internal/routines"
	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/txn"
)

// Session is the connection that has the portals.
type Session interface {
	operator.Host
	Txn() *txn.Txn
	Names() catalog.Resolver
	SettingValues() (current, reset, server *settings.Values)
}

// Set has the open portals of a session, by name.
type Set struct {
	session Session
	calls   *routines.Stack
	byName  map[string]*Portal
	// unnamed counts the cursors that have been given a made-up name.
	unnamed int
}

// NewSet returns an empty one.
func NewSet(session Session, calls *routines.Stack) Set {
	return Set{session: session, calls: calls, byName: map[string]*Portal{}}
}

// New returns a portal that has no name and no rows yet.
func (set *Set) New(st *plancache.Statement) *Portal { return &Portal{set: set, Statement: st} }

// Add gives a portal a name that is not in use.
func (set *Set) Add(name string, p *Portal) { set.byName[name] = p }

// Find returns the portal of a name, or nil.
func (set *Set) Find(name string) *Portal { return set.byName[name] }

// Get is Find with an error, in which kind is "portal" or "cursor".
func (set *Set) Get(name, kind string) (*Portal, error) {
	if p := set.byName[name]; p != nil {
		return p, nil
	}
	return nil, pgerr.New(pgerr.InvalidCursorName, `%s "%s" does not exist`, kind, name)
}

// Close closes a portal, if there is one of that name.
func (set *Set) Close(name string) {
	if p := set.byName[name]; p != nil {
		p.Close()
		delete(set.byName, name)
	}
}

func (set *Set) closeIf(which func(*Portal) bool) {
	if len(set.byName) == 0 {
		return
	}
	for name, p := range set.byName {
		if which(p) {
			set.Close(name)
		}
	}
}

// CloseAllBut closes every portal except one, which may be nil.
func (set *Set) CloseAllBut(kept *Portal) {
	set.closeIf(func(p *Portal) bool { return p != kept })
}

// EndTransaction closes those that have not been held.
func (set *Set) EndTransaction() { set.closeIf(func(p *Portal) bool { return !p.held }) }

// CloseSince closes those that were opened after a savepoint.
func (set *Set) CloseSince(position txn.Savepoint) {
	set.closeIf(func(p *Portal) bool { return !p.held && p.Since >= position })
}

// CloseFailed closes those that an error has interrupted.
func (set *Set) CloseFailed() { set.closeIf(func(p *Portal) bool { return !p.held && p.Failed }) }

// AnyReads reports whether any has yet to read all it needs of a table.
func (set *Set) AnyReads(table txn.Tag) bool {
	for _, p := range set.byName {
		if p.Tree != nil && p.Plan.Uses(table) {
			return true
		}
	}
	return false
}

// CloseCursor is CLOSE, of all cursors if the name is empty. It returns the command's tag.
func (set *Set) CloseCursor(name string, self *Portal) (string, error) {
	if p := set.byName[name]; p != nil && (p.pulling || p.pinned) {
		return "", pgerr.New(pgerr.InvalidCursorState, `cannot drop active portal "%s"`, name)
	}
	if name == "" {
		set.closeIf(func(p *Portal) bool { return p != self && !p.pulling && !p.pinned })
		return "CLOSE CURSOR ALL", nil
	}
	_, err := set.Get(name, "cursor")
	set.Close(name)
	return "CLOSE CURSOR", err
}

// List describes those that have a name, for pg_cursors.
func (set *Set) List() (all []syscat.Cursor) {
	for _, name := range slices.Sorted(maps.Keys(set.byName)) {
		if p := set.byName[name]; name != "" {
			all = append(all, syscat.Cursor{
				Name:    name,
				Text:    p.Statement.Source,
				Created: p.Created,
				Hold:    p.Hold,
				Scroll:  p.Retention != keepNone,
			})
		}
	}
	return all
}
