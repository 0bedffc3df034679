package plancache

import (
	"slices"

	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// textCache spares the simple protocol its parsing and planning. A text's key is the text without
// its literals. Those that the binder could make parameters may differ from one use to the next; the rest must not.
type textCache struct {
	entries  map[string]*cachedStatement
	prepared map[string]*preparedStatement
	internal map[string]*Statement

	// The text in hand.
	key      []byte
	literals []parser.Literal
	values   []vector.Value
}

type cachedStatement struct {
	Statement
	lifted []binder.Lifted
	pinned []int // literals
	// The types of the parameters came from these.
	relations  *binder.Relations
	generation uint64
}

// preparedStatement serves the clients that parse the same text again: for every use, or under another name.
type preparedStatement struct {
	*Statement
	declared []uint32
	// Its parameter types and columns came from these.
	relations  *binder.Relations
	generation uint64
}

// CachedPrepared returns the statement that was last prepared from a text, or nil if there is none that still holds.
func (pl *Planner) CachedPrepared(text string, declared []uint32) *Statement {
	entry := pl.cache.prepared[text]
	if entry == nil || entry.relations != pl.session.Version().Relations || entry.generation != pl.session.Version().Settings || !slices.Equal(entry.declared, declared) {
		return nil
	}
	return entry.Statement
}

// RememberPrepared caches a statement that was prepared with some version of the catalog.
func (pl *Planner) RememberPrepared(st *Statement, declared []uint32, relations *binder.Relations) {
	if len(st.Source) <= maxCachedText {
		put(&pl.cache.prepared, st.Source, &preparedStatement{st, slices.Clone(declared), relations, pl.session.Version().Settings})
	}
}

var maxCachedStatements = threshold.Of(256, 3)

const (
	maxCachedText     = 8 << 10
	maxLiftedLiterals = 64
)

// put keeps a map to its bound by dropping any entry.
func put[T any](entries *map[string]T, key string, entry T) {
	if *entries == nil {
		*entries = map[string]T{}
	}
	for victim := range *entries {
		if len(*entries) < maxCachedStatements {
			break
		}
		delete(*entries, victim)
	}
	(*entries)[key] = entry
}

// Lift reads a text's key and literals, or reports that it cannot be cached.
func (pl *Planner) Lift(text string) (ok bool) {
	c := &pl.cache
	if len(text) <= maxCachedText {
		c.key, c.literals, ok = parser.Lift(c.key[:0], c.literals[:0], text)
	}
	return ok && len(c.literals) <= maxLiftedLiterals
}

// pinsOthers reports whether a text with the entry's key differs in a literal that is not a parameter.
func (e *cachedStatement) pinsOthers(text string, literals []parser.Literal) bool {
	return slices.ContainsFunc(e.pinned, func(i int) bool {
		was, is := e.literals[i], literals[i]
		return e.Source[was.Start:was.End] != text[is.Start:is.End]
	})
}

// Cached finds the statement for the text that was last lifted, and the values of its parameters.
func (pl *Planner) Cached(text string) (*Statement, []vector.Value) {
	c := &pl.cache
	entry := c.entries[string(c.key)]
	if entry == nil || len(entry.lifted) > 0 && (entry.relations != pl.session.Version().Relations || entry.generation != pl.session.Version().Settings) {
		return nil, nil
	}
	if entry.pinsOthers(text, c.literals) {
		return nil, nil
	}
	c.values = c.values[:0]
	for i, lifted := range entry.lifted {
		// If a literal does not fit, the text takes the long way, which knows where the error is.
		v, err := entry.ParamTypes[i].ParseText(vector.ViewString(c.literals[lifted.Literal].Text(text)), pl.session.Format())
		if err != nil {
			return nil, nil
		}
		if lifted.Negated {
			v.Word = -v.Word
		}
		c.values = append(c.values, v)
	}
	return &entry.Statement, c.values
}

// Remember caches the statement whose text was last lifted.
func (pl *Planner) Remember(parsed parser.Statement, text string) error {
	entry := &cachedStatement{Statement: Statement{Statement: parsed, Source: text, literals: slices.Clone(pl.cache.literals)}}
	// A limit that never changes makes for a better plan. One that does, as in paging, would make for a plan each time.
	if old := pl.cache.entries[string(pl.cache.key)]; old != nil {
		entry.liftsLimits = old.liftsLimits || old.pinsOthers(text, entry.literals)
	}
	if HasPlan(parsed.Node) && len(entry.literals) > 0 {
		b, err := pl.BindStatement(parsed.Node, binder.Params{Text: text, Literals: entry.literals, LiftsLimits: entry.liftsLimits})
		if err != nil { // it may bind with its literals as they are, and if not, that gives the right error
			return pl.waitError(err)
		}
		entry.lifted = b.Params.Lifted
		entry.ParamTypes = b.Params.Types
		entry.relations = b.Relations
		entry.generation = pl.session.Version().Settings
	} else if !HasPlan(parsed.Node) && parsed.Node.GetTransactionStmt() == nil {
		return nil
	}
	for i := range entry.literals {
		if !slices.ContainsFunc(entry.lifted, func(l binder.Lifted) bool { return l.Literal == i }) {
			entry.pinned = append(entry.pinned, i)
		}
	}
	put(&pl.cache.entries, string(pl.cache.key), entry)
	return nil
}

// waitError returns err if it ended a wait for a lock, which trying again would only repeat.
func (pl *Planner) waitError(err error) error {
	if pl.session.Context().Err() != nil || pgerr.Is(err, pgerr.LockNotAvailable) || pgerr.Is(err, pgerr.DeadlockDetected) {
		return err
	}
	return nil
}

// InternalColumns returns those of an internal statement that is running.
func (pl *Planner) InternalColumns(sql string) []plan.Output {
	return pl.cache.internal[sql].generic.Output
}

// InternalStatement returns the statement for SQL that the server itself has written.
func (pl *Planner) InternalStatement(sql string, paramTypes []types.Type) (*Statement, error) {
	if st := pl.cache.internal[sql]; st != nil && slices.EqualFunc(st.ParamTypes, paramTypes, types.Type.Is) {
		return st, nil
	}
	parsed, err := parser.Parse(sql)
	if err != nil {
		return nil, err
	}
	st := &Statement{Statement: parsed[0], Source: sql, ParamTypes: paramTypes, unchecked: true}
	put(&pl.cache.internal, sql, st)
	return st, nil
}
