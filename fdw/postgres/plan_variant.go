package postgres

import (
	"slices"
	"strings"

	"github.com/tributarydb/tributary/fdw/postgres/sqlgen"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
)

// respelled returns a copy of the query, with the text for arguments that are out of the ordinary.
func (q *query) respelled(variant sqlgen.Variant) *query {
	copied := *q
	if text := q.source.Print(variant); text != nil {
		copied.variant, copied.template, copied.sql = variant, text.Template, text.Template.Fill(q.columns, nil)
	}
	return &copied
}

// Deferring implements plan.Deferrer.
func (q *query) Deferring(failures []error) (plan.Remote, func(error) error) {
	return q.respelled(sqlgen.Variant{Failures: failures}), func(err error) error {
		for i, failure := range failures {
			if failure != nil && pgerr.Is(err, pgerr.InvalidTextRepresentation) && strings.Contains(pgerr.From(err).Message, sqlgen.MissingValue(i)) {
				return failure
			}
		}
		return err
	}
}

// inLatin1 returns a query and its encoded arguments as a server in that encoding can take them.
func (q *query) inLatin1(args [][]byte) (*query, [][]byte, error) {
	variant := sqlgen.Variant{Failures: q.variant.Failures, Latin1: true, BeyondLatin1: make([]bool, len(q.args))}
	args = slices.Clone(args)
	for i, arg := range q.args {
		t := arg.Type.Base().Plain()
		if args[i] == nil || !sqlgen.Collatable(t) {
			continue
		}
		v, err := t.ParseBinary(args[i])
		if err == nil && sqlgen.BeyondLatin1(v, t) {
			if v, err = sqlgen.AsLatin1(v, t); err == nil {
				args[i], variant.BeyondLatin1[i] = t.AppendBinary(nil, v), true
			}
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return q.respelled(variant), args, nil
}
