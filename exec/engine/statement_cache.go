package engine

import (
	"slices"

	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// statementCache spares the simple protocol its parsing and planning. A text's key is the text without
// its literals. Those that the binder could make parameters may differ from one use to the next; the rest must not.
type statementCache struct {
	entries  map[string]*cachedStatement
	unnamed  map[string]*unnamedStatement
	internal map[string]*statement

	// The text in hand.
	key      []byte
	literals []parser.Literal
	values   []vector.Value
}

type cachedStatement struct {
	statement
	lifted []binder.Lifted
	pinned []int // literals
	// The types of the parameters came from these.
	relations  *binder.Relations
	generation uint64
}

// unnamedStatement serves the clients that parse the same text again for every use.
type unnamedStatement struct {
	*statement
	declared []uint32
	// Its parameter types and columns came from these.
	relations  *binder.Relations
	generation uint64
}

func (s *Session) cachedUnnamed(text string, declared []uint32) *statement {
	entry := s.cache.unnamed[text]
	if entry == nil || entry.relations != s.relations() || entry.generation != s.generation || !slices.Equal(entry.declared, declared) {
		return nil
	}
	return entry.statement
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

// lift reads a text's key and literals, or reports that it cannot be cached.
func (c *statementCache) lift(text string) (ok bool) {
	if len(text) <= maxCachedText {
		c.key, c.literals, ok = parser.Lift(c.key[:0], c.literals[:0], text)
	}
	return ok && len(c.literals) <= maxLiftedLiterals
}

// pinsOthers reports whether a text with the entry's key differs in a literal that is not a parameter.
func (e *cachedStatement) pinsOthers(text string, literals []parser.Literal) bool {
	return slices.ContainsFunc(e.pinned, func(i int) bool {
		was, is := e.literals[i], literals[i]
		return e.source[was.Start:was.End] != text[is.Start:is.End]
	})
}

// cached finds the statement for the text that was last lifted, and the values of its parameters.
func (s *Session) cached(text string) (*statement, []vector.Value) {
	c := &s.cache
	entry := c.entries[string(c.key)]
	if entry == nil || len(entry.lifted) > 0 && (entry.relations != s.relations() || entry.generation != s.generation) {
		return nil, nil
	}
	if entry.pinsOthers(text, c.literals) {
		return nil, nil
	}
	c.values = c.values[:0]
	for i, lifted := range entry.lifted {
		// If a literal does not fit, the text takes the long way, which knows where the error is.
		v, err := entry.paramTypes[i].ParseText(vector.ViewString(c.literals[lifted.Literal].Text(text)), &s.format)
		if err != nil {
			return nil, nil
		}
		if lifted.Negated {
			v.Word = -v.Word
		}
		c.values = append(c.values, v)
	}
	return &entry.statement, c.values
}

// remember caches the statement whose text was last lifted.
func (s *Session) remember(parsed parser.Statement, text string) error {
	entry := &cachedStatement{statement: statement{Statement: parsed, source: text, literals: slices.Clone(s.cache.literals)}}
	// A limit that never changes makes for a better plan. One that does, as in paging, would make for a plan each time.
	if old := s.cache.entries[string(s.cache.key)]; old != nil {
		entry.liftsLimits = old.liftsLimits || old.pinsOthers(text, entry.literals)
	}
	if planned(parsed.Node) && len(entry.literals) > 0 {
		b, err := s.bindStatement(parsed.Node, binder.Params{Text: text, Literals: entry.literals, LiftsLimits: entry.liftsLimits})
		if err != nil { // it may bind with its literals as they are, and if not, that gives the right error
			return s.waitError(err)
		}
		entry.lifted = b.params.Lifted
		entry.paramTypes = b.params.Types
		entry.relations = b.relations
		entry.generation = s.generation
	} else if !planned(parsed.Node) && parsed.Node.GetTransactionStmt() == nil {
		return nil
	}
	for i := range entry.literals {
		if !slices.ContainsFunc(entry.lifted, func(l binder.Lifted) bool { return l.Literal == i }) {
			entry.pinned = append(entry.pinned, i)
		}
	}
	put(&s.cache.entries, string(s.cache.key), entry)
	return nil
}

// waitError returns err if it ended a wait for a lock, which trying again would only repeat.
func (s *Session) waitError(err error) error {
	if s.ctx.Err() != nil || pgerr.Is(err, pgerr.LockNotAvailable) || pgerr.Is(err, pgerr.DeadlockDetected) {
		return err
	}
	return nil
}

// internalStatement returns the statement for SQL that the server itself has written.
func (s *Session) internalStatement(sql string, paramTypes []types.Type) (*statement, error) {
	if st := s.cache.internal[sql]; st != nil && slices.EqualFunc(st.paramTypes, paramTypes, types.Type.Is) {
		return st, nil
	}
	parsed, err := parser.Parse(sql)
	if err != nil {
		return nil, err
	}
	st := &statement{Statement: parsed[0], source: sql, paramTypes: paramTypes, unchecked: true}
	put(&s.cache.internal, sql, st)
	return st, nil
}
